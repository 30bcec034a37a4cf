/* One layer's data in one panel: its open files, and the frames of them that are in memory. */
#ifndef ORBRAY_RENDER_FRAME_CACHE_H
#define ORBRAY_RENDER_FRAME_CACHE_H

#include "base/text.h"
#include "formats/trajectory.h"
#include "structure/matching.h"

enum { CACHED_FRAMES = 3 };

typedef struct CachedFrame {
    bool is_read;
    int wanted, frame; /* as asked for, and from the start */
    Particles particles;
} CachedFrame;

/* Starts zeroed. */
typedef struct FrameCache {
    Text identity; /* the files, how they are read, and the first one's size and time */
    Trajectory *trajectory;
    bool stands; /* it has one frame, which serves for any */
    CachedFrame cached[CACHED_FRAMES];
    Matching matching;
    int matched[2]; /* the frames of `matching` */
    Particles blend;
} FrameCache;

/* Keeps what it holds if the files are the same as before. */
bool frame_cache_open(FrameCache *cache, char *const *paths, size_t count, const SourceOptions *options,
                      orbray_error *error);

/* Holds those frames and no others, reading them in the order given. A negative one counts from the end.
 * One that does not exist is an error, unless there is `missing` to set. */
bool frame_cache_hold(FrameCache *cache, const int *frames, size_t count, bool may_stand, bool *missing,
                      orbray_error *error);

/* NULL unless that frame is held. */
const CachedFrame *frame_cache_find(const FrameCache *cache, int frame);

/* The particles between two frames that are held. They last until the next call. */
const Particles *frame_cache_between(FrameCache *cache, const int frames[2], double share, int threads,
                                     orbray_error *error);

void frame_cache_free(FrameCache *cache);

#endif
