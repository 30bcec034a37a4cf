#include "represent/balls.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/quantile.h"
#include "base/rounding.h"
#include "kernel/paint.h"

#define MOST_RADIUS_RATIO 20.0 /* to the median, since the work for a ball grows as its volume */

static double median_radius(const Balls *balls) {
    double radii[SAMPLE_SIZE];
    size_t size = sample_size(balls->count, SAMPLE_SIZE);
    for (size_t i = 0; i < size; i++) {
        radii[i] = layer_radius(balls->drawing->layer, balls->rows[sample_index(i, size, balls->count)]);
    }
    return size ? quantile(radii, size, 0.5) : 1;
}

bool balls_gather(Balls *balls, const Drawing *drawing, const bool *enclosed, double fineness,
                  orbray_error *error) {
    const Layer *layer = drawing->layer;
    *balls = (Balls){.drawing = drawing};
    if (!(balls->rows = array_new(layer->count, sizeof(uint32_t), error))) {
        return false;
    }
    for (size_t row = 0; row < layer->count; row++) {
        if (enclosed[row] && layer_radius(layer, row) > 0) {
            balls->rows[balls->count++] = (uint32_t)row;
        }
    }
    if (!(balls->centers = array_new(balls->count, sizeof(Triple), error)) ||
        !(balls->radii = array_new(balls->count, sizeof(float), error))) {
        return false;
    }
    double median = median_radius(balls);
    balls->step = round_short(fineness * median);
    for (size_t i = 0; i < balls->count; i++) {
        double radius = layer_radius(layer, balls->rows[i]);
        if (!(radius <= MOST_RADIUS_RATIO * median)) {
            return fail_at(error, layer_place(layer),
                           "a surface takes radii up to %g times their median of %g, and particle %zu has %g",
                           MOST_RADIUS_RATIO, median, layer_source_row(layer, balls->rows[i]) + 1, radius);
        }
        balls->centers[i] = triple_scale(layer_center(layer, balls->rows[i]), 1 / balls->step);
        balls->radii[i] = (float)fmax(radius / balls->step, 1e-6);
        balls->largest = fmax(balls->largest, (double)balls->radii[i]);
    }
    return true;
}

Paint balls_paint(const Balls *balls, Triple point, const uint32_t *candidates, size_t count, uint32_t *row) {
    float distances[MOST_CANDIDATES];
    float least = INFINITY;
    *row = balls->rows[candidates[0]];
    for (size_t i = 0; i < count; i++) {
        Vec3 apart = narrow(triple_sub(point, balls->centers[candidates[i]]));
        distances[i] = sqrtf(dot(apart, apart)) - balls->radii[candidates[i]];
        if (distances[i] < least) {
            least = distances[i];
            *row = balls->rows[candidates[i]];
        }
    }
    Vec3 sum = splat(0.0f);
    float total = 0.0f;
    for (size_t i = 0; i < count; i++) {
        float nearness = greater(1.0f - (distances[i] - least) / (float)balls->blur, 0.0f);
        Paint paint = drawing_paint(balls->drawing, balls->rows[candidates[i]]);
        sum = along(sum, paint_tint(paint), nearness * nearness);
        total += nearness * nearness;
    }
    return paint_tinted(drawing_paint(balls->drawing, *row).material, widen(scale(sum, 1.0f / total)));
}

void balls_free(Balls *balls) {
    free(balls->centers);
    free(balls->radii);
    free(balls->rows);
    *balls = (Balls){0};
}
