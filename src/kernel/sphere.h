/* Rays against spheres, by the perpendicular-distance form (Haines et al. 2019, "Precision Improvements
 * for Ray/Sphere Intersection"), which holds at distances where the textbook discriminant is noise. */
#ifndef ORBRAY_KERNEL_SPHERE_H
#define ORBRAY_KERNEL_SPHERE_H

#include "kernel/hit.h"

/* The ray's line passes the centre at distance `middle`, where `gap` leads on to the centre. */
typedef struct Chord {
    Vec3 gap;
    float middle;
    float half_squared; /* of the chord's length; not positive for a miss */
} Chord;

KERNEL Chord sphere_chord(Sphere sphere, Ray ray) {
    Vec3 to_center = sub(sphere.center, ray.origin);
    Chord chord;
    chord.middle = dot(to_center, ray.direction);
    chord.gap = along(to_center, ray.direction, -chord.middle);
    chord.half_squared = mad(sphere.radius, sphere.radius, -dot(chord.gap, chord.gap));
    return chord;
}

/* The same where the centre lies ahead. Where it lies behind, `half_squared` is positive only if the ray
 * starts inside, so this rules out the sphere that a ray has just left for one more instruction. */
KERNEL Chord sphere_chord_ahead(Sphere sphere, Ray ray) {
    Vec3 to_center = sub(sphere.center, ray.origin);
    Chord chord;
    chord.middle = greater(dot(to_center, ray.direction), 0.0f);
    chord.gap = along(to_center, ray.direction, -chord.middle);
    chord.half_squared = mad(sphere.radius, sphere.radius, -dot(chord.gap, chord.gap));
    return chord;
}

KERNEL bool sphere_contains(Sphere sphere, Vec3 point) {
    Vec3 to_center = sub(sphere.center, point);
    return mad(sphere.radius, sphere.radius, -dot(to_center, to_center)) > 0.0f;
}

/* The distance to the surface, or FAR_AWAY. Where the ray starts picks the root, since that is known more
 * exactly than the sign of a root near zero. */
KERNEL float sphere_distance(Sphere sphere, Ray ray) {
    Chord chord = sphere_chord(sphere, ray);
    if (!(chord.half_squared > 0.0f)) {
        return FAR_AWAY;
    }
    float half = sqrtf(chord.half_squared);
    float distance = chord.middle + (sphere_contains(sphere, ray.origin) ? half : -half);
    return distance > 0.0f ? distance : FAR_AWAY;
}

/* Twice the rounding error of a point rebuilt on a sphere. */
KERNEL float surface_slack(float radius, Vec3 point) {
    return mad(radius, 0x1p-21f, largest(absolute(point)) * 0x1p-22f);
}

/* Of two surfaces that nearly coincide, rounding can pick the one that lies just under the other, the more so
 * the farther the ray came. This much more slack clears that, up to a share of the radius that is too small
 * to see. */
KERNEL float ordering_slack(float radius, float distance) {
    return greater(lesser(0x1p-21f * distance, 0x1p-10f * radius), 0.0f);
}

/* For a ray that hits. The point is rebuilt from the normal, so its error depends on the sphere and not on
 * how far the ray came. */
KERNEL Contact sphere_contact(Sphere sphere, Ray ray, bool from_inside) {
    Chord chord = sphere_chord(sphere, ray);
    float half = safe_sqrt(chord.half_squared);
    half = from_inside ? half : -half;
    Contact contact;
    contact.from_inside = from_inside;
    contact.distance = chord.middle + half;
    contact.normal = normalize(along(negate(chord.gap), ray.direction, half));
    contact.point = along(sphere.center, contact.normal, sphere.radius);
    contact.slack =
        surface_slack(sphere.radius, contact.point) + ordering_slack(sphere.radius, contact.distance);
    return contact;
}

#endif
