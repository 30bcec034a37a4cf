// The trace kernel. One block stays on each multiprocessor, and each of its warps alternates between
//
//   walking   each lane takes its own bounced ray through the tree, until enough lanes have finished, and
//   shading   32 paths at once: waiting hits or, if there are too few, new camera rays.
//
// Camera rays, and the shadow rays of a small tree, go much the same way as their neighbours, so they are
// traced in step, while shading. Warps never wait for each other.
#include "film_add.cuh"
#include "launch.cuh"
#include "path_pool.cuh"
#include "sphere_cache.cuh"
#include "tiles.cuh"

constexpr int FEWEST_WALKING = 8; // lanes that keep a walk going
constexpr int VOTES_A_LANE = 4;   // after which a walk through a large tree takes one more
constexpr int NODES_PER_VOTE = 2;

// Leaves wait until this many lanes have one.
constexpr int SMALL_LEAF_LANES = 8;
constexpr int LARGE_LEAF_LANES = 14;

constexpr uint32_t FEWEST_SCOUTS = 20;        // that hit, for a bound to be worth it
constexpr uint32_t FEWEST_DENSE = 6;          // spheres before the bound
constexpr uint32_t LONGEST_CACHE_REST = 15;   // tiles
constexpr uint32_t LAUNCH_CYCLES = 150000000; // a tenth of a second, well within a desktop's watchdog

// Fewer warps leave each thread more registers.
__host__ __device__ constexpr uint32_t most_warps(uint32_t features) {
    return features & FEATURES_ALL & ~FEATURES_DIAGRAM ? 24 : 32;
}

// Shared memory and the first-level cache are one store, so a larger sphere cache slows dense scenes.
constexpr uint32_t cache_spheres(uint32_t features) {
    return features & FEATURES_ALL ? 28 : 40;
}

struct Launch {
    TraceWork work;
    Tiling tiling;
    uint32_t warp_words, cache_capacity;
    World shadow_world;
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
    uint32_t open : 1, is_dense : 1;
    uint32_t next;    // of the tile's samples
    uint32_t started; // the clock at launch
};

// Tries the whole beam, then as deep as any scout saw, then as deep as they saw on average. The tile after a
// dense one skips the first.
KERNEL uint32_t fill_for_tile(uint32_t features, const Launch &launch, const SphereCache &cache, Feed &feed) {
    const TraceWork &work = launch.work;
    uint32_t columns = 1U << launch.tiling.column_shift, rows = 1U << launch.tiling.row_shift;
    Scouting scouting = {};
    uint32_t count = NOT_CACHED;
    bool was_dense = feed.is_dense;
    feed.is_dense = false;
#pragma unroll 1
    for (int attempt = was_dense; attempt < 3 && count == NOT_CACHED; attempt++) {
        if (attempt == 1) {
            scouting = cache_scout(features, work.world, work.tree, {(float)feed.x, (float)feed.y},
                                   {(float)columns, (float)rows});
        }
        bool is_bounded = scouting.hits >= FEWEST_SCOUTS;
        if (attempt > was_dense && !is_bounded) {
            break;
        }
        count = cache_fill(features, cache, work.tree, work.world.camera,
                           camera_beam(&work.world.camera, feed.x, feed.y, columns, rows),
                           !is_bounded    ? WHOLE_REACH
                           : attempt == 1 ? scouting.deepest
                                          : scouting.mean);
        feed.is_dense = is_bounded && count >= FEWEST_DENSE;
    }
    return count;
}

// After an overflow the next tiles will likely overflow too, so `auto` tries ever more rarely.
KERNEL void feed_fill_cache(uint32_t features, const Launch &launch, const SphereCache &cache, Feed &feed) {
    feed.cached = NOT_CACHED;
    if (feed.rest > 0) {
        feed.rest--;
    } else if (launch.work.cache != ORBRAY_SPHERE_CACHE_OFF) {
        feed.cached = fill_for_tile(features, launch, cache, feed);
        bool rests = feed.cached == NOT_CACHED && launch.work.cache == ORBRAY_SPHERE_CACHE_AUTO;
        feed.rest = rests ? feed.next_rest : 0;
        feed.next_rest = rests ? min(2U * feed.next_rest + 1, LONGEST_CACHE_REST) : 0;
    }
}

