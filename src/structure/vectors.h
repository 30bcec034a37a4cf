/* The vector that the setting `arrows` gives each particle. */
#ifndef ORBRAY_STRUCTURE_VECTORS_H
#define ORBRAY_STRUCTURE_VECTORS_H

#include "structure/layer.h"

/* Fills `layer->vectors`. It does nothing for a layer without arrows. */
bool layer_bind_vectors(Layer *layer, int threads, orbray_error *error);

/* In the layer's own axes. */
static inline Triple layer_vector(const Layer *layer, size_t row) {
    return triple(column_value(layer->vectors[0].column, row), column_value(layer->vectors[1].column, row),
                  column_value(layer->vectors[2].column, row));
}

/* Whether a vector of that length gets an arrow. */
static inline bool has_direction(double length) {
    return length > 0 && isfinite(length);
}

/* Appends a short name for the vector, such as v for vx,vy,vz and c_f for c_f[1],c_f[2],c_f[3]. */
void vectors_append_name(Text *text, const char *arrows);

#endif
