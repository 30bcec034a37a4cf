/* Rays against ellipsoids, cones and convex polyhedra. Each is met in its own coordinates, where it lies in
 * the cube from -1 to 1. The ray is first moved to where it passes the centre, so the error depends on the
 * body's size and not on how far the ray came. */
#ifndef ORBRAY_KERNEL_BODY_H
#define ORBRAY_KERNEL_BODY_H

#include "kernel/sphere.h"

/* Distances along a line. It enters after it leaves, for a miss. */
typedef struct Interval {
    float enter, leave;
} Interval;

/* Where the body's own x, y and z point in the scene. */
KERNEL Frame body_axes(Body body) {
    float w = (float)body.turn[0];
    Vec3 v = vec3((float)body.turn[1], (float)body.turn[2], (float)body.turn[3]);
    Vec3 twice = scale(v, 2.0f / mad(w, w, dot(v, v)));
    Vec3 squares = mul(twice, v);
    Vec3 spin = scale(twice, w);
    Frame axes = {vec3(1.0f - squares.y - squares.z, mad(twice.x, v.y, spin.z), mad(twice.x, v.z, -spin.y)),
                  vec3(mad(twice.x, v.y, -spin.z), 1.0f - squares.x - squares.z, mad(twice.y, v.z, spin.x)),
                  vec3(mad(twice.x, v.z, spin.y), mad(twice.y, v.z, -spin.x), 1.0f - squares.x - squares.y)};
    return axes;
}

KERNEL Vec3 body_half_size(Body body) {
    return scale(vec3(half_float(body.size[0]), half_float(body.size[1]), half_float(body.size[2])),
                 body.radius);
}

/* The rows of the matrix that takes a vector of the scene into the body's coordinates. */
KERNEL Frame body_rows(Body body) {
    Frame axes = body_axes(body);
    Vec3 size = body_half_size(body);
    Frame rows = {scale(axes.x, 1.0f / size.x), scale(axes.y, 1.0f / size.y), scale(axes.z, 1.0f / size.z)};
    return rows;
}

KERNEL Sphere body_bound(Body body) {
    Sphere bound = {body.center, body.radius};
    return bound;
}

KERNEL const Halfspace *body_faces(const Geometry *geometry, const Solid *solid) {
    return geometry->faces + (solid->shape >> SHAPE_BITS);
}

KERNEL Interval ellipsoid_interval(Ray line) {
    float slowness = 1.0f / dot(line.direction, line.direction);
    float middle = -dot(line.origin, line.direction) * slowness;
    Vec3 gap = along(line.origin, line.direction, middle);
    float half_squared = (1.0f - dot(gap, gap)) * slowness;
    float half = copysignf(sqrtf(fabsf(half_squared)), half_squared);
    Interval interval = {middle - half, middle + half};
    return interval;
}

/* Keeps the part of the line on the inner side of a plane, given the line's height above it and its rate of
 * climb. */
KERNEL Interval interval_below(Interval interval, float height, float climb) {
    float crossing = -height / copysignf(greater(fabsf(climb), 1e-20f), climb);
    bool descends = float_bits(climb) >> 31;
    interval.enter = descends ? greater(interval.enter, crossing) : interval.enter;
    interval.leave = descends ? interval.leave : lesser(interval.leave, crossing);
    return interval;
}

/* How much a cone's radius grows for each unit of z. It is 1 at z = -1. */
KERNEL float cone_slope(Body body) {
    return 0.5f * half_float(body.tip) - 0.5f;
}

/* The quadratic describes a double cone. A line that is steeper than its sides leaves one half and enters the
 * other, and only the half in which the radius is positive counts. */
KERNEL Interval cone_interval(float slope, Ray line) {
    Vec3 from = vec3(line.origin.x, line.origin.y, mad(slope, line.origin.z + 1.0f, 1.0f));
    Vec3 step = vec3(line.direction.x, line.direction.y, slope * line.direction.z);
    Vec3 mirrored = vec3(step.x, step.y, -step.z);
    float a = dot(step, mirrored);
    float b = dot(from, mirrored);
    float c = dot(from, vec3(from.x, from.y, -from.z));
    a = copysignf(greater(fabsf(a), 1e-12f * dot(line.direction, line.direction)), a);
    float discriminant = mad(b, b, -a * c);
    float q = -b - copysignf(greater(safe_sqrt(discriminant), 1e-20f), b);
    Interval side = {q > 0.0f ? c / q : q / a, q > 0.0f ? q / a : c / q};
    if (a < 0.0f) {
        side.enter = step.z > 0.0f ? side.enter : -FAR_AWAY;
        side.leave = step.z > 0.0f ? FAR_AWAY : side.leave;
    } else if (discriminant < 0.0f) {
        side.enter = FAR_AWAY;
    }
    side = interval_below(side, line.origin.z - 1.0f, line.direction.z);
    return interval_below(side, -line.origin.z - 1.0f, -line.direction.z);
}

