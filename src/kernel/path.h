/* The integrator, one ray at a time, so that a back end can schedule rays as it likes:
 *
 *     Path path = path_start(world, x, y, sample);
 *     do {
 *         bounce = path_bounce(features, world, tree, &path, <closest hit along path.ray>);
 *         <add bounce.light to the film, and bounce.shadow.light unless its ray is blocked>
 *     } while (bounce.goes_on);
 *
 * Before including this, a back end defines its `Tree` and
 *
 *     bool tree_in_glass(const Tree *tree, const World *world, Vec3 point);
 */
#ifndef ORBRAY_KERNEL_PATH_H
#define ORBRAY_KERNEL_PATH_H

#include "kernel/camera.h"
#include "kernel/film.h"
#include "kernel/light.h"
#include "kernel/material.h"
#include "kernel/plane.h"

enum {
    ROULETTE_FROM_BOUNCE = 2,
    MAX_CROSSINGS = 1 << 16 /* buried glass surfaces on one path: a guard against rounding, never reached */
};

typedef struct Path {
    Ray ray;
    Vec3 throughput;
    uint32_t pixel;    /* y * width + x */
    uint32_t progress; /* the sample, and above its SAMPLE_BITS the bounces so far */
    /* Used only with sampled lights or glass: */
    float density;   /* of the bounce that made this ray; 0 if no sampled light competed with it */
    uint32_t facing; /* the packed normal at that bounce */
    uint32_t crossings;
} Path;

/* Light that counts if nothing lies along the ray before `distance`. */
typedef struct Shadow {
    Ray ray;
    float distance; /* 0 where there is no ray to trace */
    Vec3 light;
} Shadow;

typedef struct Bounce {
    Vec3 light;
    float coverage;
    Shadow shadow;
    bool goes_on;
} Bounce;

KERNEL uint32_t path_bounces(const Path *path) {
    return path->progress >> SAMPLE_BITS;
}

KERNEL Path path_start(const World *world, uint32_t x, uint32_t y, uint32_t sample) {
    uint32_t pixel = y * world->camera.width + x;
    Ray ray = camera_ray(&world->camera, x, y, random_for(world->frame_key, pixel, sample, 0));
    Path path = {ray, splat(1.0f), pixel, sample, 0.0f, 0, 0};
    return path;
}

/* What reaches the camera of `radiance` that has scattered `scatterings` times on its way. */
KERNEL Vec3 path_carry(const World *world, const Path *path, Vec3 radiance, uint32_t scatterings) {
    Vec3 light = mul(path->throughput, radiance);
    float brightest = largest(light);
    return brightest > world->clamp && scatterings > 1 ? scale(light, world->clamp / brightest) : light;
}

/* The camera does not see suns, so a key light never shows in the background. */
KERNEL Vec3 path_escape(uint32_t features, const World *world, const Path *path) {
    uint32_t bounces = path_bounces(path);
    Vec3 radiance = sky_found(features, &world->sky, path->ray.direction, path->density);
    if ((features & FEATURE_SUNS) && bounces > 0) {
        radiance = add(radiance, suns_found(world, path->ray.direction, path->density));
    }
    return bounces > 0 || world->sky_is_background ? path_carry(world, path, radiance, bounces) : splat(0.0f);
}

/* True if every camera ray that misses the spheres gives the same: nothing, or the sky's one colour. */
KERNEL bool misses_look_alike(const World *world) {
    return world->plane_count == 0 && !(world->sky_is_background && (world->sky.graded || world->sky.texels));
}

/* Finds what the ray meets first: the back end's sphere, a plane (which clears `hit`) or nothing. */
KERNEL bool path_meet(uint32_t features, const World *world, Ray ray, Hit *hit, Contact *contact,
                      Surface *surface) {
    float distance = FAR_AWAY;
    if (hit->index != NO_SPHERE) {
        *contact = sphere_contact(hit->sphere, ray);
        distance = contact->distance;
    }
    const Plane *plane = features & FEATURE_PLANES ? planes_nearest(world, ray, &distance) : NULL;
    if (plane) {
        hit->index = NO_SPHERE;
        *contact = plane_contact(plane, ray, distance);
        surface->material = &world->materials[plane->material];
        surface->color = plane_color(plane, contact->point);
    } else if (hit->index != NO_SPHERE) {
        surface->material = sphere_material(world, hit->index);
        surface->color = sphere_color(world, hit->index);
    } else {
        return false;
    }
    surface->from_inside = contact->from_inside;
    surface->normal = contact->from_inside ? negate(contact->normal) : contact->normal;
    surface->view = negate(ray.direction);
    return true;
}

