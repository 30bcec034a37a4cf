/* Phong shading, as classic ray tracers do it: an ambient term, diffuse light and highlights from each lamp,
 * a mirror image, and what shows through (Whitted 1980). It follows the Tachyon program, so it reckons with
 * sRGB-coded colours as if they were linear, and the film holds coded values.
 *
 * A back end calls phong_bounce() in place of path_bounce(). A bounce has one shadow ray and one next ray, so
 * it picks one source of light and one way on, each in proportion to what it would add. In a path, `facing`
 * counts the see-through surfaces so far, and `density` is 1 once it has been mirrored. */
#ifndef ORBRAY_KERNEL_PHONG_H
#define ORBRAY_KERNEL_PHONG_H

#include "kernel/display.h"
#include "kernel/path.h"

#define PHONG_FAINTEST 0.002f /* half a level of 8 bits */

/* The light at a point, and the one source of it that the shadow ray tests. */
typedef struct PhongSum {
    Vec3 total;
    float total_weight;
    Vec3 chosen, direction;
    float chosen_weight, distance; /* which is 0 for the skylight, whose direction is drawn last */
    float choice;                  /* stretched at each step, so that it stays well spread */
} PhongSum;

/* For a base up to 1. It is 0 where the result would not show. */
KERNEL float phong_power(float base, float exponent) {
    return base > 1e-9f && exponent * (1.0f - base) < 9.0f ? expf(exponent * natural_log(base)) : 0.0f;
}

KERNEL void phong_offer(PhongSum *sum, Vec3 light, Vec3 direction, float distance) {
    float weight = light.x + light.y + light.z;
    if (!(weight > 0.0f)) {
        return;
    }
    sum->total = add(sum->total, light);
    sum->total_weight += weight;
    float place = sum->choice * sum->total_weight;
    if (place < weight) {
        sum->chosen = light;
        sum->chosen_weight = weight;
        sum->direction = direction;
        sum->distance = distance;
        sum->choice = place / weight;
    } else {
        sum->choice = (place - weight) / greater(sum->total_weight - weight, 1e-20f);
    }
}

KERNEL float phong_highlight(const PhongModel *model, const Surface *surface, Vec3 toward) {
    const PhongFinish *finish = &surface->material->finish;
    if (finish->highlight == 0.0f || model->highlights == HIGHLIGHTS_NONE) {
        return 0.0f;
    }
    float cosine = model->highlights == HIGHLIGHTS_BLINN
                       ? dot(surface->normal, normalize(add(toward, surface->view)))
                       : dot(surface->view, reflect(toward, surface->normal));
    return finish->highlight * model->light_scale * phong_power(cosine, finish->shininess);
}

/* `reach` is the share of the lamp's light that arrives, which dims no highlight. */
KERNEL void phong_offer_lamp(PhongSum *sum, const PhongModel *model, const Surface *surface, Vec3 diffuse,
                             Vec3 color, float reach, Vec3 toward, float distance) {
    float lit = model->light_scale * reach * dot(surface->normal, toward);
    if (lit > PHONG_FAINTEST) {
        Vec3 shine = surface->material->finish.flags & FINISH_METALLIC ? surface->color : color;
        phong_offer(sum,
                    along(scale(mul(diffuse, color), lit), shine, phong_highlight(model, surface, toward)),
                    toward, distance);
    }
}

KERNEL float phong_lamp_reach(const PhongLamp *lamp, Vec3 toward, float distance) {
    float reach = 1.0f / greater(dot(lamp->attenuation, vec3(1.0f, distance, distance * distance)), 1e-20f);
    if (lamp->fade_angle > 0.0f) {
        float angle = acosf(clamped(-dot(toward, lamp->axis), -1.0f, 1.0f));
        reach *= clamped((lamp->outer_angle - angle) / lamp->fade_angle, 0.0f, 1.0f);
    }
    return reach;
}

