// A warp's paths that no lane is walking, in shared memory.
//
// Two stacks grow from the ends of one array: rays that are ready to be walked, and hits that wait to be
// shaded. Shading then always runs on a full warp, and a lane whose walk ends gets a new ray for the price
// of a few loads.
#ifndef ORBRAY_CUDA_PATH_POOL_CUH
#define ORBRAY_CUDA_PATH_POOL_CUH

#include "traverse.cuh"
#include "warp.cuh"

#include "kernel/phong.h"

// New rays are made only when there are none and fewer than a warp's hits, so two warps' worth is room
// enough.
constexpr uint32_t POOL_SIZE = 2 * WARP;

// A path is three 16-byte words. Lamps, glass and instances add a fourth, and other sampled lights only a
// float.
__host__ __device__ constexpr uint32_t path_bytes(uint32_t features) {
    return features & (FEATURE_LAMPS | FEATURE_GLASS | FEATURE_INSTANCES) ? 64
           : features & FEATURES_SAMPLED_LIGHT                            ? 52
                                                                          : 48;
}

struct PathPool {
    float4 *words; // word w of path i is at w * POOL_SIZE + i, free of bank conflicts
    uint32_t rays; // from the bottom
    uint32_t hits; // from the top
};

KERNEL float4 word_of(Vec3 v, uint32_t bits) {
    return make_float4(v.x, v.y, v.z, __uint_as_float(bits));
}

KERNEL float *pool_densities(const PathPool &pool) {
    return reinterpret_cast<float *>(&pool.words[size_t{3} * POOL_SIZE]);
}

KERNEL void pool_store(uint32_t features, const PathPool &pool, uint32_t place, const Path &path,
                       Found found) {
    pool.words[place] = word_of(path.ray.origin, path.pixel);
    pool.words[POOL_SIZE + place] = word_of(path.ray.direction, path.progress);
    pool.words[2 * POOL_SIZE + place] = word_of(path.throughput, found.key);
    if (path_bytes(features) == 64) {
        pool.words[3 * POOL_SIZE + place] = word_of(
            vec3(path.density, __uint_as_float(path.facing), __uint_as_float(found.instance)), path.glasses);
    } else if (path_bytes(features) == 52) {
        pool_densities(pool)[place] = path.density;
    }
}

KERNEL Path pool_load(uint32_t features, const PathPool &pool, uint32_t place, Found &found) {
    float4 a = pool.words[place], b = pool.words[POOL_SIZE + place], c = pool.words[2 * POOL_SIZE + place];
    float4 d = path_bytes(features) == 64 ? pool.words[3 * POOL_SIZE + place] : float4{};
    d.x = path_bytes(features) == 52 ? pool_densities(pool)[place] : d.x;
    found = {__float_as_uint(c.w), __float_as_uint(d.z)};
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
    if (!adding) {
        return;
    }
    __syncwarp();
    if (adds) {
        pool_store(features, pool, pool.rays + rank_among(adding), path, {NO_HIT, NO_INSTANCE});
    }
    pool.rays += __popc(adding);
    __syncwarp();
}

// Gives a hit to as many lanes as it can. True in those lanes.
KERNEL bool pool_take_hits(uint32_t features, PathPool &pool, Path &path, Found &found) {
    bool takes = lane_index() < pool.hits;
    if (takes) {
        path = pool_load(features, pool, POOL_SIZE - pool.hits + lane_index(), found);
    }
    pool.hits -= min(pool.hits, WARP);
    return takes;
}

// As many as there is room for. True in the lanes whose hit it took.
KERNEL bool pool_add_hits(uint32_t features, PathPool &pool, bool adds, const Path &path, Found found) {
    uint32_t adding = lanes_where(adds);
    if (!adding) {
        return false;
    }
    uint32_t room = POOL_SIZE - pool.rays - pool.hits;
    adds = adds && rank_among(adding) < room;
    __syncwarp();
    if (adds) {
        pool_store(features, pool, POOL_SIZE - 1 - pool.hits - rank_among(adding), path, found);
    }
    pool.hits += min(room, __popc(adding));
    __syncwarp();
    return adds;
}

// As long as there are any. True in the lanes that get one.
KERNEL bool pool_take_rays(uint32_t features, PathPool &pool, bool wants, Path &path) {
    if (pool.rays == 0) {
        return false;
    }
    uint32_t wanting = lanes_where(wants);
    Found unused;
    wants = wants && rank_among(wanting) < pool.rays;
    if (wants) {
        path = pool_load(features, pool, pool.rays - 1 - rank_among(wanting), unused);
    }
    pool.rays -= min(pool.rays, __popc(wanting));
    return wants;
}

#endif
