/* Collapses a binary tree: a wide node opens its largest child until it has eight.
 *
 * The top few levels are laid out by one thread. Below them hang boughs, which all threads first count and
 * then, once each has its place, fill in. */
#include "cpu/wide_tree.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"

static const TreeCosts COSTS = {.leaf_limit = WIDTH, .group_shift = 3, .group_cost = 1.0f};

enum { BOUGH_DEPTH = 3, MAX_BOUGHS = WIDTH * WIDTH * WIDTH, FEWEST_FOR_THREADS = 1 << 14 /* spheres */ };

/* A count of nodes and leaves, or the place of the next of each. */
typedef struct Cursor {
    size_t nodes, leaves;
} Cursor;

typedef struct Bough {
    uint32_t root; /* a binary node */
    Cursor start, size;
} Bough;

typedef struct Collapse {
    WideTree *wide; /* it has no nodes while they are counted */
    const BinaryTree *binary;
    Bough boughs[MAX_BOUGHS];
    size_t bough_count;
} Collapse;

/* Negative for a leaf, which cannot be opened. */
static float opening_worth(const BinaryNode *node) {
    float x = node->high[0] - node->low[0];
    float y = node->high[1] - node->low[1];
    return node->count ? -1.0f : x * y + (node->high[2] - node->low[2]) * (x + y);
}

static int gather_children(const BinaryNode *nodes, uint32_t parent, uint32_t children[WIDTH]) {
    float worths[WIDTH] = {opening_worth(&nodes[parent])};
    int count = 1;
    children[0] = parent;
    for (; count < WIDTH; count++) {
        int widest = 0;
        for (int i = 1; i < count; i++) {
            widest = worths[i] > worths[widest] ? i : widest;
        }
        if (nodes[children[widest]].count) {
            break;
        }
        children[widest] = nodes[children[widest]].first;
        children[count] = children[widest] + 1;
        worths[widest] = opening_worth(&nodes[children[widest]]);
        worths[count] = opening_worth(&nodes[children[count]]);
    }
    return count;
}

static Link link_to_node(size_t node) {
    return (Link)(node * (sizeof(WideNode) / LINE_BYTES));
}

static Link add_leaf(const Collapse *collapse, const BinaryNode *source, Cursor *cursor) {
    const BinaryTree *binary = collapse->binary;
    WideTree *wide = collapse->wide;
    size_t place = cursor->leaves++;
    for (uint32_t lane = 0; wide->nodes && lane < WIDTH; lane++) {
        WideLeaf *leaf = &wide->leaves[place];
        uint32_t slot = source->first + (lane < source->count ? lane : 0);
        leaf->x[lane] = binary->spheres[slot].center.x;
        leaf->y[lane] = binary->spheres[slot].center.y;
        leaf->z[lane] = binary->spheres[slot].center.z;
        leaf->radius[lane] = lane < source->count ? binary->spheres[slot].radius : 0.0f;
        wide->indices[place * WIDTH + lane] = binary->indices[slot];
    }
    return link_to_node(wide->node_count) + (Link)(place * (sizeof(WideLeaf) / LINE_BYTES)) + LINK_LEAF;
}

/* `child` is NULL for a spare lane. */
static void set_child(WideNode *node, int lane, const BinaryNode *child, Link link) {
    for (int axis = 0; axis < 3; axis++) {
        node->sides[axis][0][lane] = child ? child->low[axis] - binary_node_padding(child, axis) : FAR_AWAY;
        node->sides[axis][1][lane] = child ? child->high[axis] + binary_node_padding(child, axis) : -FAR_AWAY;
    }
    node->children[lane] = link;
}

/* Notes a bough while counting, and leads to it afterwards. */
static Link add_bough(Collapse *collapse, uint32_t root) {
    Bough *bough = &collapse->boughs[collapse->bough_count++];
    bough->root = root;
    return link_to_node(bough->start.nodes);
}

static Link add_node(Collapse *collapse, uint32_t parent, int depth, Cursor *cursor) {
    const BinaryNode *nodes = collapse->binary->nodes;
    uint32_t children[WIDTH];
    int count = nodes ? gather_children(nodes, parent, children) : 0;
    size_t place = cursor->nodes++;
    for (int lane = 0; lane < WIDTH; lane++) {
        const BinaryNode *child = lane < count ? &nodes[children[lane]] : NULL;
        Link link = !child                     ? LINK_ROOT
                    : child->count             ? add_leaf(collapse, child, cursor)
                    : depth + 1 == BOUGH_DEPTH ? add_bough(collapse, children[lane])
                                               : add_node(collapse, children[lane], depth + 1, cursor);
        if (collapse->wide->nodes) {
            set_child(&collapse->wide->nodes[place], lane, child, link);
        }
    }
    return link_to_node(place);
}

static void add_boughs(void *context, size_t begin, size_t end) {
    Collapse *collapse = context;
    for (Bough *bough = collapse->boughs + begin; bough < collapse->boughs + end; bough++) {
        Cursor cursor = bough->start;
        add_node(collapse, bough->root, BOUGH_DEPTH, &cursor);
        bough->size = (Cursor){cursor.nodes - bough->start.nodes, cursor.leaves - bough->start.leaves};
    }
}

/* Returns the size of the top. */
static Cursor add_all(Collapse *collapse, int threads) {
    Cursor top = {0, 0};
    collapse->bough_count = 0;
    add_node(collapse, 0, 0, &top);
    parallel_for(threads, collapse->bough_count, 1, add_boughs, collapse);
    return top;
}

static bool collapse_tree(WideTree *tree, const BinaryTree *binary, int threads, orbray_error *error) {
    Collapse collapse = {.wide = tree, .binary = binary};
    Cursor total = add_all(&collapse, threads);
    for (Bough *bough = collapse.boughs; bough < collapse.boughs + collapse.bough_count; bough++) {
        bough->start = total;
        total = (Cursor){total.nodes + bough->size.nodes, total.leaves + bough->size.leaves};
    }
    size_t lines = (total.nodes * sizeof(WideNode) + total.leaves * sizeof(WideLeaf)) / LINE_BYTES;
    if (lines > UINT32_MAX || total.leaves >= UINT32_MAX / WIDTH) {
        return fail(error, ORBRAY_ERROR_MEMORY, "too many spheres for the CPU's tree");
    }
    tree->nodes = array_new(lines, LINE_BYTES, error);
    tree->indices = array_new(total.leaves, WIDTH * sizeof *tree->indices, error);
    if (!tree->nodes || !tree->indices) {
        return false;
    }
    tree->leaves = (WideLeaf *)(tree->nodes + total.nodes);
    tree->node_count = total.nodes;
    tree->leaf_count = total.leaves;
    add_all(&collapse, threads);
    return true;
}

bool wide_tree_build(WideTree *tree, const Sphere *spheres, size_t count, int threads, orbray_error *error) {
    BinaryTree binary;
    *tree = (WideTree){0};
    bool ok = binary_tree_build(&binary, spheres, count, COSTS, threads, error) &&
              collapse_tree(tree, &binary, count < FEWEST_FOR_THREADS ? 1 : threads, error);
    if (!ok) {
        wide_tree_free(tree);
    }
    binary_tree_free(&binary);
    return ok;
}

size_t wide_tree_bytes(const WideTree *tree) {
    return tree->node_count * sizeof(WideNode) +
           tree->leaf_count * (sizeof(WideLeaf) + WIDTH * sizeof(uint32_t));
}

void wide_tree_free(WideTree *tree) {
    free(tree->nodes);
    free(tree->indices);
    *tree = (WideTree){0};
}
