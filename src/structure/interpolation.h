/* The particles between two frames.
 *
 * They are the nearer frame's, moved toward the other, so that a molecule which the file keeps whole stays
 * whole. One that only the other frame has is added. Such a particle grows from nothing, or shrinks to it. */
#ifndef ORBRAY_STRUCTURE_INTERPOLATION_H
#define ORBRAY_STRUCTURE_INTERPOLATION_H

#include "structure/matching.h"

/* `share` is 0 at the first frame and 1 at the second; past 1 the motion goes on. Free `blend`, which starts
 * zeroed, even after a failure. `orientation` is the layer's setting, and may be NULL. */
bool particles_blend(Particles *blend, const Particles *const frames[2], const Matching *matching,
                     double share, const char *orientation, int threads, orbray_error *error);

#endif
