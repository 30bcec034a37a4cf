/* Which pictures a job has, and when each is taken. */
#ifndef ORBRAY_BATCH_TIMELINE_H
#define ORBRAY_BATCH_TIMELINE_H

#include "render/scene_data.h"
#include "settings/slice.h"

typedef struct Timeline {
    Slice slice;
    int64_t length; /* of what the slice is taken from, as far as that matters */
    int64_t first;
    size_t frames, pictures;
    int spacing;    /* pictures to a frame */
    int turntable;  /* pictures to a turn, or UNSET */
    double shutter; /* in pictures */
    bool plays; /* otherwise only the camera and the clip planes move, and the data stays at `held_frame` */
    int held_frame;
    bool is_piped; /* the length is a guess until the end is reached */
} Timeline;

/* One instant of a picture. */
typedef struct Instant {
    int frame; /* of the data, at or before it */
    Moment moment;
    double time; /* in frames, for keyframes */
    double turn;
} Instant;

/* False for one plain picture, which needs no timeline. `output` may be NULL. */
bool is_animated(const Settings *settings, const char *output);

/* `data` is open. */
bool timeline_make(Timeline *timeline, const Settings *settings, const char *output, SceneData *data,
                   orbray_error *error);

/* Once a pipe has ended. */
void timeline_set_length(Timeline *timeline, int64_t length);

int timeline_frame(const Timeline *timeline, size_t picture);

/* The frame, or with pictures between the frames the picture's place among all that there could be. */
int64_t timeline_number(const Timeline *timeline, size_t picture);

/* `exposed` is the share of the shutter's time that has passed. */
Instant timeline_instant(const Timeline *timeline, size_t picture, double exposed);

#endif
