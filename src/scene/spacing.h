/* How far apart a layer's particles are. */
#ifndef ORBRAY_SCENE_SPACING_H
#define ORBRAY_SCENE_SPACING_H

#include "scene/layer.h"

/* The median distance from a particle to its nearest neighbour that is not in the same place; 0 if all are.
 */
bool layer_spacing(const Layer *layer, double *spacing, orbray_error *error);

#endif
