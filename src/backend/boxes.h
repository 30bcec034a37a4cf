/* The boxes from which both back ends build the box tree, which holds everything but the spheres.
 *
 * A long, thin triangle that lies aslant fills almost none of its box, and CAD programs write thousands side
 * by side, so that a ray would be inside hundreds of boxes at once. Such a quad goes into the tree several
 * times, each time with the box of one slice of it (Ernst and Greiner 2007, "Early Split Clipping for
 * Bounding Volume Hierarchies"). */
#ifndef ORBRAY_BACKEND_BOXES_H
#define ORBRAY_BACKEND_BOXES_H

#include "kernel/body.h"
#include "kernel/mesh.h"

enum { MOST_SLICES = 64 };

/* A quad is sliced until the boxes' area is about this many times the least that they could have. */
#define SLICE_WASTE 4.0f

typedef struct Box {
    Vec3 low, high;
} Box;

KERNEL Box box_at(Vec3 point) {
    Box box = {point, point};
    return box;
}

KERNEL Box box_empty(void) {
    Box box = {splat(FAR_AWAY), splat(-FAR_AWAY)};
    return box;
}

KERNEL Box box_join(Box a, Box b) {
    Box box = {vec3(lesser(a.low.x, b.low.x), lesser(a.low.y, b.low.y), lesser(a.low.z, b.low.z)),
               vec3(greater(a.high.x, b.high.x), greater(a.high.y, b.high.y), greater(a.high.z, b.high.z))};
    return box;
}

/* Widened by `reach`, and by a few roundings of its own coordinates. */
KERNEL Box box_widened(Box box, Vec3 reach) {
    reach = along(reach, add(absolute(box.low), absolute(box.high)), 0x1p-22f);
    Box wide = {sub(box.low, reach), add(box.high, reach)};
    return wide;
}

/* It holds the cone's two ends, which are ellipses. */
KERNEL Box cone_box(Body body) {
    Frame axes = body_axes(body);
    Vec3 size = body_half_size(body);
    Vec3 squares = along(scale(mul(axes.x, axes.x), size.x * size.x), mul(axes.y, axes.y), size.y * size.y);
    Vec3 wide = vec3(sqrtf(squares.x), sqrtf(squares.y), sqrtf(squares.z));
    Vec3 margin = splat(1e-4f * body.radius);
    return box_join(
        box_widened(box_at(along(body.center, axes.z, -size.z)), add(wide, margin)),
        box_widened(box_at(along(body.center, axes.z, size.z)), along(margin, wide, half_float(body.tip))));
}

/* An ellipsoid's is exact. A polyhedron's holds its own box, as far as that lies in its sphere. */
KERNEL Box body_box(const Solid *solid) {
    Frame axes = body_axes(solid->body);
    Vec3 size = body_half_size(solid->body);
    Frame squares = {mul(axes.x, axes.x), mul(axes.y, axes.y), mul(axes.z, axes.z)};
    Frame lengths = {absolute(axes.x), absolute(axes.y), absolute(axes.z)};
    Vec3 round = from_frame(squares, mul(size, size));
    Vec3 square = from_frame(lengths, size);
    float radius = solid->body.radius;
    Vec3 reach = solid_shape(solid) == SHAPE_ELLIPSOID
                     ? vec3(sqrtf(round.x), sqrtf(round.y), sqrtf(round.z))
                     : vec3(lesser(square.x, radius), lesser(square.y, radius), lesser(square.z, radius));
    return box_widened(box_at(solid->body.center), add(reach, splat(1e-4f * radius)));
}

KERNEL Box solid_box(const Solid *solid) {
    if (solid->shape != SHAPE_CAPSULE) {
        return solid_shape(solid) == SHAPE_CONE ? cone_box(solid->body) : body_box(solid);
    }
    Capsule capsule = solid->capsule;
    Vec3 reach = along(splat(capsule.radius), absolute(capsule.axis), capsule.half_length);
    return box_widened(box_at(capsule.center), scale(reach, 1.0001f));
}

