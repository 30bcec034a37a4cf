/* The texture coordinates of a mesh layer. They are its faces', or else columns of its vertices. */
#ifndef ORBRAY_REPRESENT_MESH_UVS_H
#define ORBRAY_REPRESENT_MESH_UVS_H

#include "represent/triangles.h"

bool mesh_has_uvs(const Layer *layer);

/* Gives them to the triangles that were made from the layer's faces, if it has any. Call it once those are
 * welded and wound, and have their normals. */
bool mesh_uvs_set(Triangles *triangles, const Layer *layer, orbray_error *error);

#endif
