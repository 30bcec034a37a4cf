/* Builds the tree over emissive spheres, emissive triangles and point lights that kernel/lamps.h walks. */
#ifndef ORBRAY_SCENE_LAMP_TREE_H
#define ORBRAY_SCENE_LAMP_TREE_H

#include "represent/space.h"

/* From the world's geometry and materials, and the scene's lights. The caller frees its arrays, even after a
 * failure. */
bool lamp_tree_build(World *world, const Settings *settings, const Space *space, orbray_error *error);

#endif
