/* The scene files of the Tachyon ray tracer, which VMD also writes. This file has their outline and their
 * objects. */
#include "formats/scenes/tachyon.h"

#include <stdlib.h>

#include "base/color.h"
#include "base/memory.h"
#include "formats/meshes/named_files.h"

enum { MAX_INCLUDE_DEPTH = 16, MAX_INCLUDES = 1000 };

#define ENDLESS 1000.0 /* in radii: how far an infinite cylinder is drawn each way */

static const Triple FLAT = {.at = {0, 0, 0}};

static SceneryPaint read_paint(Tachyon *file, Triple point) {
    TachyonTexture texture = tachyon_texture(file);
    return tachyon_paint_at(file, &texture, point);
}

static void read_sphere(Tachyon *file) {
    Triple center = scan_triple(&file->staging.scanner, "CENTER");
    double radius = scan_number(&file->staging.scanner, "RAD");
    staging_sphere(&file->staging, center, radius, read_paint(file, center));
}

static void read_fcylinder(Tachyon *file) {
    Triple base = scan_triple(&file->staging.scanner, "BASE");
    Triple apex = scan_triple(&file->staging.scanner, "APEX");
    double radius = scan_number(&file->staging.scanner, "RAD");
    staging_tube(&file->staging, (SceneryTube){{base, apex}, {radius, radius}, read_paint(file, base)});
}

static void read_cylinder(Tachyon *file) {
    Scanner *scanner = &file->staging.scanner;
    Triple center = scan_triple(scanner, "CENTER");
    Triple axis = scan_direction(scanner, "AXIS");
    double radius = scan_number(scanner, "RAD");
    scan_notice(scanner, "an infinite CYLINDER is drawn 1000 radii each way");
    staging_tube(&file->staging, (SceneryTube){{triple_along(center, axis, -ENDLESS * radius),
                                                triple_along(center, axis, ENDLESS * radius)},
                                               {radius, radius},
                                               read_paint(file, center)});
}

/* The array grows as they arrive, so a false count takes no memory. It is whole unless the scanner has
 * failed. */
static Triple *read_triples(Scanner *scanner, const char *label, size_t count) {
    Triple *items = NULL;
    size_t room = 0;
    scan_expect(scanner, label);
    for (size_t i = 0;
         i < count && !scanner->failed &&
         scan_check(scanner, array_reserve(&items, &room, i + 1, sizeof *items, scanner->error));
         i++) {
        items[i] = scan_triple(scanner, NULL);
    }
    return items;
}

static void read_polycylinder(Tachyon *file) {
    Scanner *scanner = &file->staging.scanner;
    size_t count = (size_t)scan_integer(scanner, "POINTS", 0, INT32_MAX);
    Triple *points = read_triples(scanner, NULL, count);
    double radius = scan_number(scanner, "RAD");
    TachyonTexture texture = tachyon_texture(file);
    for (size_t i = 0; points && i < count && !scanner->failed; i++) {
        SceneryPaint paint = tachyon_paint_at(file, &texture, points[i]);
        staging_sphere(&file->staging, points[i], radius, paint);
        staging_tube(&file->staging,
                     (SceneryTube){{points[i ? i - 1 : 0], points[i]}, {radius, radius}, paint});
    }
    free(points);
}

static void read_ring(Tachyon *file) {
    Scanner *scanner = &file->staging.scanner;
    Triple center = scan_triple(scanner, "CENTER");
    Triple normal = scan_triple(scanner, "NORMAL");
    double inner = scan_number(scanner, "INNER");
    double outer = scan_number(scanner, "OUTER");
    staging_ring(&file->staging, center, normal, inner, outer, read_paint(file, center));
}

static void read_plane(Tachyon *file) {
    Triple point = scan_triple(&file->staging.scanner, "CENTER");
    Triple normal = scan_direction(&file->staging.scanner, "NORMAL");
    staging_plane(&file->staging, (SceneryPlane){point, normal, read_paint(file, point)});
}

static void read_box(Tachyon *file) {
    Triple low = scan_triple(&file->staging.scanner, "MIN");
    Triple high = scan_triple(&file->staging.scanner, "MAX");
    staging_box(&file->staging, low, high, read_paint(file, low));
}

static SceneryPaint recolored(SceneryPaint paint, Triple color) {
    for (int i = 0; i < 3; i++) {
        paint.color[i] = (float)unit_clamp(color.at[i]);
    }
    return paint;
}