KERNEL PhongSum phong_gather(const World *world, const Surface *surface, Vec3 point, float choice) {
    const PhongModel *model = &world->phong;
    const PhongFinish *finish = &surface->material->finish;
    Vec3 diffuse = scale(surface->color, finish->diffuse);
    if (finish->outline > 0.0f) {
        float edge = phong_power(1.0f - squared(dot(surface->normal, surface->view)), finish->outline_power);
        diffuse = scale(diffuse, greater(1.0f - finish->outline * edge, 0.0f));
    }
    PhongSum sum = {splat(0.0f), 0.0f, splat(0.0f), surface->normal, 0.0f, 0.0f, choice};
    phong_offer(&sum, mul(diffuse, model->skylight), surface->normal, 0.0f);
    for (const Sun *sun = world->suns; sun < world->suns + world->sun_count; sun++) {
        Vec3 color = scale(sun->power, mad(sun->opening, -0.5f / PI, 1.0f / PI));
        phong_offer_lamp(&sum, model, surface, diffuse, color, 1.0f, sun->direction, FAR_AWAY);
    }
    for (uint32_t i = 0; i < model->lamp_count; i++) {
        const PhongLamp *lamp = &model->lamps[i];
        Vec3 toward = sub(lamp->ball.center, point);
        float distance = greater(sqrtf(dot(toward, toward)), 1e-9f);
        toward = scale(toward, 1.0f / distance);
        phong_offer_lamp(&sum, model, surface, diffuse, lamp->color, phong_lamp_reach(lamp, toward, distance),
                         toward, distance);
    }
    return sum;
}

/* Adds `share` of the surface's own light to the bounce. */
KERNEL void phong_shade(uint32_t features, const World *world, const Interaction *met, Random random,
                        float share, Bounce *bounce) {
    const Surface *surface = &met->surface;
    Vec2 u = random_pair(random, DRAW_LIGHT);
    PhongSum sum = phong_gather(world, surface, met->contact.point, u.x);
    bounce->light = along(bounce->light, surface->color, share * surface->material->finish.ambient);
    if (!world->phong.has_shadows) {
        bounce->light = along(bounce->light, sum.total, share);
    } else if (sum.chosen_weight > 0.0f) {
        u.x = lesser(sum.choice, 0.999999f);
        Vec3 direction = sum.distance > 0.0f ? sum.direction : cosine_around(surface->normal, u);
        Shadow shadow = {{contact_leave(met->contact, dot(direction, met->contact.normal) > 0.0f), direction},
                         sum.distance > 0.0f ? sum.distance : FAR_AWAY,
                         scale(sum.chosen, share * sum.total_weight / sum.chosen_weight),
                         0.0f};
        if (!(features & FEATURE_PLANES) || !planes_nearest(world, shadow.ray, false, &shadow.distance)) {
            bounce->shadow = shadow;
        }
    }
}

KERNEL Vec3 phong_background(const World *world, Ray ray) {
    const Sky *sky = &world->sky;
    if (!sky->graded) {
        return sky->horizon;
    }
    Vec3 place = world->camera.orthographic ? sub(ray.origin, world->camera.position) : ray.direction;
    float height = (dot(place, sky->frame.z) - world->phong.gradient_middle) / world->phong.gradient_reach;
    return blend(sky->horizon, height > 0.0f ? sky->top : sky->bottom, lesser(fabsf(height), 1.0f));
}

/* Any other background is laid behind the film afterwards, and only mirrors see the sky. */
KERNEL bool phong_sees_sky(const World *world, const Path *path) {
    return world->sky_is_background || path->density > 0.0f;
}

KERNEL Vec3 phong_beyond(const World *world, const Path *path) {
    return phong_sees_sky(world, path) ? phong_background(world, path->ray) : splat(0.0f);
}

/* The first lamp whose ball is nearer than `*distance`, which it lowers; or NULL. */
KERNEL const PhongLamp *phong_nearest_lamp(const PhongModel *model, Ray ray, float *distance) {
    const PhongLamp *nearest = NULL;
    for (uint32_t i = 0; i < model->lamp_count; i++) {
        float found = sphere_distance(model->lamps[i].ball, ray);
        nearest = found < *distance ? &model->lamps[i] : nearest;
        *distance = lesser(found, *distance);
    }
    return nearest;
}

