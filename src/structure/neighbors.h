/* Finds the points within a fixed reach of any place, also through the walls of a periodic cell. In a cell
 * that is narrower than twice the reach, a point is found once for each of its images in reach. */
#ifndef ORBRAY_STRUCTURE_NEIGHBORS_H
#define ORBRAY_STRUCTURE_NEIGHBORS_H

#include "structure/images.h"
#include "structure/point_grid.h"

typedef struct Neighbors {
    Lattice lattice;
    Triple margins;
    const Triple *points; /* the caller's, which must outlast this */
    Triple *inside;       /* their images in the cell; NULL if no axis is periodic */
    PointGrid grid;
} Neighbors;

/* A search in progress:  for (Neighbor next = neighbors_of(&neighbors, place); neighbor_next(&next);) ...
 * A search from one of the points finds that point too, at a distance of 0. */
typedef struct Neighbor {
    Nearby found; /* its `index` and `squared` are those of the point that was found */

    const Neighbors *neighbors;
    Images images;
} Neighbor;

/* `reach` is above 0, and a zeroed lattice has no walls. Free it even after a failure. */
bool neighbors_make(Neighbors *neighbors, const Triple *points, size_t count, double reach,
                    const Lattice *lattice, orbray_error *error);

void neighbors_free(Neighbors *neighbors);

Neighbor neighbors_of(const Neighbors *neighbors, Triple place);

bool neighbor_next(Neighbor *neighbor);

/* By how many cells the point that was found has to move to be in reach of the place. */
Triple neighbor_cells(const Neighbor *neighbor);

#endif
