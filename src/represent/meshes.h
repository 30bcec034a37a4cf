/* The mesh style: a layer's faces become quads, meshes and instances. */
#ifndef ORBRAY_REPRESENT_MESHES_H
#define ORBRAY_REPRESENT_MESHES_H

#include "represent/drawing.h"

bool mesh_draw(Drawing *drawing, orbray_error *error);

#endif
