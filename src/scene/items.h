/* The items of one panel's tree: spheres, bonds and cell edges, cut and painted. */
#ifndef ORBRAY_SCENE_ITEMS_H
#define ORBRAY_SCENE_ITEMS_H

#include "represent/materials.h"
#include "scene/device_scene.h"

bool items_make(DeviceScene *device_scene, const Styling *styling, const Layers *layers, Materials *materials,
                orbray_error *error);

#endif
