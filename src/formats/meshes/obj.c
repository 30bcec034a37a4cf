/* Wavefront OBJ: a statement on each line, of which `v`, `vn`, `vt`, `f`, `mtllib` and `usemtl` are read.
 *
 * Each `v` is a row. A corner of a face picks its normal apart from its vertex, and a row has only one. So
 * the first normal that a vertex is used with goes in its own row, and each other gets a copy of it after the
 * last `v`. A file with no faces is a cloud of points. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/color.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/meshes/face_list.h"
#include "formats/meshes/mtl.h"
#include "formats/meshes/obj_uvs.h"
#include "formats/meshes/vertex_list.h"
#include "formats/meshes/weld.h"
#include "formats/meshes/words.h"
#include "formats/parsing/gaps.h"
#include "formats/parsing/rows.h"

#define PASSED_OVER "vt vp g o s mg usemap maplib lod bevel c_interp d_interp shadow_obj trace_obj"
#define COPY_FLAG 0x80000000U /* on the number of a copy, where a face has it in place of a row */

/* The highest index that the faces have used, from 1, and its line. What it names may come later in the file.
 */
typedef struct Reference {
    uint64_t index;
    int64_t line;
} Reference;

typedef struct Obj {
    Reader *reader;
    VertexList vertices;
    FaceList faces;
    MaterialLibrary library;
    uint32_t material;
    ObjUvs uvs;
    Triple *normals;
    size_t normal_count, normal_capacity;
    uint32_t *row_normals; /* by row, the index of its normal from 1, or 0 for none yet */
    size_t row_normal_count, row_normal_capacity;
    Welder copies; /* each point is the indices of a vertex and a normal, both from 1 */
    Reference last_vertex, last_normal;
    double brightest; /* of the vertices' colours */
    Text joined;      /* a statement of several lines */
    bool has_lines, has_unknown;
    Place first_gap; /* of a vertex that is not finite, which only a cloud may have */
} Obj;

static Match detect(Span head) {
    size_t vertices = 0, capitals = 0, others = 0, unknown = 0;
    bool continues = false;
    for (Span line, keyword; span_line(&head, &line);) {
        const bool is_continued = continues;
        double value;
        line = span_trim(line);
        continues = span_length(line) > 0 && line.end[-1] == '\\';
        if (is_continued || !span_word(&line, &keyword) || *keyword.begin == '#') {
            continue;
        }
        if (span_among(keyword, "v vn vt") && take_number(&line, &value)) {
            vertices++;
            capitals += *keyword.begin == 'V';
        } else if (span_among(keyword, "f l p mtllib usemtl " PASSED_OVER)) {
            others++;
        } else {
            unknown++;
        }
    }
    /* A line that starts with a capital V may be an atom of vanadium. */
    return vertices == 0 || unknown > 1 + (vertices + others) / 4 ? MATCH_NO
           : capitals > 0                                         ? MATCH_POSSIBLE
                                                                  : MATCH_LIKELY;
}

static Place place_of(const Obj *obj) {
    return stream_place(&obj->reader->stream);
}

/* After the three coordinates may come a weight, or a colour with or without its alpha. */
static bool read_vertex(Obj *obj, Span line, orbray_error *error) {
    double values[7];
    size_t count = 0;
    while (count < COUNT_OF(values) && take_number(&line, &values[count])) {
        count++;
    }
    if (count < 3 || (skip_blanks(&line) && *line.begin != '#')) {
        return fail_at(error, place_of(obj), "expected %s, but found %s",
                       count < COUNT_OF(values) ? "a number" : "the end of the vertex",
                       quote_next(line).chars);
    }
    if (!obj->first_gap.line && (!isfinite(values[0]) || !isfinite(values[1]) || !isfinite(values[2]))) {
        obj->first_gap = place_of(obj);
    }
    if (!vertex_list_add(&obj->vertices, triple_from(values), error)) {
        return false;
    }
    if (count < 6) {
        return true;
    }
    Triple color = triple_from(values + 3);
    obj->brightest = fmax(obj->brightest, triple_largest(color));
    return vertex_list_set(&obj->vertices, VERTEX_COLOR, obj->vertices.count - 1, color, error);
}

