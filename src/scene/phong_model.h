/* The part of a World that only Phong shading has. */
#ifndef ORBRAY_SCENE_PHONG_MODEL_H
#define ORBRAY_SCENE_PHONG_MODEL_H

#include "represent/space.h"

/* Call it last, in place of lamp_tree_build(): it recodes the sky, and drops the features that it does not
 * use. */
bool phong_model_add(World *world, const Settings *settings, const Space *space, orbray_error *error);

#endif
