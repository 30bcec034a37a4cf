// One ray against the tree. A Walk is resumable, so that the trace kernel can interleave many.
#ifndef ORBRAY_CUDA_TRAVERSE_CUH
#define ORBRAY_CUDA_TRAVERSE_CUH

#include "backend/slabs.h"
#include "gpu_tree.h"
#include "kernel/convex.h"

// Beside a scene's features: its tree has large leaves, and walks through it are long.
constexpr uint32_t LARGE_TREE = FEATURES_ALL + 1;

// Links below those of any leaf.
constexpr int32_t WALK_ENDED = INT32_MIN + 1;
constexpr int32_t WALK_NONE = INT32_MIN;

constexpr int STACK_SIZE = GPU_TREE_DEPTH + 2;
constexpr int FAR_SLACK_ULPS = 16; // for the part of a slab test's error that grows with the ray's length

// In radii. A ray that travels so far before it enters a sphere did not start in it, whatever the rounding.
constexpr float CLEARLY_OUTSIDE = 0x1p-9f;

struct Nearest {
    float distance;
    uint32_t slot; // or NO_HIT
};

// A ray, and what it can hit. Only `ray` takes registers.
struct Query {
    uint32_t features;
    const World &world;
    const Tree &tree;
    Ray ray;
    bool from_camera;
};

struct Walk {
    Nearest nearest;
    int32_t link; // what to visit next
    int32_t *top; // of the stack of links put off, whose bottom holds WALK_ENDED
};

KERNEL Walk walk_start(int32_t *stack, float limit) {
    return {{limit, NO_HIT}, 0, stack + 1};
}

KERNEL bool at_node(const Walk &walk) {
    return walk.link >= 0;
}

KERNEL bool at_leaf(const Walk &walk) {
    return walk.link < 0 && walk.link > WALK_ENDED;
}

struct GpuBox {
    Vec3 center, half;
};

struct OpenNode {
    GpuBox boxes[2];
    int32_t children[2];
};

// The first child's extents are not masked: the bits below them only widen its box, by less than 1%.
KERNEL OpenNode node_load(const Tree &tree, int32_t link) {
    const float4 *words = reinterpret_cast<const float4 *>(tree.nodes + link);
    float4 a = __ldg(words), b = __ldg(words + 1), c = __ldg(words + 2);
    return {
        {{{a.x, a.y, a.z}, {c.x, c.y, c.z}},
         {{b.x, b.y, b.z},
          {__uint_as_float(__float_as_uint(c.x) << 16), __uint_as_float(__float_as_uint(c.y) << 16), c.w}}},
        {__float_as_int(a.w), __float_as_int(b.w)}};
}

// With its radius as stored. Intersection only squares it.
KERNEL Sphere sphere_load(const Tree &tree, uint32_t slot, int after = 0) {
    float4 words = __ldg(reinterpret_cast<const float4 *>(tree.spheres + slot) + after);
    return {{words.x, words.y, words.z}, words.w};
}

KERNEL bool ends_leaf(Sphere stored) {
    return __float_as_int(stored.radius) < 0;
}

KERNEL Hit hit_of(uint32_t features, const Tree &tree, const World &world, uint32_t slot) {
    Hit hit = {{}, slot};
    if (slot != NO_HIT) {
        hit.sphere = sphere_load(tree, slot);
        hit.sphere.radius = fabsf(hit.sphere.radius);
        // Where spheres all look alike, nothing reads the index.
        hit.index =
            world.paints || features & (FEATURE_LAMPS | FEATURES_SHAPED) ? __ldg(tree.indices + slot) : 0;
    }
    return hit;
}

// Toolkits before CUDA 12 lack Hopper's three-way comparisons.
#if CUDART_VERSION < 12000
#define __vimax3_s32_relu(a, b, c) max(max(a, b), max(c, 0))
#define __vimin3_s32(a, b, c) min(min(a, b), c)
#define __viaddmin_s32(a, b, c) min((a) + (b), c)
#endif

// Distances compare as integers, which Hopper does three at a time. That holds for those that are not
// negative, and any negative one loses to them as it should.
KERNEL bool box_entered(GpuBox box, const Slabs &slabs, float limit, int &entry) {
    Vec3 middle = vec3(mad(box.center.x, slabs.inverse.x, slabs.offset.x),
                       mad(box.center.y, slabs.inverse.y, slabs.offset.y),
                       mad(box.center.z, slabs.inverse.z, slabs.offset.z));
    Vec3 step = absolute(slabs.inverse);
    entry = __vimax3_s32_relu(__float_as_int(mad(-box.half.x, step.x, middle.x)),
                              __float_as_int(mad(-box.half.y, step.y, middle.y)),
                              __float_as_int(mad(-box.half.z, step.z, middle.z)));
    int leave = __vimin3_s32(__float_as_int(mad(box.half.x, step.x, middle.x)),
                             __float_as_int(mad(box.half.y, step.y, middle.y)),
                             __float_as_int(mad(box.half.z, step.z, middle.z)));
    return entry <= __viaddmin_s32(leave, FAR_SLACK_ULPS, __float_as_int(limit) + FAR_SLACK_ULPS);
}

// In two steps, with the same result. A plain product the assembler would work out again at every node, to
// save three registers.
KERNEL float offset_kept(float origin, float inverse) {
    return __uint_as_float(__float_as_uint(-origin * fabsf(inverse)) ^ (__float_as_uint(inverse) & 1U << 31));
}

