/* The mesh style: a layer's faces become quads, meshes and instances. */
#ifndef ORBRAY_REPRESENT_MESHES_H
#define ORBRAY_REPRESENT_MESHES_H

#include "represent/represent.h"

/* Appends the layer of that index to the geometry, and adds to the count of `triangles`. */
bool meshes_add_layer(const Representation *from, size_t index, Geometry *geometry, Materials *materials,
                      uint64_t *triangles, orbray_error *error);

#endif
