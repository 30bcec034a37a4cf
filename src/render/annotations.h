/* From a shot's settings and colour scales to its figure. */
#ifndef ORBRAY_RENDER_ANNOTATIONS_H
#define ORBRAY_RENDER_ANNOTATIONS_H

#include "render/prepared_scene.h"
#include "render/scene_data.h"

/* Once the plan is made. It lays the figure out. */
bool annotations_prepare(PreparedScene *prepared, const SceneData *data, orbray_error *error);

/* The part of that which changes from frame to frame: the caption and the labels. */
bool annotations_fill_in(PreparedScene *prepared, const SceneData *data, orbray_error *error);

/* Once the camera is placed: the scale bar and the tripod. If the camera `has_moved`, a bar that no longer
 * fits is shortened. */
bool annotations_measure(PreparedScene *prepared, bool has_moved, orbray_error *error);

#endif
