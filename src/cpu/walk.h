/* One ray's walk through the wide tree, as steps that hardly branch on what the ray meets. Spheres are tested
 * with the kernel's own arithmetic, so the tree finds exactly what testing every sphere would. */
#ifndef ORBRAY_CPU_WALK_H
#define ORBRAY_CPU_WALK_H

#include "backend/slabs.h"
#include "cpu/lanes.h"
#include "kernel/convex.h"

typedef WideTree Tree;

/* With room to store a whole vector on top. */
enum { STACK_SIZE = (WIDTH - 1) * MAX_TREE_DEPTH + 2 * WIDTH + 4 };

/* Links that no child has, since they lead into the root. */
enum { LINK_DONE = LINK_ROOT, LINK_HIT = 2 };

/* What is asked of some rays. */
typedef struct Query {
    Tree tree;
    const World *shapes; /* NULL where all items are whole, opaque spheres */
} Query;

typedef struct ALIGNED(LINE_BYTES) Walk {
    float inverse[3], offset[3];
    uint32_t entry_side[3]; /* in bytes from the start of a node */
    float limit;            /* the distance of the nearest hit so far */
    uint32_t size;          /* of the stack */
    Link at;
    uint32_t nearest; /* its slot, or NO_HIT */
    Ray ray;
    bool from_camera;
    uint32_t row;    /* the caller's */
    Lanes distances; /* to the last spheres, or to the last boxes with all bits set for a miss */
    /* The stack: children that wait, the nearest last, and the bits of the distance to each. */
    Link links[STACK_SIZE];
    uint32_t entries[STACK_SIZE];
} Walk;

KERNEL Query query_in(const Tree *tree, const World *world) {
    return (Query){*tree, world->features & (FEATURES_SHAPED | FEATURE_SOLIDS) ? world : NULL};
}

KERNEL void walk_start(Walk *walk, Ray ray, float limit, bool from_camera) {
    const float origin[3] = {ray.origin.x, ray.origin.y, ray.origin.z};
    const float direction[3] = {ray.direction.x, ray.direction.y, ray.direction.z};
#pragma GCC unroll 3
    for (uint32_t axis = 0; axis < 3; axis++) {
        float inverse = finite_inverse(direction[axis]);
        walk->inverse[axis] = inverse;
        walk->offset[axis] = -origin[axis] * inverse;
        walk->entry_side[axis] = (2 * axis + (float_bits(direction[axis]) >> 31)) * sizeof(Lanes);
    }
    walk->ray = ray;
    walk->from_camera = from_camera;
    walk->limit = limit;
    walk->at = LINK_ROOT;
    walk->nearest = NO_HIT;
    walk->links[0] = LINK_DONE;
    walk->entries[0] = 0;
    walk->size = 1;
}

KERNEL Link walk_pop(Walk *walk) {
    return walk->at = walk->links[--walk->size];
}

/* ---- Nodes ---- */

KERNEL Lanes side_distance(const WideNode *node, const Walk *walk, int axis, bool leaving) {
    const Lanes *side =
        (const Lanes *)((const char *)node + (walk->entry_side[axis] ^ leaving * sizeof(Lanes)));
    return lanes_mad(*side, lanes_splat(walk->inverse[axis]), lanes_splat(walk->offset[axis]));
}

/* The children that the ray enters before its limit, and where. */
KERNEL Ints node_entered(const WideNode *node, const Walk *walk, Lanes *entry) {
    *entry = lanes_greater(lanes_greater(side_distance(node, walk, 0, 0), side_distance(node, walk, 1, 0)),
                           lanes_greater(side_distance(node, walk, 2, 0), lanes_splat(0.0f)));
    Lanes leave = lanes_lesser(lanes_lesser(side_distance(node, walk, 0, 1), side_distance(node, walk, 1, 1)),
                               lanes_lesser(side_distance(node, walk, 2, 1), lanes_splat(walk->limit)));
    return lanes_at_most(*entry, leave * BOX_FAR_SLACK);
}

KERNEL void walk_measure_boxes(Walk *walk, const Query *query) {
    Lanes entry;
    Ints entered = node_entered(node_at(&query->tree, walk->at), walk, &entry);
    walk->distances = (Lanes)((Ints)entry | ~entered);
}

