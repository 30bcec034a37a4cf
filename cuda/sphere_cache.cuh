// The block's sphere cache, in shared memory, of which each warp owns a slice.
//
// When a warp takes a tile, its lanes walk the tree together, once, with the tile's beam, and gather every
// sphere that the tile's camera rays could hit. Those hundreds of rays then test that short list in step,
// with no stack and no divergence.
//
// In a dense scene the beam meets far more spheres than a slice holds, nearly all of them hidden. A few rays
// then scout how deep the tile can see, and only the spheres before that depth are gathered. The rare ray
// that passes them all goes through the tree.
//
// A solid or a quad is cached as the sphere around its box, and tested only by the rays that meet that
// sphere.
#ifndef ORBRAY_CUDA_SPHERE_CACHE_CUH
#define ORBRAY_CUDA_SPHERE_CACHE_CUH

#include "kernel/guide.h"
#include "traverse.cuh"
#include "warp.cuh"

constexpr uint32_t FRONTIER_SIZE = 63;
constexpr uint32_t NOT_CACHED = 255;
constexpr float WHOLE_REACH = 2 * FAR_AWAY; // which even a miss lies within

struct SphereCache {
    float4 *spheres;
    uint32_t *slots;
    int32_t *frontier; // nodes that the beam enters and the warp has yet to open
    float *reach;      // the depth up to which no sphere is missing
    uint32_t capacity;
};

constexpr uint32_t CACHE_ENTRY_BYTES = sizeof(float4) + sizeof(uint32_t);
constexpr uint32_t CACHE_FIXED_BYTES = FRONTIER_SIZE * sizeof(int32_t) + sizeof(float);

KERNEL SphereCache cache_at(float4 *memory, uint32_t capacity) {
    uint32_t *slots = reinterpret_cast<uint32_t *>(memory + capacity);
    int32_t *frontier = reinterpret_cast<int32_t *>(slots + capacity);
    return {memory, slots, frontier, reinterpret_cast<float *>(frontier + FRONTIER_SIZE), capacity};
}

KERNEL bool lies_before(const Camera &camera, const Beam &beam, Vec3 center, float half_depth, float reach) {
    return dot(sub(center, beam.axis.origin), camera.frame.z) - half_depth <= reach;
}

KERNEL bool beam_enters(const Camera &camera, const Beam &beam, const Slabs &slabs, GpuBox box, float reach) {
    float half_depth = dot(box.half, absolute(camera.frame.z));
    if (box.half.z < 0.0f || !lies_before(camera, beam, box.center, half_depth, reach)) {
        return false;
    }
    box.half = add(box.half, splat(beam_radius_beside(&camera, &beam, box.center, half_depth)));
    int entry;
    return box_entered(box, slabs, FAR_AWAY, entry);
}

// Widened by what rounding could lose on the way from the camera.
KERNEL Sphere sphere_around(GpuBox box, const Beam &beam) {
    float distance = largest(absolute(sub(box.center, beam.axis.origin)));
    return {box.center, mad(distance, 0x1p-18f, 1.001f * sqrtf(dot(box.half, box.half)))};
}

