/* `particles/type_shapes` has a JSON object for each type, whose key `type` names the class of its shape.
 * HOOMD-blue 2 could instead save its hard particles as arrays under `state/hpmc`. */
#include "formats/simulations/gsd_shapes.h"

#include <cjson/cJSON.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"

typedef enum ShapeKind {
    SHAPE_UNDEFINED, /* the file says nothing */
    SHAPE_SPHERE,
    SHAPE_ELLIPSOID,
    SHAPE_POLYGON,
    SHAPE_POLYHEDRON,
    SHAPE_MESH,
    SHAPE_SPHERE_UNION,
    SHAPE_UNKNOWN
} ShapeKind;

typedef struct TypeShape {
    ShapeKind kind;
    Triple radii; /* of a sphere or an ellipsoid */
} TypeShape;

/* Fills in a shape of its class from the object's other keys. False if they do not describe one. */
typedef bool (*ShapeParser)(const cJSON *json, TypeShape *shape);

/* NaN if there is no such number. */
static double number_at(const cJSON *json, const char *key) {
    return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(json, key));
}

static bool set_radii(TypeShape *shape, double a, double b, double c) {
    shape->radii = triple(a, b, c);
    shape->kind = a == b && b == c ? SHAPE_SPHERE : SHAPE_ELLIPSOID;
    return rule_allows(RULE_SIZE, 2 * a) && rule_allows(RULE_SIZE, 2 * b) && rule_allows(RULE_SIZE, 2 * c);
}

static bool parse_sphere(const cJSON *json, TypeShape *shape) {
    double radius = number_at(json, "diameter") / 2;
    return set_radii(shape, radius, radius, radius);
}

static bool parse_ellipsoid(const cJSON *json, TypeShape *shape) {
    return set_radii(shape, number_at(json, "a"), number_at(json, "b"), number_at(json, "c"));
}

static const struct {
    const char *names;  /* in the file */
    const char *plural; /* in a notice */
    ShapeParser parse;  /* NULL if nothing more of it is used */
} classes[] = {
    [SHAPE_UNDEFINED] = {"", NULL, NULL},
    [SHAPE_SPHERE] = {"Sphere Disk", NULL, parse_sphere},
    [SHAPE_ELLIPSOID] = {"Ellipsoid", "ellipsoids", parse_ellipsoid},
    [SHAPE_POLYGON] = {"Polygon", "polygons", NULL},
    [SHAPE_POLYHEDRON] = {"ConvexPolyhedron", "polyhedra", NULL},
    [SHAPE_MESH] = {"Mesh", "meshes", NULL},
    [SHAPE_SPHERE_UNION] = {"SphereUnion", "unions of spheres", NULL},
    [SHAPE_UNKNOWN] = {"", "shapes that are unknown or damaged", NULL},
};

/* `text` is padded with zeros. */
static TypeShape parse_shape(const char *text, size_t width) {
    const size_t length = strnlen(text, width);
    cJSON *json = cJSON_ParseWithLength(text, length);
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(json, "type"));
    bool is_empty = length == 0 || cJSON_IsNull(json) || (cJSON_IsObject(json) && !json->child);
    TypeShape shape = {.kind = is_empty ? SHAPE_UNDEFINED : SHAPE_UNKNOWN};
    for (ShapeKind kind = SHAPE_SPHERE; name && kind < SHAPE_UNKNOWN; kind++) {
        TypeShape parsed = {.kind = kind};
        if (span_among(span_of(name), classes[kind].names) &&
            (!classes[kind].parse || classes[kind].parse(json, &parsed))) {
            shape = parsed;
        }
    }
    cJSON_Delete(json);
    return shape;
}

static TypeShape hard_sphere(Scalar scalar, const char *bytes) {
    TypeShape shape;
    double radius = scalar_value(scalar, bytes, false);
    return set_radii(&shape, radius, radius, radius) ? shape : (TypeShape){.kind = SHAPE_UNKNOWN};
}

static bool has_own_diameters(const Column *diameters, size_t count) {
    size_t row = 0;
    while (row < count && column_value(diameters, row) == 1) {
        row++;
    }
    return row < count;
}

static void report_left_out(const Reader *reader, const size_t *counts) {
    Text left_out = {0};
    for (size_t kind = 0; kind < COUNT_OF(classes); kind++) {
        if (counts[kind] > 0 && classes[kind].plural) {
            text_append(&left_out, "%s%s (%zu)", left_out.length ? ", " : "", classes[kind].plural,
                        counts[kind]);
        }
    }
    if (left_out.length > 0) {
        notify_at(reader->notices, stream_place(&reader->stream),
                  "particles of other shapes are drawn as spheres: %s", text_chars(&left_out));
    }
    text_free(&left_out);
}

static bool apply_shapes(const Reader *reader, const TypeShape *shapes, size_t type_count,
                         Particles *particles, orbray_error *error) {
    const Column *ids = particles_find(particles, "typeid");
    Column *diameters = (Column *)particles_find(particles, "diameter");
    const bool are_own = has_own_diameters(diameters, particles->count);
    double *values = array_new(particles->count, sizeof *values, error);
    if (!values) {
        return false;
    }
    size_t counts[COUNT_OF(classes)] = {0};
    for (size_t row = 0; row < particles->count; row++) {
        double id = column_value(ids, row);
        TypeShape shape = id >= 0 && id < (double)type_count ? shapes[(size_t)id] : (TypeShape){0};
        values[row] =
            shape.kind == SHAPE_SPHERE && !are_own ? 2 * shape.radii.x : column_value(diameters, row);
        counts[shape.kind]++;
    }
    free(diameters->values);
    diameters->values = values;
    diameters->type = COLUMN_F64;
    report_left_out(reader, counts);
    return true;
}

static void report_hard_shapes(const Reader *reader, const GsdFile *file) {
    for (size_t i = 0; i < file->names.count; i++) {
        Span name = span_of(file->names.names[i]);
        if (span_starts(name, "state/hpmc/") && !span_starts(name, "state/hpmc/integrate/")) {
            notify_at(reader->notices, stream_place(&reader->stream),
                      "the shapes under state/hpmc are drawn as spheres");
            return;
        }
    }
}

bool gsd_shapes_apply(Reader *reader, const GsdFile *file, Particles *particles, orbray_error *error) {
    const Chunk *json = gsd_chunk(file, gsd_name(file, "particles/type_shapes"), reader->frame, true);
    const Chunk *chunk =
        json ? json : gsd_chunk(file, gsd_name(file, "state/hpmc/sphere/radius"), reader->frame, true);
    if (!chunk || chunk->width == 0) {
        report_hard_shapes(reader, file);
        return true;
    }
    const char *bytes;
    TypeShape *shapes =
        gsd_fetch(reader, chunk, &bytes, error) ? array_new(chunk->rows, sizeof *shapes, error) : NULL;
    const size_t width = chunk->width * scalar_size(chunk->scalar);
    for (size_t i = 0; shapes && i < chunk->rows; i++) {
        shapes[i] =
            json ? parse_shape(bytes + i * width, width) : hard_sphere(chunk->scalar, bytes + i * width);
    }
    bool ok = shapes && apply_shapes(reader, shapes, chunk->rows, particles, error);
    free(shapes);
    return ok;
}
