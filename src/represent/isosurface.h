/* The surface on which a layer's grid has its isovalue, whole or around chosen atoms. */
#ifndef ORBRAY_REPRESENT_ISOSURFACE_H
#define ORBRAY_REPRESENT_ISOSURFACE_H

#include "represent/drawing.h"

/* It takes the layer's colour and material. Call it before the layer's style, since it gives the atoms their
 * own. */
bool isosurface_draw(const Drawing *drawing, orbray_error *error);

#endif
