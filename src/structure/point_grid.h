/* Finds the points within a fixed reach of any place, in a time that does not grow with their number. The
 * grid is hashed, so its memory does not depend on how far the points spread. */
#ifndef ORBRAY_STRUCTURE_POINT_GRID_H
#define ORBRAY_STRUCTURE_POINT_GRID_H

#include <stdint.h>

#include "base/error.h"
#include "base/triple.h"

typedef struct PointGrid {
    const Triple *points; /* the caller's, which must outlast the grid */
    double reach;
    uint32_t *starts;  /* by bucket, its first place in `indices`; and last, where they all end */
    uint32_t *indices; /* of points, ascending in each bucket */
    size_t mask;
} PointGrid;

/* A search in progress:  for (Nearby near = nearby(&grid, place); nearby_next(&near);) ... */
typedef struct Nearby {
    uint32_t index; /* of the point that was found */
    double squared; /* its distance, squared */
    uint32_t last;  /* the caller may lower it to skip the later points, and so meet each pair once */
    bool takes_all; /* the caller may set it to get all that is in the 27 cells, which serves any place in
                       `home` */

    const PointGrid *grid;
    Triple place;
    int64_t home[3], cell[3];
    int cells_visited;
    uint32_t at, end;
} Nearby;

/* `reach` is above 0. Free the grid even after a failure. */
bool point_grid_make(PointGrid *grid, const Triple *points, size_t count, double reach, orbray_error *error);

void point_grid_free(PointGrid *grid);

Nearby nearby(const PointGrid *grid, Triple place);

/* Finds each point within reach once, in an order that depends only on the points. */
bool nearby_next(Nearby *near);

#endif
