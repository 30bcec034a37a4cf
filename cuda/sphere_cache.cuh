// The block's sphere cache, in shared memory, of which each warp owns a slice.
//
// When a warp takes a tile, its lanes walk the tree together, once, with the tile's beam, and gather every
// sphere that the tile's camera rays could hit. Those hundreds of rays then test that short list in step,
// with no stack and no divergence. A tile that sees more spheres than the slice holds uses the tree.
#ifndef ORBRAY_CUDA_SPHERE_CACHE_CUH
#define ORBRAY_CUDA_SPHERE_CACHE_CUH

#include "kernel/camera.h"
#include "traverse.cuh"
#include "warp.cuh"

constexpr uint32_t FRONTIER_SIZE = 64;
constexpr uint32_t NOT_CACHED = 255;

struct SphereCache {
    float4 *spheres;
    uint32_t *slots;
    int32_t *frontier; // nodes that the beam enters and the warp has yet to open
    uint32_t capacity;
};

constexpr uint32_t CACHE_ENTRY_BYTES = sizeof(float4) + sizeof(uint32_t);
constexpr uint32_t CACHE_FIXED_BYTES = FRONTIER_SIZE * sizeof(int32_t);

KERNEL SphereCache cache_at(float4 *memory, uint32_t capacity) {
    uint32_t *slots = reinterpret_cast<uint32_t *>(memory + capacity);
    return {memory, slots, reinterpret_cast<int32_t *>(slots + capacity), capacity};
}

KERNEL bool beam_enters(const Camera &camera, const Beam &beam, const Slabs &slabs, GpuBox box) {
    if (box.half.x < 0.0f) {
        return false;
    }
    float half_depth = dot(box.half, absolute(camera.frame.z));
    box.half = add(box.half, splat(beam_radius_beside(&camera, &beam, box.center, half_depth)));
    int entry;
    return box_entered(box, slabs, FAR_AWAY, entry);
}

// Lanes that have a leaf add those of its spheres that the beam meets. The count goes on past the capacity.
KERNEL void cache_gather(const SphereCache &cache, uint32_t &count, const Tree &tree, const Camera &camera,
                         const Beam &beam, bool has_leaf, uint32_t slot) {
    for (; lanes_where(has_leaf); slot++) {
        Sphere sphere = {};
        bool met = false;
        if (has_leaf) {
            sphere = sphere_load(tree, slot);
            has_leaf = !ends_leaf(sphere);
            sphere.radius = fabsf(sphere.radius);
            met = beam_meets_sphere(&camera, &beam, sphere);
        }
        uint32_t adding = lanes_where(met);
        uint32_t place = count + rank_among(adding);
        if (met && place < cache.capacity) {
            cache.spheres[place] =
                make_float4(sphere.center.x, sphere.center.y, sphere.center.z, sphere.radius);
            cache.slots[place] = slot;
        }
        count += __popc(adding);
    }
}

// Each step opens up to 16 nodes, a lane to a child. Returns the number of spheres, or NOT_CACHED.
KERNEL uint32_t cache_fill(const SphereCache &cache, const Tree &tree, const Camera &camera,
                           const Beam &beam) {
    Slabs slabs = slabs_of(beam.axis);
    uint32_t lane = lane_index();
    uint32_t count = 0;
    __syncwarp(); // no lane still reads the last tile's spheres
    if (lane == 0) {
        cache.frontier[0] = 0;
    }
    for (uint32_t waiting = 1; waiting > 0;) {
        uint32_t opened = min(waiting, WARP / 2);
        waiting -= opened;
        bool entered = false;
        int32_t link = 0;
        __syncwarp();
        if (lane / 2 < opened) {
            const GpuNode &node = tree.nodes[cache.frontier[waiting + lane / 2]];
            link = node.children[lane % 2];
            entered = beam_enters(camera, beam, slabs, node.boxes[lane % 2]);
        }
        __syncwarp();
        uint32_t inner = lanes_where(entered && link >= 0);
        cache_gather(cache, count, tree, camera, beam, entered && link < 0, ~link);
        if (count > cache.capacity || waiting + __popc(inner) > FRONTIER_SIZE) {
            return NOT_CACHED;
        }
        if (entered && link >= 0) {
            cache.frontier[waiting + rank_among(inner)] = link;
        }
        waiting += __popc(inner);
    }
    __syncwarp(); // filled before any lane reads
    return count;
}

// The slot that a walk of the tree would find.
KERNEL uint32_t cache_nearest(const SphereCache &cache, uint32_t count, const Query &query) {
    Nearest nearest = {FAR_AWAY, NO_SPHERE};
#pragma unroll 1
    for (uint32_t i = 0; i < count; i++) {
        float4 words = cache.spheres[i];
        nearest_offer(query, nearest, {{words.x, words.y, words.z}, words.w}, cache.slots[i]);
    }
    return nearest.slot;
}

#endif