/* Samples a light for the side of the surface that `outward` names, and remembers that side in the path. */
KERNEL Shadow path_aim_at_light(uint32_t features, const World *world, Path *path, Contact contact,
                                const Surface *surface, bool outward, Random random, float choice) {
    Vec3 normal = outward ? contact.normal : negate(contact.normal);
    Vec3 point = contact_leave(contact, outward);
    path->facing = features & FEATURE_LAMPS ? direction_pack(normal) : 0;
    LightSample light = light_sample(features, world, point, path->facing, random, choice);
    Shadow shadow = {{point, light.direction}, 0.0f, splat(0.0f)};
    if (dot(light.direction, normal) > 0.0f) {
        Response response = material_response(features, surface, light.direction);
        Vec3 radiance =
            scale(mul(response.value, light.weight), sample_share(light.density, response.density));
        float distance = light.distance;
        bool blocked = (features & FEATURE_PLANES) && planes_nearest(world, shadow.ray, &distance);
        shadow.light = path_carry(world, path, radiance, path_bounces(path) + 1);
        shadow.distance = !blocked && largest(shadow.light) > 0.0f ? distance : 0.0f;
    }
    return shadow;
}

/* Ends dim paths at random and brightens the rest to match. */
KERNEL bool path_survives(const World *world, Path *path, Random random) {
    float brightest = largest(path->throughput);
    if (world->roulette && path_bounces(path) > ROULETTE_FROM_BOUNCE && brightest < 1.0f) {
        if (!(unit_float(random_bits(random, DRAW_ROULETTE)) < brightest)) {
            return false;
        }
        path->throughput = scale(path->throughput, 1.0f / brightest);
    }
    return brightest > 0.0f;
}

KERNEL void path_scatter(uint32_t features, const World *world, Path *path, Contact contact,
                         const Surface *surface, Bounce *bounce) {
    Random random =
        random_for(world->frame_key, path->pixel, path->progress % MAX_SAMPLES, path_bounces(path));
    Vec2 choices = random_pair(random, DRAW_CHOICES);
    /* Lights are sought outside glass, since from inside its far wall hides them. */
    bool lit_side =
        !contact.from_inside || material_is(features, FEATURE_GLASS, surface->material, MATERIAL_GLASS);
    if (has_sampled_light(features, world) && !material_is_mirror(features, surface->material)) {
        bounce->shadow =
            path_aim_at_light(features, world, path, contact, surface, lit_side, random, choices.x);
    }
    Scatter scatter = material_sample(features, surface, random_pair(random, DRAW_SCATTER), choices.y);
    bool outward = contact.from_inside == scatter.through;
    path->ray.origin = contact_leave(contact, outward);
    path->ray.direction = scatter.direction;
    path->throughput = mul(path->throughput, scatter.weight);
    path->density = outward == lit_side ? scatter.density : 0.0f;
    path->progress += MAX_SAMPLES;
    bounce->goes_on = path_survives(world, path, random);
}

/* Shades the end of the path's ray, and turns the path into its next ray. */
KERNEL Bounce path_bounce(uint32_t features, const World *world, const Tree *tree, Path *path, Hit hit) {
    Bounce bounce = {splat(0.0f), 0.0f, {path->ray, 0.0f, splat(0.0f)}, false};
    Contact contact = {splat(0.0f), splat(0.0f), 0.0f, 0.0f, false};
    Surface surface;
    if (!path_meet(features, world, path->ray, &hit, &contact, &surface)) {
        bounce.light = path_escape(features, world, path);
        return bounce;
    }
    if (material_is(features, FEATURE_GLASS, surface.material, MATERIAL_GLASS) &&
        tree_in_glass(tree, world, contact_leave(contact, true))) {
        /* Buried in other glass, so no surface of their union. Shadow rays do stop at it. */
        path->ray.origin = contact_leave(contact, contact.from_inside);
        path->density = 0.0f;
        bounce.goes_on = ++path->crossings < MAX_CROSSINGS;
        return bounce;
    }
    uint32_t bounces = path_bounces(path);
    bounce.coverage = bounces == 0 && !world->sky_is_background ? 1.0f : 0.0f;
    if (material_is(features, FEATURE_LAMPS, surface.material, MATERIAL_EMISSIVE)) {
        float share = hit.index == NO_SPHERE ? 1.0f
                                             : lamp_found_share(&world->lamps, hit, path->ray.origin,
                                                                path->facing, path->density);
        bounce.light = path_carry(world, path, scale(surface.color, share), bounces);
    } else if (bounces < world->max_bounces) {
        path_scatter(features, world, path, contact, &surface, &bounce);
    }
    return bounce;
}

#endif
