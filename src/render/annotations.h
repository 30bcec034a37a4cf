/* Fills in the Figure of a prepared scene from its settings and colour scales. */
#ifndef ORBRAY_RENDER_ANNOTATIONS_H
#define ORBRAY_RENDER_ANNOTATIONS_H

#include "render/prepared_scene.h"
#include "render/scene_data.h"

/* Sets up all the annotations and lays the figure out. The styling must have been made. */
bool annotations_prepare(PreparedScene *prepared, const SceneData *data, orbray_error *error);

/* Fills in only what changes from frame to frame: the caption, the labels and the tags. `survey` is
 * NULL unless the picture follows one. */
bool annotations_fill_in(PreparedScene *prepared, const PreparedScene *survey, const SceneData *data,
                         orbray_error *error);

/* Places the tags, and sets the scale bar, the tripod and the subject's reach, once the camera is placed. A
 * bar that does not fit is an error, unless the camera `has_moved`: then it is shortened. */
bool annotations_measure(PreparedScene *prepared, bool has_moved, orbray_error *error);

#endif
