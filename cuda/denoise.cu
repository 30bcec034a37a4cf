// The steps of kernel/denoise.h, with a thread to a pixel.
#include "pixels.cuh"
#include "sphere_cache.cuh"
#include "tiles.cuh"
#include "variants.cuh"

using Run = float;
constexpr int RUN_PIXELS = 1;

#define run_mad mad
#define run_lesser lesser
#define run_greater greater

KERNEL Run run_splat(float value) {
    return value;
}

KERNEL Run run_load(const float *from) {
    return *from;
}

KERNEL void run_store(float *to, Run run) {
    *to = run;
}

KERNEL float run_at(Run run, int /* pixel */) {
    return run;
}

KERNEL bool run_any_positive(Run run) {
    return run > 0.0f;
}

#include "kernel/filter.h"

KERNEL FirstHit from_lane(uint32_t lane, FirstHit seen) {
    auto take = [&](float value) { return __shfl_sync(ALL_LANES, value, (int)lane); };
    return {vec3(take(seen.albedo.x), take(seen.albedo.y), take(seen.albedo.z)),
            vec3(take(seen.normal.x), take(seen.normal.y), take(seen.normal.z)),
            {take(seen.object.x), take(seen.object.y)},
            take(seen.depth),
            take(seen.cover)};
}

// How many blocks share a multiprocessor. With all features, a fourth would leave too few registers.
__host__ __device__ constexpr int gathering_blocks(uint32_t features) {
    return features == FEATURES_ALL ? 3 : 4;
}

// A warp has a few pixels of that shape, and caches the list of the tile that they lie in. The lanes of one
// pixel trace its rays side by side, and then each adds them all in their order.
template <uint32_t features>
static __global__ void __launch_bounds__(BLOCK, gathering_blocks(features))
    gather(const __grid_constant__ TraceWork work, Channels channels, TileShape shape) {
    __shared__ SphereCache caches[BLOCK / WARP];
    const World *world = &work.world;
    uint32_t warp = (blockIdx.z * BLOCK + threadIdx.x) / WARP, across = warp << shape.column_shift;
    uint32_t left = blockIdx.x * SIDE + across % SIDE,
             top = blockIdx.y * SIDE + (across / SIDE << shape.row_shift);
    if (left >= world->camera.width || top >= world->camera.height || work.stopped[own_patch()]) {
        return;
    }
    SphereCache &cache = caches[threadIdx.x / WARP];
    bool is_in_tile = shape.column_shift <= work.tile.column_shift && shape.row_shift <= work.tile.row_shift;
    uint32_t listed = count_of(cache_load(features, cache, work.tree, world->camera,
                                          is_in_tile ? list_of_tile(work, left, top) : nullptr),
                               FOR_CAMERA);
    uint32_t lanes = WARP >> (shape.column_shift + shape.row_shift); // of a pixel
    uint32_t rank = lane_index() & (lanes - 1), own = lane_index() / lanes;
    Pixel pixel = pixel_at(left + (own & ((1U << shape.column_shift) - 1)), top + (own >> shape.column_shift),
                           world->camera.width, world->camera.height);
    float *place = channels_at(&channels, pixel.x, pixel.y);
    Auxiliary auxiliary = pixel.exists ? auxiliary_load(&channels, place) : Auxiliary{};
    uint32_t end = auxiliary_rays(world, work.first_sample + work.sample_count);
    for (uint32_t first = auxiliary_rays(world, work.first_sample); first < end; first += lanes) {
        FirstHit seen = {};
        if (pixel.exists && first + rank < end) {
            Random random =
                random_for(world->frame_key, pixel.index, auxiliary_sample_number(world, first + rank), 0);
            Ray ray = camera_ray(&world->camera, pixel.x, pixel.y, random);
            Query query = {features | LARGE_TREE, work.world, work.tree, ray, true};
            Nearest nearest = cache_nearest(cache, 0, listed == NOT_CACHED ? 0 : listed, query, FAR_AWAY);
            if (listed == NOT_CACHED || !cache_reaches(cache, query, nearest)) {
                nearest = tree_nearest(query);
            }
            seen = first_hit(features, world, ray, indexed_hit(features, work, nearest.found));
        }
        if (lanes_where(seen.cover > 0.0f)) {
            ROLLED for (uint32_t i = 0; i < lanes; i++) {
                auxiliary_add(&auxiliary, from_lane(lane_index() - rank + i, seen),
                              auxiliary_ray_is_own(world, first + i));
            }
        }
    }
    if (pixel.exists && rank == 0) {
        auxiliary_store(&channels, place, &auxiliary);
    }
}

