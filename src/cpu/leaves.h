/* The kernel's tests of spheres and triangles on eight lanes: eight primitives and one ray, or one primitive
 * and eight rays. They round as the kernel does, so the trees find what testing every primitive would. */
#ifndef ORBRAY_CPU_LEAVES_H
#define ORBRAY_CPU_LEAVES_H

#include "cpu/lanes.h"

/* ---- Spheres ---- */

typedef struct WideChord {
    WideVec3 to_center;
    Lanes middle, half_squared;
} WideChord;

/* As sphere_chord(). */
KERNEL WideChord wide_chord(const SphereLeaf *spheres, WideVec3 origin, WideVec3 direction) {
    WideVec3 to_center = wide_sub((WideVec3){spheres->x, spheres->y, spheres->z}, origin);
    Lanes middle = wide_dot(to_center, direction);
    WideVec3 gap = wide_along(to_center, direction, -middle);
    return (WideChord){to_center, middle, lanes_mad(spheres->radius, spheres->radius, -wide_dot(gap, gap))};
}

/* As sphere_distance(), but infinite for a miss. */
KERNEL Lanes wide_distance(WideChord chord, Lanes radius) {
    Lanes zero = lanes_splat(0.0f);
    Lanes half = lanes_sqrt(lanes_greater(chord.half_squared, zero));
    Ints starts_inside = lanes_below(wide_dot(chord.to_center, chord.to_center), radius * radius);
    Lanes distance = chord.middle + lanes_choose(starts_inside, half, -half);
    Ints hits = lanes_below(zero, chord.half_squared) & lanes_below(zero, distance);
    return lanes_choose(hits, distance, lanes_splat(INFINITY));
}

/* The spheres that the ray's line passes through, and not wholly behind its origin. */
KERNEL uint32_t wide_candidates(WideChord chord, Lanes radius) {
    return lanes_where(lanes_below(lanes_splat(0.0f), chord.half_squared) &
                       lanes_at_most(-chord.middle, radius));
}

KERNEL Sphere leaf_sphere(const SphereLeaf *leaf, size_t lane) {
    return (Sphere){{leaf->x[lane], leaf->y[lane], leaf->z[lane]}, leaf->radius[lane]};
}

/* ---- Solids ---- */

/* The capsules that may lie on the ray before `limit`, with room for rounding. Seen along the ray, each is a
 * line segment that must come within its radius of the ray's origin. */
KERNEL Ints wide_capsules_near(WideVec3 center, WideVec3 to_end, Lanes radius, WideVec3 origin,
                               WideVec3 direction, Lanes limit) {
    WideVec3 to_center = wide_sub(center, origin);
    Lanes middle = wide_dot(to_center, direction);
    Lanes climb = wide_dot(to_end, direction);
    WideVec3 aside = wide_along(to_center, direction, -middle);
    WideVec3 drift = wide_along(to_end, direction, -climb);
    Lanes share = wide_dot(aside, drift) / (wide_dot(drift, drift) + 1e-30f);
    WideVec3 gap =
        wide_along(aside, drift, -lanes_min(lanes_max(share, lanes_splat(-1.0f)), lanes_splat(1.0f)));
    radius = lanes_mad(lanes_absolute(middle), lanes_splat(0x1p-19f), radius);
    Lanes depth = lanes_absolute(climb) + radius;
    return lanes_at_most(wide_dot(gap, gap), radius * radius) & lanes_at_most(-middle, depth) &
           lanes_at_most(middle - depth, limit);
}

/* ---- Triangles ---- */

typedef struct WideVec2 {
    Lanes x, y;
} WideVec2;

typedef struct WideShear {
    WideVec3 x, y;
} WideShear;

KERNEL WideVec3 wide_choose(Ints truths, WideVec3 yes, WideVec3 no) {
    return (WideVec3){lanes_choose(truths, yes.x, no.x), lanes_choose(truths, yes.y, no.y),
                      lanes_choose(truths, yes.z, no.z)};
}

