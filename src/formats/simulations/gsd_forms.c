#include "formats/simulations/gsd_forms.h"

#include <cjson/cJSON.h>

#include "base/memory.h"
#include "formats/meshes/polygon.h"
#include "model/hull.h"

/* A polygon becomes a tile, whose half thickness is this share of its radius. */
#define TILE_THICKNESS 0.1

typedef struct Parsing {
    const cJSON *json;
    Form *form;
    orbray_error *error;
    bool lacks_memory;
} Parsing;

static const cJSON *member(const Parsing *parsing, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(parsing->json, key);
}

/* NaN if there is no such number. */
static double number_at(const Parsing *parsing, const char *key) {
    return cJSON_GetNumberValue(member(parsing, key));
}

static bool resize(Parsing *parsing, void *array, size_t count, size_t item_size) {
    parsing->lacks_memory = !array_resize(array, count, item_size, parsing->error);
    return !parsing->lacks_memory;
}

static bool read_points(Parsing *parsing, const char *key, int dimensions) {
    Form *form = parsing->form;
    const cJSON *list = member(parsing, key);
    if (!cJSON_IsArray(list) || !list->child ||
        !resize(parsing, &form->points, (size_t)cJSON_GetArraySize(list), sizeof(Triple))) {
        return false;
    }
    for (const cJSON *item = list->child; item; item = item->next) {
        Triple *point = &form->points[form->point_count++];
        for (int axis = 0; axis < 3; axis++) {
            point->at[axis] = axis < dimensions ? cJSON_GetNumberValue(cJSON_GetArrayItem(item, axis)) : 0;
        }
    }
    form->rounding = member(parsing, "rounding_radius") ? number_at(parsing, "rounding_radius") : 0;
    return true;
}

static bool set_radii(Form *form, double a, double b, double c) {
    *form = form_in_cube(FORM_ELLIPSOID);
    form->stretch = triple(a, b, c);
    return a >= 0 && b >= 0 && c >= 0 && isfinite(2 * (a + b + c));
}

static bool parse_sphere(Parsing *parsing) {
    double radius = number_at(parsing, "diameter") / 2;
    return set_radii(parsing->form, radius, radius, radius);
}

static bool parse_ellipsoid(Parsing *parsing) {
    return set_radii(parsing->form, number_at(parsing, "a"), number_at(parsing, "b"),
                     number_at(parsing, "c"));
}

/* HOOMD-blue writes a capsule as a rounded polyhedron of two vertices, and a sphere as one of one or none. */
static bool finish_hull(Form *form) {
    if (form->point_count == 1 && triple_length(form->points[0]) == 0) {
        double radius = form->rounding;
        form_free(form);
        return set_radii(form, radius, radius, radius);
    }
    bool is_rod = form->point_count == 2 && form->rounding > 0 &&
                  triple_length(triple_sub(form->points[0], form->points[1])) > 0;
    form->kind = is_rod ? FORM_ROD : FORM_HULL;
    return form->point_count <= MAX_HULL_POINTS && form_normalise(form);
}

static bool parse_polyhedron(Parsing *parsing) {
    const cJSON *vertices = member(parsing, "vertices");
    if (cJSON_IsArray(vertices) && !vertices->child) {
        double radius = number_at(parsing, "rounding_radius");
        return set_radii(parsing->form, radius, radius, radius);
    }
    return read_points(parsing, "vertices", 3) && finish_hull(parsing->form);
}

