#include "structure/point_grid.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static void find_cell(const PointGrid *grid, Triple point, int64_t cell[3]) {
    for (int axis = 0; axis < 3; axis++) {
        double place = floor(point.at[axis] / grid->reach);
        cell[axis] = fabs(place) < 1e18 ? (int64_t)place : 0;
    }
}

/* Neighbours along x get adjacent buckets, which keeps a search's loads together. */
static size_t bucket_of(const PointGrid *grid, const int64_t cell[3]) {
    uint64_t mixed = ((uint64_t)cell[1] * 0x9e3779b97f4a7c15U + (uint64_t)cell[2]) * 0xbf58476d1ce4e5b9U;
    return ((mixed >> 32) + (uint64_t)cell[0]) & grid->mask;
}

static size_t bucket_at(const PointGrid *grid, Triple point) {
    int64_t cell[3];
    find_cell(grid, point, cell);
    return bucket_of(grid, cell);
}

bool point_grid_make(PointGrid *grid, const Triple *points, size_t count, double reach, orbray_error *error) {
    size_t buckets = 64;
    while (buckets < count) {
        buckets *= 2;
    }
    *grid = (PointGrid){.points = points, .reach = reach, .mask = buckets - 1};
    if (!(grid->starts = array_zeroed(buckets + 1, sizeof(uint32_t), error)) ||
        !(grid->indices = array_new(count, sizeof(uint32_t), error))) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        grid->starts[bucket_at(grid, points[i])]++;
    }
    for (size_t bucket = 1; bucket <= buckets; bucket++) {
        grid->starts[bucket] += grid->starts[bucket - 1];
    }
    for (size_t i = count; i-- > 0;) {
        grid->indices[--grid->starts[bucket_at(grid, points[i])]] = (uint32_t)i;
    }
    return true;
}

void point_grid_free(PointGrid *grid) {
    free(grid->starts);
    free(grid->indices);
    *grid = (PointGrid){0};
}

Nearby nearby(const PointGrid *grid, Triple place) {
    Nearby near = {.last = UINT32_MAX, .grid = grid, .place = place};
    find_cell(grid, place, near.home);
    return near;
}

/* Two of the 27 cells can share a bucket, so a point counts only in its own cell. */
static bool is_in_cell(const Nearby *near, Triple point) {
    int64_t cell[3];
    find_cell(near->grid, point, cell);
    return memcmp(cell, near->cell, sizeof cell) == 0;
}

bool nearby_next(Nearby *near) {
    const PointGrid *grid = near->grid;
    for (;;) {
        while (near->at < near->end && grid->indices[near->at] <= near->last) {
            near->index = grid->indices[near->at++];
            Triple apart = triple_sub(grid->points[near->index], near->place);
            near->squared = triple_dot(apart, apart);
            if ((near->squared <= grid->reach * grid->reach || near->takes_all) &&
                is_in_cell(near, grid->points[near->index])) {
                return true;
            }
        }
        if (near->cells_visited == 27) {
            return false;
        }
        for (int axis = 0, digits = near->cells_visited++; axis < 3; axis++, digits /= 3) {
            near->cell[axis] = near->home[axis] + digits % 3 - 1;
        }
        size_t bucket = bucket_of(grid, near->cell);
        near->at = grid->starts[bucket];
        near->end = grid->starts[bucket + 1];
    }
}
