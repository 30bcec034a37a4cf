/* The integrator, one ray at a time, so that a back end can schedule rays as it likes:
 *
 *     Path path = path_start(world, x, y, sample);
 *     do {
 *         bounce = path_bounce(features, world, tree, &path, <closest hit along path.ray>);
 *         <if there is a shadow ray, trace it and call bounce_settle(); then add the bounce to the film>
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
#include "kernel/interaction.h"
#include "kernel/light.h"

enum {
    ROULETTE_FROM_BOUNCE = 2,
    MAX_CROSSINGS = 1 << 16 /* buried glass surfaces on one path: a guard against rounding, never reached */
};

/* Chosen by eye. */
#define CAUGHT_DARKNESS 0.62f /* of a full shadow on a shadow floor */
#define CAUGHT_SKY 0.42f      /* the opening of the cone of sky that casts it, which keeps it close by */
#define CAUGHT_SUN 0.3f       /* the weight of suns there, which keeps it soft */
#define CAUGHT_FADE 0.12f     /* of the picture's height */
#define AO_DEPTH 0.88f        /* the share of the colour that occlusion can take */
#define AO_ROUNDING 0.25f     /* and that turning away from the viewer takes */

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
    float coverage; /* which counts if something does */
} Shadow;

typedef struct Bounce {
    Vec3 light;
    float coverage;
    Shadow shadow;
    bool goes_on;
} Bounce;

KERNEL void bounce_settle(Bounce *bounce, bool blocked) {
    bounce->light = add(bounce->light, blocked ? splat(0.0f) : bounce->shadow.light);
    bounce->coverage += blocked ? bounce->shadow.coverage : 0.0f;
}

KERNEL uint32_t path_bounces(const Path *path) {
    return path->progress >> SAMPLE_BITS;
}

KERNEL Random path_random(const World *world, const Path *path) {
    return random_for(world->frame_key, path->pixel, path->progress % MAX_SAMPLES, path_bounces(path));
}

KERNEL Path path_start(const World *world, uint32_t x, uint32_t y, uint32_t sample) {
    uint32_t pixel = y * world->camera.width + x;
    Ray ray = camera_ray(&world->camera, x, y, random_for(world->frame_key, pixel, sample, 0));
    Path path = {ray, splat(1.0f), pixel, sample, 0.0f, 0, 0};
    return path;
}

/* What reaches the camera of `radiance` that has scattered `scatterings` times on its way. */
KERNEL Vec3 path_carry(uint32_t features, const World *world, const Path *path, Vec3 radiance,
                       uint32_t scatterings) {
    Vec3 light = mul(path->throughput, radiance);
    float brightest = largest(light);
    return (features & FEATURE_CLAMP) && brightest > world->clamp && scatterings > 1
               ? scale(light, world->clamp / brightest)
               : light;
}

/* The camera does not see suns, so a key light never shows in the background. */
KERNEL Vec3 path_escape(uint32_t features, const World *world, const Path *path) {
    uint32_t bounces = path_bounces(path);
    Vec3 radiance = sky_found(features, &world->sky, path->ray.direction, path->density);
    if ((features & FEATURE_SUNS) && bounces > 0) {
        radiance = add(radiance, suns_found(world, path->ray.direction, path->density));
    }
    return bounces > 0 || world->sky_is_background ? path_carry(features, world, path, radiance, bounces)
                                                   : splat(0.0f);
}

/* True if every camera ray that misses the geometry gives the same: nothing, or the sky's one colour. */
KERNEL bool misses_look_alike(const World *world) {
    return world->plane_count == 0 && !(world->sky_is_background && (world->sky.graded || world->sky.texels));
}

