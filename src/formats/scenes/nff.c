/* Eric Haines's Neutral File Format, of the Standard Procedural Databases.
 *
 * Tachyon reads it in a way of its own, which is the format "tachyon-nff": it mirrors the picture, ignores
 * the angle, the highlights and the refraction, takes cones for cylinders, and shows each light as a ball. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "formats/meshes/polygon.h"
#include "formats/scenes/staging.h"

typedef struct Nff {
    Staging staging;
    bool as_tachyon;
    SceneryPaint paint;
} Nff;

static void read_view(Nff *file) {
    Scanner *scanner = &file->staging.scanner;
    SceneryCamera *camera = &file->staging.scenery->camera;
    Triple from = scan_triple(scanner, "from");
    Triple at = scan_triple(scanner, "at");
    Triple up = scan_triple(scanner, "up");
    staging_aim(&file->staging, from, triple_sub(at, from), up);
    double angle = scan_number(scanner, "angle");
    if (!(angle >= 1e-3 && angle <= 179)) {
        scan_refuse(scanner, "the angle must be from 0.001 to 179 degrees");
    }
    camera->span = file->as_tachyon ? 1 : 2 * tan(angle * M_PI / 360);
    if (scan_accept(scanner, "hither")) {
        scan_number(scanner, NULL);
    }
    camera->size[0] = scan_integer(scanner, "resolution", 1, 16384);
    camera->size[1] = scan_integer(scanner, NULL, 1, 16384);
}

static void read_light(Nff *file) {
    Scanner *scanner = &file->staging.scanner;
    SceneryLight light = {.attenuation = triple(1, 0, 0), .radius = file->as_tachyon};
    light.position = scan_triple(scanner, NULL);
    light.color = scan_has_number(scanner) ? scan_triple(scanner, NULL) : triple(1, 1, 1);
    staging_light(&file->staging, light);
}

static void read_fill(Nff *file) {
    Scanner *scanner = &file->staging.scanner;
    SceneryMaterial material = {.ambient = 0.1};
    Triple color = scan_triple(scanner, NULL);
    material.diffuse = scan_number(scanner, NULL);
    material.mirror = scan_number(scanner, NULL);
    material.shininess = scan_number(scanner, NULL);
    double through = scan_number(scanner, NULL);
    double ior = scan_number(scanner, NULL);
    material.opacity = through > 0.99 ? 0 : 1 - through;
    if (!file->as_tachyon) {
        material.highlight = material.mirror;
        material.ior = through > 0 && ior > 1 ? ior : 0;
    }
    file->paint = staging_paint(&file->staging, material, color);
}

static void read_cone(Nff *file) {
    SceneryTube tube = {.paint = file->paint};
    for (int end = 0; end < 2; end++) {
        tube.ends[end] = scan_triple(&file->staging.scanner, NULL);
        tube.radii[end] = scan_number(&file->staging.scanner, NULL);
    }
    tube.radii[1] = tube.radii[!file->as_tachyon];
    staging_tube(&file->staging, tube);
}

/* Cuts the fan anew if the polygon, whose corners are the scenery's last vertices, is concave. */
static void recut(Nff *file, size_t count) {
    Scenery *scenery = file->staging.scenery;
    Scanner *scanner = &file->staging.scanner;
    uint32_t first = (uint32_t)(scenery->vertex_count - count);
    double *values = array_new(3 * count, sizeof *values, scanner->error);
    Face *faces = values ? array_new(count - 2, sizeof *faces, scanner->error) : NULL;
    Column columns[3];
    for (size_t i = 0; faces && i < 3 * count; i++) {
        columns[i / count] = (Column){.type = COLUMN_F64, .values = values + i / count * count};
        values[i] = scenery->vertices[first + i % count].point.at[i / count];
    }
    for (uint32_t i = 0; faces && i + 2 < count; i++) {
        faces[i] = (Face){{0, i + 1, i + 2}};
    }
    bool ok =
        faces && polygon_recut(faces, NULL, count - 2, (const Column *[]){columns, columns + 1, columns + 2},
                               scanner->stream->name, scanner->error);
    for (size_t i = 0; ok && i < 3 * (count - 2); i++) {
        scenery->faces[scenery->face_count - (count - 2) + i / 3].face.rows[i % 3] =
            first + faces[i / 3].rows[i % 3];
    }
    scan_check(scanner, ok);
    free(values);
    free(faces);
}

