/* A tree with eight children to a node and eight spheres to a leaf, each stored by coordinate so that one
 * vector instruction handles all eight. */
#ifndef ORBRAY_CPU_WIDE_TREE_H
#define ORBRAY_CPU_WIDE_TREE_H

#include "cpu/binary_tree.h"

enum { WIDTH = 8, LINE_BYTES = 64 };

typedef float Lanes __attribute__((vector_size(WIDTH * sizeof(float)), aligned(32)));

/* Where a node or a leaf begins, in cache lines from the root, plus LINK_LEAF for a leaf. One block holds
 * both kinds, so that a walk can fetch ahead without asking which comes next. */
typedef uint32_t Link;

enum { LINK_ROOT = 0, LINK_LEAF = 1 };

typedef struct ALIGNED(LINE_BYTES) WideNode {
    Lanes sides[3][2]; /* by axis, low then high; inside out where there is no child */
    Link children[WIDTH];
} WideNode;

/* Spare lanes have a radius of 0, which nothing hits. */
typedef struct WideLeaf {
    Lanes x, y, z, radius;
} WideLeaf;

typedef struct WideTree {
    WideNode *nodes;   /* the root first */
    WideLeaf *leaves;  /* in the same block, after them */
    uint32_t *indices; /* by slot: the sphere's index in the scene */
    size_t node_count, leaf_count;
} WideTree;

static inline const WideNode *node_at(const WideTree *tree, Link link) {
    return (const WideNode *)((const char *)tree->nodes + (size_t)link * LINE_BYTES);
}

static inline const WideLeaf *leaf_at(const WideTree *tree, Link link) {
    return (const WideLeaf *)node_at(tree, link - LINK_LEAF);
}

/* A slot is a leaf's number times WIDTH, plus a lane. */
static inline uint32_t slot_at(const WideTree *tree, Link link, uint32_t lane) {
    return (uint32_t)(leaf_at(tree, link) - tree->leaves) * WIDTH + lane;
}

bool wide_tree_build(WideTree *tree, const Sphere *spheres, size_t count, int threads, orbray_error *error);

size_t wide_tree_bytes(const WideTree *tree);

void wide_tree_free(WideTree *tree);

#endif
