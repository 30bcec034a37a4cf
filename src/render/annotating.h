/* From a shot's settings and colour scales to its figure. */
#ifndef ORBRAY_RENDER_ANNOTATING_H
#define ORBRAY_RENDER_ANNOTATING_H

#include "render/loading.h"
#include "render/shot.h"

/* Once the plan is made. It lays the figure out. */
bool annotations_prepare(Shot *shot, const Loaded *loaded, orbray_error *error);

/* The part of that which changes from frame to frame: the caption and the labels. */
bool annotations_fill_in(Shot *shot, const Loaded *loaded, orbray_error *error);

/* Once the camera is placed: the scale bar and the tripod. If the camera `has_moved`, a bar that no longer
 * fits is shortened. */
bool annotations_measure(Shot *shot, bool has_moved, orbray_error *error);

#endif