// More lanes to a pixel mean more warps, which a small picture lacks, and rays that keep closer together,
// which counts in a large tree. Elsewhere the repeated adding costs more than that gains.
static uint32_t most_lanes_a_pixel(const World &world) {
    constexpr size_t SMALL_PICTURE = 1 << 18; // pixels
    bool is_small = (size_t)world.camera.width * world.camera.height <= SMALL_PICTURE;
    return is_small || has_large_tree(&world.geometry) ? 8 : 2;
}

bool gather_launch(const TraceWork *work, Channels channels, cudaStream_t stream, orbray_error *error) {
    const World &world = work->world;
    uint32_t rays = auxiliary_rays(&world, work->first_sample + work->sample_count) -
                    auxiliary_rays(&world, work->first_sample);
    uint32_t lanes = 1;
    TileShape shape = {3, 2};
    for (; 2 * lanes <= min(rays, most_lanes_a_pixel(world)); lanes *= 2) {
        (shape.column_shift > shape.row_shift ? shape.column_shift : shape.row_shift)--;
    }
    auto kernel = for_camera_rays(&world, [](auto set) { return gather<decltype(set)::FEATURES>; });
    return launch(
        {dim3(patches_along(world.camera.width), patches_along(world.camera.height), lanes), BLOCK, 0},
        stream, error, kernel, *work, channels, shape);
}

KERNEL PatchWork patch_of(const World &world, const DenoiseWork &job) {
    return patch_work(&world.camera, &job.work, blockIdx.x, blockIdx.y, job.sums != nullptr, false);
}

static __global__ void split(const __grid_constant__ World world, const __grid_constant__ DenoiseWork job) {
    Pixel pixel = own_pixel(world.camera.width, world.camera.height);
    PatchWork patch = patch_of(world, job);
    if (pixel.exists && patch.is_read) {
        denoise_split(&world, &job.work, pixel.x, pixel.y, patch.samples, has_loose_alpha(&world));
    }
    if (job.sums && patch.is_wanted) {
        float square = pixel.exists ? denoise_note(&world, &job.work, pixel.x, pixel.y, job.check) : 0.0f;
        add_to_own_patch(job.sums, {noise_steps(square), 0});
    }
}

static __global__ void __launch_bounds__(BLOCK, 2)
    smooth(const __grid_constant__ World world, const __grid_constant__ DenoiseWork job) {
    Pixel pixel = own_pixel(world.camera.width, world.camera.height);
    PatchWork patch = patch_of(world, job);
    if (pixel.exists && patch.is_read) {
        filter_first(&job.work.channels, pixel.x, pixel.y, patch.samples);
    }
}

static __global__ void __launch_bounds__(BLOCK, 2)
    join(const __grid_constant__ World world, const __grid_constant__ DenoiseWork job) {
    Pixel pixel = own_pixel(world.camera.width, world.camera.height);
    PatchWork patch = patch_of(world, job);
    if (!patch.is_wanted) {
        return;
    }
    Rgba color = {};
    float error = 0.0f;
    if (pixel.exists) {
        Filtered filtered;
        filter_second(&job.work.channels, pixel.x, pixel.y, patch.samples, has_loose_alpha(&world),
                      &filtered);
        color = denoise_join(&world, &job.work, pixel.x, pixel.y, patch.samples, filtered, &error);
    }
    if (job.sums) {
        add_to_own_patch(job.sums, noise_of_filtered(&world, color, error));
    } else if (pixel.exists && job.pixels) {
        job.pixels[pixel.index] = color;
    } else if (pixel.exists) {
        show_pixel(job.display, pixel, color, job.ink);
    }
}

bool denoise_launch(const World *world, const DenoiseWork *job, cudaStream_t stream, orbray_error *error) {
    auto run = [&](void (*kernel)(World, DenoiseWork)) {
        return launch_over(world->camera.width, world->camera.height, 0, stream, error, kernel, *world, *job);
    };
    return run(split) && ((job->sums && job->check.only_notes) || (run(smooth) && run(join)));
}