static bool read_normal(Obj *obj, Span line, orbray_error *error) {
    if (!array_reserve(&obj->normals, &obj->normal_capacity, obj->normal_count + 1, sizeof(Triple), error)) {
        return false;
    }
    /* Exporters write words such as -1.#IND for the normal of a degenerate face. */
    Triple *normal = &obj->normals[obj->normal_count++];
    if (!take_number(&line, &normal->x) || !take_number(&line, &normal->y) ||
        !take_number(&line, &normal->z)) {
        *normal = triple((double)NAN, (double)NAN, (double)NAN);
    }
    return true;
}

/* Takes an integer of up to ten digits, if `line` starts with one. */
static inline bool take_integer(Span *line, int64_t *value) {
    const bool is_negative = line->begin < line->end && *line->begin == '-';
    const char *first = line->begin + is_negative, *at = first;
    for (*value = 0; at < line->end && is_digit(*at) && at - first < 10; at++) {
        *value = *value * 10 + (*at - '0');
    }
    *value = is_negative ? -*value : *value;
    line->begin = at > first ? at : line->begin;
    return at > first;
}

static inline bool take_slash(Span *line) {
    bool found = line->begin < line->end && *line->begin == '/';
    line->begin += found;
    return found;
}

/* Makes an index count from 1, where a negative one counts back from the last of the `count` so far. */
static inline bool resolve(const Obj *obj, int64_t *index, size_t count, Reference *last,
                           orbray_error *error) {
    const int64_t given = *index;
    *index += given < 0 ? (int64_t)count + 1 : 0;
    if (*index <= 0 || *index > (int64_t)MAX_PARTICLES) {
        return fail_at(error, place_of(obj),
                       "the %s index %" PRId64 " is out of range: there are %zu so far, counted from 1",
                       last == &obj->last_vertex ? "vertex" : "normal", given, count);
    }
    if ((uint64_t)*index > last->index) {
        *last = (Reference){(uint64_t)*index, obj->reader->stream.line};
    }
    return true;
}

/* Both indices count from 1. */
static bool row_with_normal(Obj *obj, size_t vertex, uint32_t normal, uint32_t *row, orbray_error *error) {
    const size_t count = obj->vertices.count;
    if (obj->row_normal_count < count) {
        if (!array_reserve(&obj->row_normals, &obj->row_normal_capacity, count, sizeof(uint32_t), error)) {
            return false;
        }
        memset(obj->row_normals + obj->row_normal_count, 0,
               (count - obj->row_normal_count) * sizeof(uint32_t));
        obj->row_normal_count = count;
    }
    uint32_t *own = obj->row_normals && vertex <= count ? &obj->row_normals[vertex - 1] : NULL;
    if (own && (*own == 0 || *own == normal)) {
        *own = normal;
        return true;
    }
    bool ok = weld_point(&obj->copies, triple((double)vertex, normal, 0), row, error);
    *row |= COPY_FLAG;
    return ok;
}

/* A corner is v, v/vt, v//vn or v/vt/vn. */
static bool read_corner(Obj *obj, Span *line, orbray_error *error) {
    const Span start = *line;
    int64_t vertex, texture = 0, normal = 0;
    bool has_vertex = take_integer(line, &vertex), has_normal = false;
    if (take_slash(line)) {
        take_integer(line, &texture);
        has_normal = take_slash(line) && take_integer(line, &normal);
    }
    if (!has_vertex || (line->begin < line->end && !is_blank(*line->begin) && *line->begin != '#')) {
        return fail_at(error, place_of(obj), "expected a corner such as 7 or 7/2/3, but found %s",
                       quote_next(start).chars);
    }
    if (!resolve(obj, &vertex, obj->vertices.count, &obj->last_vertex, error) ||
        (has_normal && !resolve(obj, &normal, obj->normal_count, &obj->last_normal, error))) {
        return false;
    }
    uint32_t row = (uint32_t)vertex - 1;
    return (!has_normal || row_with_normal(obj, (size_t)vertex, (uint32_t)normal, &row, error)) &&
           face_list_corner(&obj->faces, row, error) &&
           obj_uvs_corner(&obj->uvs, &obj->faces, texture, error);
}

