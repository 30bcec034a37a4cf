/* The default look of a layer that is drawn as a mesh, and the settings that such a layer cannot have. */
#include <string.h>

#include "base/color.h"
#include "base/memory.h"
#include "base/quantile.h"
#include "represent/mesh_paint.h"
#include "scene/framing.h"
#include "scene/look.h"

/* A see-through mesh needs a deeper shade of MESH_COLOR to show on white paper. */
#define SEE_THROUGH_COLOR "#7f93ad"

/* A base lies within this share of the mesh's height from its bottom, and has that share of its area. */
#define BASE_DEPTH 0.05
#define BASE_AREA 0.04

/* A mesh has a front if, on balance, this share of its area faces one way. */
#define OPEN_AREA 0.1

enum { MOST_MEASURED = 1 << 17 }; /* faces; many, because a few large ones can hold most of the area */

static bool refuse_particle_settings(const Layer *layer, orbray_error *error) {
    const LayerSettings *settings = layer->settings;
    const int *copies = settings->replicate;
    const struct {
        const char *key;
        bool is_given;
    } rows[] = {
        {"radius", settings->radius.column || is_set(settings->radius.number)},
        {"radius_scale", is_set(settings->radius_scale)},
        {"bonds", settings->bonds != UNSET},
        {"bond_radius", is_set(settings->bond_radius)},
        {"bond_cutoff", has_bond_cutoff(settings)},
        {"polyhedra", settings->polyhedra != NULL},
        {"pack_cell", settings->pack_cell == true},
        {"complete_bonds", settings->complete_bonds == true},
        {"carbon", is_set(settings->carbon.x)},
        {"types", settings->types.count > 0},
        {"type_by", settings->type_by != NULL},
        {"material_by", settings->material_by != NULL},
        {"whole", settings->whole == true},
        {"center", settings->center != NULL},
        {"align", settings->align != NULL},
        {"overlay", settings->overlay != NULL},
        {"trails", settings->trails > 0},
        {"wrap", settings->wrap == true},
        {"replicate", copies[0] > 1 || copies[1] > 1 || copies[2] > 1},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].is_given) {
            return fail_at(error, layer_place(layer),
                           "%s applies to particles, and this layer is a mesh; --style spacefill draws its "
                           "vertices as spheres",
                           rows[i].key);
        }
    }
    return true;
}

bool look_choose_for_mesh(Layer *layer, orbray_error *error) {
    LayerSettings *settings = layer->settings;
    settings->style = STYLE_MESH;
    settings->cell = settings->cell == true;
    if (!layer_check_faces(layer, error) || !refuse_particle_settings(layer, error)) {
        return false;
    }
    if (settings->color_by || is_set(settings->color.x)) {
        return true;
    }
    const char *plain = settings->material.type == MATERIAL_GLASS ? "white"
                        : settings->material.opacity < 1          ? SEE_THROUGH_COLOR
                                                                  : MESH_COLOR;
    return mesh_has_colors(layer) ? (settings->color_by = strdup("rgb")) || fail_memory(error)
                                  : color_parse(plain, &settings->color, NULL);
}

/* Areas from a sample of the faces that are drawn in place, in the file's own axes. */
typedef struct Areas {
    double total;
    double at_ends[3][2]; /* of what lies across each axis, at its low and its high end */
    Triple facing; /* the sum of the normals, each as long as its face's area; 0 if the mesh is closed */
} Areas;

static Areas measure_areas(const Layer *layer) {
    const Mesh *mesh = &layer->particles->mesh;
    size_t count = sample_size(mesh_faces_in_place(mesh), MOST_MEASURED);
    Areas areas = {0};
    Triple low;
    Triple size;
    layer_measure(layer, 0, &low, &size);
    for (size_t i = 0; i < count; i++) {
        const uint32_t *rows = mesh->faces[sample_index(i, count, mesh_faces_in_place(mesh))].rows;
        Triple first = layer_center(layer, rows[0]);
        Triple a = triple_sub(layer_center(layer, rows[1]), first);
        Triple b = triple_sub(layer_center(layer, rows[2]), first);
        Triple normal = triple_scale(triple_cross(a, b), 0.5);
        areas.total += triple_length(normal);
        areas.facing = triple_along(areas.facing, normal, 1);
        for (int axis = 0; axis < 3; axis++) {
            double height = (first.at[axis] + (a.at[axis] + b.at[axis]) / 3 - low.at[axis]) / size.at[axis];
            areas.at_ends[axis][0] += height < BASE_DEPTH ? fabs(normal.at[axis]) : 0;
            areas.at_ends[axis][1] += height > 1 - BASE_DEPTH ? fabs(normal.at[axis]) : 0;
        }
    }
    return areas;
}

bool vertices_stand_on_y(const Layer *layer) {
    size_t count = sample_size(layer->count, SAMPLE_SIZE);
    double at_base[3] = {0};
    Triple low;
    Triple size;
    layer_measure(layer, 0, &low, &size);
    for (size_t i = 0; i < count; i++) {
        Triple height = triple_sub(layer_center(layer, sample_index(i, count, layer->count)), low);
        for (int axis = 1; axis < 3; axis++) {
            at_base[axis] += height.at[axis] < BASE_DEPTH * size.at[axis];
        }
    }
    return at_base[1] > fmax(2 * BASE_AREA * (double)count, 2 * at_base[2]);
}

/* A model's left and right mirror each other, so an axis about which it alone is even does not point up. */
static bool is_even_in_z_alone(const Layer *layer) {
    Triple low;
    Triple size;
    layer_measure(layer, 0, &low, &size);
    return fabs(2 * low.z + size.z) < 1e-4 * size.z && fabs(2 * low.y + size.y) > 0.01 * size.y;
}

bool mesh_stands_on_y(const Layer *layer) {
    Areas areas = measure_areas(layer);
    if (layer->particles->is_often_y_up && areas.at_ends[2][0] < BASE_AREA * areas.total &&
        is_even_in_z_alone(layer)) {
        return true;
    }
    double tops = layer->particles->is_often_y_up ? 0 : fmax(areas.at_ends[1][1], areas.at_ends[2][1]);
    return areas.at_ends[1][0] > fmax(BASE_AREA * areas.total, 2 * fmax(areas.at_ends[2][0], tops));
}

void mesh_view_front(const Layer *layer, Triple up, double view[2]) {
    Areas areas = measure_areas(layer);
    Triple picture_up;
    Triple forward = view_forward((double[]){view[0], 0}, up, &picture_up);
    if (triple_dot(areas.facing, forward) > OPEN_AREA * areas.total) {
        view_toward(triple_scale(areas.facing, -1), up, view);
        view[0] = 90 * round(view[0] / 90) + 15;
        view[1] = 15;
    }
}
