/* A ray made ready for box tests: it reaches the plane at `p` on an axis after p * inverse + offset. */
#ifndef ORBRAY_BACKEND_SLABS_H
#define ORBRAY_BACKEND_SLABS_H

#include "kernel/world.h"

typedef struct Slabs {
    Vec3 inverse;
    Vec3 offset;
} Slabs;

#define LEAST_DIVISOR 1e-18f

/* Finite even for 0, so that no infinities meet and make a NaN. */
KERNEL float finite_inverse(float value) {
    return 1.0f / copysignf(greater(fabsf(value), LEAST_DIVISOR), value);
}

KERNEL Slabs slabs_of(Ray ray) {
    Vec3 inverse = vec3(finite_inverse(ray.direction.x), finite_inverse(ray.direction.y),
                        finite_inverse(ray.direction.z));
    Slabs slabs = {inverse, negate(mul(ray.origin, inverse))};
    return slabs;
}

#endif
