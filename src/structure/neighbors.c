#include "structure/neighbors.h"

#include <stdlib.h>

#include "base/memory.h"

bool neighbors_make(Neighbors *neighbors, const Triple *points, size_t count, double reach,
                    const Lattice *lattice, orbray_error *error) {
    *neighbors =
        (Neighbors){.lattice = *lattice, .margins = margins_for_all(lattice, reach), .points = points};
    if (lattice->periodic[0] || lattice->periodic[1] || lattice->periodic[2]) {
        if (!margins_check(neighbors->margins, reach, error) ||
            !(neighbors->inside = array_new(count, sizeof(Triple), error))) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            neighbors->inside[i] = image_inside(lattice, points[i]);
        }
    }
    return point_grid_make(&neighbors->grid, neighbors->inside ? neighbors->inside : points, count, reach,
                           error);
}

void neighbors_free(Neighbors *neighbors) {
    point_grid_free(&neighbors->grid);
    free(neighbors->inside);
    *neighbors = (Neighbors){0};
}

Neighbor neighbors_of(const Neighbors *neighbors, Triple place) {
    Neighbor neighbor = {.neighbors = neighbors,
                         .images = images_of(&neighbors->lattice, place, neighbors->margins)};
    images_next(&neighbor.images); /* there is always one */
    neighbor.found = nearby(&neighbors->grid, neighbor.images.place);
    return neighbor;
}

bool neighbor_next(Neighbor *neighbor) {
    while (!nearby_next(&neighbor->found)) {
        if (!images_next(&neighbor->images)) {
            return false;
        }
        uint32_t last = neighbor->found.last;
        neighbor->found = nearby(&neighbor->neighbors->grid, neighbor->images.place);
        neighbor->found.last = last;
    }
    return true;
}

Triple neighbor_cells(const Neighbor *neighbor) {
    const Neighbors *neighbors = neighbor->neighbors;
    Triple out = image_cells_out(&neighbors->lattice, neighbors->points[neighbor->found.index]);
    return triple_sub(triple_scale(out, -1), neighbor->images.cells);
}
