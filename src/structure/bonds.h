/* A layer's bonds: the file's, those found by distance, or those along a backbone. */
#ifndef ORBRAY_STRUCTURE_BONDS_H
#define ORBRAY_STRUCTURE_BONDS_H

#include "structure/links.h"

/* Fills empty `bonds`, with rows of the layer. */
bool bonds_find(Bonds *bonds, const Layer *layer, orbray_error *error);

/* Counts the particles within a bond's length of each row, through periodic walls too. The file's own bonds
 * play no part. The layer is one frame. */
bool bonds_count_neighbors(const Layer *layer, float *counts, int threads, orbray_error *error);

#endif
