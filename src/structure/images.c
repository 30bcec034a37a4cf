#include "structure/images.h"

Triple margins_for_all(const Lattice *lattice, double reach) {
    Triple margins;
    for (int axis = 0; axis < 3; axis++) {
        margins.at[axis] = lattice->periodic[axis] ? reach * triple_length(lattice->duals[axis]) : 0;
    }
    return margins;
}

/* The step to the nearest image goes at most half way along each periodic vector, or the next image would be
 * nearer. Its length in cells is a sum of those three projections, weighted by the products of the duals. */
Triple margins_for_nearest(const Lattice *lattice, double reach) {
    Triple margins = margins_for_all(lattice, reach);
    for (int axis = 0; axis < 3; axis++) {
        double bound = 1e-9; /* for rounding */
        for (int other = 0; other < 3; other++) {
            double length = triple_length(lattice->vectors[other]);
            double weight = fabs(triple_dot(lattice->duals[axis], lattice->duals[other]));
            bound += weight > 0 ? weight * length * (lattice->periodic[other] ? length / 2 : reach) : 0;
        }
        margins.at[axis] = fmin(margins.at[axis], bound);
    }
    return margins;
}

bool margins_check(Triple margins, double reach, orbray_error *error) {
    return (1 + 2 * margins.x) * (1 + 2 * margins.y) * (1 + 2 * margins.z) <= MOST_IMAGES ||
           fail_at(error, (Place){0}, "a distance of %g reaches more than %d images of the periodic cell",
                   reach, MOST_IMAGES);
}

Images images_of(const Lattice *lattice, Triple place, Triple margins) {
    Images images = {.lattice = lattice, .start = place, .counts = {1, 1, 1}, .steps = {-1, 0, 0}};
    for (int axis = 0; axis < 3; axis++) {
        double along = triple_dot(triple_sub(place, lattice->origin), lattice->duals[axis]);
        if (lattice->periodic[axis] && isfinite(along)) {
            double inside = along - floor(along);
            double first = ceil(-margins.at[axis] - inside);
            images.first.at[axis] = first - floor(along);
            images.counts[axis] = (int)(floor(1 + margins.at[axis] - inside) - first) + 1;
        }
    }
    return images;
}

bool images_next(Images *images) {
    int axis = 0;
    while (axis < 3 && images->steps[axis] + 1 >= images->counts[axis]) {
        axis++;
    }
    if (axis == 3) {
        return false;
    }
    images->steps[axis]++;
    while (axis-- > 0) {
        images->steps[axis] = 0;
    }
    images->cells =
        triple_along(images->first, triple(images->steps[0], images->steps[1], images->steps[2]), 1);
    images->place = lattice_shift(images->lattice, images->start, images->cells, 1);
    return true;
}
