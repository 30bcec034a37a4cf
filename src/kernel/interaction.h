/* What a ray meets first: the item that a back end found, or a plane before it. */
#ifndef ORBRAY_KERNEL_INTERACTION_H
#define ORBRAY_KERNEL_INTERACTION_H

#include "kernel/plane.h"
#include "kernel/shape.h"

typedef struct Interaction {
    Hit hit;            /* NO_SPHERE unless it is an item */
    const Plane *plane; /* NULL unless it is one */
    Contact contact;
    Surface surface;
} Interaction;

/* False if the ray meets nothing. */
KERNEL bool find_interaction(uint32_t features, const World *world, Ray ray, bool from_camera, Hit hit,
                             Interaction *interaction) {
    Contact contact = {splat(0.0f), splat(0.0f), FAR_AWAY, 0.0f, false};
    Surface *surface = &interaction->surface;
    if (hit.index != NO_SPHERE) {
        contact = shape_contact(features, world, hit, ray);
    }
    interaction->plane =
        features & FEATURE_PLANES ? planes_nearest(world, ray, from_camera, &contact.distance) : NULL;
    if (interaction->plane) {
        hit.index = NO_SPHERE;
        contact = plane_contact(interaction->plane, ray, contact.distance);
        surface->material = &world->materials[interaction->plane->material];
        surface->color = plane_color(interaction->plane, contact.point);
    } else if (hit.index != NO_SPHERE) {
        surface->material = sphere_material(world, hit.index);
        surface->color = sphere_color(world, hit.index);
    } else {
        return false;
    }
    surface->from_inside = contact.from_inside;
    surface->normal = contact.from_inside ? negate(contact.normal) : contact.normal;
    surface->view = negate(ray.direction);
    interaction->hit = hit;
    interaction->contact = contact;
    return true;
}

#endif