KERNEL Slabs slabs_kept(Ray ray) {
    Slabs slabs = slabs_of(ray);
    slabs.offset =
        vec3(offset_kept(ray.origin.x, slabs.inverse.x), offset_kept(ray.origin.y, slabs.inverse.y),
             offset_kept(ray.origin.z, slabs.inverse.z));
    return slabs;
}

KERNEL void walk_node(const Tree &tree, const Slabs &slabs, Walk &walk) {
    OpenNode node = node_load(tree, walk.link);
    int entries[2];
    bool first = box_entered(node.boxes[0], slabs, walk.nearest.distance, entries[0]);
    bool second = box_entered(node.boxes[1], slabs, walk.nearest.distance, entries[1]);
    bool second_leads = second && (!first || entries[1] < entries[0]);
    walk.link = second_leads ? node.children[1] : node.children[0];
    if (first && second) {
        *walk.top++ = second_leads ? node.children[0] : node.children[1];
    }
    if (!first && !second) {
        walk.link = *--walk.top;
    }
}

// Of two spheres at one distance, the one that comes first in the scene wins.
KERNEL void nearest_offer(const Query &query, Nearest &nearest, Sphere sphere, uint32_t slot, bool exists) {
    const Tree &tree = query.tree;
    Chord chord = sphere_chord_ahead(sphere, query.ray);
    if (!(exists & (chord.half_squared > 0.0f))) {
        return;
    }
    uint32_t index = query.features & query.world.features & FEATURES_SHAPED ? __ldg(tree.indices + slot) : 0;
    float distance = chord.middle - sqrtf(chord.half_squared);
    if (is_shaped(query.features, &query.world, index)) {
        distance =
            shape_distance(query.features, &query.world, {sphere, index}, query.ray, query.from_camera);
    } else if (distance < CLEARLY_OUTSIDE * fabsf(sphere.radius)) {
        distance = sphere_distance(sphere, query.ray);
    }
    if (distance < nearest.distance || (distance == nearest.distance && nearest.slot != NO_HIT &&
                                        tree.indices[slot] < tree.indices[nearest.slot])) {
        nearest = {distance, slot};
    }
}

// Several spheres are loaded at once, since waiting for each in turn is most of a leaf's cost. True if the
// leaf goes on after them. Tests are joined by & so that no load is put off behind a branch.
template <int at_once> KERNEL bool leaf_offer(const Query &query, Nearest &nearest, uint32_t slot) {
    Sphere spheres[at_once];
    for (int i = 0; i < at_once; i++) {
        spheres[i] = sphere_load(query.tree, slot, i);
    }
    bool goes_on = true;
#pragma unroll
    for (int i = 0; i < at_once; i++) {
        nearest_offer(query, nearest, spheres[i], slot + i, goes_on);
        goes_on = goes_on & !ends_leaf(spheres[i]);
    }
    return goes_on;
}

// One at a time where each would bring its own copy of the code for shapes.
template <int at_once> KERNEL void walk_leaf(const Query &query, Walk &walk) {
    uint32_t slot = ~walk.link;
    walk.link = *--walk.top;
    if (query.features & FEATURES_SHAPED) {
        while (leaf_offer<1>(query, walk.nearest, slot++)) {
        }
    } else if (query.features & LARGE_TREE) {
        while (leaf_offer<at_once>(query, walk.nearest, slot)) {
            slot += at_once;
        }
    } else {
        leaf_offer<SMALL_TREE_LEAF>(query, walk.nearest, slot);
    }
}

// A whole walk, for rays that go much the same way as their neighbours in the warp. Finds the nearest
// sphere before `limit` or, if `any`, the first.
KERNEL Nearest tree_walk(const Query &query, float limit, bool any) {
    int32_t stack[STACK_SIZE];
    stack[0] = WALK_ENDED;
    Slabs slabs = slabs_kept(query.ray);
    Walk walk = walk_start(stack, limit);
    do {
        while (at_node(walk)) {
            walk_node(query.tree, slabs, walk);
        }
        if (at_leaf(walk)) {
            walk_leaf<2>(query, walk);
        }
    } while (walk.link != WALK_ENDED && !(any && walk.nearest.slot != NO_HIT));
    return walk.nearest;
}

KERNEL bool box_around(GpuBox box, Vec3 point) {
    return largest(sub(absolute(sub(point, box.center)), box.half)) <= 0.0f;
}

KERNEL bool tree_in_glass(const Tree *tree, const World *world, Vec3 point) {
    int32_t stack[STACK_SIZE];
    stack[0] = 0;
    for (int size = 1; size > 0;) {
        int32_t link = stack[--size];
        if (link >= 0) {
            OpenNode node = node_load(*tree, link);
            for (int side = 0; side < 2; side++) {
                if (box_around(node.boxes[side], point)) {
                    stack[size++] = node.children[side];
                }
            }
            continue;
        }
        Sphere sphere;
        uint32_t slot = ~link;
        do {
            sphere = sphere_load(*tree, slot);
            if (sphere_contains(sphere, point) && is_glass_at(world, {sphere, tree->indices[slot]}, point)) {
                return true;
            }
            slot++;
        } while (!ends_leaf(sphere));
    }
    return false;
}

#endif