KERNEL Interval polyhedron_interval(const Halfspace *faces, uint32_t count, Ray line) {
    Interval interval = {-FAR_AWAY, FAR_AWAY};
    for (uint32_t i = 0; i < count && interval.enter < interval.leave; i++) {
        Halfspace face = faces[i];
        interval =
            interval_below(interval, halfspace_height(&face, line.origin), dot(face.normal, line.direction));
    }
    return interval;
}

/* The ray's line in the body's coordinates, starting where it passes the centre. */
KERNEL Ray body_line(Frame rows, Chord chord, Ray ray) {
    Ray line = {to_frame(rows, negate(chord.gap)), to_frame(rows, ray.direction)};
    return line;
}

KERNEL Interval body_interval(const Geometry *geometry, const Solid *solid, Body body, Ray line) {
    Shape shape = solid_shape(solid);
    return shape == SHAPE_ELLIPSOID ? ellipsoid_interval(line)
           : shape == SHAPE_CONE    ? cone_interval(cone_slope(body), line)
                                    : polyhedron_interval(body_faces(geometry, solid), body.face_count, line);
}

/* Measured from the ray's origin. */
KERNEL Interval body_passage(const Geometry *geometry, const Solid *solid, Ray ray) {
    Body body = solid->body;
    Chord chord = sphere_chord(body_bound(body), ray);
    Interval interval = {FAR_AWAY, -FAR_AWAY};
    if (chord.half_squared > 0.0f) {
        interval = body_interval(geometry, solid, body, body_line(body_rows(body), chord, ray));
        interval.enter += chord.middle;
        interval.leave += chord.middle;
    }
    return interval;
}

KERNEL bool body_contains(const Geometry *geometry, const Solid *solid, Vec3 point) {
    Ray ray = {point, vec3(0.48f, 0.6f, 0.64f)};
    Interval interval = body_passage(geometry, solid, ray);
    return interval.enter < 0.0f && interval.leave > 0.0f;
}

/* Of the faces that a line could pass outward in that direction, the one that the point lies on. */
KERNEL Vec3 polyhedron_normal(const Halfspace *faces, uint32_t count, Vec3 point, Vec3 outward) {
    Vec3 normal = outward;
    float highest = -FAR_AWAY;
    for (uint32_t i = 0; i < count; i++) {
        Halfspace face = faces[i];
        float height = halfspace_height(&face, point);
        if (height > highest && dot(face.normal, outward) > 0.0f) {
            highest = height;
            normal = face.normal;
        }
    }
    return normal;
}

KERNEL Vec3 cone_normal(float slope, Vec3 point, Vec3 outward) {
    float from_axis = sqrtf(mad(point.x, point.x, point.y * point.y));
    float over_side = from_axis - mad(slope, point.z + 1.0f, 1.0f);
    Vec3 side = vec3(point.x, point.y, -slope * greater(from_axis, 1e-12f));
    bool on_end =
        point.z * outward.z > 0.0f && (fabsf(point.z) - 1.0f > over_side || dot(side, outward) <= 0.0f);
    return on_end ? vec3(0.0f, 0.0f, copysignf(1.0f, point.z)) : side;
}

/* For a ray that hits. */
KERNEL Contact body_contact(const Geometry *geometry, const Solid *solid, Ray ray, bool from_inside) {
    Body body = solid->body;
    Frame rows = body_rows(body);
    Chord chord = sphere_chord(body_bound(body), ray);
    Ray line = body_line(rows, chord, ray);
    Interval interval = body_interval(geometry, solid, body, line);
    float beyond = clamped(from_inside ? interval.leave : interval.enter, -body.radius, body.radius);
    Vec3 inner = along(line.origin, line.direction, beyond);
    Vec3 outward = from_inside ? line.direction : negate(line.direction);
    Shape shape = solid_shape(solid);
    Vec3 normal = shape == SHAPE_ELLIPSOID ? inner
                  : shape == SHAPE_CONE
                      ? cone_normal(cone_slope(body), inner, outward)
                      : polyhedron_normal(body_faces(geometry, solid), body.face_count, inner, outward);
    Contact contact;
    contact.from_inside = from_inside;
    contact.distance = chord.middle + beyond;
    contact.normal = normalize(from_frame(rows, scale(normal, body.radius)));
    contact.point = add(body.center, along(negate(chord.gap), ray.direction, beyond));
    contact.slack = 4.0f * surface_slack(2.0f * body.radius, contact.point) +
                    ordering_slack(body.radius, contact.distance);
    return contact;
}

#endif
