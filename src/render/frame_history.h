/* The one way in which a layer's frame gets at other frames: the first, and a window about its own.
 *
 * A frame is made in three stages, each from frames of the stage before:
 *
 *   steady   read it; then whole, center and align, and its displacement     needs the first frame
 *   smooth   average                                                          needs steady frames around it
 *   finish   trails                                                           needs smooth frames before it
 *
 * The result depends only on the files, the settings and the frame's number. The windows slide, so frames
 * that are asked for in rising order are each read once, in rising order, as a pipe or a compressed file
 * needs. */
#ifndef ORBRAY_RENDER_FRAME_HISTORY_H
#define ORBRAY_RENDER_FRAME_HISTORY_H

#include "formats/trajectory.h"
#include "structure/steadying.h"

/* Consecutive frames. The first `bare` of them have only their centres and ids. */
typedef struct FrameWindow {
    Particles *frames;
    size_t first, count, bare;
} FrameWindow;

/* The caller sets the first three fields, and the rest start zeroed. */
typedef struct FrameHistory {
    Trajectory *trajectory;        /* the caller's */
    const LayerSettings *settings; /* likewise; they may be replaced by others with the same description */
    int threads;
    Particles start; /* the first frame as displacements are measured from it */
    Reference reference;
    FrameWindow steady, smooth;
} FrameHistory;

/* The key of the first setting that changes the file's frames, or NULL. */
const char *frame_history_asked_by(const LayerSettings *settings);

/* Appends a text that tells apart the settings which give different frames. It is empty for those that leave
 * the file's frames as they are. */
void frame_history_describe(const LayerSettings *settings, Text *text);

/* As trajectory_read. */
bool frame_history_read(FrameHistory *history, size_t frame, Particles *particles, bool *found,
                        orbray_error *error);

/* Fills zeroed `particles` with the frames that the setting `overlay` chooses. */
bool frame_history_overlay(FrameHistory *history, Particles *particles, orbray_error *error);

/* Lets go of the frames. */
void frame_history_free(FrameHistory *history);

#endif
