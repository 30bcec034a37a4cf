/* Each sphere's colour and material. */
#ifndef ORBRAY_REPRESENT_PAINT_H
#define ORBRAY_REPRESENT_PAINT_H

#include "represent/color_scale.h"
#include "represent/materials.h"

/* Makes room for a paint for each of the world's items, and fills those of its spheres. If `may_share` and
 * all spheres look alike, there are none. `materials` must be empty. */
bool paint_layers(World *world, const Layers *layers, const ColorScale *scales, bool may_share,
                  Materials *materials, int threads, orbray_error *error);

/* The material's own colour. */
Paint paint_plain(uint32_t material);

#endif
