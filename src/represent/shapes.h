/* Puts shapes in the place of the spheres that hold them. */
#ifndef ORBRAY_REPRESENT_SHAPES_H
#define ORBRAY_REPRESENT_SHAPES_H

#include "represent/drawing.h"

/* The layer's shapes must be bound (structure/shapes.h). */
bool shapes_draw(Drawing *drawing, orbray_error *error);

#endif
