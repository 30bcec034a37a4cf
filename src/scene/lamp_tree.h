/* Builds the tree over emissive spheres that kernel/lamps.h walks. */
#ifndef ORBRAY_SCENE_LAMP_TREE_H
#define ORBRAY_SCENE_LAMP_TREE_H

#include "base/error.h"
#include "kernel/world.h"

/* From the world's spheres, paints and materials. The caller frees its two arrays, even after a failure. */
bool lamp_tree_build(World *world, orbray_error *error);

#endif
