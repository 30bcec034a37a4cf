/* The style `surface`: a molecular surface around atoms, or a liquid's around other particles. */
#ifndef ORBRAY_REPRESENT_SURFACE_H
#define ORBRAY_REPRESENT_SURFACE_H

#include "represent/drawing.h"

bool surface_draw(Drawing *drawing, orbray_error *error);

#endif
