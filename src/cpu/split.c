#include "cpu/split.h"

#ifdef __SSE__
#include <xmmintrin.h>
#endif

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

void span_join(Span *span, const Span *other) {
    span->bounds = box_join(span->bounds, other->bounds);
    span->centers = box_join(span->centers, other->centers);
    span->end += other->end - other->begin;
}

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
    const Sphere *end = tree->spheres + (divide->bin_count ? part->end : part->begin);
    for (const Sphere *next = tree->spheres + part->begin; next < end; next++) {
        Float4 sphere = lanes_of(next);
        Int4 bin = bins_of(divide, sphere);
        Box box = box_of(sphere);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            bins->boxes[axis][bin[axis]] = box_join(bins->boxes[axis][bin[axis]], box);
            bins->counts[axis][bin[axis]]++;
        }
    }
}

void bins_join(Bins *bins, const Bins *other, const Divide *divide) {
    for (int axis = 0; axis < 3; axis++) {
        for (int bin = 0; bin < divide->bin_count; bin++) {
            bins->boxes[axis][bin] = box_join(bins->boxes[axis][bin], other->boxes[axis][bin]);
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
static uint32_t partition(BinaryTree *tree, Span span, Divide divide) {
    Sphere *spheres = tree->spheres;
    uint32_t *indices = tree->indices;
    Int4 first_right = {MAX_BINS, MAX_BINS, MAX_BINS, MAX_BINS};
    first_right[divide.axis] = divide.first_right_bin;
    uint32_t middle = span.begin;
    for (uint32_t slot = span.begin; slot < span.end; slot++) {
        Sphere sphere = spheres[slot];
        uint32_t index = indices[slot];
        Int4 left = bins_of(&divide, lanes_of(&sphere)) < first_right;
        spheres[slot] = spheres[middle];
        indices[slot] = indices[middle];
        spheres[middle] = sphere;
        indices[middle] = index;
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
        middle = partition(tree, *part, *divide);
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
    float area = box_half_area(span->bounds);
    if (count <= costs.leaf_limit &&
        area * groups_of(costs, count) * costs.group_cost <= area + divide.cost * costs.group_cost) {
        return false;
    }
    divide_apply(&divide, tree, span, span, halves);
    return true;
}
