/* The field is the colour field of Mueller, Charypar and Gross (2003): a sum of kernels, each divided by the
 * density at its particle, so that it is near 1 in the liquid however that is packed. A wide kernel makes
 * calm water flat, but would swell spray, so a particle with few neighbours gets a narrower one. */
#include "represent/liquid.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "structure/point_grid.h"

/* In radii. */
#define WIDE_SUPPORT 5.0f
#define LONE_SUPPORT 3.1f /* which leaves a drop as large as the particle's share of the liquid */

#define SHEET_DENSITY 5.0f /* that of one layer of particles; a lone one has 1, and the bulk 10 */
#define LEVEL 0.6f

enum {
    GROUP_SIZE = 32,
    MOST_CROWD = 100000 /* in 27 cells of the grid, where a liquid at rest has about 400 */
};

typedef struct Kernel {
    float support, weight;
} Kernel;

typedef struct Liquid {
    const Balls *particles;
    PointGrid grid;
    Kernel *kernels;
    atomic_bool is_crowded;
} Liquid;

double liquid_fineness(size_t count) {
    return count <= 30000 ? 0.5 : count <= 300000 ? 0.75 : 1;
}

/* Particles of one cell of the grid, which share a search for their neighbours. */
typedef struct Group {
    Nearby near;
    size_t count;
    float offsets[3][GROUP_SIZE]; /* from the first */
    float per_squared[GROUP_SIZE], densities[GROUP_SIZE];
} Group;

static Group group_from(const Liquid *liquid, size_t at, size_t end) {
    const Balls *particles = liquid->particles;
    const uint32_t *indices = liquid->grid.indices;
    Group group = {.near = nearby(&liquid->grid, particles->centers[indices[at]])};
    group.near.takes_all = true;
    for (; at < end && group.count < GROUP_SIZE; at++, group.count++) {
        Triple center = particles->centers[indices[at]];
        Nearby own = nearby(&liquid->grid, center);
        if (memcmp(own.home, group.near.home, sizeof own.home) != 0) {
            break;
        }
        for (int axis = 0; axis < 3; axis++) {
            group.offsets[axis][group.count] = (float)(center.at[axis] - group.near.place.at[axis]);
        }
        float support = WIDE_SUPPORT * particles->radii[indices[at]];
        group.per_squared[group.count] = 1.0f / (support * support);
    }
    return group;
}

static Lanes kernel_at(Lanes nearness) {
    return lanes_choose(nearness > 0.0f, nearness * nearness * nearness, (Lanes){0});
}

static bool sum_densities(const Liquid *liquid, Group *group) {
    size_t seen = 0;
    for (; seen < MOST_CROWD && nearby_next(&group->near); seen++) {
        Vec3 other = narrow(triple_sub(liquid->particles->centers[group->near.index], group->near.place));
        for (size_t i = 0; i < group->count; i += BLOCK_LANES) {
            Lanes x = lanes_load(&group->offsets[0][i]) - other.x,
                  y = lanes_load(&group->offsets[1][i]) - other.y;
            Lanes z = lanes_load(&group->offsets[2][i]) - other.z;
            Lanes nearness = 1.0f - (x * x + y * y + z * z) * lanes_load(&group->per_squared[i]);
            lanes_store(&group->densities[i], lanes_load(&group->densities[i]) + kernel_at(nearness));
        }
    }
    return seen < MOST_CROWD;
}

static void choose_kernels(void *context, size_t begin, size_t end) {
    Liquid *liquid = context;
    for (size_t at = begin; at < end && !liquid->is_crowded;) {
        Group group = group_from(liquid, at, end);
        if (!sum_densities(liquid, &group)) {
            liquid->is_crowded = true;
        }
        for (size_t i = 0; i < group.count; i++) {
            uint32_t particle = liquid->grid.indices[at++];
            float density = greater(group.densities[i], 1.0f);
            float company = lesser((density - 1.0f) / (SHEET_DENSITY - 1.0f), 1.0f);
            float support = LONE_SUPPORT + company * (WIDE_SUPPORT - LONE_SUPPORT);
            liquid->kernels[particle] =
                (Kernel){support * liquid->particles->radii[particle], 1.0f / density};
        }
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
                lanes_store(&samples->values[at],
                            lanes_load(&samples->values[at]) + kernel.weight * kernel_at(nearness));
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
                                                (double)WIDE_SUPPORT * particles->largest, error);
    if (ok) {
        parallel_for(threads, particles->count, 4096, choose_kernels, &liquid);
    }
    point_grid_free(&liquid.grid);
    ok =
        ok &&
        (!liquid.is_crowded ||
         fail_at(error, layer_place(particles->drawing->layer),
                 "over %d particles lie within a few of the largest radius, which is too many for a liquid's "
                 "surface; give a radius of half their spacing",
                 MOST_CROWD));
    Field field = {&liquid, particles->count, extent_of, fill, lattice_of_step(particles->step), particles};
    ok = ok && contour_find(&field, threads, skin, error);
    free(liquid.kernels);
    return ok;
}
