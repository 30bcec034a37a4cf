#include "cpu/split.h"

#ifdef __SSE__
#include <xmmintrin.h>
#endif

typedef int32_t Int4 __attribute__((vector_size(16)));

static inline Float4 float4_min(Float4 a, Float4 b) {
#ifdef __SSE__
    return _mm_min_ps(a, b);
#else
    return (Float4){lesser(a[0], b[0]), lesser(a[1], b[1]), lesser(a[2], b[2]), lesser(a[3], b[3])};
#endif
}

static inline Float4 float4_max(Float4 a, Float4 b) {
#ifdef __SSE__
    return _mm_max_ps(a, b);
#else
    return -float4_min(-a, -b);
#endif
}

static const Bounds EMPTY = {{FAR_AWAY, FAR_AWAY, FAR_AWAY, FAR_AWAY},
                             {-FAR_AWAY, -FAR_AWAY, -FAR_AWAY, -FAR_AWAY}};

static inline Bounds bounds_join(Bounds a, Bounds b) {
    return (Bounds){float4_min(a.low, b.low), float4_max(a.high, b.high)};
}

static inline float half_area(Bounds box) {
    Float4 size = box.high - box.low;
    return size[0] * size[1] + size[2] * (size[0] + size[1]);
}

static inline Bounds item_bounds(const BinaryTree *tree, uint32_t slot) {
    Float4 center = tree->centers[slot];
    Float4 reach = tree->reaches ? tree->reaches[slot] : (Float4){center[3], center[3], center[3], center[3]};
    return (Bounds){center - reach, center + reach};
}

void span_measure(const BinaryTree *tree, Span *span) {
    Bounds bounds = EMPTY;
    Bounds centers = EMPTY;
    for (uint32_t slot = span->begin; slot < span->end; slot++) {
        bounds = bounds_join(bounds, item_bounds(tree, slot));
        centers = bounds_join(centers, (Bounds){tree->centers[slot], tree->centers[slot]});
    }
    span->bounds = bounds;
    span->centers = centers;
}

void span_join(Span *span, const Span *other) {
    span->bounds = bounds_join(span->bounds, other->bounds);
    span->centers = bounds_join(span->centers, other->centers);
    span->end += other->end - other->begin;
}

static inline Int4 bins_of(const Divide *divide, Float4 center) {
    return __builtin_convertvector((center - divide->origin) * divide->bins_per_unit, Int4);
}

static inline float groups_of(TreeCosts costs, uint32_t count) {
    return (float)((count + (1U << costs.group_shift) - 1) >> costs.group_shift);
}

static void sweep_axis(Divide *divide, TreeCosts costs, int axis, int bins, const Bounds *boxes,
                       const uint32_t *counts, uint32_t total) {
    float right_area[MAX_BINS];
    Bounds box = EMPTY;
    for (int bin = bins - 1; bin > 0; bin--) {
        box = bounds_join(box, boxes[bin]);
        right_area[bin] = half_area(box);
    }
    box = EMPTY;
    uint32_t left = 0;
    for (int bin = 1; bin < bins; bin++) {
        box = bounds_join(box, boxes[bin - 1]);
        left += counts[bin - 1];
        float cost =
            half_area(box) * groups_of(costs, left) + right_area[bin] * groups_of(costs, total - left);
        if (left > 0 && left < total && cost < divide->cost) {
            divide->cost = cost;
            divide->axis = axis;
            divide->first_right_bin = bin;
        }
    }
}

Divide divide_start(const Span *span) {
    uint32_t count = span->end - span->begin;
    uint32_t halvings_needed = 32 - (uint32_t)__builtin_clz(count);
    Divide divide = {.origin = span->centers.low, .cost = INFINITY};
    if (span->depth + halvings_needed < MAX_TREE_DEPTH) {
        divide.bin_count = count < 2 * (MAX_BINS - 4) ? 4 + (int)count / 2 : MAX_BINS;
    }
    for (int axis = 0; axis < 3; axis++) {
        float extent = span->centers.high[axis] - span->centers.low[axis];
        divide.bins_per_unit[axis] = extent > 1e-30f ? (float)divide.bin_count * 0.9999f / extent : 0.0f;
    }
    return divide;
}

