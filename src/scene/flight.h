/* Where a movie's camera and clip planes are at any time: keyframes, and a turntable on top of them. */
#ifndef ORBRAY_SCENE_FLIGHT_H
#define ORBRAY_SCENE_FLIGHT_H

#include "base/track.h"
#include "scene/framing.h"
#include "scene/plan.h"

/* Starts zeroed. */
typedef struct Flight {
    CameraSettings camera; /* fitted; it stands where there are no keyframes */
    Triple up;
    Track poses, planes;
    bool has_own_up; /* otherwise the camera is level */
} Flight;

/* Once the plan's stages are built. Free it even after a failure. */
bool flight_make(Flight *flight, const Plan *plan, const Viewport *viewport, orbray_error *error);

/* Replaces the camera and adds the moving clip planes. `turn` is the share of a full turn. */
bool flight_apply(const Flight *flight, double time, double turn, Settings *settings, orbray_error *error);

void flight_free(Flight *flight);

#endif
