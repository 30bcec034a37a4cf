// The trace kernel. One block stays on each multiprocessor, and each of its warps alternates between
//
//   walking   each lane takes its own bounced ray through the tree, until enough lanes have finished, and
//   shading   32 paths at once: waiting hits or, if there are too few, new camera rays.
//
// Camera rays and shadow rays go much the same way as their neighbours, so they are traced in step, while
// shading. Warps never wait for each other.
#include "film_add.cuh"
#include "path_pool.cuh"
#include "sphere_cache.cuh"
#include "tiles.cuh"

constexpr int FEWES8 = 8;       // lanes that keep a walk going at first
constexpr int VOTES_A_LANE = 4; // after which it takes one more
constexpr int LEAF_LANES = 10;  // leaves wait until this many lanes have one
constexpr int NODES_PER_VOTE = 2;
// Shared memory and the first-level cache are one store, so a larger sphere cache slows dense scenes.
constexpr uint32_t CACHE_SPHERES = 40;
constexpr uint32_t LONGEST_CACHE_REST = 15;   // tiles
constexpr uint32_t LAUNCH_CYCLES = 150000000; // a tenth of a second, well within a desktop's watchdog

// Fewer warps leave each thread more registers.
__host__ __device__ constexpr uint32_t most_warps(uint32_t features) {
    return features == FEATURES_MATTE ? 32 : features == FEATURES_FIGURE ? 24 : 20;
}

struct Launch {
    TraceWork work;
    Tiling tiling;
    uint32_t warp_words, cache_capacity;
};

struct RayCounts {
    uint32_t rays, shadow_rays;
};

// A warp's supply of camera samples. The same in all lanes, and packed, since registers are short.
struct Feed {
    uint32_t x : 16, y : 16; // of the tile
    uint32_t queue : 8;
    uint32_t rest : 4, next_rest : 4; // tiles for which `auto` leaves the cache alone
    uint32_t cached : 8;              // spheres, or NOT_CACHED
    uint32_t open : 1;
    uint32_t next;    // of the tile's samples
    uint32_t started; // the clock at launch
};

// After an overflow the next tiles will likely overflow too, so `auto` tries ever more rarely.
KERNEL void feed_fill_cache(const Launch &launch, const SphereCache &cache, Feed &feed) {
    const TraceWork &work = launch.work;
    feed.cached = NOT_CACHED;
    if (feed.rest > 0) {
        feed.rest--;
    } else if (work.cache != ORBRAY_SPHERE_CACHE_OFF) {
        Beam beam = camera_beam(&work.world.camera, feed.x, feed.y, 1U << launch.tiling.column_shift,
                                1U << launch.tiling.row_shift);
        feed.cached = cache_fill(cache, work.tree, work.world.camera, beam);
        bool rests = feed.cached == NOT_CACHED && work.cache == ORBRAY_SPHERE_CACHE_AUTO;
        feed.rest = rests ? feed.next_rest : 0;
        feed.next_rest = rests ? min(2U * feed.next_rest + 1, LONGEST_CACHE_REST) : 0;
    }
}

// Where the beam meets no sphere and all misses look alike, the tile's samples need no tracing.
KERNEL bool feed_skips_empty_tile(const Launch &launch, const Feed &feed, RayCounts &counts) {
    const TraceWork &work = launch.work;
    if (feed.cached != 0 || !misses_look_alike(&work.world)) {
        return false;
    }
    const Tiling &tiling = launch.tiling;
    for (uint32_t pixel = lane_index(); pixel < 1U << (tiling.column_shift + tiling.row_shift);
         pixel += WARP) {
        uint32_t x, y;
        if (tile_pixel(tiling, work.world.camera, feed.x, feed.y, pixel, x, y)) {
            counts.rays += work.sample_count;
            if (work.world.sky_is_background) {
                film_add_alone(&work.film[y * work.world.camera.width + x], work.world,
                               work.world.sky.horizon, work.sample_count);
            }
        }
    }
    return true;
}