static bool read_face(Obj *obj, Span line, orbray_error *error) {
    Mesh *mesh = obj->faces.mesh;
    const size_t first = mesh->face_count;
    while (skip_blanks(&line) && *line.begin != '#') {
        if (!read_corner(obj, &line, error)) {
            return false;
        }
    }
    for (size_t face = first; mesh->face_materials && face < mesh->face_count; face++) {
        mesh->face_materials[face] = obj->material;
    }
    obj->has_lines = obj->has_lines || obj->faces.corners < 3;
    return face_list_close(&obj->faces, error);
}

/* Joins to `*line` those that follow, for as long as they end in a backslash. */
static bool join_lines(Obj *obj, Span *line, orbray_error *error) {
    obj->joined.length = 0;
    for (bool continues = true; continues && line->begin;) {
        *line = span_trim(*line);
        continues = line->begin < line->end && line->end[-1] == '\\';
        text_append(&obj->joined, " %.*s", (int)span_length(*line) - continues, line->begin);
        if (obj->joined.length > LONGEST_LINE) {
            return fail_at(error, place_of(obj), "the continued line is longer than the limit of %d bytes",
                           LONGEST_LINE);
        }
        if (continues && !stream_line(&obj->reader->stream, line, error)) {
            return false;
        }
    }
    const size_t length = obj->joined.length;
    text_append(&obj->joined, "%*s", WINDOW_PADDING, "");
    *line = (Span){text_chars(&obj->joined), text_chars(&obj->joined) + length};
    return text_check(&obj->joined, error);
}

static bool read_rare_statement(Obj *obj, Span keyword, Span rest, orbray_error *error) {
    if (span_is(keyword, "usemtl")) {
        return mtl_find(&obj->library, span_trim(rest), &obj->material, error) &&
               face_list_use_materials(&obj->faces, error);
    }
    if (span_is(keyword, "mtllib")) {
        return mtl_read(&obj->library, span_trim(rest), place_of(obj), error);
    }
    if (span_among(keyword, "l p")) {
        obj->has_lines = true;
    } else if (!obj->has_unknown && span_length(keyword) > 0 && !span_among(keyword, PASSED_OVER)) {
        notify_at(obj->reader->notices, place_of(obj), "%s and any other unknown statements are left out",
                  span_quote(keyword).chars);
        obj->has_unknown = true;
    }
    return true;
}

static bool read_statement(Obj *obj, Span line, orbray_error *error) {
    line = span_trim(line);
    if (*line.begin == '#') {
        return true;
    }
    if (line.end[-1] == '\\' && !join_lines(obj, &line, error)) {
        return false;
    }
    Span keyword;
    span_word(&line, &keyword);
    const size_t length = span_length(keyword);
    if (length == 1 && to_upper(*keyword.begin) == 'F') {
        return read_face(obj, line, error);
    }
    if (length == 1 && to_upper(*keyword.begin) == 'V') {
        return read_vertex(obj, line, error);
    }
    return span_is(keyword, "vn")   ? read_normal(obj, line, error)
           : span_is(keyword, "vt") ? obj_uvs_read(&obj->uvs, line, error)
                                    : read_rare_statement(obj, keyword, line, error);
}

static bool check_reference(const Obj *obj, Reference last, size_t count, const char *what,
                            orbray_error *error) {
    return last.index <= count ||
           fail_at(error, (Place){.file = obj->faces.file, .line = last.line},
                   "the %s index %" PRIu64 " is out of range: the file has %zu", what, last.index, count);
}

/* Colours are sRGB, from 0 to 1 or, if any is well above that, to 255. */
static void scale_colors(Obj *obj) {
    const double white = obj->brightest > 2 ? UINT8_MAX : 1;
    for (int channel = 0; channel < 3; channel++) {
        float *values = obj->vertices.attributes[VERTEX_COLOR][channel];
        for (size_t row = 0; values && row < obj->vertices.count; row++) {
            if (!isnan(values[row])) {
                values[row] = (float)unit_clamp((double)values[row] / white);
            }
        }
    }
}

