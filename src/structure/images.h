/* How any search for near points looks through periodic walls, in a cell of any tilt. The points are stored
 * as their images inside the cell, and the search starts from each image of its place that is within a margin
 * of the cell. structure/neighbors.h puts this together with a grid. */
#ifndef ORBRAY_STRUCTURE_IMAGES_H
#define ORBRAY_STRUCTURE_IMAGES_H

#include "model/cell.h"

enum { MOST_IMAGES = 4096 };

/* for (Images images = images_of(&lattice, place, margins); images_next(&images);) ... */
typedef struct Images {
    Triple place; /* of the image that was found */
    Triple cells; /* how far that is from the place itself */

    const Lattice *lattice;
    Triple start, first;
    int counts[3], steps[3];
} Images;

/* How many cells a point is from its image inside. */
static inline Triple image_cells_out(const Lattice *lattice, Triple point) {
    return lattice_cells(lattice, triple_sub(point, lattice->origin), floor);
}

static inline Triple image_inside(const Lattice *lattice, Triple point) {
    return lattice_shift(lattice, point, image_cells_out(lattice, point), -1);
}

/* The margins, in cells along each axis, that find every image of a point within `reach`. */
Triple margins_for_all(const Lattice *lattice, double reach);

/* The margins that find its nearest image, if that is within `reach`. They stop growing at about a cell. */
Triple margins_for_nearest(const Lattice *lattice, double reach);

/* Fails if the margins would give a place more than MOST_IMAGES. */
bool margins_check(Triple margins, double reach, orbray_error *error);

/* The margins must have passed that check. Without a periodic axis, the only image is the place itself. */
Images images_of(const Lattice *lattice, Triple place, Triple margins);

bool images_next(Images *images);

#endif
