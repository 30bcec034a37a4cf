#include "formats/grids/grid_frame.h"

#include "base/memory.h"

#define LEAST_OPENNESS 1e-3 /* a cell's volume, as a share of that of a box with its edges */
#define MOST_STRETCH 1e3    /* of one step over another */
#define FARTHEST 1e12

bool grid_check(const double counts[3], double sets, const Affine *placement, Place place,
                orbray_error *error) {
    if (counts[0] * counts[1] * counts[2] * sets > (double)MAX_GRID_VALUES) {
        return fail_at(error, place, "a grid of %.0f x %.0f x %.0f points%s passes the limit of %zu values",
                       counts[0], counts[1], counts[2], sets > 1 ? ", with several values at each," : "",
                       MAX_GRID_VALUES);
    }
    Triple steps = affine_stretches(placement);
    double longest = triple_largest(steps), shortest = fmin(fmin(steps.x, steps.y), steps.z);
    if (!(fabs(affine_determinant(placement)) > LEAST_OPENNESS * steps.x * steps.y * steps.z)) {
        return fail_at(error, place, "the grid's three steps span no volume");
    }
    return (longest < MOST_STRETCH * shortest && longest < FARTHEST && shortest > 1 / FARTHEST &&
            triple_length(placement->shift) < FARTHEST) ||
           fail_at(error, place,
                   "a grid cannot have steps of %g, %g and %g angstrom and start %g from the origin", steps.x,
                   steps.y, steps.z, triple_length(placement->shift));
}

bool grid_frame_begin(Particles *particles, size_t count, orbray_error *error) {
    particles->count = count;
    particles->kind = PARTICLES_MOLECULE;
    particles->is_unit_certain = true;
    return particles_add(particles, "x", COLUMN_F64, error) &&
           particles_add(particles, "y", COLUMN_F64, error) &&
           particles_add(particles, "z", COLUMN_F64, error) &&
           (particles->grid = array_zeroed(1, sizeof(Grid), error));
}
