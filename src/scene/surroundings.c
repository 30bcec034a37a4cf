#include "scene/surroundings.h"

#include <stdlib.h>

#include "base/memory.h"
#include "represent/scene_style.h"

/* Fog leaves this much of the subject's depth clear, at its front. */
#define CLEAR_SHARE 0.2

/* Checks are the plane's own squares, which cost less than a texture. */
static bool find_plane_material(const PlaneSettings *given, bool checkered, Materials *materials,
                                uint32_t *index, orbray_error *error) {
    const MaterialSettings *settings = &given->material;
    Material material = material_untextured(settings, MATERIAL_DIFFUSE, triple(1, 1, 1), materials->space);
    return (checkered || textures_find(&materials->textures, settings, given, &material.texture, error)) &&
           materials_add(materials, &material, settings->place, index, error);
}

static bool make_plane(Plane *plane, const PlaneSettings *given, const Space *space, Materials *materials,
                       orbray_error *error) {
    const TextureSettings *texture = &given->material.texture;
    bool by_texture = texture_kind(texture) == TEXTURE_CHECKER;
    const CheckerSettings *checker =
        by_texture ? &(CheckerSettings){texture->place, texture->color, texture->size} : &given->checker;
    bool checkered = by_texture || is_set(checker->color.x) || is_set(checker->size);
    Triple other = is_set(checker->color.x) ? checker->color : triple_scale(given->color, SECOND_COLOR_SHARE);
    double strength = or_else(given->material.strength, 1);
    Axes axes = axes_around(given->normal);
    axes = by_texture && is_set(texture->rotation) ? axes_turned(axes, texture->rotation) : axes;
    /* The plane is anchored near the origin, by whole pairs of squares, since its given point can be far. */
    Triple point = space_enter(space, given->point);
    double pair = 2 * or_else(checker->size, 1) / space->unit;
    Triple anchor = triple_scale(axes.up, triple_dot(point, axes.up));
    if (checkered) {
        anchor = triple_along(anchor, axes.right, remainder(triple_dot(point, axes.right), pair));
        anchor = triple_along(anchor, axes.forward, remainder(triple_dot(point, axes.forward), pair));
    }
    *plane = (Plane){
        .frame = axes_frame(axes),
        .point = narrow(anchor),
        .colors = {narrow(triple_scale(given->color, strength)), narrow(triple_scale(other, strength))},
        .squares_per_unit = checkered ? (float)(2 / pair) : 0.0f};
    return find_plane_material(given, checkered, materials, &plane->material, error) &&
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

static size_t planes_in(const Layer *layer) {
    return layer_drawn_scenery(layer) ? layer_scenery(layer)->plane_count : 0;
}

static bool make_staged_plane(Plane *plane, const SceneryPlane *given, const Layer *layer, Shading shading,
                              Materials *materials, orbray_error *error) {
    PlaneSettings placed = {.place = layer_place(layer),
                            .point = affine_point(&layer->placement, given->point),
                            .normal = affine_vector(&layer->placement, given->normal),
                            .color = scenery_color(layer, given->paint.color),
                            .checker = {.color = triple(NAN, 0, 0), .size = NAN},
                            .material = plain_diffuse()};
    return make_plane(plane, &placed, materials->space, materials, error) &&
           scenery_material(layer, given->paint.material, shading, materials, &plane->material, error);
}

bool planes_add(World *world, const Settings *settings, const Layers *layers, const Space *space,
                double floor_depth, Materials *materials, orbray_error *error) {
    size_t own = settings->planes.count + (settings->floor != FLOOR_NONE);
    world->plane_count = (uint32_t)own;
    for (size_t i = 0; i < layers->count; i++) {
        world->plane_count += (uint32_t)planes_in(&layers->items[i]);
    }
    world->features |= world->plane_count ? FEATURE_PLANES : 0;
    Plane *planes = array_new(world->plane_count, sizeof *planes, error);
    bool ok = planes != NULL;
    world->planes = planes;
    for (const Layer *layer = layers->items; layer < layers->items + layers->count; layer++) {
        for (size_t i = 0; ok && i < planes_in(layer); i++) {
            ok = make_staged_plane(planes++, &layer_scenery(layer)->planes[i], layer,
                                   (Shading)settings->shading, materials, error);
        }
    }
    for (size_t i = 0; ok && i < own; i++) {
        PlaneSettings given =
            i < settings->planes.count ? settings->planes.items[i] : floor_at(floor_depth, settings, space);
        given.normal = is_set(given.normal.x) ? given.normal : settings->up;
        ok = make_plane(&planes[i], &given, space, materials, error);
        planes[i].catches_shadow = i == settings->planes.count && settings->floor == FLOOR_SHADOW;
    }
    return ok;
}

void sky_add(World *world, const Settings *settings, const Sky *map) {
    const EnvironmentSettings *environment = &settings->environment;
    const GradientSettings *gradient = &environment->gradient;
    Sky *sky = &world->sky;
    Vec3 tint = narrow(triple_scale(environment->color, environment->strength));
    *sky = *map;
    sky->frame = axes_frame(axes_turned(axes_around(settings->up), environment->rotation));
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

bool media_add(World *world, const Settings *settings, const Space *space, orbray_error *error) {
    if (settings->media.count == 0 || settings->shading != SHADING_LIT) {
        return true;
    }
    Medium *media = array_new(settings->media.count, sizeof *media, error);
    world->media = media;
    for (size_t i = 0; media && i < settings->media.count; i++) {
        const MediumSettings *given = &settings->media.items[i];
        bool is_box = is_set(given->from.x);
        Triple half =
            is_box ? triple_scale(triple_sub(given->to, given->from), 0.5) : triple(given->radius, 0, 0);
        Triple center = space_enter(space, is_box ? triple_along(given->from, half, 1) : given->center);
        half = triple_scale(half, 1 / space->unit);
        if (!(triple_length(center) + triple_length(half) < SPACE_REACH)) {
            return fail_at(error, given->place, "the medium reaches more than %g radii from the scene",
                           SPACE_REACH);
        }
        double density = fmin(fmax(given->density * space->unit, 1e-30), SPACE_REACH);
        media[world->medium_count++] =
            (Medium){narrow(center), absolute(narrow(half)), narrow(given->color), (float)density, is_box};
        world->features |= FEATURE_MEDIA;
    }
    return media != NULL;
}

Fog fog_choose(const Settings *settings, const Camera *camera, const Subject *subject, const Space *space) {
    const FogSettings *given = &settings->fog;
    if (!(given->amount > 0) && !(is_set(given->from) && !is_set(given->amount))) {
        return (Fog){0};
    }
    Triple directions[2] = {widen(negate(camera->frame.z)), widen(camera->frame.z)};
    double extents[2];
    Triple middle;
    subject_extents(subject, directions, 2, extents);
    subject_size(subject, &middle);
    double start = triple_dot(widen(camera->position), directions[1]);
    double near = is_set(given->from) ? start + given->from / space->unit
                                      : -extents[0] + CLEAR_SHARE * (extents[0] + extents[1]);
    double far = is_set(given->to) ? start + fmin(given->to / space->unit, SPACE_REACH) : extents[1];
    near = fmin(near, far);
    middle = triple_along(middle, directions[1], (near + far) / 2 - triple_dot(middle, directions[1]));
    return (Fog){narrow(middle), (float)fmax((far - near) / 2, 1e-6), (float)or_else(given->amount, 1)};
}
