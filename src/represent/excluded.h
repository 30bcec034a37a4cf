/* The solvent-excluded surface (Richards 1977): the boundary of what a probe the size of water cannot enter.
 */
#ifndef ORBRAY_REPRESENT_EXCLUDED_H
#define ORBRAY_REPRESENT_EXCLUDED_H

#include "represent/contour.h"

/* The step of the lattice for so many atoms, as a share of their median radius. */
double excluded_fineness(size_t count);

bool excluded_find(const Balls *atoms, Skin *skin, orbray_error *error);

#endif
