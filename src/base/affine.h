/* An affine map of space, in double precision. */
#ifndef ORBRAY_BASE_AFFINE_H
#define ORBRAY_BASE_AFFINE_H

#include "base/triple.h"

/* Takes a point p to rows . p + shift. */
typedef struct Affine {
    Triple rows[3];
    Triple shift;
} Affine;

static inline Affine affine_identity(void) {
    return (Affine){{triple(1, 0, 0), triple(0, 1, 0), triple(0, 0, 1)}, triple(0, 0, 0)};
}

static inline Triple affine_vector(const Affine *map, Triple v) {
    return triple(triple_dot(map->rows[0], v), triple_dot(map->rows[1], v), triple_dot(map->rows[2], v));
}

static inline Triple affine_point(const Affine *map, Triple point) {
    return triple_along(affine_vector(map, point), map->shift, 1);
}

/* The map that applies `inner` first and `outer` after it. */
static inline Affine affine_compose(const Affine *outer, const Affine *inner) {
    Affine map = {.shift = affine_point(outer, inner->shift)};
    for (int row = 0; row < 3; row++) {
        for (int k = 0; k < 3; k++) {
            map.rows[row] = triple_along(map.rows[row], inner->rows[k], outer->rows[row].at[k]);
        }
    }
    return map;
}

/* It is negative for a map that mirrors, and 0 for one that flattens. */
static inline double affine_determinant(const Affine *map) {
    return triple_dot(map->rows[0], triple_cross(map->rows[1], map->rows[2]));
}

/* The determinant must not be 0. */
static inline Affine affine_inverse(const Affine *map) {
    Affine inverse;
    double determinant = affine_determinant(map);
    for (int k = 0; k < 3; k++) {
        Triple column = triple_cross(map->rows[(k + 1) % 3], map->rows[(k + 2) % 3]);
        for (int row = 0; row < 3; row++) {
            inverse.rows[row].at[k] = column.at[row] / determinant;
        }
    }
    inverse.shift = triple_scale(affine_vector(&inverse, map->shift), -1);
    return inverse;
}

/* The lengths that the map gives to a step along x, y and z. */
static inline Triple affine_stretches(const Affine *map) {
    Triple lengths;
    for (int k = 0; k < 3; k++) {
        lengths.at[k] = triple_length(triple(map->rows[0].at[k], map->rows[1].at[k], map->rows[2].at[k]));
    }
    return lengths;
}

/* Where a surface's normal points after the map. The result is not of unit length. */
static inline Triple affine_normal(const Affine *map, Triple normal) {
    const Triple *rows = map->rows;
    Triple turned = triple(triple_dot(triple_cross(rows[1], rows[2]), normal),
                           triple_dot(triple_cross(rows[2], rows[0]), normal),
                           triple_dot(triple_cross(rows[0], rows[1]), normal));
    return triple_scale(turned, copysign(1, affine_determinant(map)));
}

#endif