/* As shear_of(). */
KERNEL WideShear wide_shear(WideVec3 direction) {
    Lanes zero = lanes_splat(0.0f);
    WideVec3 size = {lanes_absolute(direction.x), lanes_absolute(direction.y), lanes_absolute(direction.z)};
    Ints along_x = lanes_at_most(lanes_max(size.y, size.z), size.x);
    Ints along_z = ~along_x & lanes_at_most(size.y, size.z);
    WideVec3 around_y = {-direction.z, zero, direction.x};
    return (WideShear){wide_choose(along_x, around_y, (WideVec3){zero, direction.z, -direction.y}),
                       wide_choose(along_z, around_y, (WideVec3){direction.y, -direction.x, zero})};
}

/* As shear_project(). */
KERNEL WideVec2 wide_project(WideShear shear, WideVec3 origin, WideVec3 point) {
    WideVec3 from_origin = wide_sub(point, origin);
    return (WideVec2){wide_dot(from_origin, shear.x), wide_dot(from_origin, shear.y)};
}

/* As edge_side(). */
KERNEL Lanes wide_side(WideVec2 from, WideVec2 to) {
    return from.x * to.y - from.y * to.x;
}

/* As sides_agree(). */
KERNEL Ints wide_sides_agree(Lanes a, Lanes b, Lanes c) {
    Lanes zero = lanes_splat(0.0f);
    return lanes_at_most(zero, lanes_min(lanes_min(a, b), c)) ^
           lanes_at_most(lanes_max(lanes_max(a, b), c), zero);
}

/* As triangle_plane_distance(), but infinite for a miss and in the lanes that are not `crossed`. */
KERNEL Lanes wide_plane_distance(WideVec3 a, WideVec3 b, WideVec3 c, WideVec3 origin, WideVec3 direction,
                                 Ints crossed) {
    WideVec3 u = wide_sub(b, a);
    WideVec3 v = wide_sub(c, a);
    WideVec3 normal = {lanes_difference_of_products(u.y, v.z, u.z, v.y),
                       lanes_difference_of_products(u.z, v.x, u.x, v.z),
                       lanes_difference_of_products(u.x, v.y, u.y, v.x)};
    Lanes distance = wide_dot(normal, wide_sub(a, origin)) / wide_dot(normal, direction);
    Ints hits =
        crossed & lanes_below(lanes_splat(0.0f), distance) & lanes_below(distance, lanes_splat(FAR_AWAY));
    return lanes_choose(hits, distance, lanes_splat(INFINITY));
}

/* The triangles that the ray's line passes through, as quad_halves_crossed() finds them. */
KERNEL Ints leaf_triangles_crossed(const QuadLeaf *leaf, Vec3 origin, Shear shear) {
    WideShear wide = {wide_splat(shear.x), wide_splat(shear.y)};
    WideVec2 first = wide_project(wide, wide_splat(origin), leaf->corners[0]);
    WideVec2 second = wide_project(wide, wide_splat(origin), leaf->corners[1]);
    WideVec2 third = {lanes_swap_pairs(first.x), lanes_swap_pairs(first.y)};
    return wide_sides_agree(wide_side(first, second), wide_side(second, third), wide_side(third, first));
}

KERNEL WideVec3 wide_interleave(WideVec3 even, WideVec3 odd) {
    return (WideVec3){lanes_interleave(even.x, odd.x), lanes_interleave(even.y, odd.y),
                      lanes_interleave(even.z, odd.z)};
}

/* The corners are put back in the order of quad_triangle(), since rounding depends on it. */
KERNEL Lanes leaf_triangle_distances(const QuadLeaf *leaf, Ray ray, Ints crossed) {
    WideVec3 first = leaf->corners[0];
    WideVec3 third = wide_swap_pairs(first);
    return wide_plane_distance(wide_interleave(first, third), wide_interleave(leaf->corners[1], first),
                               wide_interleave(third, leaf->corners[1]), wide_splat(ray.origin),
                               wide_splat(ray.direction), crossed);
}

KERNEL Triangle leaf_triangle(const QuadLeaf *leaf, uint32_t lane) {
    /* By address, since the compiler would branch on the half. */
    const WideVec3 *rows = leaf->corners;
    uint32_t half = lane & 1;
    return (Triangle){wide_lane(rows, lane - half), wide_lane(rows + 1 - half, lane),
                      wide_lane(rows + half, lane | 1)};
}

#endif