/* `lists` says how many of points, normals and colours it has. */
static void read_triangle(Tachyon *file, int lists) {
    Triple values[3][3] = {0};
    for (int i = 0; i < 3 * lists; i++) {
        values[i / 3][i % 3] =
            scan_triple(&file->staging.scanner, (char[]){"VNC"[i / 3], (char)('0' + i % 3), 0});
    }
    bool has_colors = lists == 3;
    if (has_colors) {
        scan_accept(&file->staging.scanner, "TEXTURE");
    }
    TachyonTexture texture = has_colors ? tachyon_texture_body(file) : tachyon_texture(file);
    Face face;
    for (int k = 0; k < 3; k++) {
        face.rows[k] = staging_vertex(&file->staging, values[0][k], lists > 1 ? values[1][k] : FLAT,
                                      has_colors ? recolored(texture.paint, values[2][k])
                                                 : tachyon_paint_at(file, &texture, values[0][k]));
    }
    staging_face(&file->staging, face, texture.paint.material);
}

static void read_tri(Tachyon *file) {
    read_triangle(file, 1);
}

static void read_stri(Tachyon *file) {
    read_triangle(file, 2);
}

static void read_vcstri(Tachyon *file) {
    read_triangle(file, 3);
}

typedef struct VertexArray {
    int count;
    Triple *points, *normals, *colors;
    TachyonTexture texture;
    uint32_t
        *staged; /* by vertex, its index in the scenery, which counts only from `first_valid` on; from 1 */
    size_t first_valid;
} VertexArray;

/* A vertex is staged when it is first used, and again after its colour has changed. */
static uint32_t read_corner(Tachyon *file, VertexArray *array) {
    int at = scan_integer(&file->staging.scanner, NULL, 0, array->count - 1);
    if (file->staging.scanner.failed || !array->points || !array->normals) {
        return 0;
    }
    if (array->staged[at] <= array->first_valid) {
        SceneryPaint paint = array->colors ? recolored(array->texture.paint, array->colors[at])
                                           : tachyon_paint_at(file, &array->texture, array->points[at]);
        array->staged[at] = staging_vertex(&file->staging, array->points[at], array->normals[at], paint) + 1;
    }
    return array->staged[at] - 1;
}

static void read_faces(Tachyon *file, VertexArray *array, bool is_strip) {
    int64_t count = (is_strip ? 1 : 3) * (int64_t)scan_integer(&file->staging.scanner, NULL, 0, INT32_MAX);
    uint32_t last[3] = {0};
    for (int64_t i = 0; i < count && !file->staging.scanner.failed; i++) {
        last[0] = last[1];
        last[1] = last[2];
        last[2] = read_corner(file, array);
        int turns = is_strip && i % 2;
        if (is_strip ? i >= 2 : i % 3 == 2) {
            staging_face(&file->staging, (Face){{last[turns], last[!turns], last[2]}},
                         array->texture.paint.material);
        }
    }
}

static void read_vertex_array(Tachyon *file) {
    enum { END, COLORS, TEXTURE, STRIP, MESH };
    Scanner *scanner = &file->staging.scanner;
    VertexArray array = {.count = scan_integer(scanner, "NUMVERTS", 0, INT32_MAX),
                         .texture = tachyon_default_texture(file)};
    size_t count = (size_t)array.count;
    array.points = read_triples(scanner, "COORDS", count);
    array.normals = read_triples(scanner, "NORMALS", count);
    scan_check(scanner,
               scanner->failed || (array.staged = array_zeroed(count, sizeof(uint32_t), scanner->error)));
    for (int block;
         array.staged &&
         (block = scan_choice(scanner, "END_VERTEXARRAY COLORS TEXTURE TRISTRIP TRIMESH")) != END;) {
        if (block == COLORS) {
            free(array.colors);
            array.colors = read_triples(scanner, NULL, count);
        } else if (block == TEXTURE) {
            array.texture = tachyon_texture_body(file);
        } else {
            read_faces(file, &array, block == STRIP);
        }
        array.first_valid = block < STRIP ? file->staging.scenery->vertex_count : array.first_valid;
    }
    free(array.points);
    free(array.normals);
    free(array.colors);
    free(array.staged);
}

static void read_clip_group(Tachyon *file) {
    Staging *staging = &file->staging;
    staging->clip_count = scan_integer(&staging->scanner, "NUMPLANES", 0, MAX_CLIP_PLANES);
    for (int i = 0; i < staging->clip_count; i++) {
        staging->clips[i].normal = scan_triple(&staging->scanner, NULL);
        staging->clips[i].distance = scan_number(&staging->scanner, NULL);
    }
}

static void end_clip_group(Tachyon *file) {
    file->staging.clip_count = 0;
}

/* Passes over an object of so many words before its texture. */
static void skip_object(Tachyon *file, int words, const char *notice) {
    scan_notice(&file->staging.scanner, notice);
    for (int i = 0; i < words; i++) {
        scan_word(&file->staging.scanner, "the rest of the object");
    }
    tachyon_texture(file);
}

static void skip_volume(Tachyon *file) {
    skip_object(file, 14, "a SCALARVOL is not drawn");
}

