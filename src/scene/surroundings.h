/* What a scene has beside its spheres. */
#ifndef ORBRAY_SCENE_SURROUNDINGS_H
#define ORBRAY_SCENE_SURROUNDINGS_H

#include "represent/materials.h"
#include "represent/space.h"
#include "scene/sky_map.h"

/* The scene's planes and its floor, which lies that far below the origin. */
bool planes_add(World *world, const Settings *settings, const Space *space, double floor_depth,
                Materials *materials, orbray_error *error);

/* `map` has the size and arrays of a map, or is zeroed. The world borrows them. */
void sky_add(World *world, const Settings *settings, const Sky *map);

/* Each time that the camera is placed. */
bool suns_add(World *world, const Settings *settings, orbray_error *error);

/* Last: sets the chance of each light to be the one that a bounce samples. */
void lights_share_samples(World *world);

#endif
