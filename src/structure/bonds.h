/* A layer's bonds: the file's, those found by distance, or those along a backbone. */
#ifndef ORBRAY_STRUCTURE_BONDS_H
#define ORBRAY_STRUCTURE_BONDS_H

#include "structure/links.h"

/* Fills empty `bonds`, with rows of the layer. */
bool bonds_find(Bonds *bonds, const Layer *layer, orbray_error *error);

#endif
