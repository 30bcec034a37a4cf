/* Stepping and playing through the frames of a trajectory. */
#ifndef ORBRAY_VIEWER_PLAYBACK_H
#define ORBRAY_VIEWER_PLAYBACK_H

#include "viewer/live_scene.h"

typedef struct Playback {
    size_t frame, frame_count; /* of the scene that is shown */
    bool plays;
    double stepped_ms; /* when another frame was last asked for */
} Playback;

/* The frame that was last asked for, which may still be loading. */
long playback_wanted_frame(const Playback *playback, const LiveScene *scene);

/* Asks for a frame. The number wraps around at both ends, so -1 is the last. */
void playback_go_to(Playback *playback, LiveScene *scene, Navigation *navigation, long frame);

/* While playing, asks for the next frame if it is due and the last has loaded. */
void playback_advance(Playback *playback, LiveScene *scene, Navigation *navigation);

#endif
