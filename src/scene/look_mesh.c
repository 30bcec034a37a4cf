/* The default look of a layer that is drawn as a mesh, and the settings that such a layer cannot have. */
#include <string.h>

#include "base/color.h"
#include "base/memory.h"
#include "represent/mesh_paint.h"
#include "scene/look.h"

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
    return mesh_has_colors(layer) ? (settings->color_by = strdup("rgb")) || fail_memory(error)
                                  : color_parse(MESH_COLOR, &settings->color, NULL);
}
