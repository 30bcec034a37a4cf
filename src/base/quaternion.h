/* Turns in space as quaternions of unit length. */
#ifndef ORBRAY_BASE_QUATERNION_H
#define ORBRAY_BASE_QUATERNION_H

#include "base/affine.h"

typedef struct Quaternion {
    double w;
    Triple v;
} Quaternion;

static inline double quaternion_dot(Quaternion a, Quaternion b) {
    return a.w * b.w + triple_dot(a.v, b.v);
}

/* One that has no length, or is not finite, becomes no turn at all. */
static inline Quaternion quaternion_unit(Quaternion q) {
    double factor = 1 / sqrt(quaternion_dot(q, q));
    return isnormal(factor) ? (Quaternion){q.w * factor, triple_scale(q.v, factor)} : (Quaternion){.w = 1};
}

/* The turn by `inner` first and by `outer` after it. */
static inline Quaternion quaternion_compose(Quaternion outer, Quaternion inner) {
    Triple v = triple_along(triple_along(triple_cross(outer.v, inner.v), inner.v, outer.w), outer.v, inner.w);
    return (Quaternion){outer.w * inner.w - triple_dot(outer.v, inner.v), v};
}

static inline Triple quaternion_turn(Quaternion q, Triple vector) {
    Triple twice = triple_scale(triple_cross(q.v, vector), 2);
    return triple_along(triple_along(vector, twice, q.w), triple_cross(q.v, twice), 1);
}

/* The shortest turn that takes +z to a direction of any length. */
static inline Quaternion quaternion_from_z(Triple direction) {
    if (direction.x == 0 && direction.y == 0 && direction.z < 0) {
        return (Quaternion){0, triple(1, 0, 0)};
    }
    Triple unit = triple_unit(direction);
    return quaternion_unit((Quaternion){1 + unit.z, triple(-unit.y, unit.x, 0)});
}

/* The turn of a map that only turns, scales evenly and shifts. Each candidate is the answer times one of its
 * own components, so the longest is the most exact (Shepperd 1978). */
static inline Quaternion quaternion_of_map(const Affine *map) {
    double scale = triple_length(map->rows[0]);
    Triple x = triple_scale(map->rows[0], 1 / scale);
    Triple y = triple_scale(map->rows[1], 1 / scale);
    Triple z = triple_scale(map->rows[2], 1 / scale);
    Quaternion candidates[] = {{1 + x.x + y.y + z.z, triple(z.y - y.z, x.z - z.x, y.x - x.y)},
                               {z.y - y.z, triple(1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x)},
                               {x.z - z.x, triple(x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y)},
                               {y.x - x.y, triple(x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z)}};
    Quaternion best = candidates[0];
    for (int i = 1; i < 4; i++) {
        best =
            quaternion_dot(candidates[i], candidates[i]) > quaternion_dot(best, best) ? candidates[i] : best;
    }
    return quaternion_unit(best);
}

/* Turns at an even rate, by the shorter way. `share` may lie outside 0 to 1. */
static inline Quaternion quaternion_between(Quaternion from, Quaternion to, double share) {
    double cosine = quaternion_dot(from, to);
    double angle = fmax(acos(fmin(fabs(cosine), 1)), 1e-9);
    double of_from = sin((1 - share) * angle);
    double of_to = sin(share * angle) * copysign(1, cosine);
    return quaternion_unit((Quaternion){of_from * from.w + of_to * to.w,
                                        triple_along(triple_scale(from.v, of_from), to.v, of_to)});
}

#endif
