/* Lines along the way that each particle has come. */
#ifndef ORBRAY_REPRESENT_TRAILS_H
#define ORBRAY_REPRESENT_TRAILS_H

#include "represent/drawing.h"

/* Call it after the layer's style, since only the particles whose spheres show get a trail. */
bool trails_draw(const Drawing *drawing, orbray_error *error);

#endif
