/* The cartoon and trace styles. Chains become ribbons or plain tubes, and what is not part of a chain stays
 * in view as sticks and spheres. */
#ifndef ORBRAY_REPRESENT_CARTOON_H
#define ORBRAY_REPRESENT_CARTOON_H

#include "represent/drawing.h"

bool cartoon_draw(Drawing *drawing, orbray_error *error);

#endif
