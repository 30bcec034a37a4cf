/* Where a layer stands in the scene: its keys scale, rotate and translate, applied in that order. */
#ifndef ORBRAY_SETTINGS_PLACEMENT_H
#define ORBRAY_SETTINGS_PLACEMENT_H

#include "base/affine.h"
#include "settings/settings.h"

/* Whether the layer has any of the three keys. */
bool layer_is_placed(const LayerSettings *layer);

/* The factor by which the placement multiplies every length, such as a radius. */
double layer_scale(const LayerSettings *layer);

/* The map from the layer's own coordinates to the scene's. A turn by a multiple of 90 degrees about x, y or z
 * has no rounding error, so a wall that was level stays level. */
Affine layer_placement(const LayerSettings *layer);

/* The same map from the values of the three keys, each of which may be unset. */
Affine placement_of(double scale, const double rotate[4], Triple translate);

#endif
