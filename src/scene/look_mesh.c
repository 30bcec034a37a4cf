/* The default look of a layer that is drawn as a mesh, and the settings that such a layer cannot have. */
#include <string.h>

#include "base/color.h"
#include "base/memory.h"
#include "base/quantile.h"
#include "represent/mesh_paint.h"
#include "scene/look.h"

/* A see-through mesh needs a deeper shade of MESH_COLOR to show on white paper. */
#define SEE_THROUGH_COLOR "#7f93ad"

/* A base lies within this share of the mesh's height from its bottom, and has that share of its area. */
#define BASE_DEPTH 0.05
#define BASE_AREA 0.04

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
        {"bond_cutoff", is_set(settings->bond_cutoff)},
        {"types", settings->types.count > 0},
        {"type_by", settings->type_by != NULL},
        {"material_by", settings->material_by != NULL},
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

bool mesh_stands_on_y(const Layer *layer) {
    const Mesh *mesh = &layer->particles->mesh;
    size_t count = sample_size(mesh_faces_in_place(mesh), SAMPLE_SIZE);
    double ends[3][2] = {0}; /* the areas that lie across each axis, at its low and its high end */
    double total = 0;
    Triple low;
    Triple size;
    layer_measure(layer, 0, &low, &size);
    for (size_t i = 0; i < count; i++) {
        const uint32_t *rows = mesh->faces[sample_index(i, count, mesh_faces_in_place(mesh))].rows;
        Triple first = layer_center(layer, rows[0]);
        Triple a = triple_sub(layer_center(layer, rows[1]), first);
        Triple b = triple_sub(layer_center(layer, rows[2]), first);
        Triple normal = triple_cross(a, b);
        total += triple_length(normal);
        for (int axis = 1; axis < 3; axis++) {
            double height = (first.at[axis] + (a.at[axis] + b.at[axis]) / 3 - low.at[axis]) / size.at[axis];
            ends[axis][0] += height < BASE_DEPTH ? fabs(normal.at[axis]) : 0;
            ends[axis][1] += height > 1 - BASE_DEPTH ? fabs(normal.at[axis]) : 0;
        }
    }
    return ends[1][0] > fmax(BASE_AREA * total, 2 * triple_largest(triple(ends[1][1], ends[2][0], ends[2][1])));
}
