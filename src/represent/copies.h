/* A layer of a group is drawn once, in any style, and what that made is repeated at the group's other places.
 * Spheres and solids are copied. Meshes become instances, so their triangles are stored once. */
#ifndef ORBRAY_REPRESENT_COPIES_H
#define ORBRAY_REPRESENT_COPIES_H

#include "represent/drawing.h"

/* Fails if the layers' copies would pass the limit. */
bool copies_check(const Layers *layers, orbray_error *error);

/* Repeats the layer's spheres, and what the geometry and the counts have gained since `before` and `counted`.
 * The layer must have been drawn without cuts, and here they drop what they leave nothing of. */
bool copies_draw(const Drawing *drawing, const Geometry *before, Counts counted, orbray_error *error);

#endif
