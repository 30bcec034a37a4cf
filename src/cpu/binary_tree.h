/* A binary bounding-volume hierarchy over spheres, built on the host. Each back end lays it out anew for
 * its own hardware. The tree depends on the spheres alone, not on the thread count. */
#ifndef ORBRAY_CPU_BINARY_TREE_H
#define ORBRAY_CPU_BINARY_TREE_H

#include "base/error.h"
#include "kernel/world.h"

#ifdef __cplusplus
extern "C" {
#endif

/* No leaf lies more than this many nodes below the root, whatever the spheres. */
enum { MAX_TREE_DEPTH = 60 };

typedef struct BinaryNode {
    float low[3];
    uint32_t first; /* the first of two adjacent children; in a leaf, the first slot */
    float high[3];
    uint32_t count; /* of spheres in a leaf; 0 in an inner node */
} BinaryNode;

typedef struct TreeCosts {
    uint32_t leaf_limit;  /* the most spheres in a leaf */
    uint32_t group_shift; /* spheres are tested 2^group_shift at a time */
    float group_cost;     /* of one such test, where visiting a node costs 1 */
} TreeCosts;

typedef struct BinaryTree {
    BinaryNode *nodes; /* the root first; parents before their children. NULL if there are no spheres */
    size_t node_count;
    Sphere *spheres;   /* by slot: a leaf's spheres are adjacent */
    uint32_t *indices; /* by slot: the sphere's index in the scene */
    size_t sphere_count;
} BinaryTree;

/* Spheres of radius 0 are left out. */
bool binary_tree_build(BinaryTree *tree, const Sphere *spheres, size_t count, TreeCosts costs, int threads,
                       orbray_error *error);

void binary_tree_free(BinaryTree *tree);

/* How far to widen a box so that rounding in a slab test cannot lose a ray. The part of the error that grows
 * with the ray's length is covered by BOX_FAR_SLACK, a factor on the distance at which the ray leaves. */
static inline float binary_node_padding(const BinaryNode *node, int axis) {
    return 0x1p-21f * (fabsf(node->low[axis]) + fabsf(node->high[axis]));
}

#define BOX_FAR_SLACK 1.000002f

#ifdef __cplusplus
}
#endif

#endif