/* Where `any` hit will do, the order of the children is not worth finding. */
KERNEL void walk_push(Walk *walk, const Query *query, bool any) {
    Ints children = ints_load(node_at(&query->tree, walk->at)->children);
    Ints entries = (Ints)walk->distances;
    uint32_t size = walk->size;
    walk->size =
        size + (any ? ints_store_some(&walk->links[size], children, lanes_where(entries) ^ first_lanes(WIDTH))
                    : ints_store_sorted(&walk->entries[size], &walk->links[size], entries, children));
}

/* ---- Leaves ---- */

typedef struct WideVec3 {
    Lanes x, y, z;
} WideVec3;

typedef struct WideChord {
    WideVec3 to_center;
    Lanes middle, half_squared;
} WideChord;

KERNEL WideVec3 wide_splat(Vec3 v) {
    return (WideVec3){lanes_splat(v.x), lanes_splat(v.y), lanes_splat(v.z)};
}

KERNEL Lanes wide_dot(WideVec3 a, WideVec3 b) {
    return lanes_mad(a.z, b.z, lanes_mad(a.y, b.y, a.x * b.x));
}

/* sphere_chord(), rounding for rounding. */
KERNEL WideChord wide_chord(const WideLeaf *spheres, WideVec3 origin, WideVec3 direction) {
    WideVec3 to_center = {spheres->x - origin.x, spheres->y - origin.y, spheres->z - origin.z};
    Lanes middle = wide_dot(to_center, direction);
    WideVec3 gap = {lanes_mad(direction.x, -middle, to_center.x),
                    lanes_mad(direction.y, -middle, to_center.y),
                    lanes_mad(direction.z, -middle, to_center.z)};
    return (WideChord){to_center, middle, lanes_mad(spheres->radius, spheres->radius, -wide_dot(gap, gap))};
}

/* sphere_distance() likewise, but infinite for a miss. */
KERNEL Lanes wide_distance(WideChord chord, Lanes radius) {
    Lanes zero = lanes_splat(0.0f);
    Lanes half = lanes_sqrt(lanes_greater(chord.half_squared, zero));
    Ints starts_inside = lanes_below(wide_dot(chord.to_center, chord.to_center), radius * radius);
    Lanes distance = chord.middle + lanes_choose(starts_inside, half, -half);
    Ints hits = lanes_below(zero, chord.half_squared) & lanes_below(zero, distance);
    return lanes_choose(hits, distance, lanes_splat(INFINITY));
}

/* The spheres that the ray's line passes through, and not wholly behind its origin. */
KERNEL uint32_t wide_candidates(WideChord chord, Lanes radius) {
    return lanes_where(lanes_below(lanes_splat(0.0f), chord.half_squared) &
                       lanes_at_most(-chord.middle, radius));
}

KERNEL Sphere leaf_sphere(const WideLeaf *leaf, size_t lane) {
    return (Sphere){{leaf->x[lane], leaf->y[lane], leaf->z[lane]}, leaf->radius[lane]};
}

KERNEL Hit hit_at(const Tree *tree, uint32_t slot) {
    return sphere_hit(leaf_sphere(&tree->leaves[slot / WIDTH], slot % WIDTH), tree->indices[slot]);
}

KERNEL Hit hit_if_any(const Tree *tree, uint32_t slot) {
    return slot == NO_HIT ? bare_hit(NO_HIT) : hit_at(tree, slot);
}

/* Infinite for a miss. Out of line, so that it costs plain spheres no registers. */
static __attribute__((noinline)) float shaped_distance(const Query *query, Hit item, Ray ray,
                                                       bool from_camera) {
    float distance = convex_distance(FEATURES_ALL, query->shapes,
                                     convex_of(FEATURES_ALL, query->shapes, item), ray, from_camera);
    return distance < FAR_AWAY ? distance : INFINITY;
}