/* Samples a light for the side of the surface that `outward` names, and remembers that side in the path. */
KERNEL Shadow path_aim_at_light(uint32_t features, const World *world, Path *path, Contact contact,
                                const Surface *surface, bool outward, Random random, float choice) {
    Vec3 normal = outward ? contact.normal : negate(contact.normal);
    Vec3 point = contact_leave(contact, outward);
    path->facing = features & FEATURE_LAMPS ? direction_pack(normal) : 0;
    LightSample light = light_sample(features, world, point, path->facing, random, choice);
    Shadow shadow = {{point, light.direction}, 0.0f, splat(0.0f), 0.0f};
    if (dot(light.direction, normal) > 0.0f) {
        Response response = material_response(features, surface, light.direction);
        Vec3 radiance =
            scale(mul(response.value, light.weight), sample_share(light.density, response.density));
        float distance = light.distance;
        bool blocked = (features & FEATURE_PLANES) && planes_nearest(world, shadow.ray, false, &distance);
        shadow.light = path_carry(features, world, path, radiance, path_bounces(path) + 1);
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

/* A smooth mesh's shading normal can send a ray to the wrong side of the true surface. Such a ray is mirrored
 * in that surface, so that it neither leaks through nor loses its light. */
KERNEL Vec3 leaving_direction(uint32_t features, Contact contact, bool outward, Vec3 direction) {
    float climb = dot(direction, contact.normal);
    return (features & FEATURE_TRIANGLES) && (outward ? climb : -climb) < 0.0f
               ? along(direction, contact.normal, -2.0f * climb)
               : direction;
}

KERNEL void path_scatter(uint32_t features, const World *world, Path *path, Contact contact,
                         const Surface *surface, Bounce *bounce) {
    Random random = path_random(world, path);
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
    path->ray.direction = leaving_direction(features, contact, outward, scatter.direction);
    path->throughput = mul(path->throughput, scatter.weight);
    path->density = outward == lit_side ? scatter.density : 0.0f;
    path->progress += MAX_SAMPLES;
    bounce->goes_on = path_survives(world, path, random);
}

/* A floor that shows only shadow. The background is dimmed by the share of the sky's and the suns' light that
 * the geometry blocks. It fades out toward the picture's edges, which would otherwise crop it. */
KERNEL void path_catch_shadow(uint32_t features, const World *world, const Path *path, Contact contact,
                              Bounce *bounce) {
    Vec2 u = random_pair(path_random(world, path), DRAW_LIGHT);
    Vec3 toward = contact.normal;
    float opening = CAUGHT_SKY;
    float total = PI * luminance(world->sky.horizon);
    for (uint32_t i = 0; i < world->sun_count; i++) {
        const Sun *sun = &world->suns[i];
        float irradiance = CAUGHT_SUN * luminance(sun->power) * dot(sun->direction, contact.normal);
        float share = irradiance > 0.0f ? irradiance / (total += irradiance) : 0.0f;
        toward = u.y < share ? sun->direction : toward;
        opening = u.y < share ? sun->opening : opening;
        u.y = u.y < share ? u.y / share : (u.y - share) / (1.0f - share);
    }
    u.x *= opening == CAUGHT_SKY ? u.x : 1.0f; /* denser overhead, so that the shadow has no rim */
    Vec3 direction = normalize(from_frame(frame_around(toward), in_cone(u, opening)));
    const Camera *camera = &world->camera;
    uint32_t row = path->pixel / camera->width;
    Vec2 place = {(float)(path->pixel - row * camera->width), (float)row};
    float reach = CAUGHT_FADE * (float)camera->height;
    float darkness = CAUGHT_DARKNESS *
                     smooth_step(lesser(place.x, (float)camera->width - 1.0f - place.x) / reach) *
                     smooth_step(lesser(place.y, (float)camera->height - 1.0f - place.y) / reach);
    Vec3 background = path_escape(features, world, path);
    Shadow shadow = {{contact_leave(contact, true), direction},
                     FAR_AWAY,
                     scale(background, darkness),
                     world->sky_is_background ? 0.0f : darkness};
    bounce->light = scale(background, 1.0f - darkness);
    bounce->shadow = shadow;
}

/* The colour as it is, or dimmed by what lies near. */
KERNEL void path_shade_unlit(uint32_t features, const World *world, const Path *path,
                             const Interaction *interaction, Bounce *bounce) {
    const Surface *surface = &interaction->surface;
    bounce->light = surface->color;
    if (world->shading == SHADING_AO) {
        Vec3 color =
            scale(surface->color, mad(AO_ROUNDING, dot(surface->normal, surface->view), 1.0f - AO_ROUNDING));
        Vec3 direction = cosine_around(surface->normal, random_pair(path_random(world, path), DRAW_SCATTER));
        direction = leaving_direction(features, interaction->contact, !surface->from_inside, direction);
        Shadow shadow = {{contact_leave(interaction->contact, !surface->from_inside), direction},
                         world->occlusion_reach,
                         scale(color, AO_DEPTH),
                         0.0f};
        bounce->light = scale(color, 1.0f - AO_DEPTH);
        bounce->shadow = shadow;
    }
}

/* Shades the end of the path's ray, and turns the path into its next ray. */
KERNEL Bounce path_bounce(uint32_t features, const World *world, const Tree *tree, Path *path, Hit hit) {
    Bounce bounce = {splat(0.0f), 0.0f, {path->ray, 0.0f, splat(0.0f), 0.0f}, false};
    uint32_t bounces = path_bounces(path);
    Interaction interaction;
    if (!find_interaction(features, world, path->ray, bounces == 0, hit, &interaction)) {
        bounce.light = path_escape(features, world, path);
        return bounce;
    }
    Contact contact = interaction.contact;
    const Material *material = interaction.surface.material;
    if (interaction.plane && interaction.plane->catches_shadow) {
        path_catch_shadow(features, world, path, contact, &bounce);
        return bounce;
    }
    if (material_is(features, FEATURE_GLASS, material, MATERIAL_GLASS) &&
        tree_in_glass(tree, world, contact_leave(contact, true))) {
        /* Buried in other glass, so no surface of their union. Shadow rays do stop at it. */
        path->ray.origin = contact_leave(contact, contact.from_inside);
        path->density = 0.0f;
        bounce.goes_on = ++path->crossings < MAX_CROSSINGS;
        return bounce;
    }
    bounce.coverage = bounces == 0 && !world->sky_is_background ? 1.0f : 0.0f;
    if ((features & FEATURE_UNLIT) && world->shading != SHADING_LIT) {
        path_shade_unlit(features, world, path, &interaction, &bounce);
    } else if (material_is(features, FEATURE_LAMPS, material, MATERIAL_EMISSIVE)) {
        float share = interaction.plane ? 1.0f
                                        : lamp_found_share(&world->lamps, hit, path->ray.origin, path->facing,
                                                           path->density);
        bounce.light = path_carry(features, world, path, scale(interaction.surface.color, share), bounces);
    } else if (bounces < world->max_bounces) {
        path_scatter(features, world, path, contact, &interaction.surface, &bounce);
    }
    return bounce;
}

#endif
