/* Each sphere's colour and material. */
#ifndef ORBRAY_SCENE_PAINT_H
#define ORBRAY_SCENE_PAINT_H

#include "scene/layer.h"
#include "scene/materials.h"

/* Sets the world's paints, unless all spheres look alike. `materials` must be empty. */
bool paint_layers(World *world, const Layers *layers, Materials *materials, int threads, orbray_error *error);

/* Only a source of light may have a colour above 1. */
bool check_reflectance(Triple color, MaterialType type, Place place, orbray_error *error);

#endif
