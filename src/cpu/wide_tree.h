/* A tree with eight children to a node, stored by coordinate so that one vector instruction handles all
 * eight. trees.h says what the leaves hold. */
#ifndef ORBRAY_CPU_WIDE_TREE_H
#define ORBRAY_CPU_WIDE_TREE_H

#include "backend/boxes.h"
#include "cpu/binary_tree.h"

enum { WIDTH = 8, OCTANTS = 8, LINE_BYTES = 64 };

typedef float Lanes __attribute__((vector_size(WIDTH * sizeof(float)), aligned(32)));

/* Where a node or a leaf begins, in cache lines from the root, plus LINK_LEAF for a leaf. One block holds
 * both kinds, so that a walk can fetch ahead without asking which comes next. */
typedef uint32_t Link;

enum { LINK_ROOT = 0, LINK_LEAF = 1 };

typedef struct ALIGNED(LINE_BYTES) WideNode {
    Lanes sides[3][2]; /* by axis, low then high; inside out where there is no child */
    Link children[WIDTH];
    /* For rays of each octant, the lanes from far to near, four bits to each and the first lowest. An octant
     * has a bit for each axis along which the ray runs backward. */
    uint32_t orders[OCTANTS];
} WideNode;

/* How the items of a binary tree's leaf are stored. */
typedef struct LeafFormat {
    TreeCosts costs;
    size_t bytes;     /* an even number of cache lines, or 0 where the link says all */
    bool has_indices; /* the tree keeps the items' indices beside the leaves */
    /* Fills the leaf that `link` leads to, and returns the link for its parent to hold. */
    Link (*write)(const void *context, const BinaryTree *binary, const BinaryNode *from, void *leaf,
                  Link link);
} LeafFormat;

typedef struct WideTree {
    WideNode *nodes;   /* the root first; NULL if there are no items */
    void *leaves;      /* in the same block, after them */
    uint32_t *indices; /* WIDTH for each leaf, if the format has them */
    Box bounds;
    size_t bytes;
} WideTree;

static inline const WideNode *node_at(const WideNode *root, Link link) {
    return (const WideNode *)((const char *)root + (size_t)link * LINE_BYTES);
}

static inline const void *leaf_at(const WideNode *root, Link link) {
    return node_at(root, link - LINK_LEAF);
}

/* The format's `write` is given the source's context. */
bool wide_tree_build(WideTree *tree, ItemSource source, const LeafFormat *format, int threads,
                     orbray_error *error);

void wide_tree_free(WideTree *tree);

#endif
