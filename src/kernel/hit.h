/* What a back end finds along a ray, and the point on a surface that the integrator makes of it. */
#ifndef ORBRAY_KERNEL_HIT_H
#define ORBRAY_KERNEL_HIT_H

#include "kernel/world.h"

typedef struct Triangle {
    Vec3 a, b, c;
} Triangle;

/* A primitive, with its shape where the back end's tree has that at hand. */
typedef struct Hit {
    Sphere sphere;      /* if it is one */
    uint32_t primitive; /* its id, or NO_HIT */
    uint32_t instance;  /* the index of the one that places the triangle, or NO_INSTANCE */
    Triangle triangle;  /* if it is one, in its mesh's coordinates */
} Hit;

/* Where a ray meets a surface. */
typedef struct Contact {
    Vec3 point;
    Vec3 normal; /* the geometric one, outward */
    float distance;
    float slack; /* a step along the normal that is sure to clear the surface */
    bool from_inside;
} Contact;

KERNEL Hit sphere_hit(Sphere sphere, uint32_t index) {
    Hit hit = {sphere, index, NO_INSTANCE, {splat(0.0f), splat(0.0f), splat(0.0f)}};
    return hit;
}

/* A hit that carries no shape: one on a solid, or NO_HIT. */
KERNEL Hit bare_hit(uint32_t primitive) {
    Sphere none = {splat(0.0f), 0.0f};
    return sphere_hit(none, primitive);
}

KERNEL Hit triangle_hit(Triangle triangle, uint32_t primitive, uint32_t instance) {
    Hit hit = {{splat(0.0f), 0.0f}, primitive, instance, triangle};
    return hit;
}

/* The id by which a hit is known to the user: its primitive's, or that of an instance that stands for a
 * particle. */
KERNEL uint32_t hit_object(const Geometry *geometry, Hit hit) {
    return primitive_is(PRIMITIVE_QUAD, hit.primitive) && hit.instance != NO_INSTANCE &&
                   geometry->instances[hit.instance].is_particle
               ? primitive_id(PRIMITIVE_INSTANCE, hit.instance)
               : hit.primitive;
}

/* The origin for a ray that leaves on the outer or the inner side. */
KERNEL Vec3 contact_leave(Contact contact, bool outward) {
    return along(contact.point, contact.normal, outward ? contact.slack : -contact.slack);
}

#endif
