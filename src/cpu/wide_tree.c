/* Collapses a binary tree into the wide nodes that openings.h chooses.
 *
 * The top few levels are laid out by one thread. Below them hang boughs, which all threads first count and
 * then, once each has its place, fill in. */
#include "cpu/wide_tree.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "cpu/openings.h"

enum { BOUGH_DEPTH = 3, MAX_BOUGHS = WIDTH * WIDTH * WIDTH, FEWEST_FOR_THREADS = 1 << 14 /* items */ };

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
    Opening *openings;
    const LeafFormat *format;
    const void *context; /* for the format */
    size_t node_count;
    Bough boughs[MAX_BOUGHS];
    size_t bough_count;
} Collapse;

static Link link_to_node(size_t node) {
    return (Link)(node * (sizeof(WideNode) / LINE_BYTES));
}

static Link add_leaf(const Collapse *collapse, const BinaryNode *source, Cursor *cursor) {
    const BinaryTree *binary = collapse->binary;
    WideTree *wide = collapse->wide;
    size_t place = cursor->leaves++;
    if (!wide->nodes) {
        return LINK_ROOT;
    }
    for (uint32_t lane = 0; wide->indices && lane < WIDTH; lane++) {
        wide->indices[place * WIDTH + lane] =
            binary->indices[source->first + (lane < source->count ? lane : 0)];
    }
    size_t offset = place * collapse->format->bytes;
    Link link = link_to_node(collapse->node_count) + (Link)(offset / LINE_BYTES) + LINK_LEAF;
    return collapse->format->write(collapse->context, binary, source, (char *)wide->leaves + offset, link);
}

/* `child` is NULL for a spare lane. */
static void set_child(WideNode *node, int lane, const BinaryNode *child, Link link) {
    for (int axis = 0; axis < 3; axis++) {
        node->sides[axis][0][lane] = child ? child->low[axis] - binary_node_padding(child, axis) : FAR_AWAY;
        node->sides[axis][1][lane] = child ? child->high[axis] + binary_node_padding(child, axis) : -FAR_AWAY;
    }
    node->children[lane] = link;
}

/* Children come in the order of their centres along the octant's diagonal. The opposite octant reverses it.
 */
static void set_orders(WideNode *node) {
    Lanes x = node->sides[0][0] + node->sides[0][1];
    Lanes y = node->sides[1][0] + node->sides[1][1];
    Lanes z = node->sides[2][0] + node->sides[2][1];
    for (int octant = 0; octant < OCTANTS / 2; octant++) {
        Lanes depths = (octant & 1 ? -x : x) + (octant & 2 ? -y : y) + z;
        int places[WIDTH] = {0};
        for (int other = 0; other < WIDTH; other++) {
            for (int lane = 0; lane < WIDTH; lane++) {
                places[lane] +=
                    (depths[other] > depths[lane]) | ((depths[other] == depths[lane]) & (other < lane));
            }
        }
        uint32_t order = 0;
        uint32_t reversed = 0;
        for (uint32_t lane = 0; lane < WIDTH; lane++) {
            order |= lane << 4 * places[lane];
            reversed |= lane << 4 * (WIDTH - 1 - places[lane]);
        }
        node->orders[octant] = order;
        node->orders[OCTANTS - 1 - octant] = reversed;
    }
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
    int count = openings_children(collapse->binary, collapse->openings, parent, children);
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
    if (collapse->wide->nodes) {
        set_orders(&collapse->wide->nodes[place]);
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

static bool collapse_tree(Collapse *collapse, int threads, orbray_error *error) {
    WideTree *tree = collapse->wide;
    const LeafFormat *format = collapse->format;
    Cursor total = add_all(collapse, threads);
    for (Bough *bough = collapse->boughs; bough < collapse->boughs + collapse->bough_count; bough++) {
        bough->start = total;
        total = (Cursor){total.nodes + bough->size.nodes, total.leaves + bough->size.leaves};
    }
    size_t lines = (total.nodes * sizeof(WideNode) + total.leaves * format->bytes) / LINE_BYTES;
    if (lines > UINT32_MAX || total.leaves >= UINT32_MAX / WIDTH) {
        return fail(error, ORBRAY_ERROR_MEMORY, "too many primitives for the CPU's tree");
    }
    size_t index_count = format->has_indices ? total.leaves * WIDTH : 0;
    tree->nodes = array_new(lines, LINE_BYTES, error);
    tree->indices = index_count ? array_new(index_count, sizeof *tree->indices, error) : NULL;
    if (!tree->nodes || (index_count && !tree->indices)) {
        return false;
    }
    const BinaryNode *root = collapse->binary->nodes;
    tree->leaves = tree->nodes + total.nodes;
    tree->bounds = (Box){vec3(root->low[0], root->low[1], root->low[2]),
                         vec3(root->high[0], root->high[1], root->high[2])};
    tree->bytes = lines * LINE_BYTES + index_count * sizeof *tree->indices;
    collapse->node_count = total.nodes;
    add_all(collapse, threads);
    return true;
}

bool wide_tree_build(WideTree *tree, ItemSource source, const LeafFormat *format, int threads,
                     orbray_error *error) {
    BinaryTree binary;
    *tree = (WideTree){0};
    bool ok = binary_tree_build(&binary, source, format->costs, threads, error);
    if (ok && binary.item_count > 0) {
        Collapse collapse = {.wide = tree, .binary = &binary, .format = format, .context = source.context};
        threads = binary.item_count < FEWEST_FOR_THREADS ? 1 : threads;
        collapse.openings = openings_choose(&binary, threads, error);
        ok = collapse.openings && collapse_tree(&collapse, threads, error);
        free(collapse.openings);
    }
    if (!ok) {
        wide_tree_free(tree);
    }
    binary_tree_free(&binary);
    return ok;
}

void wide_tree_free(WideTree *tree) {
    free(tree->nodes);
    free(tree->indices);
    *tree = (WideTree){0};
}