KERNEL void feed_next_tile(const Launch &launch, const SphereCache &cache, Feed &feed, RayCounts &counts) {
    const Camera &camera = launch.work.world.camera;
    feed.next = 0;
    if (lanes_where((uint32_t)clock() - feed.started > LAUNCH_CYCLES)) {
        if (lane_index() == 0) {
            atomicAdd(&launch.work.tally->interruptions, 1);
        }
        feed.open = false;
        return;
    }
    uint32_t queue = feed.queue, x, y;
    while (tile_take(launch.tiling, launch.work.tally, queue, x, y)) {
        feed.queue = queue;
        feed.x = x;
        feed.y = y;
        if (feed.x < camera.width && feed.y < camera.height &&
            !launch.work.stopped[patch_at(&camera, feed.x, feed.y)]) {
            feed_fill_cache(launch, cache, feed);
            if (!feed_skips_empty_tile(launch, feed, counts)) {
                return;
            }
        }
    }
    feed.open = false;
}

// Starts the tile's next 32 samples and finds their first hits. False in lanes that get none.
KERNEL bool feed_camera_hits(uint32_t features, const Launch &launch, const SphereCache &cache, Feed &feed,
                             Path &path, uint32_t &slot, RayCounts &counts) {
    const TraceWork &work = launch.work;
    const Tiling &tiling = launch.tiling;
    if (feed.next >= tiling.tile_samples) {
        feed_next_tile(launch, cache, feed, counts);
    }
    uint32_t number = feed.next + lane_index();
    uint32_t pixel = number * tiling.pixel_multiplier >> 20;
    uint32_t x, y;
    feed.next += WARP;
    if (!feed.open || number >= tiling.tile_samples ||
        !tile_pixel(tiling, work.world.camera, feed.x, feed.y, pixel, x, y)) {
        return false;
    }
    path = path_start(&work.world, x, y, work.first_sample + number - pixel * work.sample_count);
    Query query = {features, work.world, work.tree, path.ray, true};
    slot = feed.cached == NOT_CACHED ? tree_walk(query, FAR_AWAY, false)
                                     : cache_nearest(cache, feed.cached, query);
    return true;
}

KERNEL void shade(uint32_t features, const TraceWork &work, PathPool &pool, bool active, Path &path,
                  uint32_t slot, RayCounts &counts) {
    Bounce bounce = {};
    if (active) {
        bounce = path_bounce(features, &work.world, &work.tree, &path, hit_of(work.tree, work.world, slot));
        counts.rays++;
    }
    pool_add_rays(features, pool, bounce.goes_on, path);
    if (bounce.shadow.distance > 0.0f) {
        counts.shadow_rays++;
        Query query = {features, work.world, work.tree, bounce.shadow.ray, false};
        bounce_settle(&bounce, tree_walk(query, bounce.shadow.distance, true) != NO_SPHERE);
    }
    film_add(work.film, work.world, path.pixel, bounce.light, bounce.coverage);
}

// Walks until few lanes are left. In a long walk, refilling costs little beside it, so fewer need have ended.
// Unless `refills`, all run to their end.
KERNEL void walk_together(const Query &query, Walk &walk, bool refills) {
    Slabs slabs = slabs_of(query.ray);
    int busy = refills ? FEWES8 * VOTES_A_LANE : INT32_MIN;
    int walking;
    do {
        for (int step = 0; step < NODES_PER_VOTE; step++) {
            if (at_node(walk)) {
                walk_node(query.tree, slabs, walk);
            }
        }
        int at_nodes = __popc(lanes_where(at_node(walk)));
        int at_leaves = __popc(lanes_where(at_leaf(walk)));
        walking = at_nodes + at_leaves;
        if (at_leaves >= min(LEAF_LANES, at_nodes)) {
            if (at_leaf(walk)) {
                walk_leaf(query, walk);
            }
            walking = __popc(lanes_where(walk.link > WALK_ENDED));
        }
        busy++;
    } while (walking * VOTES_A_LANE > max(busy, 0));
}

// A ray that escapes to a plain sky is quicker to finish here than to pool, and shading is then all hits.
KERNEL void finish_escape(uint32_t features, const TraceWork &work, const Path &path, Walk &walk,
                          RayCounts &counts) {
    bool is_plain =
        !(features & FEATURE_SKY_MAP) && (!(features & FEATURE_PLANES) || work.world.plane_count == 0);
    if (is_plain && walk.link == WALK_ENDED && walk.nearest.slot == NO_SPHERE) {
        film_add_alone(&work.film[path.pixel], work.world, path_escape(features, &work.world, &path), 1);
        counts.rays++;
        walk.link = WALK_NONE;
    }
}

KERNEL void report(Tally *tally, RayCounts counts) {
    counts = {warp_sum(counts.rays), warp_sum(counts.shadow_rays)};
    if (lane_index() == 0) {
        atomicAdd(&tally->rays, (unsigned long long)counts.rays);
        atomicAdd(&tally->shadow_rays, (unsigned long long)counts.shadow_rays);
    }
}

