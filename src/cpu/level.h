/* Splitting the few large spans of one level of a tree, with all threads at work on each. */
#ifndef ORBRAY_CPU_LEVEL_H
#define ORBRAY_CPU_LEVEL_H

#include "cpu/split.h"

typedef struct Split {
    Span span; /* the caller sets only this */
    Span halves[2];
    Divide divide;
} Split;

/* As span_split() for each, but that none becomes a leaf. The result does not depend on the thread count. */
bool level_split(BinaryTree *tree, TreeCosts costs, Split *splits, size_t count, int threads,
                 orbray_error *error);

#endif
