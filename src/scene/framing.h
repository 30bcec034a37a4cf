/* Placing the camera. */
#ifndef ORBRAY_SCENE_FRAMING_H
#define ORBRAY_SCENE_FRAMING_H

#include "scene/subject.h"

/* Fills the position, look_at, up and height that the settings lack, so that the subject just fits. A view
 * becomes a position. */
bool framing_choose(Settings *settings, const Space *space, const Subject *subject, Notices notices,
                    orbray_error *error);

/* From settings that have all of those. */
bool framing_camera(Camera *camera, const Settings *settings, const Space *space, orbray_error *error);

#endif
