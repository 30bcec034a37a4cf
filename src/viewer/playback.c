#include "viewer/playback.h"

#define FRAME_MS 33.0 /* the least time that a frame is shown while playing */

long playback_wanted_frame(const Playback *playback, const LiveScene *scene) {
    return scene->edits.frame < 0 ? (long)playback->frame : scene->edits.frame;
}

void playback_go_to(Playback *playback, LiveScene *scene, Navigation *navigation, long frame) {
    long count = (long)playback->frame_count;
    frame = (frame % count + count) % count;
    if (count > 1 && frame != playback_wanted_frame(playback, scene)) {
        scene->edits.frame = frame;
        scene->reload = scene->reload ? scene->reload : RELOAD_FRAME;
        navigation->active_ms = playback->stepped_ms = clock_ms();
    }
}

void playback_advance(Playback *playback, LiveScene *scene, Navigation *navigation) {
    if (playback->plays && !scene->reload && !scene->loading &&
        clock_ms() - playback->stepped_ms >= FRAME_MS) {
        playback_go_to(playback, scene, navigation, (long)playback->frame + 1);
    }
}
