/* Three doubles: a point or direction in the user's units, or a linear colour. */
#ifndef ORBRAY_BASE_TRIPLE_H
#define ORBRAY_BASE_TRIPLE_H

#include <math.h>
#include <stdbool.h>

#define RADIANS_PER_DEGREE (M_PI / 180.0)

typedef union Triple {
    struct {
        double x, y, z;
    };
    double at[3];
} Triple;

static inline Triple triple(double x, double y, double z) {
    return (Triple){.at = {x, y, z}};
}

static inline Triple triple_from(const double values[3]) {
    return triple(values[0], values[1], values[2]);
}

static inline Triple triple_scale(Triple v, double factor) {
    return triple(v.x * factor, v.y * factor, v.z * factor);
}

/* from + direction * distance */
static inline Triple triple_along(Triple from, Triple direction, double distance) {
    return triple(from.x + direction.x * distance, from.y + direction.y * distance,
                  from.z + direction.z * distance);
}

static inline Triple triple_sub(Triple a, Triple b) {
    return triple(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline double triple_dot(Triple a, Triple b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Triple triple_cross(Triple a, Triple b) {
    return triple(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline double triple_length(Triple v) {
    return hypot(hypot(v.x, v.y), v.z);
}

static inline Triple triple_unit(Triple v) {
    double length = triple_length(v);
    return triple(v.x / length, v.y / length, v.z / length);
}

static inline double triple_largest(Triple v) {
    return fmax(fmax(v.x, v.y), v.z);
}

#endif
