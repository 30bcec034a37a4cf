/* The scene's `lights`. Suns lie at infinity, and may turn with the camera. An area light is an emissive quad
 * of the geometry. Point and spot lights have no surface, and go straight into the tree of lamps
 * (lamp_tree.h). */
#ifndef ORBRAY_SCENE_LIGHTS_H
#define ORBRAY_SCENE_LIGHTS_H

#include "represent/materials.h"
#include "represent/space.h"

#define SPOT_ANGLE 60.0 /* degrees */
#define SPOT_SOFTNESS 0.25

/* Replaces the world's suns. Its camera must be set. */
bool suns_add(World *world, const Settings *settings, orbray_error *error);

bool area_lights_add(Geometry *geometry, const Settings *settings, const Space *space, Materials *materials,
                     orbray_error *error);

/* Fills a leaf of the tree of lamps. It is false for a light of another type, or one that gives no light. */
bool point_light_make(LampNode *leaf, Emitter *emitter, const LightSettings *light, const Space *space);

/* Decides how often each kind of light is sampled, once all are there. */
void lights_share_samples(World *world);

#endif
