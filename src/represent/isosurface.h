/* The surface on which a layer's grid has its isovalue, whole or around chosen atoms. */
#ifndef ORBRAY_REPRESENT_ISOSURFACE_H
#define ORBRAY_REPRESENT_ISOSURFACE_H

#include "represent/drawing.h"

#define POSITIVE_COLOR 0x4f8fe0
#define NEGATIVE_COLOR 0xf0a23c

/* It takes the layer's colour and material. Call it before the layer's style, since it gives the atoms their
 * own. */
bool isosurface_draw(const Drawing *drawing, orbray_error *error);

#endif
