/* The free surface of a liquid that particles sample, as in smoothed-particle hydrodynamics. */
#ifndef ORBRAY_REPRESENT_LIQUID_H
#define ORBRAY_REPRESENT_LIQUID_H

#include "represent/contour.h"

/* The step of the lattice for so many particles, as a share of their median radius. */
double liquid_fineness(size_t count);

/* A particle's radius is half the distance between neighbours at rest. */
bool liquid_find(const Balls *particles, Skin *skin, orbray_error *error);

#endif
