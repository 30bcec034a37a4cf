/* Each sphere's colour and material. */
#ifndef ORBRAY_REPRESENT_PAINT_H
#define ORBRAY_REPRESENT_PAINT_H

#include "represent/color_scale.h"
#include "represent/materials.h"

/* Gives each sphere a paint, unless they all look alike. `materials` must be empty. */
bool paint_layers(Geometry *geometry, const Layers *layers, const ColorScale *scales, Materials *materials,
                  int threads, orbray_error *error);

/* The material's own colour. */
Paint paint_plain(uint32_t material);

#endif
