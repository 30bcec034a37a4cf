/* One layer's data in one panel: its open files, and the frames of them that are in memory. */
#ifndef ORBRAY_RENDER_FRAME_CACHE_H
#define ORBRAY_RENDER_FRAME_CACHE_H

#include "base/text.h"
#include "render/frame_history.h"
#include "structure/matching.h"

enum { CACHED_FRAMES = 3 };

typedef struct CachedFrame {
    bool is_read;
    int wanted, frame; /* its number as asked for, which may be negative, and counted from 0 */
    Particles particles;
} CachedFrame;

/* It starts zeroed. */
typedef struct FrameCache {
    Text identity; /* the files, how they are read, and when each was last changed */
    Trajectory *trajectory;
    bool is_shared;       /* it is empty, and the layer takes the frames of the one before it */
    FrameHistory history; /* through which every frame is read */
    bool is_still;        /* one frame or an overlay is shown whichever frame is asked for */
    bool is_overlay;
    CachedFrame cached[CACHED_FRAMES];
    Matching matching; /* which particle of one frame is which of another */
    int matched[2];    /* the numbers of those two frames */
    Particles blend;   /* the last result of frame_cache_interpolate */
} FrameCache;

/* Opens the files. If they, their options and what the layer does to a frame are the same as before, the
 * frames in memory are kept. `layer` must last as long as frames are asked for. */
bool frame_cache_open(FrameCache *cache, char *const *paths, size_t count, const SourceOptions *options,
                      const LayerSettings *layer, orbray_error *error);

/* Whether a cache that is open holds just what frame_cache_open would give for these arguments. */
bool frame_cache_serves(const FrameCache *cache, char *const *paths, size_t count,
                        const SourceOptions *options, const LayerSettings *layer);

/* Keeps exactly these frames in memory, reading new ones in the order given. A negative number counts from
 * the end. With `may_be_still`, a file of one frame answers for every number. A frame that does not exist
 * sets `*missing`, or is an error if `missing` is NULL. */
bool frame_cache_hold(FrameCache *cache, const int *frames, size_t count, bool may_be_still, bool *missing,
                      orbray_error *error);

/* Returns NULL unless that frame is in memory. */
const CachedFrame *frame_cache_find(const FrameCache *cache, int frame);

/* Returns the particles at `share` of the way between two frames that are in memory. They last until the next
 * call. If the layer's `style` draws a mesh whose faces differ between the two, that is the nearer frame. */
const Particles *frame_cache_interpolate(FrameCache *cache, const int frames[2], double share,
                                         const LayerSettings *layer, int threads, orbray_error *error);

void frame_cache_free(FrameCache *cache);

#endif
