/* A binary bounding volume hierarchy, split by the surface area heuristic. Its items are spheres, or the
 * boxes of solids, quads and instances. No ray walks it: it is the first step in building each of the CPU's
 * trees, and is freed once wide_tree.h has collapsed it into nodes of eight children. The tree depends on the
 * items alone, not on the thread count. */
#ifndef ORBRAY_CPU_BINARY_TREE_H
#define ORBRAY_CPU_BINARY_TREE_H

#include "base/error.h"
#include "kernel/world.h"

/* No leaf lies more than this many nodes below the root, whatever the items. */
enum { MAX_TREE_DEPTH = 60 };

typedef struct BinaryNode {
    float low[3];
    uint32_t first; /* the first of two adjacent children; in a leaf, the first slot */
    float high[3];
    uint32_t count; /* of items in a leaf; 0 in an inner node */
} BinaryNode;

typedef struct TreeCosts {
    uint32_t leaf_limit;  /* the most items in a leaf */
    uint32_t group_shift; /* items are tested 2^group_shift at a time */
    float group_cost;     /* of one such test, where visiting a node costs 1 */
} TreeCosts;

typedef float Float4 __attribute__((vector_size(16)));

/* A slot is an item's place in the last three arrays. The items of a leaf have adjacent slots. */
typedef struct BinaryTree {
    BinaryNode *nodes; /* the root first; parents before their children. NULL if there are no items */
    size_t node_count, item_count;
    Float4 *centers;   /* the fourth lane is a sphere's radius */
    Float4 *reaches;   /* half the sides of each box; NULL for spheres */
    uint32_t *indices; /* of the primitive that each item stands for */
} BinaryTree;

/* Where a tree's items come from. Each of `count` primitives may give any number of them. */
typedef struct ItemSource {
    /* Returns the number of items that the primitives from `begin` to `end` give. Unless the tree is NULL, it
     * also stores them, from `slot` on. Several threads call it at once. */
    uint32_t (*take)(const void *context, size_t begin, size_t end, BinaryTree *tree, uint32_t slot);
    const void *context;
    size_t count;
    bool gives_boxes;
} ItemSource;

/* Spheres of radius 0 are left out. */
ItemSource sphere_items(const Sphere *spheres, size_t count);

static inline void binary_tree_swap(const BinaryTree *tree, uint32_t a, uint32_t b) {
    Float4 center = tree->centers[a];
    uint32_t index = tree->indices[a];
    tree->centers[a] = tree->centers[b];
    tree->indices[a] = tree->indices[b];
    tree->centers[b] = center;
    tree->indices[b] = index;
    if (tree->reaches) {
        Float4 reach = tree->reaches[a];
        tree->reaches[a] = tree->reaches[b];
        tree->reaches[b] = reach;
    }
}

bool binary_tree_build(BinaryTree *tree, ItemSource source, TreeCosts costs, int threads,
                       orbray_error *error);

void binary_tree_free(BinaryTree *tree);

/* How far to widen a box so that rounding in a slab test cannot lose a ray. The part of the error that grows
 * with the ray's length is covered by BOX_FAR_SLACK, a factor on the distance at which the ray leaves. */
static inline float binary_node_padding(const BinaryNode *node, int axis) {
    return 0x1p-21f * (fabsf(node->low[axis]) + fabsf(node->high[axis]));
}

#define BOX_FAR_SLACK 1.000002f

#endif