void bins_fill(Bins *restrict bins, const BinaryTree *tree, const Divide *restrict divide, const Span *part) {
    memset(bins->counts, 0, sizeof bins->counts);
    for (int bin = 0; bin < divide->bin_count; bin++) {
        bins->boxes[0][bin] = bins->boxes[1][bin] = bins->boxes[2][bin] = EMPTY;
    }
    BinaryTree items = *tree; /* a copy, which stays in registers */
    for (uint32_t slot = part->begin, end = divide->bin_count ? part->end : slot; slot < end; slot++) {
        Int4 bin = bins_of(divide, items.centers[slot]);
        Bounds box = item_bounds(&items, slot);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            bins->boxes[axis][bin[axis]] = bounds_join(bins->boxes[axis][bin[axis]], box);
            bins->counts[axis][bin[axis]]++;
        }
    }
}

void bins_join(Bins *bins, const Bins *other, const Divide *divide) {
    for (int axis = 0; axis < 3; axis++) {
        for (int bin = 0; bin < divide->bin_count; bin++) {
            bins->boxes[axis][bin] = bounds_join(bins->boxes[axis][bin], other->boxes[axis][bin]);
            bins->counts[axis][bin] += other->counts[axis][bin];
        }
    }
}

void divide_choose(Divide *divide, TreeCosts costs, const Bins *bins, const Span *span) {
    for (int axis = 0; axis < 3; axis++) {
        sweep_axis(divide, costs, axis, divide->bin_count, bins->boxes[axis], bins->counts[axis],
                   span->end - span->begin);
    }
}

/* Swaps on every step, because a branch on the side would be mispredicted half the time. */
static uint32_t partition(BinaryTree tree, Span span, Divide divide) {
    Int4 first_right = {MAX_BINS, MAX_BINS, MAX_BINS, MAX_BINS};
    first_right[divide.axis] = divide.first_right_bin;
    uint32_t middle = span.begin;
    for (uint32_t slot = span.begin; slot < span.end; slot++) {
        Int4 left = bins_of(&divide, tree.centers[slot]) < first_right;
        binary_tree_swap(&tree, slot, middle);
        middle += left[0] & left[1] & left[2] & 1;
    }
    return middle;
}

/* Near the depth limit, and among coincident centres, halving by slot takes over. */
void divide_apply(const Divide *divide, BinaryTree *tree, const Span *span, const Span *part,
                  Span halves[2]) {
    uint32_t middle = span->begin + (span->end - span->begin) / 2;
    middle = middle < part->begin ? part->begin : middle > part->end ? part->end : middle;
    if (divide->first_right_bin) {
        middle = partition(*tree, *part, *divide);
    }
    halves[0] = (Span){.begin = part->begin, .end = middle, .depth = span->depth + 1};
    halves[1] = (Span){.begin = middle, .end = part->end, .depth = span->depth + 1};
    span_measure(tree, &halves[0]);
    span_measure(tree, &halves[1]);
}

bool span_split(BinaryTree *tree, TreeCosts costs, const Span *span, Span halves[2]) {
    uint32_t count = span->end - span->begin;
    if (count <= 1U << costs.group_shift) {
        return false;
    }
    Divide divide = divide_start(span);
    Bins bins;
    bins_fill(&bins, tree, &divide, span);
    divide_choose(&divide, costs, &bins, span);
    float area = half_area(span->bounds);
    if (count <= costs.leaf_limit &&
        area * groups_of(costs, count) * costs.group_cost <= area + divide.cost * costs.group_cost) {
        return false;
    }
    divide_apply(&divide, tree, span, span, halves);
    return true;
}
