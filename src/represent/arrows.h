/* An arrow from each particle's centre: a capsule for the shaft, and a cone for the head. */
#ifndef ORBRAY_REPRESENT_ARROWS_H
#define ORBRAY_REPRESENT_ARROWS_H

#include "represent/drawing.h"

/* Call it before the layer's style hides any spheres. */
bool arrows_draw(const Drawing *drawing, orbray_error *error);

#endif
