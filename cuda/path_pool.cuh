// A warp's paths that no lane is walking, in shared memory.
//
// Two stacks grow from the ends of one array: rays that are ready to be walked, and hits that wait to be
// shaded. Shading then always runs on a full warp, and a lane whose walk ends gets a new ray for the price
// of a few loads.
#ifndef ORBRAY_CUDA_PATH_POOL_CUH
#define ORBRAY_CUDA_PATH_POOL_CUH

#include "traverse.cuh"
#include "warp.cuh"

#include "kernel/path.h"

// New rays are made only when there are none and fewer than a warp's hits, so two warps' worth is room
// enough.
constexpr uint32_t POOL_SIZE = 2 * WARP;

// The 16-byte words of a path. Matte scenes do not use the fourth.
__host__ __device__ constexpr uint32_t path_words(uint32_t features) {
    return features & (FEATURES_SAMPLED_LIGHT | FEATURE_GLASS) ? 4 : 3;
}

struct PathPool {
    float4 *words; // word w of path i is at w * POOL_SIZE + i, free of bank conflicts
    uint32_t rays; // from the bottom
    uint32_t hits; // from the top
};

KERNEL float4 word_of(Vec3 v, uint32_t bits) {
    return make_float4(v.x, v.y, v.z, __uint_as_float(bits));
}

KERNEL void pool_store(uint32_t features, const PathPool &pool, uint32_t place, const Path &path,
                       uint32_t slot) {
    pool.words[place] = word_of(path.ray.origin, path.pixel);
    pool.words[POOL_SIZE + place] = word_of(path.ray.direction, path.progress);
    pool.words[2 * POOL_SIZE + place] = word_of(path.throughput, slot);
    if (path_words(features) > 3) {
        pool.words[3 * POOL_SIZE + place] =
            word_of(vec3(path.density, __uint_as_float(path.facing), 0.0f), path.crossings);
    }
}

KERNEL Path pool_load(uint32_t features, const PathPool &pool, uint32_t place, uint32_t &slot) {
    float4 a = pool.words[place], b = pool.words[POOL_SIZE + place], c = pool.words[2 * POOL_SIZE + place];
    float4 d = path_words(features) > 3 ? pool.words[3 * POOL_SIZE + place] : float4{};
    slot = __float_as_uint(c.w);
    return {{{a.x, a.y, a.z}, {b.x, b.y, b.z}},
            {c.x, c.y, c.z},
            __float_as_uint(a.w),
            __float_as_uint(b.w),
            d.x,
            __float_as_uint(d.y),
            __float_as_uint(d.w)};
}

KERNEL void pool_add_rays(uint32_t features, PathPool &pool, bool adds, const Path &path) {
    uint32_t adding = lanes_where(adds);
    __syncwarp();
    if (adds) {
        pool_store(features, pool, pool.rays + rank_among(adding), path, NO_SPHERE);
    }
    pool.rays += __popc(adding);
    __syncwarp();
}

// Gives a hit to as many lanes as it can. True in those lanes.
KERNEL bool pool_take_hits(uint32_t features, PathPool &pool, Path &path, uint32_t &slot) {
    bool takes = lane_index() < pool.hits;
    if (takes) {
        path = pool_load(features, pool, POOL_SIZE - pool.hits + lane_index(), slot);
    }
    pool.hits -= min(pool.hits, WARP);
    return takes;
}

// Lanes that are not walking take a ray while there are any, and leave their hit where there is room. A lane
// that gets a ray always finds room, since the ray made some.
KERNEL void pool_exchange(uint32_t features, PathPool &pool, Path &path, Walk &walk, int32_t *stack) {
    bool ended = walk.link == WALK_ENDED;
    uint32_t idle = lanes_where(walk.link <= WALK_ENDED);
    uint32_t holding = lanes_where(ended);
    if (pool.rays == 0 && holding == 0) {
        return;
    }
    bool takes = walk.link <= WALK_ENDED && rank_among(idle) < pool.rays;
    Path left = path;
    uint32_t unused;
    if (takes) {
        path = pool_load(features, pool, pool.rays - 1 - rank_among(idle), unused);
    }
    pool.rays -= min(pool.rays, __popc(idle));
    uint32_t room = POOL_SIZE - pool.rays - pool.hits;
    __syncwarp();
    if (ended && rank_among(holding) < room) {
        pool_store(features, pool, POOL_SIZE - 1 - pool.hits - rank_among(holding), left, walk.nearest.slot);
        walk.link = WALK_NONE;
    }
    pool.hits += min(room, __popc(holding));
    if (takes) {
        walk = walk_start(stack, FAR_AWAY);
    }
    __syncwarp();
}

#endif