KERNEL void walk_measure_spheres(Walk *walk, const Query *query) {
    const WideLeaf *leaf = leaf_at(&query->tree, walk->at);
    WideChord chord = wide_chord(leaf, wide_splat(walk->ray.origin), wide_splat(walk->ray.direction));
    if (query->shapes) {
        walk->distances = lanes_splat(INFINITY);
        for (uint32_t lanes = wide_candidates(chord, leaf->radius); lanes;) {
            uint32_t lane = take_lane(&lanes);
            Hit item = hit_at(&query->tree, slot_at(&query->tree, walk->at, lane));
            walk->distances[lane] = shaped_distance(query, item, walk->ray, walk->from_camera);
        }
    } else {
        walk->distances = wide_distance(chord, leaf->radius);
    }
}

/* A tie with the limit counts, unless `any` hit will do. */
KERNEL bool walk_has_hit(const Walk *walk, bool any) {
    Lanes limit = lanes_splat(walk->limit);
    return lanes_where(any ? lanes_below(walk->distances, limit) : lanes_at_most(walk->distances, limit));
}

/* After a hit it stays at the leaf, and gives LINK_HIT or, for `any`, LINK_DONE. */
KERNEL Link walk_pop_unless_hit(Walk *walk, bool any) {
    bool hits = walk_has_hit(walk, any);
    /* By masks, since the compiler would branch. */
    Link next = walk->links[walk->size - 1] & (hits - 1U);
    walk->size -= !hits;
    walk->at = next | (walk->at & -(Link)hits);
    return any ? next : next | hits * LINK_HIT;
}

/* ---- Hits ---- */

/* Drops what lies beyond the limit from the stack. Sorting may have raised the lowest bits of an entry. */
KERNEL void walk_prune(Walk *walk) {
    Lanes reach = (Lanes)((Ints)lanes_splat(walk->limit * BOX_FAR_SLACK) | (WIDTH - 1));
    uint32_t size = walk->size;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < size; i += WIDTH) {
        Ints entries = ints_load(&walk->entries[i]);
        uint32_t lanes = lanes_where(lanes_at_most((Lanes)entries, reach)) & first_lanes(size - i);
        ints_store_some(&walk->links[kept], ints_load(&walk->links[i]), lanes);
        kept += ints_store_some(&walk->entries[kept], entries, lanes);
    }
    walk->size = kept;
}

KERNEL void walk_take_hit(Walk *walk, const Query *query) {
    float least = lanes_least(walk->distances);
    uint32_t lanes = lanes_where(lanes_at_most(walk->distances, lanes_splat(least)));
    uint32_t first_slot = slot_at(&query->tree, walk->at, 0);
    uint32_t nearest = least == walk->limit ? walk->nearest : NO_HIT;
    const uint32_t *indices = query->tree.indices;
    /* Indices are read only for a tie. */
    do {
        uint32_t slot = first_slot + take_lane(&lanes);
        nearest = nearest == NO_HIT || indices[slot] < indices[nearest] ? slot : nearest;
    } while (lanes);
    __builtin_prefetch(&indices[nearest]);
    walk->nearest = nearest;
    walk->limit = least;
}

/* ---- Points ---- */

KERNEL uint32_t node_around(const WideNode *node, Vec3 point) {
    float coordinates[3] = {point.x, point.y, point.z};
    uint32_t lanes = ~0U;
    for (int axis = 0; axis < 3; axis++) {
        Lanes at = lanes_splat(coordinates[axis]);
        lanes &=
            lanes_where(lanes_at_most(node->sides[axis][0], at) & lanes_at_most(at, node->sides[axis][1]));
    }
    return lanes;
}

static bool tree_in_glass(const Tree *tree, const World *world, Vec3 point) {
    Link stack[STACK_SIZE];
    stack[0] = LINK_ROOT;
    for (int size = 1; size > 0;) {
        Link link = stack[--size];
        for (uint32_t lanes = link & LINK_LEAF ? 0 : node_around(node_at(tree, link), point); lanes;) {
            stack[size++] = node_at(tree, link)->children[take_lane(&lanes)];
        }
        for (uint32_t lane = 0; (link & LINK_LEAF) && lane < WIDTH; lane++) {
            Hit item = hit_at(tree, slot_at(tree, link, lane));
            if (sphere_contains(item.sphere, point) &&
                is_glass_at(world, convex_of(FEATURES_ALL, world, item), point)) {
                return true;
            }
        }
    }
    return false;
}

#endif