template <uint32_t features>
static __global__ void __launch_bounds__(most_warps(features) * WARP, 1)
    trace(const __grid_constant__ Launch launch) {
    extern __shared__ float4 shared_words[];
    // NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result): shared addresses have 32 bits.
    PathPool pool = {shared_words + from_first_of(1, threadIdx.x / WARP) * launch.warp_words, 0, 0};
    SphereCache cache = cache_at(pool.words + path_words(features) * POOL_SIZE, launch.cache_capacity);
    // NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
    Feed feed = {0,
                 0,
                 blockIdx.x % launch.tiling.queue_count,
                 0,
                 0,
                 NOT_CACHED,
                 true,
                 launch.tiling.tile_samples,
                 (uint32_t)clock()};
    RayCounts counts = {0, 0};
    int32_t stack[STACK_SIZE];
    stack[0] = WALK_ENDED;
    Path walked = {};
    Walk walk = {{}, WALK_NONE, stack};
    for (;;) {
        pool_exchange(features, pool, walked, walk, stack);
        uint32_t walking = lanes_where(walk.link > WALK_ENDED);
        if (walking != ALL_LANES && (feed.open || pool.hits > 0)) {
            Path path = {};
            uint32_t slot = NO_SPHERE;
            bool active = pool.hits >= WARP || !feed.open
                              ? pool_take_hits(features, pool, path, slot)
                              : feed_camera_hits(features, launch, cache, feed, path, slot, counts);
            shade(features, launch.work, pool, active, path, slot, counts);
        } else if (walking) {
            walk_together({features, launch.work.world, launch.work.tree, walked.ray, false}, walk,
                          walking == ALL_LANES);
            finish_escape(features, launch.work, walked, walk, counts);
        } else {
            break;
        }
    }
    report(launch.work.tally, counts);
}

static bool attribute(cudaDeviceAttr which, int device, uint32_t &value, orbray_error *error) {
    int found = 0;
    bool ok = cuda_ok(cudaDeviceGetAttribute(&found, which, device), "describe the GPU", error);
    value = (uint32_t)found;
    return ok;
}

bool trace_plan(TracePlan *plan, uint32_t features, int device, orbray_error *error) {
    static const struct {
        uint32_t features;
        void (*kernel)(Launch);
    } kernels[] = {{FEATURES_MATTE, trace<FEATURES_MATTE>},
                   {FEATURES_FIGURE, trace<FEATURES_FIGURE>},
                   {FEATURES_DIAGRAM, trace<FEATURES_DIAGRAM>},
                   {FEATURES_ALL, trace<FEATURES_ALL>}};
    const auto *choice = kernels;
    while (features & ~choice->features) {
        choice++;
    }
    features = choice->features;
    plan->kernel = (const void *)choice->kernel;
    uint32_t limit;
    if (!attribute(cudaDevAttrMultiProcessorCount, device, plan->blocks, error) ||
        !attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device, limit, error)) {
        return false;
    }
    // Where shared memory is short, the cache first shrinks to half and then there are fewer warps.
    uint32_t fixed = sizeof(float4) * path_words(features) * POOL_SIZE + CACHE_FIXED_BYTES;
    plan->warps = min(most_warps(features), limit / (fixed + CACHE_SPHERES / 2 * CACHE_ENTRY_BYTES));
    plan->cache_capacity = min(CACHE_SPHERES, (limit / plan->warps - fixed) / CACHE_ENTRY_BYTES) / 4 * 4;
    plan->warp_bytes = fixed + plan->cache_capacity * CACHE_ENTRY_BYTES;
    return cuda_ok(cudaFuncSetAttribute(plan->kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        (int)(plan->warps * plan->warp_bytes)),
                   "load the kernel", error);
}

bool trace_launch(const TracePlan *plan, const TraceWork *work, cudaStream_t stream, orbray_error *error) {
    Launch launch = {*work, tiling_for(work->world.camera, work->sample_count, plan->blocks),
                     plan->warp_bytes / (uint32_t)sizeof(float4), plan->cache_capacity};
    void *arguments[] = {&launch};
    return cuda_ok(cudaLaunchKernel(plan->kernel, plan->blocks, plan->warps * WARP, arguments,
                                    (size_t)plan->warps * plan->warp_bytes, stream),
                   "start tracing", error);
}