static void skip_landscape(Tachyon *file) {
    skip_object(file, 10, "a SCAPE is not drawn");
}

static void skip_polygon_file(Tachyon *file) {
    skip_object(file, 14, "a TPOLYFILE is not drawn");
}

static void read_include(Tachyon *file);

/* The commonest come first. */
static const struct {
    const char *keyword;
    void (*read)(Tachyon *file);
} RECORDS[] = {{"SPHERE", read_sphere},
               {"FCYLINDER", read_fcylinder},
               {"STRI", read_stri},
               {"TRI", read_tri},
               {"VCSTRI", read_vcstri},
               {"RING", read_ring},
               {"VERTEXARRAY", read_vertex_array},
               {"POLYCYLINDER", read_polycylinder},
               {"CYLINDER", read_cylinder},
               {"PLANE", read_plane},
               {"BOX", read_box},
               {"TEXDEF", tachyon_texdef},
               {"TEXALIAS", tachyon_texalias},
               {"IMAGEDEF", tachyon_imagedef},
               {"LIGHT", tachyon_light},
               {"SPOTLIGHT", tachyon_spotlight},
               {"DIRECTIONAL_LIGHT", tachyon_directional_light},
               {"SKY_LIGHT", tachyon_sky_light},
               {"CAMERA", tachyon_camera},
               {"SHADER_MODE", tachyon_shader_mode},
               {"BACKGROUND", tachyon_background},
               {"BACKGROUND_GRADIENT", tachyon_background_gradient},
               {"FOG", tachyon_fog},
               {"START_CLIPGROUP", read_clip_group},
               {"END_CLIPGROUP", end_clip_group},
               {"INCLUDE", read_include},
               {"SCALARVOL", skip_volume},
               {"SCAPE", skip_landscape},
               {"TPOLYFILE", skip_polygon_file}};

/* Tells whether they ended with END_SCENE. */
static bool read_records(Tachyon *file) {
    Scanner *scanner = &file->staging.scanner;
    while (scan_has_more(scanner)) {
        size_t i = 0;
        while (i < COUNT_OF(RECORDS) && !scan_accept(scanner, RECORDS[i].keyword)) {
            i++;
        }
        if (i < COUNT_OF(RECORDS)) {
            RECORDS[i].read(file);
        } else if (scan_accept(scanner, "END_SCENE")) {
            return true;
        } else {
            scan_refuse(scanner, "expected an object or a declaration, but found %s",
                        span_quote(scan_word(scanner, "")).chars);
        }
    }
    return false;
}

/* The file is sought beside the one that names it, and then in the working folder, where Tachyon looks. */
static void read_include(Tachyon *file) {
    Scanner *scanner = &file->staging.scanner;
    Span name = scan_word(scanner, "the name of a file");
    Text path = {0};
    if (!named_file_find(&path, name, scanner->stream->name)) {
        text_free(&path);
        if (!named_file_find(&path, name, "./")) {
            scan_refuse(scanner, "there is no file %s to include", span_quote(name).chars);
        }
    }
    if (file->include_depth == MAX_INCLUDE_DEPTH || file->include_count++ == MAX_INCLUDES) {
        scan_refuse(scanner, "a scene can include at most %d files, %d deep", MAX_INCLUDES,
                    MAX_INCLUDE_DEPTH);
    }
    Stream inner = {0};
    if (!scanner->failed && scan_check(scanner, stream_open(&inner, text_chars(&path), scanner->error))) {
        Stream *outer = scanner->stream;
        Span line = scanner->line;
        scanner->stream = &inner;
        scanner->line = span_of("");
        file->include_depth++;
        read_records(file);
        file->include_depth--;
        scanner->stream = outer;
        scanner->line = line;
    }
    stream_close(&inner);
    text_free(&path);
}

static bool read_scene(Reader *reader, Particles *particles, orbray_error *error) {
    if (!particles) {
        return true;
    }
    Tachyon file = {0};
    Scanner *scanner = &file.staging.scanner;
    staging_start(&file.staging, reader, particles, error);
    scan_expect(scanner, "BEGIN_SCENE");
    for (int axis = 0; axis < 2 && !scanner->failed; axis++) {
        file.staging.scenery->camera.size[axis] = scan_integer(scanner, axis ? NULL : "RESOLUTION", 1, 16384);
    }
    if (!read_records(&file)) {
        scan_notice(scanner, "there is no END_SCENE, so the file may be cut short");
    }
    tachyon_free_textures(&file);
    return staging_finish(&file.staging, particles);
}

static Match detect(Span head) {
    Span word;
    return head_word(&head, &word) && span_is(word, "BEGIN_SCENE") ? MATCH_CERTAIN : MATCH_NO;
}

const Format tachyon_format = {
    .name = "tachyon",
    .extensions = "tachyon",
    .single_frame = true,
    .detect = detect,
    .read = read_scene,
};