// Lanes that have a leaf add those of its spheres that the beam meets. The count goes on past the capacity.
KERNEL void cache_gather(uint32_t features, const SphereCache &cache, uint32_t &count, const Tree &tree,
                         const Camera &camera, const Beam &beam, float reach, bool has_leaf, uint32_t slot,
                         GpuBox box) {
    for (; lanes_where(has_leaf); slot++) {
        Sphere sphere = {};
        bool met = false;
        if (has_leaf && !is_sphere_slot(features, tree, slot)) {
            sphere = sphere_around(box, beam);
            has_leaf = false;
            met = true;
        } else if (has_leaf) {
            sphere = sphere_load(tree, slot);
            has_leaf = !ends_leaf(sphere);
            sphere.radius = fabsf(sphere.radius);
            met = beam_meets_sphere(&camera, &beam, sphere) &&
                  lies_before(camera, beam, sphere.center, sphere.radius, reach);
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

// Each step opens up to 16 nodes, a lane to a child. Returns the number of spheres, or NOT_CACHED if there
// are too many or the beam meets an instance.
KERNEL uint32_t cache_fill(uint32_t features, const SphereCache &cache, const Tree &tree,
                           const Camera &camera, const Beam &beam, float reach) {
    Slabs slabs = slabs_of(beam.axis);
    uint32_t lane = lane_index();
    uint32_t count = 0;
    __syncwarp(); // no lane still reads the last tile's spheres
    if (lane == 0) {
        cache.frontier[0] = tree.root;
        // Less what rounding could have lost.
        *cache.reach = reach - 0x1p-18f * (reach + largest(absolute(beam.axis.origin)));
    }
    for (uint32_t waiting = 1; waiting > 0;) {
        uint32_t opened = min(waiting, WARP / 2);
        waiting -= opened;
        bool entered = false;
        int32_t link = 0;
        GpuBox box = {};
        __syncwarp();
        if (lane / 2 < opened) {
            OpenNode node = node_load(tree, cache.frontier[waiting + lane / 2]);
            link = lane % 2 ? node.children[1] : node.children[0];
            box = lane % 2 ? node.boxes[1] : node.boxes[0];
            entered = beam_enters(camera, beam, slabs, box, reach);
        }
        __syncwarp();
        uint32_t inner = lanes_where(entered && link >= 0);
        cache_gather(features, cache, count, tree, camera, beam, reach, entered && link < 0, ~link, box);
        if (count > cache.capacity || waiting + __popc(inner) > FRONTIER_SIZE ||
            ((features & FEATURE_INSTANCES) &&
             lanes_where(entered && link < 0 && (uint32_t)~link >= tree.first_instance))) {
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

// What rays spread evenly over a tile see of it.
struct Scouting {
    uint32_t hits;
    float deepest, mean; // of those that hit, and a sphere's radius or a tile's width deeper
};

KERNEL Scouting cache_scout(uint32_t features, const World &world, const Tree &tree, Vec2 corner, Vec2 size) {
    float across = ((float)(lane_index() % 8) + 0.5f) / 8;
    float down = ((float)(lane_index() * 13 % WARP) + 0.5f) / WARP;
    Ray ray = guide_ray(&world.camera, mad(across, size.x, corner.x), mad(down, size.y, corner.y));
    Nearest nearest = tree_walk({features, world, tree, ray, true}, FAR_AWAY, false);
    bool hits = nearest.found.key != NO_HIT;
    float depth = hits ? nearest.distance * dot(ray.direction, world.camera.frame.z) : 0.0f;
    if (is_sphere_key(features, nearest.found.key)) {
        depth += fabsf(sphere_load(tree, nearest.found.key).radius);
    } else if (hits) {
        depth += size.x * world.camera.pixel_size * (world.camera.orthographic ? 1.0f : depth);
    }
    Scouting scouting = {(uint32_t)__popc(lanes_where(hits)), __int_as_float(warp_max(__float_as_int(depth))),
                         0.0f};
    scouting.mean = scouting.deepest * 0x1p-24f *
                    (float)warp_sum((uint32_t)(depth / scouting.deepest * 0x1p24f)) / (float)scouting.hits;
    return scouting;
}

// What a walk of the tree would find. False if the answer could lie past the cache's reach.
KERNEL bool cache_nearest(const SphereCache &cache, uint32_t count, const Query &query, Found &found) {
    Nearest nearest = {FAR_AWAY, {NO_HIT, NO_INSTANCE}};
#pragma unroll 1
    for (uint32_t i = 0; i < count; i++) {
        float4 words = cache.spheres[i];
        Sphere sphere = {{words.x, words.y, words.z}, words.w};
        if (is_sphere_slot(query.features, query.tree, cache.slots[i])) {
            sphere_offer(query, nearest, sphere, cache.slots[i], true);
        } else if (sphere_chord_ahead(sphere, query.ray).half_squared > 0.0f) {
            box_leaf_offer(query, nearest, cache.slots[i], NO_INSTANCE);
        }
    }
    found = nearest.found;
    return nearest.distance * dot(query.ray.direction, query.world.camera.frame.z) <= *cache.reach;
}

#endif
