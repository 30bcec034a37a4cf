/* What a tree's item is, where it is more than a whole, opaque sphere: a capsule, cut by planes, or partly
 * see-through. A back end calls these for an item whose sphere the ray passes through, and only where the
 * scene has FEATURES_SHAPED. Another kind of item needs only a bounding sphere and a case here. */
#ifndef ORBRAY_KERNEL_SHAPE_H
#define ORBRAY_KERNEL_SHAPE_H

#include "kernel/material.h"
#include "kernel/sphere.h"

/* Cut faces lie in one plane. For ordering alone, each counts as a shallow dome, this high for its radius, so
 * that where they overlap the nearer centre wins. The dome stays inside its sphere, and so inside its box. */
#define CUT_DOME 0.02f

/* The stretch of a ray's line that lies in a convex body. */
typedef struct Passage {
    float enter, leave;
    const Cut *entry_cut, *exit_cut; /* NULL where it passes the curved surface */
    bool starts_inside;
} Passage;

KERNEL bool is_capsule(uint32_t features, const World *world, uint32_t index) {
    return (features & FEATURE_CAPSULES) && index >= world->first_capsule;
}

KERNEL Sphere capsule_ball_at(Capsule capsule, float height) {
    Sphere ball = {
        along(capsule.center, capsule.axis, clamped(height, -capsule.half_length, capsule.half_length)),
        capsule.radius};
    return ball;
}

/* A capsule is swept by a ball, so a ray enters it where it enters one of those balls, and leaves likewise.
 * This is that ball, for a `side` of -1 or 1. */
KERNEL Sphere capsule_ball(Capsule capsule, Ray ray, float side) {
    Vec3 from = sub(ray.origin, capsule.center);
    float height = dot(from, capsule.axis);
    float climb = dot(ray.direction, capsule.axis);
    Vec3 aside = along(from, capsule.axis, -height);
    Vec3 drift = along(ray.direction, capsule.axis, -climb);
    float slowness = 1.0f / greater(dot(drift, drift), 1e-12f);
    float middle = -dot(aside, drift) * slowness;
    Vec3 gap = along(aside, drift, middle);
    float half = safe_sqrt(mad(capsule.radius, capsule.radius, -dot(gap, gap)) * slowness);
    return capsule_ball_at(capsule, mad(mad(side, half, middle), climb, height));
}

/* The sphere whose surface the item shares where the ray enters (-1) or leaves (1). */
KERNEL Sphere shape_ball(uint32_t features, const World *world, Hit item, Ray ray, float side) {
    return is_capsule(features, world, item.index)
               ? capsule_ball(world->capsules[item.index - world->first_capsule], ray, side)
               : item.sphere;
}

/* The sphere of the item that is nearest to a point. */
KERNEL Sphere shape_ball_near(uint32_t features, const World *world, Hit item, Vec3 point) {
    if (!is_capsule(features, world, item.index)) {
        return item.sphere;
    }
    Capsule capsule = world->capsules[item.index - world->first_capsule];
    return capsule_ball_at(capsule, dot(sub(point, capsule.center), capsule.axis));
}

KERNEL float cut_height(const Cut *cut, Vec3 point) {
    return dot(cut->normal, point) - cut->distance;
}

KERNEL bool cuts_keep(const World *world, Sphere sphere) {
    bool kept = true;
    for (uint32_t i = 0; i < world->cut_count; i++) {
        kept = kept && cut_height(&world->cuts[i], sphere.center) <= -sphere.radius;
    }
    return kept;
}

KERNEL bool is_glass_at(const World *world, Hit item, Vec3 point) {
    Sphere speck = {point, 0.0f};
    return sphere_material(world, item.index)->type == MATERIAL_GLASS &&
           sphere_contains(shape_ball_near(FEATURES_ALL, world, item, point), point) &&
           cuts_keep(world, speck);
}

KERNEL void passage_cut(Passage *passage, const Cut *cut, Ray ray) {
    float height = cut_height(cut, ray.origin);
    float climb = dot(cut->normal, ray.direction);
    float crossing = -height / copysignf(greater(fabsf(climb), 1e-12f), climb);
    bool descends = float_bits(climb) >> 31;
    passage->starts_inside = passage->starts_inside && height <= 0.0f;
    if (descends && crossing > passage->enter) {
        passage->enter = crossing;
        passage->entry_cut = cut;
    } else if (!descends && crossing < passage->leave) {
        passage->leave = crossing;
        passage->exit_cut = cut;
    }
}

