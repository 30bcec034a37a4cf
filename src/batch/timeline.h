/* Which pictures a job has, and when each is taken. */
#ifndef ORBRAY_BATCH_TIMELINE_H
#define ORBRAY_BATCH_TIMELINE_H

#include "render/scene_data.h"
#include "settings/slice.h"

typedef struct Timeline {
    Slice slice;
    int64_t length; /* how many frames the slice is taken from, counted only as far as it needs */
    int64_t first;
    size_t frames, pictures;
    int spacing;    /* pictures for each frame */
    int turntable;  /* pictures for each turn, or UNSET */
    double shutter; /* how long the shutter is open, in pictures */
    bool plays;     /* if false, only the camera and clip planes move, and the data stays at `still_frame` */
    int still_frame;
    bool is_piped; /* the length is a guess until the end is reached */
} Timeline;

/* One instant of a picture. */
typedef struct Instant {
    int frame; /* the data's frame at or before this instant */
    Moment moment;
    double time; /* in frames, for keyframes */
    double turn;
} Instant;

/* Returns false for one plain picture, which needs no timeline. `output` may be NULL. */
bool is_animated(const Settings *settings, const char *output);

/* `data` must have been opened with scene_data_open. */
bool timeline_make(Timeline *timeline, const Settings *settings, const char *output, SceneData *data,
                   orbray_error *error);

/* Sets the number of frames. For a pipe it is called again when the end is reached. */
void timeline_set_length(Timeline *timeline, int64_t length);

int timeline_frame(const Timeline *timeline, size_t picture);

/* The number in the picture's file name. It is the frame, or with --between the picture's place among all
 * that the data could give. */
int64_t timeline_number(const Timeline *timeline, size_t picture);

/* `exposed` is how much of the time that the shutter is open has passed, from 0 to 1. */
Instant timeline_instant(const Timeline *timeline, size_t picture, double exposed);

#endif
