/* Rays against capsules. A capsule is swept by a ball, so each question about it becomes one about a sphere.
 */
#ifndef ORBRAY_KERNEL_CAPSULE_H
#define ORBRAY_KERNEL_CAPSULE_H

#include "kernel/sphere.h"

KERNEL Sphere capsule_ball_at(Capsule capsule, float height) {
    Sphere ball = {
        along(capsule.center, capsule.axis, clamped(height, -capsule.half_length, capsule.half_length)),
        capsule.radius};
    return ball;
}

/* A ray enters a capsule where it enters one of its balls, and leaves likewise.
 * This is that ball, for a `side` of -1 or 1. */
KERNEL Sphere capsule_ball(Capsule capsule, Ray ray, float side) {
    Vec3 from = sub(ray.origin, capsule.center);
    float height = dot(from, capsule.axis);
    float climb = dot(ray.direction, capsule.axis);
    Vec3 aside = along(from, capsule.axis, -height);
    Vec3 drift = along(ray.direction, capsule.axis, -climb);
    float slowness = 1.0f / greater(dot(drift, drift), 1e-12f);
    float middle = -dot(aside, drift) * slowness;
    Vec3 gap = along(aside, drift, middle);
    float half = safe_sqrt(mad(capsule.radius, capsule.radius, -dot(gap, gap)) * slowness);
    return capsule_ball_at(capsule, mad(mad(side, half, middle), climb, height));
}

/* The ball that is nearest to a point. */
KERNEL Sphere capsule_ball_near(Capsule capsule, Vec3 point) {
    return capsule_ball_at(capsule, dot(sub(point, capsule.center), capsule.axis));
}

#endif
