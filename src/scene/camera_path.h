/* Where a movie's camera and clip planes are at any time: keyframes, and a turntable on top of them. */
#ifndef ORBRAY_SCENE_CAMERA_PATH_H
#define ORBRAY_SCENE_CAMERA_PATH_H

#include "base/track.h"
#include "scene/framing.h"
#include "scene/styling.h"

/* Starts zeroed. */
typedef struct CameraPath {
    CameraSettings camera; /* fitted; it stands where there are no keyframes */
    Triple up;
    Track poses, planes;
    bool has_own_up; /* otherwise the camera is level */
} CameraPath;

/* Call it once the styling's device scenes are built. The caller frees the path even after a failure. */
bool camera_path_make(CameraPath *camera_path, const Styling *styling, const Viewport *viewport,
                      orbray_error *error);

/* Replaces the camera and adds the moving clip planes. `turn` is the share of a full turn. */
bool camera_path_apply(const CameraPath *camera_path, double time, double turn, Settings *settings,
                       orbray_error *error);

void camera_path_free(CameraPath *camera_path);

#endif
