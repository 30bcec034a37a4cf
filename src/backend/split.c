#include "backend/split.h"

#ifdef __SSE__
#include <xmmintrin.h>
#endif

/* More bins find no better trees. Small spans use fewer, since clearing and sweeping them is the cost. */
enum { MAX_BINS = 16 };

typedef int32_t Int4 __attribute__((vector_size(16)));

static inline Float4 lanes_min(Float4 a, Float4 b) {
#ifdef __SSE__
    return _mm_min_ps(a, b);
#else
    return (Float4){lesser(a[0], b[0]), lesser(a[1], b[1]), lesser(a[2], b[2]), lesser(a[3], b[3])};
#endif
}

static inline Float4 lanes_max(Float4 a, Float4 b) {
#ifdef __SSE__
    return _mm_max_ps(a, b);
#else
    return -lanes_min(-a, -b);
#endif
}

static const Box EMPTY = {{FAR_AWAY, FAR_AWAY, FAR_AWAY, FAR_AWAY},
                          {-FAR_AWAY, -FAR_AWAY, -FAR_AWAY, -FAR_AWAY}};

static inline Box box_join(Box a, Box b) {
    return (Box){lanes_min(a.low, b.low), lanes_max(a.high, b.high)};
}

static inline float box_half_area(Box box) {
    Float4 size = box.high - box.low;
    return size[0] * size[1] + size[2] * (size[0] + size[1]);
}

static inline Float4 lanes_of(const Sphere *sphere) {
    Float4 lanes;
    memcpy(&lanes, sphere, sizeof lanes);
    return lanes;
}

static inline Box box_of(Float4 sphere) {
    return (Box){sphere - sphere[3], sphere + sphere[3]};
}

void span_measure(const BinaryTree *tree, Span *span) {
    Box bounds = EMPTY;
    Box centers = EMPTY;
    for (uint32_t slot = span->begin; slot < span->end; slot++) {
        Float4 sphere = lanes_of(&tree->spheres[slot]);
        bounds = box_join(bounds, box_of(sphere));
        centers = box_join(centers, (Box){sphere, sphere});
    }
    span->bounds = bounds;
    span->centers = centers;
}

/* A plane between two bins. */
typedef struct Divide {
    Float4 origin, bins_per_unit;
    int axis;
    int first_right_bin; /* 0 where the centres cannot be told apart */
    float cost;          /* areas times groups of spheres */
} Divide;

static inline Int4 bins_of(const Divide *divide, Float4 sphere) {
    return __builtin_convertvector((sphere - divide->origin) * divide->bins_per_unit, Int4);
}

static inline float groups_of(TreeCosts costs, uint32_t count) {
    return (float)((count + (1U << costs.group_shift) - 1) >> costs.group_shift);
}

static void sweep_axis(Divide *divide, TreeCosts costs, int axis, int bins, const Box *boxes,
                       const uint32_t *counts, uint32_t total) {
    float right_area[MAX_BINS];
    Box box = EMPTY;
    for (int bin = bins - 1; bin > 0; bin--) {
        box = box_join(box, boxes[bin]);
        right_area[bin] = box_half_area(box);
    }
    box = EMPTY;
    uint32_t left = 0;
    for (int bin = 1; bin < bins; bin++) {
        box = box_join(box, boxes[bin - 1]);
        left += counts[bin - 1];
        float cost =
            box_half_area(box) * groups_of(costs, left) + right_area[bin] * groups_of(costs, total - left);
        if (left > 0 && left < total && cost < divide->cost) {
            divide->cost = cost;
            divide->axis = axis;
            divide->first_right_bin = bin;
        }
    }
}

static Divide cheapest_divide(const BinaryTree *tree, TreeCosts costs, const Span *span) {
    uint32_t total = span->end - span->begin;
    int bins = total < 2 * (MAX_BINS - 4) ? 4 + (int)total / 2 : MAX_BINS;
    Divide divide = {.origin = span->centers.low, .cost = INFINITY};
    Box boxes[3][MAX_BINS];
    uint32_t counts[3][MAX_BINS] = {{0}};
    for (int axis = 0; axis < 3; axis++) {
        float extent = span->centers.high[axis] - span->centers.low[axis];
        divide.bins_per_unit[axis] = extent > 1e-30f ? (float)bins * 0.9999f / extent : 0.0f;
        for (int bin = 0; bin < bins; bin++) {
            boxes[axis][bin] = EMPTY;
        }
    }
    for (uint32_t slot = span->begin; slot < span->end; slot++) {
        Float4 sphere = lanes_of(&tree->spheres[slot]);
        Int4 bin = bins_of(&divide, sphere);
        Box box = box_of(sphere);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            boxes[axis][bin[axis]] = box_join(boxes[axis][bin[axis]], box);
            counts[axis][bin[axis]]++;
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        sweep_axis(&divide, costs, axis, bins, boxes[axis], counts[axis], total);
    }
    return divide;
}

/* Swaps on every step, because a branch on the side would be mispredicted half the time. */
static uint32_t partition(BinaryTree *tree, const Span *span, const Divide *divide) {
    Sphere *spheres = tree->spheres;
    uint32_t *indices = tree->indices;
    Int4 first_right = {MAX_BINS, MAX_BINS, MAX_BINS, MAX_BINS};
    first_right[divide->axis] = divide->first_right_bin;
    uint32_t middle = span->begin;
    for (uint32_t slot = span->begin; slot < span->end; slot++) {
        Sphere sphere = spheres[slot];
        uint32_t index = indices[slot];
        Int4 left = bins_of(divide, lanes_of(&sphere)) < first_right;
        spheres[slot] = spheres[middle];
        indices[slot] = indices[middle];
        spheres[middle] = sphere;
        indices[middle] = index;
        middle += left[0] & left[1] & left[2] & 1;
    }
    return middle;
}

bool span_split(BinaryTree *tree, TreeCosts costs, const Span *span, Span halves[2]) {
    uint32_t count = span->end - span->begin;
    if (count <= 1U << costs.group_shift) {
        return false;
    }
    /* Near the depth limit, and among coincident centres, halving by slot takes over. */
    uint32_t halvings_needed = 32 - (uint32_t)__builtin_clz(count);
    Divide divide = {.cost = INFINITY};
    if (span->depth + halvings_needed < MAX_TREE_DEPTH) {
        divide = cheapest_divide(tree, costs, span);
    }
    float area = box_half_area(span->bounds);
    if (count <= costs.leaf_limit &&
        area * groups_of(costs, count) * costs.group_cost <= area + divide.cost * costs.group_cost) {
        return false;
    }
    uint32_t middle = divide.first_right_bin ? partition(tree, span, &divide) : span->begin + count / 2;
    halves[0] = (Span){.begin = span->begin, .end = middle, .depth = span->depth + 1};
    halves[1] = (Span){.begin = middle, .end = span->end, .depth = span->depth + 1};
    span_measure(tree, &halves[0]);
    span_measure(tree, &halves[1]);
    return true;
}
