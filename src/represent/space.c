#include "represent/space.h"

#include <stdatomic.h>

#include "base/quantile.h"
#include "base/threads.h"

Space space_choose(const Layers *layers) {
    double values[4][SAMPLE_SIZE];
    size_t size = sample_size(layers->sphere_count, SAMPLE_SIZE);
    size_t radii = 0;
    const Layer *layer = layers->items;
    for (size_t i = 0; i < size; i++) {
        size_t index = sample_index(i, size, layers->sphere_count);
        while (index >= layer->first + layer->count) {
            layer++;
        }
        Triple center = layer_center(layer, index - layer->first);
        for (int axis = 0; axis < 3; axis++) {
            values[axis][i] = center.at[axis];
        }
        values[3][radii] = layer_radius(layer, index - layer->first);
        radii += isnormal(values[3][radii]) != 0;
    }
    Space space = {.unit = radii ? quantile(values[3], radii, 0.5) : 1};
    for (int axis = 0; size && axis < 3; axis++) {
        /* Of two middle values, the one nearer to zero: the other may be a huge ground sphere's. */
        double lower = quantile(values[axis], size, 0.5);
        double upper = values[axis][size / 2];
        space.origin.at[axis] = fabs(lower) < fabs(upper) ? lower : upper;
    }
    return space;
}

typedef struct Placing {
    const Space *space;
    const Layer *layer;
    Sphere *spheres;
    atomic_size_t lost, unseen;
} Placing;

static void place_rows(void *context, size_t begin, size_t end) {
    Placing *placing = context;
    const Layer *layer = placing->layer;
    size_t unseen = 0;
    for (size_t row = begin; row < end; row++) {
        Triple center = space_enter(placing->space, layer_center(layer, row));
        double radius = layer_radius(layer, row) / placing->space->unit;
        unseen += radius == 0;
        Sphere *sphere = &placing->spheres[layer->first + row];
        if (fabs(center.x) + fabs(center.y) + fabs(center.z) + radius < SPACE_REACH) {
            *sphere = (Sphere){narrow(center), (float)radius};
        } else {
            *sphere = (Sphere){{0.0f, 0.0f, 0.0f}, 0.0f};
            placing->lost++;
        }
    }
    placing->unseen += unseen;
}

void space_place(const Space *space, const Layers *layers, Sphere *spheres, int threads, Notices notices) {
    for (size_t i = 0; i < layers->count; i++) {
        Placing placing = {space, &layers->items[i], spheres, 0, 0};
        parallel_for(threads, placing.layer->count, 1 << 16, place_rows, &placing);
        if (placing.unseen && !placing.layer->presence) {
            notify_at(notices, layer_place(placing.layer),
                      "%zu of the particles have a radius of 0, and do not show", (size_t)placing.unseen);
        }
        if (placing.lost) {
            notify_at(notices, layer_place(placing.layer),
                      "left out %zu spheres that reach more than %g radii from the rest",
                      (size_t)placing.lost, SPACE_REACH);
        }
    }
}

Axes axes_around(Triple up) {
    up = triple_unit(up);
    Triple toward = fabs(up.x) < 0.9 ? triple(1, 0, 0) : triple(0, 1, 0);
    Triple right = triple_unit(triple_along(toward, up, -triple_dot(toward, up)));
    return (Axes){right, triple_cross(up, right), up};
}
