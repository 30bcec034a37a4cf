/* What a ray meets first: the primitive that a back end found, or a plane before it. */
#ifndef ORBRAY_KERNEL_INTERACTION_H
#define ORBRAY_KERNEL_INTERACTION_H

#include "kernel/convex.h"
#include "kernel/material.h"
#include "kernel/mesh.h"
#include "kernel/plane.h"
#include "kernel/texture.h"

typedef struct Interaction {
    const Plane *plane; /* NULL unless it is one */
    Contact contact;
    Surface surface;
} Interaction;

KERNEL bool hit_is_triangle(uint32_t features, Hit hit) {
    return (features & FEATURE_TRIANGLES) && primitive_is(PRIMITIVE_QUAD, hit.primitive);
}

/* False if the ray meets nothing. */
KERNEL bool find_interaction(uint32_t features, const World *world, Ray ray, bool from_camera, Hit hit,
                             Interaction *interaction) {
    Contact contact = {splat(0.0f), splat(0.0f), FAR_AWAY, 0.0f, false};
    Surface *surface = &interaction->surface;
    bool on_triangle = hit_is_triangle(features, hit);
    ImagePlace place = {MAPPING_FLAT, {0.0f, 0.0f}};
    if (on_triangle) {
        MeshPoint point = mesh_point(features, world, hit, ray);
        contact = point.contact;
        surface->material = point.material;
        surface->color = point.color;
        surface->normal = point.normal;
        place.mapping = point.has_uv ? MAPPING_MESH : MAPPING_FLAT;
        place.uv = point.uv;
    } else if (hit.primitive != NO_HIT) {
        contact = convex_contact(features, world, convex_of(features, world, hit), ray);
    }
    interaction->plane =
        features & FEATURE_PLANES ? planes_nearest(world, ray, from_camera, &contact.distance) : NULL;
    if (interaction->plane) {
        contact = plane_contact(interaction->plane, ray, contact.distance);
        surface->material = &world->materials[interaction->plane->material];
        surface->color = plane_color(interaction->plane, contact.point);
    } else if (hit.primitive == NO_HIT) {
        return false;
    } else if (!on_triangle) {
        surface->material = convex_material(world, convex_of(features, world, hit));
        surface->color = convex_color(world, convex_of(features, world, hit));
    }
    if (interaction->plane || !on_triangle) {
        surface->normal = contact.from_inside ? negate(contact.normal) : contact.normal;
    }
    if ((features & world->features & FEATURE_TEXTURES) && surface->material->texture) {
        const Texture *texture = &world->textures[surface->material->texture - 1];
        if (interaction->plane) {
            place.mapping = MAPPING_FLAT;
        } else if (!on_triangle && texture->kind == TEXTURE_IMAGE) {
            place.mapping = MAPPING_CONVEX;
            place.uv = uv_on_convex(features, texture, convex_of(features, world, hit), contact);
        }
        surface->color = texture_color(&world->texels, texture, contact, place, surface->color);
    }
    surface->from_inside = contact.from_inside;
    surface->outer_ior = 1.0f;
    surface->view = negate(ray.direction);
    interaction->contact = contact;
    return true;
}

#endif
