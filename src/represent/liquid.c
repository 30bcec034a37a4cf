/* The field is the colour field of Mueller, Charypar and Gross (2003): a sum of kernels, each divided by the
 * density at its particle, so that it is near 1 in the liquid however that is packed. A wide kernel makes
 * calm water flat, but would swell spray, so a particle with few neighbours gets a narrower one. */
#include "represent/liquid.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "structure/point_grid.h"

/* In radii. */
#define WIDE_SUPPORT 5.0
#define LONE_SUPPORT 3.1 /* which leaves a drop as large as the particle's share of the liquid */

#define SHEET_DENSITY 5.0 /* that of one layer of particles; a lone one has 1, and the bulk 10 */
#define LEVEL 0.6f

typedef struct Kernel {
    float support, weight;
} Kernel;

typedef struct Liquid {
    const Balls *particles;
    PointGrid grid;
    Kernel *kernels;
} Liquid;

double liquid_fineness(size_t count) {
    return count <= 30000 ? 0.5 : count <= 300000 ? 0.75 : 1;
}

/* They go in the grid's order, in which neighbours search the same memory. */
static void choose_kernels(void *context, size_t begin, size_t end) {
    const Liquid *liquid = context;
    const Balls *particles = liquid->particles;
    for (size_t at = begin; at < end; at++) {
        size_t i = liquid->grid.indices[at];
        double radius = (double)particles->radii[i], density = 0;
        double per_squared = 1 / (WIDE_SUPPORT * WIDE_SUPPORT * radius * radius);
        for (Nearby near = nearby(&liquid->grid, particles->centers[i]); nearby_next(&near);) {
            double nearness = 1 - near.squared * per_squared;
            density += nearness > 0 ? nearness * nearness * nearness : 0;
        }
        double company = fmin((density - 1) / (SHEET_DENSITY - 1), 1);
        liquid->kernels[i] = (Kernel){
            (float)(radius * (LONE_SUPPORT + company * (WIDE_SUPPORT - LONE_SUPPORT))), (float)(1 / density)};
    }
}

static Extent extent_of(const void *context, size_t item) {
    const Liquid *liquid = context;
    return extent_of_ball(liquid->particles->centers[item], (double)liquid->kernels[item].support);
}

/* `spare` keeps the nearness of the owner. */
static void add_particle(uint32_t particle, Kernel kernel, const Patch *restrict patch,
                         Samples *restrict samples) {
    const float(*offsets)[BLOCK_SIDE] = patch->offsets;
    float per_squared = 1.0f / (kernel.support * kernel.support);
    for (int z = patch->begin[2]; z < patch->end[2]; z++) {
        for (int y = patch->begin[1]; y < patch->end[1]; y++) {
            float on_row =
                1.0f - (offsets[1][y] * offsets[1][y] + offsets[2][z] * offsets[2][z]) * per_squared;
            for (int x = patch->begin[0]; on_row > 0.0f && x < patch->end[0]; x += BLOCK_LANES) {
                size_t at = block_index(x, y, z);
                Lanes dx = lanes_load(&offsets[0][x]);
                Lanes nearness = on_row - dx * dx * per_squared;
                Lanes share = lanes_choose(nearness > 0.0f, nearness * nearness * nearness, (Lanes){0});
                lanes_store(&samples->values[at], lanes_load(&samples->values[at]) + kernel.weight * share);
                keep_greater(&samples->spare[at], &samples->owners[at], nearness, particle);
            }
        }
    }
}

static void fill(const void *context, const Block *block, Samples *samples) {
    const Liquid *liquid = context;
    samples_clear(samples, -LEVEL, 0.0f);
    for (const uint32_t *item = block->items; item < block->items + block->item_count; item++) {
        Patch patch;
        block_patch(block, extent_of(liquid, *item), liquid->particles->centers[*item], &patch);
        add_particle(*item, liquid->kernels[*item], &patch, samples);
    }
}

bool liquid_find(const Balls *particles, Skin *skin, orbray_error *error) {
    int threads = particles->drawing->from->threads;
    Liquid liquid = {.particles = particles, .kernels = array_new(particles->count, sizeof(Kernel), error)};
    bool ok = liquid.kernels && point_grid_make(&liquid.grid, particles->centers, particles->count,
                                                WIDE_SUPPORT * particles->largest, error);
    if (ok) {
        parallel_for(threads, particles->count, 4096, choose_kernels, &liquid);
    }
    point_grid_free(&liquid.grid);
    Field field = {&liquid, particles->count, extent_of, fill, lattice_of_step(particles->step), particles};
    ok = ok && contour_find(&field, threads, skin, error);
    free(liquid.kernels);
    return ok;
}