static void read_polygon(Nff *file, bool has_normals) {
    Scanner *scanner = &file->staging.scanner;
    int count = scan_integer(scanner, NULL, 3, INT32_MAX);
    for (int i = 0; i < count && !scanner->failed; i++) {
        Triple point = scan_triple(scanner, NULL);
        Triple normal = has_normals ? scan_triple(scanner, NULL) : triple(0, 0, 0);
        uint32_t at = staging_vertex(&file->staging, point, normal, file->paint);
        if (i >= 2) {
            staging_face(&file->staging, (Face){{at - (uint32_t)i, at - 1, at}}, file->paint.material);
        }
    }
    if (count > 3 && !file->as_tachyon && !scanner->failed) {
        recut(file, (size_t)count);
    }
}

#define ENTITIES "v b l f c s p pp"

static void read_entity(Nff *file) {
    enum { VIEW, BACKGROUND, LIGHT, FILL, CONE, SPHERE, POLYGON, PATCH };
    Scanner *scanner = &file->staging.scanner;
    int entity = scan_choice(scanner, ENTITIES);
    if (entity == VIEW) {
        read_view(file);
    } else if (entity == BACKGROUND) {
        file->staging.scenery->background = scan_triple(scanner, NULL);
    } else if (entity == LIGHT) {
        read_light(file);
    } else if (entity == FILL) {
        read_fill(file);
    } else if (entity == CONE) {
        read_cone(file);
    } else if (entity == SPHERE) {
        Triple center = scan_triple(scanner, NULL);
        staging_sphere(&file->staging, center, scan_number(scanner, NULL), file->paint);
    } else {
        read_polygon(file, entity == PATCH);
    }
}

static bool read_file(Reader *reader, Particles *particles, bool as_tachyon, orbray_error *error) {
    Nff file = {.as_tachyon = as_tachyon};
    Scanner *scanner = &file.staging.scanner;
    staging_start(&file.staging, reader, particles, error);
    if (!scanner->failed) {
        file.staging.scenery->is_left_handed = as_tachyon;
        file.paint = staging_paint(
            &file.staging, (SceneryMaterial){.ambient = 0.1, .diffuse = 0.9, .opacity = 1}, triple(1, 1, 1));
    }
    while (scan_has_more(scanner)) {
        read_entity(&file);
    }
    if (!scanner->failed && file.staging.scenery->camera.size[0] == 0) {
        scan_refuse(scanner, "the file has no view, which begins with 'v'");
    }
    return staging_finish(&file.staging, particles);
}

static bool read_nff(Reader *reader, Particles *particles, orbray_error *error) {
    return !particles || read_file(reader, particles, false, error);
}

static bool read_as_tachyon(Reader *reader, Particles *particles, orbray_error *error) {
    return !particles || read_file(reader, particles, true, error);
}

/* OBJ has lines that begin with v, f, l, s and p too, but no "v from". */
static Match detect(Span head) {
    Span word;
    double number;
    for (bool follows_v = false, is_first = true; head_word(&head, &word); is_first = false) {
        if (follows_v) {
            return span_is(word, "from") ? MATCH_CERTAIN : MATCH_NO;
        }
        if (!span_among(word, ENTITIES) && (is_first || !number_parse(word.begin, word.end, &number))) {
            return MATCH_NO;
        }
        follows_v = span_is(word, "v");
    }
    return MATCH_NO;
}

static Match only_by_name(Span head) {
    (void)head;
    return MATCH_NO;
}

const Format nff_format = {
    .name = "nff",
    .extensions = "nff",
    .signature = "An NFF scene has a view, which begins with 'v' and 'from'",
    .single_frame = true,
    .detect = detect,
    .read = read_nff,
};

const Format tachyon_nff_format = {
    .name = "tachyon-nff",
    .extensions = "",
    .single_frame = true,
    .detect = only_by_name,
    .read = read_as_tachyon,
};