// Where the beam meets nothing and all misses look alike, the tile's samples need no tracing.
KERNEL bool feed_skips_empty_tile(const Launch &launch, const SphereCache &cache, const Feed &feed,
                                  RayCounts &counts) {
    const TraceWork &work = launch.work;
    if (feed.cached != 0 || *cache.reach < FAR_AWAY || !misses_look_alike(&work.world)) {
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
    rejoin();
    return true;
}

KERNEL void feed_next_tile(uint32_t features, const Launch &launch, const SphereCache &cache, Feed &feed,
                           RayCounts &counts) {
    const Camera &camera = launch.work.world.camera;
    feed.next = 0;
    if (lanes_where((uint32_t)clock() - feed.started > LAUNCH_CYCLES)) {
        if (lane_index() == 0) {
            atomicAdd(&launch.work.tally->interruptions, 1);
        }
        rejoin();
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
            feed_fill_cache(features, launch, cache, feed);
            if (!feed_skips_empty_tile(launch, cache, feed, counts)) {
                return;
            }
        }
    }
    feed.open = false;
}

// What a lane has for shading.
enum class Holding { NOTHING, HIT, RAY };

// Starts the tile's next 32 samples and finds their first hits, as far as the cache knows them.
KERNEL Holding feed_camera_hits(uint32_t features, const Launch &launch, const SphereCache &cache, Feed &feed,
                                Path &path, Found &found, RayCounts &counts) {
    const TraceWork &work = launch.work;
    const Tiling &tiling = launch.tiling;
    if (feed.next >= tiling.tile_samples) {
        feed_next_tile(features, launch, cache, feed, counts);
    }
    uint32_t number = feed.next + lane_index();
    uint32_t pixel = number * tiling.pixel_multiplier >> 20;
    uint32_t x, y;
    feed.next += WARP;
    if (!feed.open || number >= tiling.tile_samples ||
        !tile_pixel(tiling, work.world.camera, feed.x, feed.y, pixel, x, y)) {
        return Holding::NOTHING;
    }
    path = path_start(&work.world, x, y, work.first_sample + number - pixel * work.sample_count);
    Query query = {features, work.world, work.tree, path.ray, true};
    if (feed.cached == NOT_CACHED) {
        found = tree_walk(query, FAR_AWAY, false).found;
        return Holding::HIT;
    }
    return cache_nearest(cache, feed.cached, query, found) ? Holding::HIT : Holding::RAY;
}

// A shadow ray toward a sun can be walked as a path, with its light for a throughput and this for its
// progress.
constexpr uint32_t SHADOW_PATH = UINT32_MAX;

KERNEL bool is_shadow(uint32_t features, const Path &path) {
    return features & LARGE_TREE && features & FEATURES_SAMPLED_LIGHT && path.progress == SHADOW_PATH;
}

// Where walks are long, walking in step would leave most lanes waiting. The last two places stay free: with
// them and all lanes full, no lane could swap its hit for a ray.
KERNEL void pool_shadows(uint32_t features, PathPool &pool, uint32_t pixel, Shadow &shadow) {
    bool fits = shadow.distance == FAR_AWAY && shadow.coverage == 0.0f;
    fits = pool.rays + pool.hits + rank_among(lanes_where(fits)) < POOL_SIZE - 2 && fits;
    pool_add_rays(features, pool, fits, {shadow.ray, shadow.light, pixel, SHADOW_PATH, 0.0f, 0, 0});
    shadow.distance = fits ? 0.0f : shadow.distance;
}

KERNEL void shade(uint32_t features, const Launch &launch, PathPool &pool, Holding holding, Path &path,
                  Found found, RayCounts &counts) {
    const TraceWork &work = launch.work;
    Bounce bounce = {};
    bounce.goes_on = holding == Holding::RAY;
    if (holding == Holding::HIT) {
        Hit hit = hit_of(features, work.tree, work.world, found);
        bounce = features & FEATURE_PHONG ? phong_bounce(features, &work.world, &path, hit)
                                          : path_bounce(features, &work.world, &work.tree, &path, hit);
        counts.rays++;
    }
    pool_add_rays(features, pool, bounce.goes_on, path);
    counts.shadow_rays += bounce.shadow.distance > 0.0f;
    // A pooled ray is walked through the paths' own world.
    bool is_one_world = !(features & FEATURE_PHONG && work.world.features & FEATURE_OPACITY);
    if (features & FEATURES_SAMPLED_LIGHT && features & LARGE_TREE && is_one_world) {
        pool_shadows(features, pool, path.pixel, bounce.shadow);
    }
    if (bounce.shadow.distance > 0.0f) {
        Query query = {features, features & FEATURE_PHONG ? launch.shadow_world : work.world, work.tree,
                       bounce.shadow.ray, false};
        bounce_settle(&bounce, tree_walk(query, bounce.shadow.distance, true).found.key != NO_HIT);
    }
    film_add(work.film, work.world, path.pixel, bounce.light, bounce.coverage);
    rejoin();
}

// A lane's own path, and how far it is through the tree.
struct Walker {
    Path path;
    Walk walk;
    int32_t *stack;
};

