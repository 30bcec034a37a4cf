/* The kernels, as the host sees them. */
#ifndef ORBRAY_CUDA_KERNELS_H
#define ORBRAY_CUDA_KERNELS_H

#include "backend/backend.h"
#include "gpu_tree.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    WARP = 32,
    LAUNCH_SAMPLES = 64, /* the most samples a pixel that one launch takes */
    MAX_QUEUES = 256
};

/* The next ticket of one queue of tiles, in a cache sector of its own. */
typedef struct ALIGNED(32) TileQueue {
    uint32_t ticket;
} TileQueue;

/* What the warps of a pass share with each other and with the host. Starts zeroed. */
typedef struct Tally {
    unsigned long long rays, shadow_rays;
    uint32_t interruptions; /* warps that stopped for time, perhaps with tiles left */
    TileQueue queues[MAX_QUEUES];
} Tally;

/* How the trace kernel fits this device. */
typedef struct TracePlan {
    const void *kernel;
    uint32_t blocks, warps;
    uint32_t warp_bytes;     /* of shared memory */
    uint32_t cache_capacity; /* spheres in a warp's slice of the cache */
} TracePlan;

typedef struct TraceWork {
    World world;
    Tree tree;
    FilmPixel *film;
    uint32_t *stopped; /* by patch */
    Tally *tally;
    uint32_t first_sample, sample_count;
    orbray_sphere_cache cache;
} TraceWork;

/* Also loads the kernel, so it fails on a GPU that this build has no code for. */
bool trace_plan(TracePlan *plan, const World *world, int device, orbray_error *error);

/* Takes tiles from the tally's queues until they are empty or a tenth of a second has passed. */
bool trace_launch(const TracePlan *plan, const TraceWork *work, cudaStream_t stream, orbray_error *error);

/* The sums start zeroed. */
bool noise_launch(const TraceWork *work, NoiseCheck check, float *shown, NoiseSum *sums, cudaStream_t stream,
                  orbray_error *error);

bool resolve_launch(const TraceWork *work, uint32_t samples, Rgba *pixels, cudaStream_t stream,
                    orbray_error *error);

/* `ink` may be NULL. */
bool show_launch(const TraceWork *work, Display display, const float *ink, cudaStream_t stream,
                 orbray_error *error);

/* Adds the denoiser's rays that go with the work's samples. */
bool gather_launch(const TraceWork *work, Channels channels, cudaStream_t stream, orbray_error *error);

/* The result goes to the sums, which start zeroed, or else to the pixels, or else to the display. */
typedef struct DenoiseWork {
    Denoising work;
    NoiseSum *sums;
    NoiseCheck check;
    Rgba *pixels;
    Display display;
    const float *ink; /* may be NULL */
} DenoiseWork;

bool denoise_launch(const World *world, const DenoiseWork *job, cudaStream_t stream, orbray_error *error);

/* Adds ray `number` of every pixel. */
bool guides_launch(const TraceWork *work, uint32_t number, Guide *guides, cudaStream_t stream,
                   orbray_error *error);

/* Adds one round to `ink`. `gbuffer` is room for the picture and a halo of ceil(width) on every side. */
bool outline_launch(const TraceWork *work, float width, uint32_t round, GBufferSample *gbuffer, float *ink,
                    cudaStream_t stream, orbray_error *error);

bool cast_launch(const TraceWork *work, const Ray *rays, size_t count, Hit *hits, cudaStream_t stream,
                 orbray_error *error);

#ifdef __cplusplus
}
#endif

#endif
