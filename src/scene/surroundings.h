/* What a scene has beside its geometry and its lights: planes, the sky, media and fog. */
#ifndef ORBRAY_SCENE_SURROUNDINGS_H
#define ORBRAY_SCENE_SURROUNDINGS_H

#include "represent/materials.h"
#include "scene/sky_map.h"
#include "scene/subject.h"

/* The scene's planes and its floor, which lies that far below the origin. */
bool planes_add(World *world, const Settings *settings, const Layers *layers, const Space *space,
                double floor_depth, Materials *materials, orbray_error *error);

/* `map` has the size and arrays of a map, or is zeroed. The world borrows them. */
void sky_add(World *world, const Settings *settings, const Sky *map);

bool media_add(World *world, const Settings *settings, const Space *space, orbray_error *error);

/* It spans the subject as this camera sees it, unless the settings give its depths. Its amount is 0 for none.
 */
Fog fog_choose(const Settings *settings, const Camera *camera, const Subject *subject, const Space *space);

#endif