// Shading triangles and solids needs nearly all the registers. Left to itself, the compiler would make room
// by keeping the walk's state in memory for good, even at every node. So that state is put aside while the
// warp shades.
struct ParkedWalk {
    volatile float origin[3], direction[3], distance;
    volatile uint32_t key, top; // a local address, so that the stack is still reached by local loads
    volatile int32_t link;
};

KERNEL void park(ParkedWalk &parked, const Walker &walker) {
    Ray ray = walker.path.ray;
    parked.origin[0] = ray.origin.x, parked.origin[1] = ray.origin.y, parked.origin[2] = ray.origin.z;
    parked.direction[0] = ray.direction.x, parked.direction[1] = ray.direction.y,
    parked.direction[2] = ray.direction.z;
    parked.distance = walker.walk.nearest.distance;
    parked.key = walker.walk.nearest.found.key;
    parked.link = walker.walk.link;
    parked.top = (uint32_t)__cvta_generic_to_local(walker.walk.top);
}

KERNEL void unpark(const ParkedWalk &parked, Walker &walker) {
    walker.path.ray = {{parked.origin[0], parked.origin[1], parked.origin[2]},
                       {parked.direction[0], parked.direction[1], parked.direction[2]}};
    walker.walk.nearest.distance = parked.distance;
    walker.walk.nearest.found.key = parked.key;
    walker.walk.link = parked.link;
    walker.walk.top = static_cast<int32_t *>(__cvta_local_to_generic(parked.top));
}

// Lanes whose walk has ended leave their hit, and idle ones take a ray.
KERNEL void exchange(uint32_t features, const Tree &tree, PathPool &pool, Walker &walker) {
    Walk &walk = walker.walk;
    if (pool_add_hits(features, pool, walk.link == WALK_ENDED, walker.path, walk.nearest.found)) {
        walk.link = WALK_NONE;
    }
    if (pool_take_rays(features, pool, walk.link == WALK_NONE, walker.path)) {
        walk = walk_start(tree, walker.stack, FAR_AWAY);
    }
}

// Walks until few lanes are left. In a long walk, refilling costs little beside it, so fewer need have ended.
// Unless `refills`, all run to their end.
KERNEL void walk_together(const Query &query, Walk &walk, bool any, bool refills) {
    Slabs slabs = slabs_kept(ray_within(query, walk.instance));
    bool is_large = query.features & LARGE_TREE;
    int fewest = refills ? FEWEST_WALKING : 0;
    int busy = refills ? FEWEST_WALKING * VOTES_A_LANE : INT32_MIN;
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
        if (at_leaves >= min(is_large ? LARGE_LEAF_LANES : SMALL_LEAF_LANES, at_nodes)) {
            if (at_leaf(walk)) {
                walk_leaf<LEAF_READ_AHEAD + 1>(query, slabs, walk);
                walk.link = any && walk.nearest.found.key != NO_HIT ? WALK_ENDED : walk.link;
            }
            walking = __popc(lanes_where(walk.link > WALK_ENDED));
        }
        busy++;
    } while (is_large ? walking * VOTES_A_LANE > max(busy, 0) : walking > fewest);
}

