/* Placing the camera. */
#ifndef ORBRAY_SCENE_FRAMING_H
#define ORBRAY_SCENE_FRAMING_H

#include "scene/subject.h"

/* A panel's size, and the part of it that annotations leave to the subject. In pixels. */
typedef struct Viewport {
    int width, height;
    int left, top, right, bottom;
} Viewport;

/* `*completed` starts as the camera's settings. What they lack is chosen so that the subject just fits. With
 * `refit`, a position and look_at give only the direction. */
bool framing_fit(Camera *fitted, CameraSettings *completed, bool refit, const Settings *settings,
                 const Viewport *viewport, const Space *space, const Subject *subject, Notices notices,
                 orbray_error *error);

/* The direction in which an azimuth and an elevation look, and back. */
Triple view_forward(const double view[2], Triple up, Triple *picture_up);
void view_toward(Triple forward, Triple up, double view[2]);

/* A completed camera as a scene file would give it, so that fitting it again needs no subject. */
CameraSettings camera_pinned(CameraSettings camera);

#endif
