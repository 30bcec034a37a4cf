/* The costs are worked out from the leaves upward. Threads share the branches that hang at a fixed depth, and
 * one of them then does the top. */
#include "cpu/openings.h"

#include "base/memory.h"
#include "base/threads.h"

enum { BRANCH_DEPTH = 9 };

/* The least area of all the wide nodes in a branch, if it is given 1, 2, and so on up to WIDTH lanes. */
typedef struct Costs {
    float with[WIDTH];
} Costs;

typedef struct Branch {
    uint32_t root;
    Costs costs;
} Branch;

typedef struct Choice {
    const BinaryNode *nodes;
    Opening *openings;
    Branch branches[1 << BRANCH_DEPTH];
    size_t branch_count;
} Choice;

static float half_area(const BinaryNode *node) {
    float x = node->high[0] - node->low[0];
    float y = node->high[1] - node->low[1];
    return x * y + (node->high[2] - node->low[2]) * (x + y);
}

static Costs choose_at(const Choice *choice, uint32_t node, const Costs *first, const Costs *second) {
    Costs costs;
    uint32_t shares[WIDTH];
#pragma GCC unroll 8
    for (int lanes = 2; lanes <= WIDTH; lanes++) {
        float least = INFINITY;
        uint32_t best = 1;
#pragma GCC unroll 8
        for (int share = 1; share < lanes; share++) {
            float cost = first->with[share - 1] + second->with[lanes - share - 1];
            best ^= (best ^ (uint32_t)share) & -(uint32_t)(cost < least);
            least = lesser(cost, least);
        }
        costs.with[lanes - 1] = least;
        shares[lanes - 1] = best;
    }
    float shut = costs.with[0] = half_area(&choice->nodes[node]) + costs.with[WIDTH - 1];
    Opening opening = 0;
    for (int i = 1; i < WIDTH; i++) {
        opening |= (costs.with[i] <= shut || i == WIDTH - 1) * shares[i] << 4 * i;
        costs.with[i] = lesser(costs.with[i], shut);
    }
    choice->openings[node] = opening;
    return costs;
}

/* The top takes the branches' costs in the order in which they were listed. A branch begins below it. */
static Costs choose_below(Choice *choice, uint32_t node, int depth) {
    const BinaryNode *at = &choice->nodes[node];
    if (at->count) {
        choice->openings[node] = 0;
        return (Costs){{0}};
    }
    if (depth == BRANCH_DEPTH) {
        return choice->branches[choice->branch_count++].costs;
    }
    Costs first = choose_below(choice, at->first, depth + 1);
    Costs second = choose_below(choice, at->first + 1, depth + 1);
    return choose_at(choice, node, &first, &second);
}

static void list_branches(Choice *choice, uint32_t node, int depth) {
    const BinaryNode *at = &choice->nodes[node];
    if (!at->count && depth == BRANCH_DEPTH) {
        choice->branches[choice->branch_count++].root = node;
    } else if (!at->count) {
        list_branches(choice, at->first, depth + 1);
        list_branches(choice, at->first + 1, depth + 1);
    }
}

static void choose_in_branches(void *context, size_t begin, size_t end) {
    Choice *choice = context;
    for (Branch *branch = choice->branches + begin; branch < choice->branches + end; branch++) {
        branch->costs = choose_below(choice, branch->root, BRANCH_DEPTH + 1);
    }
}

Opening *openings_choose(const BinaryTree *tree, int threads, orbray_error *error) {
    Choice choice = {.nodes = tree->nodes, .openings = array_new(tree->node_count, sizeof(Opening), error)};
    if (choice.openings) {
        list_branches(&choice, 0, 0);
        parallel_for(threads, choice.branch_count, 1, choose_in_branches, &choice);
        choice.branch_count = 0;
        choose_below(&choice, 0, 0);
    }
    return choice.openings;
}

static int fill_lanes(const BinaryTree *tree, const Opening *openings, uint32_t node, uint32_t lanes,
                      uint32_t *children) {
    uint32_t share = openings[node] >> 4 * (lanes - 1) & 15;
    if (share == 0) {
        *children = node;
        return 1;
    }
    uint32_t first = tree->nodes[node].first;
    int count = fill_lanes(tree, openings, first, share, children);
    return count + fill_lanes(tree, openings, first + 1, lanes - share, children + count);
}

int openings_children(const BinaryTree *tree, const Opening *openings, uint32_t parent,
                      uint32_t children[WIDTH]) {
    return fill_lanes(tree, openings, parent, WIDTH, children);
}
