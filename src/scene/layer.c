#include "scene/layer.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "scene/elements.h"

static bool copy_inline_spheres(Layer *layer, orbray_error *error) {
    static const char *const names[] = {"x", "y", "z", "radius"};
    const LayerSettings *settings = layer->settings;
    layer->inline_spheres.count = settings->spheres.count;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Column *column = particles_add(&layer->inline_spheres, names[i], COLUMN_F64, error);
        if (!column) {
            return false;
        }
        for (size_t row = 0; row < settings->spheres.count; row++) {
            const SphereSettings *sphere = &settings->spheres.items[row];
            ((double *)column->values)[row] = i < 3 ? sphere->center.at[i] : sphere->radius;
        }
    }
    return true;
}

bool layer_bind(Layer *layer, LayerSettings *settings, const Particles *particles, orbray_error *error) {
    layer->settings = settings;
    layer->particles = particles ? particles : &layer->inline_spheres;
    if (!particles && !copy_inline_spheres(layer, error)) {
        return false;
    }
    layer->count = layer->particles->count;
    layer->axes[0] = particles_find(layer->particles, "x");
    layer->axes[1] = particles_find(layer->particles, "y");
    layer->axes[2] = particles_find(layer->particles, "z");
    return true;
}

Place layer_place(const Layer *layer) {
    return layer->settings->place.file ? layer->settings->place : (Place){.file = layer->settings->file};
}

const Column *layer_column(const Layer *layer, const char *key, const char *name, orbray_error *error) {
    const Column *column = particles_find(layer->particles, name);
    if (!column) {
        Text names = {0};
        for (size_t i = 0; i < layer->particles->column_count; i++) {
            text_append_item(&names, layer->particles->columns[i].name);
        }
        error_set_at(error, layer_place(layer), "%s needs a column '%s', and the columns are %s", key, name,
                     text_chars(&names));
        text_free(&names);
    }
    return column;
}

static bool bind_element_radii(Layer *layer, bool covalent, orbray_error *error) {
    const Column *elements = layer_column(layer, "radius", "element", error);
    if (elements && elements->type != COLUMN_LABEL) {
        return fail_at(error, layer_place(layer), "the column 'element' must hold symbols");
    }
    layer->radius_column = elements;
    layer->radius_of_label = elements ? array_new(elements->label_count, sizeof(double), error) : NULL;
    for (size_t i = 0; layer->radius_of_label && i < elements->label_count; i++) {
        const Element *element = element_find(elements->labels[i]);
        element = element ? element : element_by_number(0);
        layer->radius_of_label[i] = (double)(covalent ? element->covalent_radius : element->vdw_radius);
    }
    return layer->radius_of_label != NULL;
}

bool layer_bind_radii(Layer *layer, orbray_error *error) {
    const char *name = layer->settings->radius.column;
    if (!name) {
        return true;
    }
    bool covalent = strcmp(name, "covalent") == 0;
    if ((covalent || strcmp(name, "vdw") == 0) && !particles_find(layer->particles, name)) {
        return bind_element_radii(layer, covalent, error);
    }
    const Column *column = layer->radius_column = layer_column(layer, "radius", name, error);
    if (column && column->type == COLUMN_LABEL) {
        return fail_at(error, layer_place(layer), "the column '%s' holds words, which cannot be radii", name);
    }
    for (size_t row = 0; column && row < layer->count; row++) {
        double radius = column_value(column, row);
        if (!(radius >= 0 && isfinite(radius))) {
            return fail_at(error, layer_place(layer), "'%s' of particle %zu is %g, which cannot be a radius",
                           name, row + 1, radius);
        }
    }
    return column != NULL;
}

void layers_free(Layers *layers) {
    for (size_t i = 0; i < layers->count; i++) {
        particles_free(&layers->items[i].inline_spheres);
        free(layers->items[i].radius_of_label);
    }
    free(layers->items);
    *layers = (Layers){0};
}