/* `inner` is the box of the instance's mesh. */
KERNEL Box instance_box(const Instance *instance, Box inner) {
    Frame axes = instance_axes(instance);
    Frame sizes = {absolute(axes.x), absolute(axes.y), absolute(axes.z)};
    Vec3 center = scale(add(inner.low, inner.high), 0.5f);
    Vec3 half = along(scale(sub(inner.high, inner.low), 0.5001f), absolute(center), 1e-4f);
    return box_widened(box_at(add(instance->origin, from_frame(axes, center))), from_frame(sizes, half));
}

KERNEL Box quad_box(QuadCorners quad) {
    return box_join(box_join(box_at(quad.a), box_at(quad.b)), box_join(box_at(quad.c), box_at(quad.d)));
}

/* Into how many slices a quad goes: from 1 to `most`. Ever finer boxes would have the area of its shadows
 * along the three axes. */
KERNEL uint32_t quad_slices(QuadCorners quad, uint32_t most) {
    Box box = quad_box(quad);
    Vec3 size = sub(box.high, box.low);
    Vec3 diagonal = sub(quad.c, quad.a);
    Vec3 shadows =
        add(absolute(cross(sub(quad.b, quad.a), diagonal)), absolute(cross(diagonal, sub(quad.d, quad.a))));
    float area = mad(size.x, size.y, size.z * (size.x + size.y));
    float wanted = area / (0.5f * SLICE_WASTE * (shadows.x + shadows.y + shadows.z));
    return (uint32_t)clamped(wanted, 1.0f, (float)most);
}

/* The number of boxes that a tree over so many primitives may have. A builder halves the `most` of
 * quad_slices() until they fit. */
static inline size_t box_budget(size_t primitives) {
    return primitives + (primitives / 8 > 1 << 20 ? primitives / 8 : 1 << 20);
}

/* Joins to the box the part of an edge that lies between two planes across `axis`. */
KERNEL Box box_with_edge(Box box, Vec3 from, Vec3 to, Vec3 axis, float low, float high) {
    float start = dot(from, axis);
    float end = dot(to, axis);
    if (greater(start, end) < low || lesser(start, end) > high) {
        return box;
    }
    float first = start == end ? 0.0f : (clamped(start, low, high) - start) / (end - start);
    float last = start == end ? 1.0f : (clamped(end, low, high) - start) / (end - start);
    return box_join(box, box_join(box_at(blend(from, to, first)), box_at(blend(from, to, last))));
}

/* The box of one of `count` equal slices across the longest side of the quad's box. It is never empty. */
KERNEL Box quad_slice_box(QuadCorners quad, uint32_t slice, uint32_t count) {
    Box whole = quad_box(quad);
    if (count == 1) {
        return whole;
    }
    Vec3 size = sub(whole.high, whole.low);
    Vec3 axis = size.x == largest(size)   ? vec3(1.0f, 0.0f, 0.0f)
                : size.y == largest(size) ? vec3(0.0f, 1.0f, 0.0f)
                                          : vec3(0.0f, 0.0f, 1.0f);
    float start = dot(whole.low, axis);
    float end = dot(whole.high, axis);
    float step = largest(size) / (float)count;
    float low = lesser(mad((float)slice, step, start), end);
    float high = slice + 1 == count ? end : lesser(mad((float)(slice + 1), step, start), end);
    Box box = box_with_edge(box_empty(), quad.a, quad.b, axis, low, high);
    box = box_with_edge(box, quad.b, quad.c, axis, low, high);
    box = box_with_edge(box, quad.c, quad.d, axis, low, high);
    box = box_with_edge(box, quad.d, quad.a, axis, low, high);
    box = box_with_edge(box, quad.a, quad.c, axis, low, high);
    return box_widened(box, scale(size, 0x1p-20f));
}

#endif