// A shadow ray, or one that escapes to a plain sky, is quicker to finish here than to pool, and shading is
// then all hits.
KERNEL void finish_escape(uint32_t features, const TraceWork &work, const Path &path, Walk &walk,
                          RayCounts &counts) {
    bool is_plain = !(features & (FEATURE_SKY_MAP | FEATURE_MEDIA | FEATURE_PHONG)) &&
                    (!(features & FEATURE_PLANES) || work.world.plane_count == 0);
    bool shadow = is_shadow(features, path);
    bool escapes = walk.nearest.found.key == NO_HIT;
    if (walk.link == WALK_ENDED && (shadow || (is_plain && escapes))) {
        if (escapes) {
            film_add_alone(&work.film[path.pixel], work.world,
                           shadow ? path.throughput : path_escape(features, &work.world, &path), 1);
        }
        counts.rays += !shadow;
        walk.link = WALK_NONE;
    }
    rejoin();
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
    SphereCache cache = cache_at(pool.words + path_bytes(features) * POOL_SIZE / 16, launch.cache_capacity);
    // NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
    Feed feed = {0,
                 0,
                 blockIdx.x % launch.tiling.queue_count,
                 0,
                 0,
                 NOT_CACHED,
                 true,
                 false,
                 launch.tiling.tile_samples,
                 (uint32_t)clock()};
    RayCounts counts = {0, 0};
    int32_t stack[STACK_SIZE];
    stack[0] = WALK_ENDED;
    Walker walker = {{}, {{}, WALK_NONE, stack, NO_INSTANCE}, stack};
    for (;;) {
        exchange(features, launch.work.tree, pool, walker);
        uint32_t walking = lanes_where(walker.walk.link > WALK_ENDED);
        if (walking != ALL_LANES && (feed.open || pool.hits > 0)) {
            if (pool.hits < WARP && feed.open && lanes_where(walker.walk.link == WALK_ENDED)) {
                continue; // the pool was full until its rays were taken
            }
            ParkedWalk parked;
            if constexpr ((features & FEATURES_BOX_TREE) != 0) {
                park(parked, walker);
            }
            Path path = {};
            Found found = {NO_HIT, NO_INSTANCE};
            Holding holding;
            if (pool.hits >= WARP || !feed.open) {
                holding = pool_take_hits(features, pool, path, found) ? Holding::HIT : Holding::NOTHING;
            } else {
                holding = feed_camera_hits(features, launch, cache, feed, path, found, counts);
            }
            shade(features, launch, pool, holding, path, found, counts);
            if constexpr ((features & FEATURES_BOX_TREE) != 0) {
                unpark(parked, walker);
            }
        } else if (walking) {
            walk_together({features, launch.work.world, launch.work.tree, walker.path.ray,
                           path_bounces(&walker.path) == 0},
                          walker.walk, is_shadow(features, walker.path), walking == ALL_LANES);
            finish_escape(features, launch.work, walker.path, walker.walk, counts);
        } else if (!lanes_where(walker.walk.link == WALK_ENDED)) {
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

struct Variant {
    uint32_t features;
    void (*for_small)(Launch), (*for_large)(Launch);
};

// The box tree takes registers even where it is empty, so scenes of spheres alone have variants without it.
constexpr uint32_t FOR_SPHERES = FEATURES_ALL & ~(FEATURES_BOX_TREE | FEATURE_BODIES | FEATURE_FOG);

template <uint32_t features>
constexpr Variant VARIANT = {features, trace<features>, trace<features | LARGE_TREE>};

bool trace_plan(TracePlan *plan, const World *world, int device, orbray_error *error) {
    static const Variant variants[] = {
        VARIANT<FEATURES_MATTE>,
        VARIANT<FEATURES_MATTE | FEATURE_TRIANGLES>,
        VARIANT<FEATURES_FIGURE>,
        VARIANT<FEATURES_FIGURE | FEATURE_SOLIDS | FEATURE_TRIANGLES>,
        VARIANT<FEATURES_FIGURE | FEATURE_SOLIDS | FEATURE_BODIES>,
        VARIANT<FEATURES_DIAGRAM & FOR_SPHERES>,
        VARIANT<FEATURES_DIAGRAM>,
        VARIANT<FEATURES_FIGURE | FEATURE_METAL | FEATURE_GLASS | FEATURE_GRADIENT | FEATURE_CLAMP>,
        VARIANT<FEATURES_OPTICS & FOR_SPHERES>,
        VARIANT<FEATURES_OPTICS>,
        VARIANT<FEATURES_ALL>,
        VARIANT<FEATURES_PHONG>};
    const Variant *choice = variants;
    while (world->features & ~choice->features) {
        choice++;
    }
    const Geometry &geometry = world->geometry;
    bool is_large =
        (size_t)geometry.sphere_count + geometry.solid_count + geometry.quad_count + geometry.instance_count >
        MOST_IN_SMALL_TREE;
    uint32_t features = choice->features | (is_large ? LARGE_TREE : 0);
    plan->kernel = (const void *)(is_large ? choice->for_large : choice->for_small);
    uint32_t limit;
    if (!attribute(cudaDevAttrMultiProcessorCount, device, plan->blocks, error) ||
        !attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device, limit, error)) {
        return false;
    }
    // Where shared memory is short, the cache first shrinks to half and then there are fewer warps.
    uint32_t fixed = path_bytes(features) * POOL_SIZE + CACHE_FIXED_BYTES;
    plan->warps =
        min(most_warps(features), limit / (fixed + cache_spheres(features) / 2 * CACHE_ENTRY_BYTES));
    plan->cache_capacity =
        min(cache_spheres(features), (limit / plan->warps - fixed) / CACHE_ENTRY_BYTES) / 4 * 4;
    plan->warp_bytes = fixed + plan->cache_capacity * CACHE_ENTRY_BYTES;
    return cuda_ok(cudaFuncSetAttribute(plan->kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        (int)(plan->warps * plan->warp_bytes)),
                   "load the kernel", error);
}

bool trace_launch(const TracePlan *plan, const TraceWork *work, cudaStream_t stream, orbray_error *error) {
    Launch arguments = {*work, tiling_for(work->world.camera, work->sample_count, plan->blocks),
                        plan->warp_bytes / (uint32_t)sizeof(float4), plan->cache_capacity,
                        world_for_shadows(&work->world)};
    return launch({plan->blocks, plan->warps * WARP, (size_t)plan->warps * plan->warp_bytes}, stream, error,
                  (void (*)(Launch))plan->kernel, arguments);
}
