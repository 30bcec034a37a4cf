/* Turns faces over where a file has wound them carelessly. Triangles are two-sided, so only normals and glass
 * need this. Both functions link the triangles first. */
#ifndef ORBRAY_REPRESENT_WINDING_H
#define ORBRAY_REPRESENT_WINDING_H

#include "represent/triangles.h"

/* Winds each connected piece as most of its area is wound. */
bool winding_make_consistent(Triangles *triangles, orbray_error *error);

/* The same, and then a closed piece that is inside out is turned over, unless it is a hollow in another. The
 * faces from `first` to `end` are judged together, and must share no edge with the others. */
bool winding_make_outward(Triangles *triangles, size_t first, size_t end, orbray_error *error);

#endif