/* It enters after it leaves, for a miss. */
KERNEL Passage shape_passage(uint32_t features, const World *world, Hit item, Ray ray) {
    Passage passage = {FAR_AWAY, -FAR_AWAY, NULL, NULL, false};
    Chord first = sphere_chord(shape_ball(features, world, item, ray, -1.0f), ray);
    if (first.half_squared > 0.0f) {
        Chord last = sphere_chord(shape_ball(features, world, item, ray, 1.0f), ray);
        passage.enter = first.middle - sqrtf(first.half_squared);
        passage.leave = last.middle + safe_sqrt(last.half_squared);
        passage.starts_inside =
            sphere_contains(shape_ball_near(features, world, item, ray.origin), ray.origin);
        for (uint32_t i = 0;
             (features & FEATURE_CUTS) && item.index < world->first_line && i < world->cut_count; i++) {
            passage_cut(&passage, &world->cuts[i], ray);
        }
    }
    return passage;
}

/* A see-through item is there for some rays and not for others, by a hash of the ray. */
KERNEL bool shape_is_there(uint32_t features, const World *world, uint32_t index, Ray ray) {
    float opacity = features & FEATURE_OPACITY ? sphere_material(world, index)->opacity : 1.0f;
    if (opacity == 1.0f) {
        return true;
    }
    float parts[6] = {ray.origin.x,    ray.origin.y,    ray.origin.z,
                      ray.direction.x, ray.direction.y, ray.direction.z};
    for (int i = 0; i < 6; i++) {
        index = hash(index) + float_bits(parts[i]);
    }
    return unit_float(hash(index)) < opacity;
}

/* Whether the item is more than a whole, opaque sphere, or could be. */
KERNEL bool is_shaped(uint32_t features, const World *world, uint32_t index) {
    features &= world->features;
    return (features & (FEATURE_CUTS | FEATURE_OPACITY)) || is_capsule(features, world, index);
}

/* As sphere_distance(). */
KERNEL float shape_distance(uint32_t features, const World *world, Hit item, Ray ray, bool from_camera) {
    if (item.index >= world->first_line && !from_camera) {
        return FAR_AWAY;
    }
    Passage passage = shape_passage(features, world, item, ray);
    float distance = passage.starts_inside ? passage.leave : passage.enter;
    if (!(passage.enter < passage.leave && distance > 0.0f) ||
        !shape_is_there(features, world, item.index, ray)) {
        return FAR_AWAY;
    }
    if (passage.entry_cut && !passage.starts_inside) {
        Vec3 point = along(ray.origin, ray.direction, distance);
        Sphere ball = shape_ball_near(features, world, item, point);
        Vec3 aside = sub(point, ball.center);
        float rise = CUT_DOME * mad(ball.radius, ball.radius, -dot(aside, aside)) / fabsf(ball.radius);
        distance = greater(distance - rise, 0.5f * distance);
    }
    return distance;
}

KERNEL Contact shape_contact(uint32_t features, const World *world, Hit item, Ray ray) {
    if (!is_shaped(features, world, item.index)) {
        return sphere_contact(item.sphere, ray, sphere_contains(item.sphere, ray.origin));
    }
    Passage passage = shape_passage(features, world, item, ray);
    const Cut *cut = passage.starts_inside ? passage.exit_cut : passage.entry_cut;
    if (!cut) {
        Sphere ball = shape_ball(features, world, item, ray, passage.starts_inside ? 1.0f : -1.0f);
        Contact contact = sphere_contact(ball, ray, passage.starts_inside);
        contact.slack *=
            is_capsule(features, world, item.index) ? 4.0f : 1.0f; /* its ball's centre is rounded too */
        return contact;
    }
    Contact contact;
    contact.from_inside = passage.starts_inside;
    contact.distance = passage.starts_inside ? passage.leave : passage.enter;
    contact.normal = cut->normal;
    contact.point = along(ray.origin, ray.direction, contact.distance);
    contact.point = along(contact.point, cut->normal, -cut_height(cut, contact.point));
    contact.slack = 4.0f * surface_slack(item.sphere.radius, contact.point);
    return contact;
}

#endif
