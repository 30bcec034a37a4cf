/* The scene style: all that a ray tracer's scene file holds, with the file's own materials. */
#ifndef ORBRAY_REPRESENT_SCENE_STYLE_H
#define ORBRAY_REPRESENT_SCENE_STYLE_H

#include "represent/drawing.h"

bool scenery_draw(Drawing *drawing, orbray_error *error);

/* The grey or white material that stands for one of the layer's file, under what the user has set for the
 * layer. */
bool scenery_material(const Layer *layer, uint32_t of_file, Shading shading, Materials *materials,
                      uint32_t *index, orbray_error *error);

/* The linear colour of an object: the layer's if it has one, and otherwise its own. */
Triple scenery_color(const Layer *layer, const float own[3]);

#endif
