// One ray against the tree. A Walk is resumable, so that the trace kernel can interleave many.
#ifndef ORBRAY_CUDA_TRAVERSE_CUH
#define ORBRAY_CUDA_TRAVERSE_CUH

#include "backend/slabs.h"
#include "kernel/glass.h"
#include "leaves.cuh"

// Links below those of any leaf. The first counts as a leaf, at which the walk comes out of an instance.
constexpr int32_t INSTANCE_ENDED = INT32_MIN + 2;
constexpr int32_t WALK_ENDED = INT32_MIN + 1;
constexpr int32_t WALK_NONE = INT32_MIN;

// It holds a way through the box tree and on through an instance's. Only the part in use is ever touched.
constexpr int STACK_SIZE = 2 * (GPU_TREE_DEPTH + 3);
constexpr int FAR_SLACK_ULPS = 16; // for the part of a slab test's error that grows with the ray's length

struct Walk {
    Nearest nearest;
    int32_t link;      // what to visit next
    int32_t *top;      // of the stack of links put off, whose bottom holds WALK_ENDED
    uint32_t instance; // that it is inside, or NO_INSTANCE
};

KERNEL Walk walk_start(const Tree &tree, int32_t *stack, float limit) {
    return {{limit, {NO_HIT, NO_INSTANCE}}, tree.root, stack + 1, NO_INSTANCE};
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

// Goes into the tree of an instance's mesh, or comes out of it, and turns the ray to match.
KERNEL void walk_instance(const Query &query, Slabs &slabs, Walk &walk) {
    if (walk.link == INSTANCE_ENDED) {
        walk.instance = NO_INSTANCE;
        walk.link = *--walk.top;
    } else {
        walk.instance = ~walk.link - query.tree.first_instance;
        uint32_t place = FIRST_MESH_PLACE + query.world.geometry.instances[walk.instance].mesh;
        walk.link = query.tree.nodes[place / 2].children[place % 2].link;
        *walk.top++ = INSTANCE_ENDED;
    }
    slabs = slabs_kept(ray_within(query, walk.instance));
}

template <int at_once> KERNEL void walk_leaf(const Query &query, Slabs &slabs, Walk &walk) {
    uint32_t slot = ~walk.link;
    if ((query.features & FEATURE_INSTANCES) && slot >= query.tree.first_instance) {
        walk_instance(query, slabs, walk);
        return;
    }
    // Fetching the next link first hides its wait, but a quad's test has no register to spare for it.
    bool pops_first = !(query.features & FEATURES_BOX_TREE);
    if (pops_first) {
        walk.link = *--walk.top;
    }
    if (is_sphere_slot(query.features, query.tree, slot)) {
        sphere_leaf_offer<at_once>(query, walk.nearest, slot);
    } else {
        box_leaf_offer(query, walk.nearest, slot, walk.instance);
    }
    if (!pops_first) {
        walk.link = *--walk.top;
    }
}

// A whole walk, for rays that go much the same way as their neighbours in the warp. Finds the nearest
// primitive before `limit` or, if `any`, the first.
KERNEL Nearest tree_walk(const Query &query, float limit, bool any) {
    int32_t stack[STACK_SIZE];
    stack[0] = WALK_ENDED;
    Slabs slabs = slabs_kept(query.ray);
    Walk walk = walk_start(query.tree, stack, limit);
    do {
        while (at_node(walk)) {
            walk_node(query.tree, slabs, walk);
        }
        if (at_leaf(walk)) {
            walk_leaf<2>(query, slabs, walk);
        }
    } while (walk.link != WALK_ENDED && !(any && walk.nearest.found.key != NO_HIT));
    return walk.nearest;
}

KERNEL bool box_around(GpuBox box, Vec3 point) {
    return largest(sub(absolute(sub(point, box.center)), box.half)) <= 0.0f;
}

KERNEL void tree_search_glass(uint32_t features, const Tree *tree, const World *world, GlassSearch *search) {
    Vec3 point = search->point;
    int32_t stack[STACK_SIZE];
    stack[0] = tree->root;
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
        uint32_t slot = ~link;
        if (features & FEATURES_BOX_TREE && slot >= tree->first_solid) {
            if (slot < tree->first_quad && glass_search_offer(search, world, solid_at(*tree, *world, slot))) {
                return;
            }
            continue;
        }
        Sphere sphere;
        do {
            sphere = sphere_load(*tree, slot);
            if (sphere_contains(sphere, point) &&
                glass_search_offer(search, world, convex_sphere(sphere, tree->indices[slot]))) {
                return;
            }
            slot++;
        } while (!ends_leaf(sphere));
    }
}

#endif
