/* One layer's data in one panel: its open files, and the frames of them that are in memory. */
#ifndef ORBRAY_RENDER_SLOT_H
#define ORBRAY_RENDER_SLOT_H

#include "base/text.h"
#include "formats/trajectory.h"
#include "structure/matching.h"

enum { HELD_FRAMES = 3 };

typedef struct Held {
    bool is_read;
    int wanted, frame; /* as asked for, and from the start */
    Particles particles;
} Held;

/* Starts zeroed. */
typedef struct Slot {
    Text identity; /* the files, how they are read, and the first one's size and time */
    Trajectory *trajectory;
    bool stands; /* it has one frame, which serves for any */
    Held held[HELD_FRAMES];
    Matching matching;
    int matched[2]; /* the frames of `matching` */
    Particles blend;
} Slot;

/* Keeps what it holds if the files are the same as before. */
bool slot_open(Slot *slot, char *const *paths, size_t count, const SourceOptions *options,
               orbray_error *error);

/* Holds those frames and no others, reading them in the order given. A negative one counts from the end.
 * One that does not exist is an error, unless there is `missing` to set. */
bool slot_hold(Slot *slot, const int *frames, size_t count, bool may_stand, bool *missing,
               orbray_error *error);

/* NULL unless that frame is held. */
const Held *slot_find(const Slot *slot, int frame);

/* The particles between two frames that are held. They last until the next call. */
const Particles *slot_between(Slot *slot, const int frames[2], double share, int threads,
                              orbray_error *error);

void slot_free(Slot *slot);

#endif
