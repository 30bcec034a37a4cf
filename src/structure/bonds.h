/* A layer's bonds: the file's, those found by distance, or both. */
#ifndef ORBRAY_STRUCTURE_BONDS_H
#define ORBRAY_STRUCTURE_BONDS_H

#include "structure/layer.h"

/* Starts zeroed. */
typedef struct Bonds {
    Bond *items;
    size_t count, capacity;
} Bonds;

/* Appends them, with rows of the layer. */
bool bonds_find(Bonds *bonds, const Layer *layer, orbray_error *error);

#endif
