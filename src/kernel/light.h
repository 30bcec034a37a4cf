/* Direct light. Each bounce samples one light, and the bounced ray may find that light too; the power
 * heuristic (Veach and Guibas 1995) weighs the two so that each path counts once. */
#ifndef ORBRAY_KERNEL_LIGHT_H
#define ORBRAY_KERNEL_LIGHT_H

#include "kernel/lamps.h"
#include "kernel/sky.h"

typedef struct LightSample {
    Vec3 direction;
    float distance;
    Vec3 weight;   /* radiance over density; black where there is nothing to trace */
    float density; /* per solid angle; 0 for a point, which no bounce can find */
} LightSample;

/* The weight of a sample drawn with density `own`. A density of 0 stands for a way that the other lacks. */
KERNEL float sample_share(float own, float other) {
    return own > 0.0f ? 1.0f / (1.0f + squared(other / own)) : 1.0f;
}

KERNEL LightSample sun_light(const Sun *sun, Vec2 u) {
    LightSample light = {normalize(from_frame(frame_around(sun->direction), in_cone(u, sun->opening))),
                         FAR_AWAY, scale(sun->power, 1.0f / sun->chance),
                         sun->opening > 0.0f ? sun->chance * cone_density(sun->opening) : 0.0f};
    return light;
}

KERNEL LightSample sky_light(const Sky *sky, Vec2 u) {
    Vec3 direction = sky_sample(sky, u);
    LightSample light = {direction, FAR_AWAY, splat(0.0f), sky->chance * sky_density(sky, direction)};
    if (light.density > 0.0f) {
        light.weight = scale(sky_radiance(FEATURE_SKY_MAP, sky, direction), 1.0f / light.density);
    }
    return light;
}

KERNEL LightSample lamp_light(const LampNode *lamp, float chance, Vec3 point, Vec2 u) {
    LightSample light = {splat(0.0f), 0.0f, splat(0.0f), 0.0f};
    float opening = lamp_opening(lamp->bound, point);
    if (opening > 0.0f && chance > 0.0f) {
        Frame frame = frame_around(normalize(sub(lamp->bound.center, point)));
        Ray ray = {point, normalize(from_frame(frame, in_cone(u, opening)))};
        light.direction = ray.direction;
        /* The very distance that a tree finds, so that the lamp does not shadow itself. */
        light.distance = lesser(sphere_distance(lamp->bound, ray), sphere_chord(lamp->bound, ray).middle);
        light.density = chance * cone_density(opening);
        light.weight = scale(lamp->radiance, 1.0f / light.density);
    }
    return light;
}

/* One light for `point`, which faces along the packed `normal`. */
KERNEL LightSample light_sample(uint32_t features, const World *world, Vec3 point, uint32_t normal,
                                Random random, float choice) {
    Vec2 u = random_pair(random, DRAW_LIGHT);
    const Lamps *lamps = &world->lamps;
    if ((features & FEATURE_LAMPS) && choice < lamps->chance) {
        LampWalk walk = lamps_choose(lamps, point, direction_unpack(normal), choice / lamps->chance,
                                     random_bits(random, DRAW_LIGHT));
        return lamp_light(walk.node, lamps->chance * walk.chance, point, u);
    }
    choice -= lamps->chance + world->sky.chance;
    if ((features & FEATURE_SKY_MAP) && (choice < 0.0f || world->sun_count == 0)) {
        return sky_light(&world->sky, u);
    }
    uint32_t sun = 0;
    while (sun + 1 < world->sun_count && choice >= world->suns[sun].chance) {
        choice -= world->suns[sun++].chance;
    }
    return sun_light(&world->suns[sun], u);
}

KERNEL bool has_sampled_light(uint32_t features, const World *world) {
    return (features & FEATURES_SAMPLED_LIGHT) &&
           (world->sun_count || world->lamps.count || world->sky.texels);
}

/* What a bounce of that `density` collects from the suns when it escapes. */
KERNEL Vec3 suns_found(const World *world, Vec3 direction, float density) {
    Vec3 radiance = splat(0.0f);
    for (uint32_t i = 0; i < world->sun_count; i++) {
        const Sun *sun = &world->suns[i];
        Vec3 apart = sub(direction, sun->direction);
        if (dot(apart, apart) < 2.0f * sun->opening) {
            float spread = cone_density(sun->opening);
            radiance = along(radiance, sun->power, spread * sample_share(density, sun->chance * spread));
        }
    }
    return radiance;
}

/* The same from the sky. */
KERNEL Vec3 sky_found(uint32_t features, const Sky *sky, Vec3 direction, float density) {
    Vec3 radiance = sky_radiance(features, sky, direction);
    if ((features & FEATURE_SKY_MAP) && sky->texels && density > 0.0f) {
        radiance = scale(radiance, sample_share(density, sky->chance * sky_density(sky, direction)));
    }
    return radiance;
}

/* The share of an emissive primitive's radiance that such a bounce from `point` collects. Only spheres are
 * sampled as lights, so it collects all of any other's. */
KERNEL float lamp_found_share(const Lamps *lamps, Hit hit, Vec3 point, uint32_t normal, float density) {
    float opening = primitive_is_sphere(hit.primitive) ? lamp_opening(hit.sphere, point) : 0.0f;
    if (!(density > 0.0f && opening > 0.0f) || lamps->count == 0 ||
        lamps->of_sphere[hit.primitive] == NO_LAMP) {
        return 1.0f;
    }
    float chance = lamps_chance(lamps, point, direction_unpack(normal), lamps->of_sphere[hit.primitive]);
    return sample_share(density, lamps->chance * chance * cone_density(opening));
}

#endif
