/* The items of one panel's tree: spheres, bonds and cell edges, cut and painted. */
#ifndef ORBRAY_SCENE_ITEMS_H
#define ORBRAY_SCENE_ITEMS_H

#include "represent/materials.h"
#include "scene/stage.h"

bool items_make(Stage *stage, const Plan *plan, const Layers *layers, Materials *materials,
                orbray_error *error);

#endif
