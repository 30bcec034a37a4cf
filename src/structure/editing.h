/* Computing columns, wrapping, replicating and selecting, in that order. Each leaves the layer with particles
 * of its own. A mesh keeps the faces whose vertices are all selected. */
#ifndef ORBRAY_STRUCTURE_EDITING_H
#define ORBRAY_STRUCTURE_EDITING_H

#include "structure/layer.h"

/* Adds to `total` the particles that the layer will have before selection, and checks both limits. */
bool layer_count_replicas(const Layer *layer, size_t *total, orbray_error *error);

/* Call it after layer_count_replicas, and once the style is chosen. */
bool layer_edit(Layer *layer, int threads, orbray_error *error);

#endif
