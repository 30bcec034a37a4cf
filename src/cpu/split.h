/* Splitting a run of items in two by the binned surface area heuristic (Wald 2007, "On fast Construction
 * of SAH-based Bounding Volume Hierarchies"). */
#ifndef ORBRAY_CPU_SPLIT_H
#define ORBRAY_CPU_SPLIT_H

#include "cpu/binary_tree.h"

/* A box in vectors. The fourth lanes are unused. */
typedef struct Bounds {
    Float4 low, high;
} Bounds;

/* A run of slots that will become one node. */
typedef struct Span {
    Bounds bounds;
    Bounds centers;
    uint32_t begin, end;
    uint32_t node;
    uint32_t depth;
} Span;

/* More bins find no better trees. Small spans use fewer, since clearing and sweeping them is the cost. */
enum { MAX_BINS = 16 };

/* A plane between two bins. */
typedef struct Divide {
    Float4 origin, bins_per_unit;
    int bin_count; /* 0 near the depth limit */
    int axis;
    int first_right_bin; /* 0 where the centres cannot be told apart */
    float cost;          /* areas times groups of items */
} Divide;

/* By axis and bin. */
typedef struct Bins {
    Bounds boxes[3][MAX_BINS];
    uint32_t counts[3][MAX_BINS];
} Bins;

/* Sets both boxes from the items. */
void span_measure(const BinaryTree *tree, Span *span);

/* Extends a span, and its boxes, over the one that follows it or is to be moved there. */
void span_join(Span *span, const Span *other);

/* Reorders the span's slots into two halves, whose `node` is left to the caller. Returns false if the span
 * is better as a leaf. */
bool span_split(BinaryTree *tree, TreeCosts costs, const Span *span, Span halves[2]);

/* The steps of span_split(), for a span that threads share. Each takes a `part` of it. */
Divide divide_start(const Span *span);
void bins_fill(Bins *bins, const BinaryTree *tree, const Divide *divide, const Span *part);
void bins_join(Bins *bins, const Bins *other, const Divide *divide);
void divide_choose(Divide *divide, TreeCosts costs, const Bins *bins, const Span *span);
void divide_apply(const Divide *divide, BinaryTree *tree, const Span *span, const Span *part, Span halves[2]);

#endif
