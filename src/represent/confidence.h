/* The four bands in which the AlphaFold database shows a prediction's confidence, its pLDDT. */
#ifndef ORBRAY_REPRESENT_CONFIDENCE_H
#define ORBRAY_REPRESENT_CONFIDENCE_H

#include "represent/color_scale.h"

/* Makes the bands the categories of a zeroed scale, from the most confident down. */
bool confidence_fill_scale(ColorScale *scale, orbray_error *error);

/* Replaces the numbers that give the layer its colours by the names of their bands. */
bool confidence_band_layer(Layer *layer, orbray_error *error);

#endif
