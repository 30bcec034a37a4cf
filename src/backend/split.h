/* Splitting a run of spheres in two by the binned surface area heuristic (Wald 2007, "On fast Construction
 * of SAH-based Bounding Volume Hierarchies"). */
#ifndef ORBRAY_BACKEND_SPLIT_H
#define ORBRAY_BACKEND_SPLIT_H

#include "backend/binary_tree.h"

typedef float Float4 __attribute__((vector_size(16)));

/* The fourth lanes are unused. */
typedef struct Box {
    Float4 low, high;
} Box;

/* A run of slots that will become one node. */
typedef struct Span {
    Box bounds;
    Box centers;
    uint32_t begin, end;
    uint32_t node;
    uint32_t depth;
} Span;

/* Sets both boxes from the spheres. */
void span_measure(const BinaryTree *tree, Span *span);

/* Reorders the span's slots into two halves, whose `node` is left to the caller. Returns false if the span
 * is better as a leaf. */
bool span_split(BinaryTree *tree, TreeCosts costs, const Span *span, Span halves[2]);

#endif
