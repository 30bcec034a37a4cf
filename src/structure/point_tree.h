/* Tells whether any of a set of points is within a distance of a place. A grid would look at ever more points
 * as the distance grows, and this tree of boxes does not. */
#ifndef ORBRAY_STRUCTURE_POINT_TREE_H
#define ORBRAY_STRUCTURE_POINT_TREE_H

#include "base/error.h"
#include "base/triple.h"

typedef struct PointBox {
    Triple low, high;
} PointBox;

/* Node 1 holds all the points. Nodes 2n and 2n + 1 hold the first and the second half of those of node n. */
typedef struct PointTree {
    Triple *points; /* the caller's, which must outlast the tree */
    size_t count;
    PointBox *boxes;
} PointTree;

/* It reorders the points. Free the tree even after a failure. */
bool point_tree_make(PointTree *tree, Triple *points, size_t count, orbray_error *error);

void point_tree_free(PointTree *tree);

bool point_tree_reaches(const PointTree *tree, Triple place, double distance);

#endif
