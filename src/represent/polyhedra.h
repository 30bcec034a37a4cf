/* Coordination polyhedra: around each chosen atom, the convex hull of those that it is bonded to. The corners
 * come from the whole crystal, so a polyhedron is complete even where the cell or a selection leaves them
 * out. */
#ifndef ORBRAY_REPRESENT_POLYHEDRA_H
#define ORBRAY_REPRESENT_POLYHEDRA_H

#include "represent/drawing.h"

bool polyhedra_draw(Drawing *drawing, orbray_error *error);

#endif