static bool add_copy(Obj *obj, size_t from, Triple normal, orbray_error *error) {
    VertexList *list = &obj->vertices;
    const size_t row = list->count;
    if (!vertex_list_add(list, triple(list->axes[0][from], list->axes[1][from], list->axes[2][from]),
                         error)) {
        return false;
    }
    for (int channel = 0; channel < 3 && list->attributes[VERTEX_COLOR][channel]; channel++) {
        list->attributes[VERTEX_COLOR][channel][row] = list->attributes[VERTEX_COLOR][channel][from];
    }
    return vertex_list_set(list, VERTEX_NORMAL, row, normal, error);
}

static bool place_normals(Obj *obj, orbray_error *error) {
    Mesh *mesh = obj->faces.mesh;
    const size_t count = obj->vertices.count;
    /* The points of a cloud have their normals in the same order. */
    const bool is_cloud = mesh->face_count == 0 && obj->normal_count == count;
    bool ok = true;
    for (size_t row = 0; ok && row < (is_cloud ? count : obj->row_normal_count); row++) {
        size_t normal = is_cloud ? row + 1 : obj->row_normals[row];
        ok = !normal || vertex_list_set(&obj->vertices, VERTEX_NORMAL, row, obj->normals[normal - 1], error);
    }
    for (size_t i = 0; ok && i < obj->copies.count; i++) {
        Triple indices = obj->copies.points[i];
        ok = add_copy(obj, (size_t)indices.x - 1, obj->normals[(size_t)indices.y - 1], error);
    }
    for (size_t i = 0; obj->copies.count > 0 && i < mesh->face_count; i++) {
        for (int k = 0; k < 3; k++) {
            uint32_t *row = &mesh->faces[i].rows[k];
            *row = *row & COPY_FLAG ? (uint32_t)count + (*row - COPY_FLAG) : *row;
        }
    }
    return ok;
}

static bool finish(Obj *obj, Particles *particles, orbray_error *error) {
    if (!check_reference(obj, obj->last_vertex, obj->vertices.count, "vertex", error) ||
        !check_reference(obj, obj->last_normal, obj->normal_count, "normal", error)) {
        return false;
    }
    Mesh *mesh = &particles->mesh;
    if (obj->first_gap.line && mesh->face_count > 0) {
        return fail_at(error, obj->first_gap, "the vertex has a coordinate that is not finite");
    }
    gaps_allow(obj->reader);
    if (!mesh->face_materials) {
        mesh->material_count = 0;
    }
    particles->kind = mesh->face_count > 0 ? PARTICLES_MESH : PARTICLES_POINTS;
    particles->is_often_y_up = true;
    if (obj->has_lines) {
        notify_at(obj->reader->notices, (Place){.file = obj->faces.file}, "%s",
                  mesh->face_count > 0 ? "lines and points are left out"
                                       : "there are no faces, so the vertices are read as points");
    }
    scale_colors(obj);
    particles->color_coding = COLOR_SRGB;
    return mtl_report(&obj->library, obj->faces.file, error) &&
           obj_uvs_finish(&obj->uvs, &obj->faces, obj->reader->notices, error) && place_normals(obj, error) &&
           vertex_list_finish(&obj->vertices, particles, error) &&
           face_list_finish(&obj->faces, particles, error);
}

static bool read_obj(Reader *reader, Particles *particles, orbray_error *error) {
    if (!particles) {
        return true;
    }
    Obj obj = {.reader = reader,
               .faces = {.mesh = &particles->mesh, .file = reader->stream.name},
               .library = {.mesh = &particles->mesh, .notices = reader->notices}};
    Span line;
    bool ok;
    while ((ok = rows_next_line(reader, &line, error)) && line.begin &&
           (ok = read_statement(&obj, line, error))) {
    }
    ok = ok && finish(&obj, particles, error);
    vertex_list_free(&obj.vertices);
    face_list_free(&obj.faces);
    mtl_free(&obj.library);
    obj_uvs_free(&obj.uvs);
    weld_free(&obj.copies);
    text_free(&obj.joined);
    free(obj.normals);
    free(obj.row_normals);
    return ok;
}

const Format obj_format = {
    .name = "obj",
    .extensions = "obj",
    .signature = "An OBJ file has lines such as \"v 0 1 0\" and \"f 1 2 3\"",
    .yields_to_columns = true,
    .single_frame = true,
    .detect = detect,
    .read = read_obj,
};