/* Fog lies along every ray, and not only before the camera. */
KERNEL float phong_clearness(const World *world, const Path *path, float distance) {
    const PhongModel *model = &world->phong;
    if (world->fog.amount == 0.0f) {
        return 1.0f;
    }
    const Camera *camera = &world->camera;
    bool by_depth = path_bounces(path) == 0 && !model->is_fog_radial;
    float start = dot(sub(world->fog.middle, camera->position), camera->frame.z) - world->fog.reach;
    distance *= by_depth ? dot(path->ray.direction, camera->frame.z) : 1.0f;
    float way = greater(0.5f * (distance - start) / world->fog.reach, 0.0f);
    float thickness = model->fog_curve == FOG_LINEAR
                          ? lesser(way, 1.0f)
                          : 1.0f - expf(-lesser(model->fog_curve == FOG_EXP ? way : way * way, 30.0f));
    return 1.0f - world->fog.amount * thickness;
}

KERNEL float phong_opacity(const World *world, const Surface *surface) {
    float opacity = surface->material->opacity;
    if (opacity < 1.0f &&
        (world->phong.thickens_edges || surface->material->finish.flags & FINISH_THICK_EDGES)) {
        float sine;
        float cosine;
        sine_cosine(PI * (1.0f - opacity) * dot(surface->normal, surface->view), &sine, &cosine);
        opacity = 0.25f * squared(1.0f + cosine);
    }
    return opacity;
}

/* Sends the path on, to the mirror image or straight through. Where it may go no deeper, it sees the
 * background. */
KERNEL void phong_go_on(uint32_t features, const World *world, Path *path, const Interaction *met,
                        float mirrored, float through, Bounce *bounce) {
    float weight = mirrored + through;
    if (path->throughput.x * weight < PHONG_FAINTEST) {
        return;
    }
    path->throughput = scale(path->throughput, weight);
    if (path_bounces(path) + 1 >= world->phong.depth) {
        bounce->light = add(bounce->light, mul(path->throughput, phong_beyond(world, path)));
        return;
    }
    bool mirrors = random_pair(path_random(world, path), DRAW_CHOICES).x * weight < mirrored;
    bool outward = met->contact.from_inside != mirrors;
    path->ray.origin = contact_leave(met->contact, outward);
    if (mirrors) {
        Vec3 direction = normalize(reflect(met->surface.view, met->surface.normal));
        path->ray.direction = leaving_direction(features, met->contact, outward, direction);
        path->density = 1.0f;
    }
    path->facing += !mirrors;
    path->progress += MAX_SAMPLES;
    bounce->goes_on = true;
}

KERNEL Bounce phong_bounce(uint32_t features, const World *world, Path *path, Hit hit) {
    Bounce bounce = {splat(0.0f), 0.0f, {path->ray, 0.0f, splat(0.0f), 0.0f}, false};
    Interaction met;
    memset(&met, 0, sizeof met);
    bool meets = find_interaction(features, world, path->ray, false, hit, &met);
    float distance = meets ? met.contact.distance : FAR_AWAY;
    const PhongLamp *lamp = phong_nearest_lamp(&world->phong, path->ray, &distance);
    float covers = phong_sees_sky(world, path) ? 0.0f : 1.0f;
    if (lamp || !meets) {
        bounce.light = mul(path->throughput, lamp ? lamp->color : phong_beyond(world, path));
        bounce.coverage = lamp ? covers * path->throughput.x : 0.0f;
        return bounce;
    }
    met.surface.color = display_codes(met.surface.color);
    if (world->phong.is_unlit) {
        bounce.light = met.surface.color;
        bounce.coverage = covers;
        return bounce;
    }
    if (met.surface.material->opacity < 1.0f && path->facing >= world->phong.most_surfaces) {
        phong_go_on(features, world, path, &met, 0.0f, 1.0f, &bounce);
        return bounce;
    }
    float clearness = phong_clearness(world, path, distance);
    float opacity = phong_opacity(world, &met.surface);
    float own = world->phong.blends ? opacity : 1.0f;
    bounce.light = scale(world->phong.fog_color, (1.0f - covers) * path->throughput.x * (1.0f - clearness));
    path->throughput = scale(path->throughput, clearness);
    bounce.coverage = covers * path->throughput.x * opacity;
    phong_shade(features, world, &met, path_random(world, path), own * path->throughput.x, &bounce);
    phong_go_on(features, world, path, &met, own * met.surface.material->finish.mirror, 1.0f - opacity,
                &bounce);
    return bounce;
}

#endif
