/* Refuses settings that are each valid, and cannot hold together. It needs no data file. */
#ifndef ORBRAY_SCENE_CHECK_H
#define ORBRAY_SCENE_CHECK_H

#include "settings/settings.h"

bool settings_check(const Settings *given, orbray_error *error);

/* Checks only a camera, such as one that is put together from keyframes. */
bool camera_check(const CameraSettings *camera, orbray_error *error);

#endif