/* Cuts a fan of the form's faces again if its polygon is concave. */
static bool recut(Parsing *parsing, size_t first_face) {
    Form *form = parsing->form;
    Face *fan = form->faces + first_face;
    size_t count = form->face_count - first_face;
    uint32_t rows[MAX_HULL_POINTS];
    double values[3][MAX_HULL_POINTS];
    for (uint32_t i = 0; i < count + 2; i++) {
        rows[i] = i < 2 ? fan->rows[i] : fan[i - 2].rows[2];
        for (int axis = 0; axis < 3; axis++) {
            values[axis][i] = form->points[rows[i]].at[axis];
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        fan[i] = (Face){{0, i + 1, i + 2}};
    }
    Column axes[3] = {{.values = values[0]}, {.values = values[1]}, {.values = values[2]}};
    parsing->lacks_memory =
        !polygon_recut(fan, NULL, count, (const Column *[]){axes, axes + 1, axes + 2}, NULL, parsing->error);
    for (size_t i = 0; i < 3 * count; i++) {
        fan[i / 3].rows[i % 3] = rows[fan[i / 3].rows[i % 3]];
    }
    return !parsing->lacks_memory;
}

static bool make_tile(Parsing *parsing) {
    Form *form = parsing->form;
    uint32_t count = (uint32_t)form->point_count;
    if (!resize(parsing, &form->points, 2 * (size_t)count, sizeof(Triple)) ||
        !resize(parsing, &form->faces, 4 * (size_t)count, sizeof(Face))) {
        return false;
    }
    for (uint32_t i = 2; i < count; i++) {
        form->faces[form->face_count++] = (Face){{0, i - 1, i}};
    }
    if (!recut(parsing, 0)) {
        return false;
    }
    for (uint32_t i = 0; i + 2 < count; i++) {
        const uint32_t *top = form->faces[i].rows;
        form->faces[form->face_count++] = (Face){{count + top[2], count + top[1], count + top[0]}};
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t next = (i + 1) % count;
        form->points[i].z = TILE_THICKNESS;
        form->points[count + i] = triple(form->points[i].x, form->points[i].y, -TILE_THICKNESS);
        form->faces[form->face_count++] = (Face){{i, count + i, count + next}};
        form->faces[form->face_count++] = (Face){{i, count + next, next}};
    }
    form->kind = FORM_MESH;
    form->point_count *= 2;
    form->half_size.z = TILE_THICKNESS;
    return true;
}

static bool parse_polygon(Parsing *parsing) {
    Form *form = parsing->form;
    return read_points(parsing, "vertices", 2) && finish_hull(form) &&
           (form->rounding > 0 || form->point_count < 3 || make_tile(parsing));
}

static bool add_face(Parsing *parsing, const cJSON *corners) {
    Form *form = parsing->form;
    size_t first_face = form->face_count;
    Face face = {{0}};
    size_t count = 0;
    for (const cJSON *corner = corners->child; corner; corner = corner->next, count++) {
        double row = cJSON_GetNumberValue(corner);
        if (!(row >= 0 && row < (double)form->point_count && count < MAX_HULL_POINTS)) {
            return false;
        }
        face = (Face){{count ? face.rows[0] : (uint32_t)row, face.rows[2], (uint32_t)row}};
        if (count >= 2) {
            form->faces[form->face_count++] = face;
        }
    }
    return count == 3 || (count > 3 && recut(parsing, first_face));
}

static bool parse_mesh(Parsing *parsing) {
    const cJSON *faces = member(parsing, "indices");
    if (!cJSON_IsArray(faces) || !faces->child || !read_points(parsing, "vertices", 3)) {
        return false;
    }
    size_t corners = 0;
    for (const cJSON *face = faces->child; face; face = face->next) {
        corners += (size_t)cJSON_GetArraySize(face);
    }
    parsing->form->kind = FORM_MESH;
    parsing->form->rounding = 0;
    bool ok = form_normalise(parsing->form) && resize(parsing, &parsing->form->faces, corners, sizeof(Face));
    for (const cJSON *face = faces->child; ok && face; face = face->next) {
        ok = add_face(parsing, face);
    }
    return ok;
}

static bool parse_spheres(Parsing *parsing) {
    Form *form = parsing->form;
    const cJSON *diameters = member(parsing, "diameters");
    if (!cJSON_IsArray(diameters) || !read_points(parsing, "centers", 3) ||
        (size_t)cJSON_GetArraySize(diameters) != form->point_count ||
        !resize(parsing, &form->radii, form->point_count, sizeof(double))) {
        return false;
    }
    double *radius = form->radii;
    for (const cJSON *diameter = diameters->child; diameter; diameter = diameter->next) {
        *radius++ = cJSON_GetNumberValue(diameter) / 2;
    }
    form->kind = FORM_SPHERES;
    return form_normalise(form);
}

static const struct {
    const char *names;
    bool (*parse)(Parsing *parsing);
} CLASSES[] = {
    {"Sphere Disk", parse_sphere},          {"Ellipsoid", parse_ellipsoid}, {"Polygon", parse_polygon},
    {"ConvexPolyhedron", parse_polyhedron}, {"Mesh", parse_mesh},           {"SphereUnion", parse_spheres},
};

bool form_parse(Form *form, Span json, bool *is_good, orbray_error *error) {
    cJSON *root = cJSON_ParseWithLength(json.begin, span_length(json));
    Parsing parsing = {root, form, error, false};
    const char *name = cJSON_GetStringValue(member(&parsing, "type"));
    *is_good = span_length(json) == 0 || cJSON_IsNull(root) || (cJSON_IsObject(root) && !root->child);
    for (size_t i = 0; name && i < COUNT_OF(CLASSES); i++) {
        *is_good = span_among(span_of(name), CLASSES[i].names) ? CLASSES[i].parse(&parsing) : *is_good;
    }
    cJSON_Delete(root);
    if (!*is_good) {
        form_free(form);
    }
    return !parsing.lacks_memory;
}
