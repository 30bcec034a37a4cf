#include "scene/surroundings.h"

#include <stdlib.h>

#include "base/memory.h"

static Frame frame_of(Axes axes) {
    return (Frame){narrow(axes.right), narrow(axes.forward), narrow(axes.up)};
}

static bool make_plane(Plane *plane, const PlaneSettings *given, const Space *space, Materials *materials,
                       orbray_error *error) {
    const CheckerSettings *checker = &given->checker;
    bool checkered = is_set(checker->color.x) || is_set(checker->size);
    Triple other = is_set(checker->color.x) ? checker->color : triple_scale(given->color, 0.25);
    double strength = or_else(given->material.strength, 1);
    Axes axes = axes_around(given->normal);
    /* The plane is anchored near the origin, by whole pairs of squares, since its given point can be far. */
    Triple point = space_enter(space, given->point);
    double pair = 2 * or_else(checker->size, 1) / space->unit;
    Triple anchor = triple_scale(axes.up, triple_dot(point, axes.up));
    if (checkered) {
        anchor = triple_along(anchor, axes.right, remainder(triple_dot(point, axes.right), pair));
        anchor = triple_along(anchor, axes.forward, remainder(triple_dot(point, axes.forward), pair));
    }
    *plane = (Plane){
        .frame = frame_of(axes),
        .point = narrow(anchor),
        .colors = {narrow(triple_scale(given->color, strength)), narrow(triple_scale(other, strength))},
        .squares_per_unit = checkered ? (float)(2 / pair) : 0.0f};
    return materials_find(materials, &given->material, MATERIAL_DIFFUSE, triple(1, 1, 1), &plane->material,
                          error) &&
           check_color(given->color, materials->items[plane->material].type, given->place, error) &&
           check_color(other, materials->items[plane->material].type, checker->place, error);
}

static PlaneSettings floor_at(double depth, const Settings *settings, const Space *space) {
    Triple down = triple_scale(triple_unit(settings->up), -1);
    return (PlaneSettings){.place = settings->place,
                           .point = space_leave(space, triple_scale(down, depth)),
                           .normal = settings->up,
                           .color = settings->floor == FLOOR_SOLID && is_set(settings->floor_color.x)
                                        ? settings->floor_color
                                        : triple(0.8, 0.8, 0.8),
                           .checker = {.color = triple(NAN, 0, 0), .size = NAN},
                           .material = plain_diffuse()};
}

bool planes_add(World *world, const Settings *settings, const Space *space, double floor_depth,
                Materials *materials, orbray_error *error) {
    world->plane_count = (uint32_t)settings->planes.count + (settings->floor != FLOOR_NONE);
    Plane *planes = array_new(world->plane_count, sizeof *planes, error);
    bool ok = planes != NULL;
    world->planes = planes;
    for (size_t i = 0; ok && i < world->plane_count; i++) {
        PlaneSettings given =
            i < settings->planes.count ? settings->planes.items[i] : floor_at(floor_depth, settings, space);
        given.normal = is_set(given.normal.x) ? given.normal : settings->up;
        ok = make_plane(&planes[i], &given, space, materials, error);
        planes[i].catches_shadow = i == settings->planes.count && settings->floor == FLOOR_SHADOW;
        world->features |= FEATURE_PLANES;
    }
    return ok;
}

void sky_add(World *world, const Settings *settings, const Sky *map) {
    const EnvironmentSettings *environment = &settings->environment;
    const GradientSettings *gradient = &environment->gradient;
    Sky *sky = &world->sky;
    Axes axes = axes_around(settings->up);
    double turn = environment->rotation * RADIANS_PER_DEGREE;
    axes.right = triple_along(triple_scale(axes.right, cos(turn)), axes.forward, sin(turn));
    axes.forward = triple_cross(axes.up, axes.right);
    Vec3 tint = narrow(triple_scale(environment->color, environment->strength));
    *sky = *map;
    sky->frame = frame_of(axes);
    sky->horizon = tint;
    sky->graded = is_set(gradient->top.x);
    if (sky->graded) {
        sky->top = mul(tint, narrow(gradient->top));
        sky->bottom = mul(tint, narrow(is_set(gradient->bottom.x) ? gradient->bottom : gradient->horizon));
        sky->horizon = is_set(gradient->horizon.x) ? mul(tint, narrow(gradient->horizon))
                                                   : blend(sky->top, sky->bottom, 0.5f);
    }
    world->features |= (sky->texels ? FEATURE_SKY_MAP : 0) | (sky->graded ? FEATURE_GRADIENT : 0);
}

bool suns_add(World *world, const Settings *settings, orbray_error *error) {
    Sun *suns = array_new(settings->lights.count, sizeof *suns, error);
    free((void *)world->suns);
    world->suns = suns;
    world->sun_count = 0;
    for (size_t i = 0; suns && i < settings->lights.count; i++) {
        const LightSettings *light = &settings->lights.items[i];
        Vec3 direction = narrow(triple_unit(light->direction));
        if (light->space == LIGHT_WITH_CAMERA) {
            direction =
                normalize(from_frame(world->camera.frame, vec3(direction.x, -direction.y, -direction.z)));
        }
        /* A sun whose disc is too small for directions in float to hit is treated as a point. */
        double opening = light->angle < 0.01 ? 0 : 1 - cos(0.5 * light->angle * RADIANS_PER_DEGREE);
        double mean_cosine = 1 - 0.5 * opening;
        Sun sun = {direction, (float)opening,
                   narrow(triple_scale(light->color, light->strength * M_PI / mean_cosine)), 0.0f};
        if (luminance(sun.power) > 0.0f) {
            suns[world->sun_count++] = sun;
            world->features |= FEATURE_SUNS;
        }
    }
    return suns != NULL;
}

/* Lamps, a sky map and the suns get equal shares, since which matters most depends on the point. Among suns
 * the square root of the power counts, so that a dim one is still sampled where the others are hidden. */
void lights_share_samples(World *world) {
    Sun *suns = (Sun *)world->suns;
    int kinds = (world->lamps.count > 0) + (world->sky.texels != NULL) + (world->sun_count > 0);
    float share = kinds ? 1.0f / (float)kinds : 0.0f;
    float total = 0.0f;
    world->lamps.chance = world->lamps.count ? share : 0.0f;
    world->sky.chance = world->sky.texels ? share : 0.0f;
    for (uint32_t i = 0; i < world->sun_count; i++) {
        total += sqrtf(luminance(suns[i].power));
    }
    for (uint32_t i = 0; i < world->sun_count; i++) {
        suns[i].chance = share * sqrtf(luminance(suns[i].power)) / total;
    }
}
