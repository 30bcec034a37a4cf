#include "structure/point_tree.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/memory.h"

enum { LEAF_POINTS = 16 };

/* Hoare's selection: moves the lower half of the points along the axis before the upper half. The pivots are
 * scattered, so that the order of a lattice cannot make it slow. */
static void split_in_half(Triple *points, size_t count, int axis) {
    int64_t middle = (int64_t)(count / 2);
    uint64_t random = count;
    for (int64_t first = 0, last = (int64_t)count - 1; first < last;) {
        random = random * 0x9e3779b97f4a7c15U + 1;
        double pivot = points[first + (int64_t)(random >> 32) % (last - first + 1)].at[axis];
        int64_t up = first;
        int64_t down = last;
        while (up <= down) {
            while (points[up].at[axis] < pivot) {
                up++;
            }
            while (points[down].at[axis] > pivot) {
                down--;
            }
            if (up <= down) {
                Triple moved = points[up];
                points[up++] = points[down];
                points[down--] = moved;
            }
        }
        first = down < middle ? up : first;
        last = middle < up ? down : last;
    }
}

static void build(PointTree *tree, size_t node, Triple *points, size_t count) {
    PointBox box = {triple(INFINITY, INFINITY, INFINITY), triple(-INFINITY, -INFINITY, -INFINITY)};
    for (size_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            double along = points[i].at[axis];
            box.low.at[axis] = along < box.low.at[axis] ? along : box.low.at[axis];
            box.high.at[axis] = along > box.high.at[axis] ? along : box.high.at[axis];
        }
    }
    tree->boxes[node] = box;
    if (count > LEAF_POINTS) {
        Triple size = triple_sub(box.high, box.low);
        split_in_half(points, count, size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2);
        build(tree, 2 * node, points, count / 2);
        build(tree, 2 * node + 1, points + count / 2, count - count / 2);
    }
}

bool point_tree_make(PointTree *tree, Triple *points, size_t count, orbray_error *error) {
    size_t leaves = 1;
    while (leaves * LEAF_POINTS < count) {
        leaves *= 2;
    }
    *tree = (PointTree){points, count, array_new(2 * leaves, sizeof(PointBox), error)};
    if (tree->boxes) {
        build(tree, 1, points, count);
    }
    return tree->boxes != NULL;
}

void point_tree_free(PointTree *tree) {
    free(tree->boxes);
    *tree = (PointTree){0};
}

typedef struct Query {
    const PointBox *boxes;
    Triple place;
    double squared;
} Query;

static double squared_to_box(const Query *query, size_t node) {
    double sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        double below = query->boxes[node].low.at[axis] - query->place.at[axis];
        double above = query->place.at[axis] - query->boxes[node].high.at[axis];
        double gap = below > above ? below : above;
        sum += gap > 0 ? gap * gap : 0;
    }
    return sum;
}

static bool node_reaches(const Query *query, size_t node, const Triple *points, size_t count) {
    if (count <= LEAF_POINTS) {
        for (size_t i = 0; i < count; i++) {
            Triple apart = triple_sub(points[i], query->place);
            if (triple_dot(apart, apart) <= query->squared) {
                return true;
            }
        }
        return false;
    }
    double gaps[2] = {squared_to_box(query, 2 * node), squared_to_box(query, 2 * node + 1)};
    size_t nearer = gaps[1] < gaps[0];
    for (size_t turn = 0; turn < 2; turn++) {
        size_t side = nearer ^ turn;
        if (gaps[side] <= query->squared &&
            node_reaches(query, 2 * node + side, points + side * (count / 2), (count + side) / 2)) {
            return true;
        }
    }
    return false;
}

bool point_tree_reaches(const PointTree *tree, Triple place, double distance) {
    Query query = {tree->boxes, place, distance * distance};
    return squared_to_box(&query, 1) <= query.squared && node_reaches(&query, 1, tree->points, tree->count);
}
