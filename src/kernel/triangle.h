/* Rays against triangles, two at a time, from either side.
 *
 * The test is watertight (Woop, Benthin and Wald 2013, "Watertight Ray/Triangle Intersection"). Each corner
 * is projected along the ray, with a result that depends on that corner alone. Two triangles that share an
 * edge then compute exactly opposite numbers for the ray's side of it, so no ray slips between them. */
#ifndef ORBRAY_KERNEL_TRIANGLE_H
#define ORBRAY_KERNEL_TRIANGLE_H

#include "kernel/hit.h"

typedef struct QuadCorners {
    Vec3 a, b, c, d;
} QuadCorners;

/* Two directions that are exactly perpendicular to a ray, and far from parallel to each other. */
typedef struct Shear {
    Vec3 x, y;
} Shear;

KERNEL QuadCorners quad_corners(const Geometry *geometry, uint32_t index) {
    Quad quad = geometry->quads[index];
    const Vec3 *vertices = geometry->vertices;
    QuadCorners corners = {vertices[quad.corners[0]], vertices[quad.corners[1]], vertices[quad.corners[2]],
                           vertices[quad.corners[3]]};
    return corners;
}

/* `half` is 0 or 1, as in the lowest bit of a triangle's id. */
KERNEL Triangle quad_triangle(QuadCorners quad, uint32_t half) {
    Triangle triangle = {quad.a, half ? quad.c : quad.b, half ? quad.d : quad.c};
    return triangle;
}

/* The direction need not be of unit length, here or below. */
KERNEL Shear shear_of(Vec3 direction) {
    Vec3 size = absolute(direction);
    bool along_x = size.x >= greater(size.y, size.z);
    bool along_z = !along_x && size.z >= size.y;
    Vec3 around_y = vec3(-direction.z, 0.0f, direction.x);
    Shear shear = {along_x ? around_y : vec3(0.0f, direction.z, -direction.y),
                   along_z ? around_y : vec3(direction.y, -direction.x, 0.0f)};
    return shear;
}

KERNEL Vec2 shear_project(Shear shear, Vec3 origin, Vec3 point) {
    Vec3 from_origin = sub(point, origin);
    Vec2 projected = {dot(from_origin, shear.x), dot(from_origin, shear.y)};
    return projected;
}

/* Its sign tells on which side of the edge the ray passes. It is 0 where rounding cannot tell. */
KERNEL float edge_side(Vec2 from, Vec2 to) {
    return unfused_product(from.x, to.y) - unfused_product(from.y, to.x);
}

/* A side of 0 counts as inside. A triangle that is seen edge on has three, and is missed. */
KERNEL bool sides_agree(float a, float b, float c) {
    return (lesser(lesser(a, b), c) >= 0.0f) != (greater(greater(a, b), c) <= 0.0f);
}

/* A bit for each half of the quad that the ray's line passes through. */
KERNEL uint32_t quad_halves_crossed(QuadCorners quad, Vec3 origin, Shear shear) {
    Vec2 a = shear_project(shear, origin, quad.a);
    Vec2 b = shear_project(shear, origin, quad.b);
    Vec2 c = shear_project(shear, origin, quad.c);
    Vec2 d = shear_project(shear, origin, quad.d);
    float diagonal = edge_side(c, a);
    return (uint32_t)sides_agree(edge_side(a, b), edge_side(b, c), diagonal) |
           (uint32_t)sides_agree(-diagonal, edge_side(c, d), edge_side(d, a)) << 1;
}

/* Outward, and as long as twice the area. It keeps its precision in a long, thin triangle. */
KERNEL Vec3 triangle_normal(Triangle triangle) {
    Vec3 u = sub(triangle.b, triangle.a);
    Vec3 v = sub(triangle.c, triangle.a);
    return vec3(difference_of_products(u.y, v.z, u.z, v.y), difference_of_products(u.z, v.x, u.x, v.z),
                difference_of_products(u.x, v.y, u.y, v.x));
}

/* The distance to the triangle's plane, or FAR_AWAY if that lies behind. */
KERNEL float triangle_plane_distance(Triangle triangle, Ray ray) {
    Vec3 normal = triangle_normal(triangle);
    float distance = dot(normal, sub(triangle.a, ray.origin)) / dot(normal, ray.direction);
    return distance > 0.0f && distance < FAR_AWAY ? distance : FAR_AWAY;
}

/* The weights of the corners a, b and c at the point that a ray hits. They are drawn very slightly toward the
 * middle, so that a ray that leaves from there does not start behind a neighbour that meets it at an angle.
 */
KERNEL Vec3 triangle_weights(Triangle triangle, Ray ray) {
    Shear shear = shear_of(ray.direction);
    Vec2 a = shear_project(shear, ray.origin, triangle.a);
    Vec2 b = shear_project(shear, ray.origin, triangle.b);
    Vec2 c = shear_project(shear, ray.origin, triangle.c);
    Vec3 areas = absolute(vec3(edge_side(b, c), edge_side(c, a), edge_side(a, b)));
    areas = add(areas, splat(mad(areas.x + areas.y + areas.z, 0x1p-16f, 1e-37f)));
    return scale(areas, 1.0f / (areas.x + areas.y + areas.z));
}

/* For a ray that hits. The point is rebuilt from the weights, so its error depends on the triangle and not on
 * how far the ray came. Only errors along the normal count, so a level wall far from the origin needs no more
 * slack than one near it. */
KERNEL Contact triangle_contact(Triangle triangle, Vec3 weights, Ray ray) {
    Vec3 u = sub(triangle.b, triangle.a);
    Vec3 v = sub(triangle.c, triangle.a);
    Vec3 normal = triangle_normal(triangle);
    Vec3 extent = add(absolute(u), absolute(v));
    Contact contact;
    contact.from_inside = dot(normal, ray.direction) > 0.0f;
    contact.distance = triangle_plane_distance(triangle, ray);
    contact.normal = normalize(scale(normal, 1.0f / largest(absolute(normal))));
    contact.point = add(triangle.a, along(scale(u, weights.y), v, weights.z));
    contact.slack = 0x1p-21f * mad(largest(extent), 0x1p-8f,
                                   dot(absolute(contact.normal), add(absolute(contact.point), extent)));
    return contact;
}

#endif
