/* A tree with eight children to a node and eight spheres to a leaf, each stored by coordinate so that one
 * vector instruction handles all eight. */
#ifndef ORBRAY_CPU_WIDE_TREE_H
#define ORBRAY_CPU_WIDE_TREE_H

#include "backend/binary_tree.h"

enum { WIDTH = 8 };

#define WIDE_LEAF 0x80000000U

typedef float Lanes __attribute__((vector_size(WIDTH * sizeof(float)), aligned(32)));

typedef struct ALIGNED(64) WideNode {
    Lanes sides[3][2];        /* by axis, low then high; inside out where there is no child */
    uint32_t children[WIDTH]; /* a node, or WIDE_LEAF plus a leaf */
} WideNode;

/* Spare lanes have a radius of 0, which nothing hits. */
typedef struct WideLeaf {
    Lanes x, y, z, radius;
} WideLeaf;

typedef struct WideTree {
    WideNode *nodes; /* the root first */
    WideLeaf *leaves;
    uint32_t *indices; /* by leaf and lane: the sphere's index in the scene */
    size_t node_count, leaf_count;
} WideTree;

bool wide_tree_build(WideTree *tree, const Sphere *spheres, size_t count, int threads, orbray_error *error);

size_t wide_tree_bytes(const WideTree *tree);

void wide_tree_free(WideTree *tree);

#endif
