/* The quads, boxes, discs, cylinders and cones of a scene file. Each is a row of its layer, and takes the
 * place of that row's sphere. What has a volume becomes a solid, and what is flat becomes a mesh. */
#ifndef ORBRAY_REPRESENT_OBJECTS_H
#define ORBRAY_REPRESENT_OBJECTS_H

#include "represent/drawing.h"

/* A disc is a square, on each of whose edges a quad stands, and so on four times. */
enum { DISC_CORNERS = 324, DISC_QUADS = 161 };

/* Call it before the layer's style, which then passes over those rows. */
void objects_hide_spheres(const Drawing *drawing);

/* Draws them in every copy of the layer. None is an instance, so each can be sampled as a lamp. */
bool objects_draw(const Drawing *drawing, orbray_error *error);

#endif
