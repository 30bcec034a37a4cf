/* The columns that say how each particle is turned. */
#ifndef ORBRAY_MODEL_ORIENTATION_H
#define ORBRAY_MODEL_ORIENTATION_H

#include "base/quaternion.h"
#include "model/particles.h"

/* It starts zeroed, which is no turn. */
typedef struct Orientation {
    const Column *columns[4]; /* a quaternion's w, x, y and z, or where the particle's own z points */
    int count;
} Orientation;

/* The names, with commas, of a quaternion that a known program writes and the particles have; or NULL. */
const char *orientation_usual_names(const Particles *particles);

/* `names` has commas, or is NULL for the usual ones. It is false, and gives no turn, unless they are three or
 * four columns of numbers. */
bool orientation_find(Orientation *orientation, const Particles *particles, const char *names);

static inline Quaternion orientation_at(const Orientation *orientation, size_t row) {
    const Column *const *columns = orientation->columns;
    return orientation->count == 4   ? quaternion_unit((Quaternion){column_value(columns[0], row),
                                                                    columns_triple(columns + 1, row)})
           : orientation->count == 3 ? quaternion_from_z(columns_triple(columns, row))
                                     : (Quaternion){.w = 1};
}

/* The columns must be a quaternion's, and hold doubles. */
void orientation_set(const Orientation *orientation, size_t row, Quaternion turn);

/* Turns the particles' quaternions as the map turns their centres. */
bool orientation_turn(Particles *particles, const char *names, const Affine *map, orbray_error *error);

#endif
