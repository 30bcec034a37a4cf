/* From one panel's layers to its Geometry, cut and painted. Each style adds its own primitives. */
#ifndef ORBRAY_REPRESENT_REPRESENT_H
#define ORBRAY_REPRESENT_REPRESENT_H

#include "represent/drawing.h"

/* Fills the world's geometry and cuts, and adds to the features and the materials what those need. The caller
 * frees the world's arrays, even after a failure. */
bool represent(const Representation *from, World *world, Materials *materials, Counts *counts,
               orbray_error *error);

#endif
