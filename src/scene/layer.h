/* A layer's settings, bound to the columns of its particles. */
#ifndef ORBRAY_SCENE_LAYER_H
#define ORBRAY_SCENE_LAYER_H

#include "scene/particles.h"
#include "settings/settings.h"

/* Starts zeroed. */
typedef struct Layer {
    LayerSettings *settings;
    const Particles *particles;
    Particles inline_spheres;
    const Column *axes[3];
    size_t count;
    size_t first;                /* the index of its first sphere in the scene */
    const Column *radius_column; /* NULL for one radius */
    double *radius_of_label;     /* where that column is the element */
} Layer;

typedef struct Layers {
    Layer *items;
    size_t count;
    size_t sphere_count;
} Layers;

/* `particles` is NULL for inline spheres. */
bool layer_bind(Layer *layer, LayerSettings *settings, const Particles *particles, orbray_error *error);

/* Once the layer's radius is set. */
bool layer_bind_radii(Layer *layer, orbray_error *error);

/* The column that the setting `key` names. The error lists those that there are. */
const Column *layer_column(const Layer *layer, const char *key, const char *name, orbray_error *error);

/* Where to point an error about the layer: its place in the scene file, or else its data file. */
Place layer_place(const Layer *layer);

void layers_free(Layers *layers);

static inline Triple layer_center(const Layer *layer, size_t row) {
    return triple(column_value(layer->axes[0], row), column_value(layer->axes[1], row),
                  column_value(layer->axes[2], row));
}

static inline double layer_radius(const Layer *layer, size_t row) {
    double value =
        layer->radius_column ? column_value(layer->radius_column, row) : layer->settings->radius.number;
    return (layer->radius_of_label ? layer->radius_of_label[(size_t)value] : value) *
           layer->settings->radius_scale;
}

#endif
