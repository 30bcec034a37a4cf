/* The bounds of a mesh's vertices where its instances place them. */
#ifndef ORBRAY_FORMATS_MESHES_INSTANCE_BOUNDS_H
#define ORBRAY_FORMATS_MESHES_INSTANCE_BOUNDS_H

#include "model/particles.h"

/* `frame` has parts. The bounds are exact unless that takes placing a billion vertices; the remaining
 * instances then count as their parts' boxes. */
bool instance_bounds(const Particles *frame, Triple corners[2], orbray_error *error);

#endif
