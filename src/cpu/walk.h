/* One ray's walk through one tree, as steps that hardly branch on what the ray meets. The functions that take
 * a TreeKind get a constant. Here are the steps at nodes and at spheres, and box_walk.h has the rest. */
#ifndef ORBRAY_CPU_WALK_H
#define ORBRAY_CPU_WALK_H

#include "backend/slabs.h"
#include "cpu/leaves.h"
#include "kernel/convex.h"
#include "kernel/glass.h"

typedef Trees Tree;
typedef uint32_t Uint4 __attribute__((vector_size(16)));

/* Enough for an instance's tree below the tree of instances, with room to store a whole vector on top. */
enum { STACK_SIZE = 2 * (WIDTH - 1) * MAX_TREE_DEPTH + 3 * WIDTH };

/* Links that no child has, since they lead into the root. */
enum { LINK_DONE = LINK_ROOT, LINK_HIT = 2 };

/* The tree that some rays walk. */
typedef struct Query {
    WideTree tree;
    const WideTree *meshes;
    const World *world;
    bool is_shaped; /* by cuts or opacity, which may let a ray pass a primitive */
} Query;

typedef struct ALIGNED(LINE_BYTES) Walk {
    Float4 inverse, offset; /* by axis */
    uint32_t entry_side[3]; /* in bytes from the start of a node */
    uint32_t octant;
    float limit;   /* the distance of the nearest hit so far */
    uint32_t size; /* of the stack */
    Link at;
    uint32_t nearest; /* the slot of that hit, or NO_HIT if there is none in this tree */
    Ray ray;          /* in the mesh's coordinates, while it is in an instance */
    bool from_camera;
    uint32_t row; /* the caller's */
    /* What the last leaf gave: the distances to its primitives, or which of them need a closer look. */
    Lanes distances;
    /* Only for box trees: */
    Shear shear;
    uint32_t nearest_primitive, nearest_instance;
    const WideNode *root; /* of the tree that it is in */
    uint32_t instance;    /* that it is in, or NO_INSTANCE */
    Ray outer;            /* in the scene's coordinates */
    /* The stack: children that wait, about the nearest last, and the bits of the distance to each. */
    ALIGNED(LINE_BYTES) Link links[STACK_SIZE];
    uint32_t entries[STACK_SIZE];
    char padding[LINE_BYTES];
} Walk;

_Static_assert(offsetof(Walk, shear) == 2 * (size_t)LINE_BYTES,
               "a third cache line slows walks among spheres");
_Static_assert(sizeof(Walk) / LINE_BYTES % 2 == 1,
               "only an odd stride spreads walks over all sets of the cache");

KERNEL Query query_in(const Trees *trees, TreeKind kind, const World *world) {
    return (Query){trees->of[kind], trees->meshes, world, world->features & FEATURES_SHAPED};
}

/* As slabs_of(), with the three axes in one vector. */
KERNEL void walk_aim(Walk *walk, Ray ray) {
    Float4 origin = {ray.origin.x, ray.origin.y, ray.origin.z, 0.0f};
    Uint4 direction = (Uint4)(Float4){ray.direction.x, ray.direction.y, ray.direction.z, 0.0f};
    Uint4 is_tiny = (Uint4)((Float4)(direction & INT32_MAX) < LEAST_DIVISOR);
    Uint4 backward = direction >> 31;
    walk->inverse = 1.0f / (Float4)((direction & ~(is_tiny >> 1)) | (is_tiny & float_bits(LEAST_DIVISOR)));
    walk->offset = -origin * walk->inverse;
    Uint4 sides = (backward + (Uint4){0, 2, 4}) * (uint32_t)sizeof(Lanes);
    memcpy(walk->entry_side, &sides, sizeof walk->entry_side);
    walk->octant = backward[0] + 2 * backward[1] + 4 * backward[2];
    walk->ray = ray;
}

KERNEL void walk_start(Walk *walk, Ray ray, float limit, bool from_camera) {
    walk_aim(walk, ray);
    walk->from_camera = from_camera;
    walk->limit = limit;
    walk->at = LINK_ROOT;
    walk->nearest = NO_HIT;
    walk->links[0] = LINK_DONE;
    walk->entries[0] = 0;
    walk->size = 1;
}

