/* Collapses a binary tree: a wide node opens its largest child until it has eight. */
#include "cpu/wide_tree.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"

static const TreeCosts COSTS = {.leaf_limit = WIDTH, .group_shift = 3, .group_cost = 1.0f};

typedef struct Collapse {
    WideTree *wide;
    const BinaryTree *binary;
    uint32_t *leaf_sources; /* the binary node of each leaf */
} Collapse;

static float half_area(const BinaryNode *node) {
    float x = node->high[0] - node->low[0];
    float y = node->high[1] - node->low[1];
    return x * y + (node->high[2] - node->low[2]) * (x + y);
}

static int gather_children(const BinaryNode *nodes, uint32_t parent, uint32_t children[WIDTH]) {
    int count = 1;
    children[0] = parent;
    for (; count < WIDTH; count++) {
        int widest = -1;
        for (int i = 0; i < count; i++) {
            const BinaryNode *node = &nodes[children[i]];
            if (!node->count && (widest < 0 || half_area(node) > half_area(&nodes[children[widest]]))) {
                widest = i;
            }
        }
        if (widest < 0) {
            break;
        }
        children[widest] = nodes[children[widest]].first;
        children[count] = children[widest] + 1;
    }
    return count;
}

static uint32_t collapse_node(Collapse *collapse, uint32_t parent) {
    WideTree *wide = collapse->wide;
    const BinaryNode *nodes = collapse->binary->nodes;
    uint32_t children[WIDTH];
    int count = nodes ? gather_children(nodes, parent, children) : 0;
    uint32_t place = (uint32_t)wide->node_count++;
    WideNode node = {0};
    for (int lane = 0; lane < WIDTH; lane++) {
        const BinaryNode *child = lane < count ? &nodes[children[lane]] : NULL;
        for (int axis = 0; axis < 3; axis++) {
            node.sides[axis][0][lane] =
                child ? child->low[axis] - binary_node_padding(child, axis) : FAR_AWAY;
            node.sides[axis][1][lane] =
                child ? child->high[axis] + binary_node_padding(child, axis) : -FAR_AWAY;
        }
        if (child && child->count) {
            node.children[lane] = WIDE_LEAF | (uint32_t)wide->leaf_count;
            collapse->leaf_sources[wide->leaf_count++] = children[lane];
        } else if (child) {
            node.children[lane] = collapse_node(collapse, children[lane]);
        }
    }
    wide->nodes[place] = node;
    return place;
}

static void fill_leaves(void *context, size_t begin, size_t end) {
    const Collapse *collapse = context;
    const BinaryTree *binary = collapse->binary;
    for (size_t i = begin; i < end; i++) {
        const BinaryNode *source = &binary->nodes[collapse->leaf_sources[i]];
        WideLeaf *leaf = &collapse->wide->leaves[i];
        for (uint32_t lane = 0; lane < WIDTH; lane++) {
            uint32_t slot = source->first + (lane < source->count ? lane : 0);
            leaf->x[lane] = binary->spheres[slot].center.x;
            leaf->y[lane] = binary->spheres[slot].center.y;
            leaf->z[lane] = binary->spheres[slot].center.z;
            leaf->radius[lane] = lane < source->count ? binary->spheres[slot].radius : 0.0f;
            collapse->wide->indices[i * WIDTH + lane] = binary->indices[slot];
        }
    }
}

bool wide_tree_build(WideTree *tree, const Sphere *spheres, size_t count, int threads, orbray_error *error) {
    BinaryTree binary;
    *tree = (WideTree){0};
    if (!binary_tree_build(&binary, spheres, count, COSTS, threads, error)) {
        return false;
    }
    size_t leaves = (binary.node_count + 1) / 2;
    Collapse collapse = {tree, &binary, array_new(leaves, sizeof(uint32_t), error)};
    /* A node with a spare lane has only leaves, two or more; the rest have eight children. */
    tree->nodes = array_new(leaves / 2 + leaves / (WIDTH - 1) + 2, sizeof *tree->nodes, error);
    tree->leaves = array_new(leaves, sizeof *tree->leaves, error);
    tree->indices = array_new(leaves, WIDTH * sizeof *tree->indices, error);
    bool ok = collapse.leaf_sources && tree->nodes && tree->leaves && tree->indices;
    if (ok) {
        collapse_node(&collapse, 0);
        parallel_for(threads, tree->leaf_count, 1 << 14, fill_leaves, &collapse);
    } else {
        wide_tree_free(tree);
    }
    free(collapse.leaf_sources);
    binary_tree_free(&binary);
    return ok;
}

size_t wide_tree_bytes(const WideTree *tree) {
    return tree->node_count * sizeof(WideNode) +
           tree->leaf_count * (sizeof(WideLeaf) + WIDTH * sizeof(uint32_t));
}

void wide_tree_free(WideTree *tree) {
    free(tree->nodes);
    free(tree->leaves);
    free(tree->indices);
    *tree = (WideTree){0};
}