KERNEL const WideNode *walk_root(const Walk *walk, const Query *query, TreeKind kind) {
    return kind == TREE_INSTANCES ? walk->root : query->tree.nodes;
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

/* Pushes the children that are `entered`, in the order that the node keeps for the ray's octant. Against
 * sorting them by distance, that costs a few more visits in a hundred, and makes each far cheaper
 * (Fuetterling et al. 2017, "Accelerated Single Ray Tracing for Wide Vector Units"). */
KERNEL void walk_push(Walk *walk, const WideNode *node, Ints entered, Lanes entry) {
    uint32_t size = walk->size;
    walk->size =
        size + ints_store_ordered(&walk->links[size], &walk->entries[size], ints_load(node->children),
                                  (Ints)entry, entered, node->orders[walk->octant]);
}

/* Where `any` hit will do, neither the order of the children nor their distances matter. */
KERNEL void walk_open_node(Walk *walk, const WideNode *root, bool any) {
    const WideNode *node = node_at(root, walk->at);
    Lanes entry;
    Ints entered = node_entered(node, walk, &entry);
    if (any) {
        uint32_t size = walk->size;
        walk->size =
            size + ints_store_some(&walk->links[size], ints_load(node->children), lanes_where(entered));
    } else {
        walk_push(walk, node, entered, entry);
    }
}

/* ---- Spheres ---- */

/* A sphere's slot is its leaf's number times WIDTH, plus its lane. */
KERNEL uint32_t slot_at(const WideTree *tree, Link link, uint32_t lane) {
    return (uint32_t)((const SphereLeaf *)leaf_at(tree->nodes, link) - (const SphereLeaf *)tree->leaves) *
               WIDTH +
           lane;
}

KERNEL Hit sphere_at(const WideTree *tree, uint32_t slot) {
    return sphere_hit(leaf_sphere((const SphereLeaf *)tree->leaves + slot / WIDTH, slot % WIDTH),
                      tree->indices[slot]);
}

/* Infinite for a miss. Out of line, so that it costs plain spheres no registers. */
static __attribute__((noinline)) float shaped_distance(const World *world, Hit item, Ray ray,
                                                       bool from_camera) {
    float distance =
        convex_distance(FEATURES_ALL, world, convex_of(FEATURES_ALL, world, item), ray, from_camera);
    return distance < FAR_AWAY ? distance : INFINITY;
}

KERNEL void walk_measure_spheres(Walk *walk, const Query *query) {
    const SphereLeaf *leaf = leaf_at(query->tree.nodes, walk->at);
    WideChord chord = wide_chord(leaf, wide_splat(walk->ray.origin), wide_splat(walk->ray.direction));
    if (query->is_shaped) {
        walk->distances = lanes_splat(INFINITY);
        for (uint32_t lanes = wide_candidates(chord, leaf->radius); lanes;) {
            uint32_t lane = take_lane(&lanes);
            Hit item = sphere_at(&query->tree, slot_at(&query->tree, walk->at, lane));
            walk->distances[lane] = shaped_distance(query->world, item, walk->ray, walk->from_camera);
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

/* Where `stays` it does not move, and gives `instead`. By masks, since the compiler would branch. */
KERNEL Link walk_pop_unless(Walk *walk, bool stays, Link instead) {
    Link next = walk->links[walk->size - 1] & (stays - 1U);
    walk->size -= !stays;
    walk->at = next | (walk->at & -(Link)stays);
    return next | stays * instead;
}

/* ---- Hits ---- */

/* Drops what lies beyond the limit from the stack. */
KERNEL void walk_prune(Walk *walk) {
    Lanes reach = lanes_splat(walk->limit * BOX_FAR_SLACK);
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

KERNEL void walk_take_sphere(Walk *walk, const Query *query) {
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

/* These two return true once the search is over. */
KERNEL bool leaf_search_glass(const WideTree *tree, TreeKind kind, Link link, const World *world,
                              GlassSearch *search) {
    const SolidLeaf *solids = leaf_at(tree->nodes, link);
    for (uint32_t lane = 0; lane < WIDTH; lane++) {
        Hit item = kind == TREE_SPHERES ? sphere_at(tree, slot_at(tree, link, lane))
                                        : bare_hit(solids->primitives[lane]);
        Convex convex = convex_of(FEATURES_ALL, world, item);
        if (sphere_contains(convex_ball_near(FEATURES_ALL, convex, search->point), search->point) &&
            glass_search_offer(search, world, convex)) {
            return true;
        }
    }
    return false;
}

KERNEL bool kind_search_glass(const Trees *trees, TreeKind kind, const World *world, GlassSearch *search) {
    const WideTree *tree = &trees->of[kind];
    Link stack[STACK_SIZE];
    stack[0] = LINK_ROOT;
    for (int size = tree->nodes ? 1 : 0; size > 0;) {
        Link link = stack[--size];
        if (!(link & LINK_LEAF)) {
            const WideNode *node = node_at(tree->nodes, link);
            for (uint32_t lanes = node_around(node, search->point); lanes;) {
                stack[size++] = node->children[take_lane(&lanes)];
            }
        } else if (leaf_search_glass(tree, kind, link, world, search)) {
            return true;
        }
    }
    return false;
}

static void tree_search_glass(uint32_t features, const Tree *trees, const World *world, GlassSearch *search) {
    (void)features;
    if (!kind_search_glass(trees, TREE_SPHERES, world, search)) {
        kind_search_glass(trees, TREE_SOLIDS, world, search);
    }
}

#endif
