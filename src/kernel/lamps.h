/* Choosing one of many lamps. The walk down their tree turns, at each node, toward the side
 * likelier to light the point (Conty Estevez and Kulla 2018, "Importance Sampling of Many Lights with
 * Adaptive Tree Splitting"), so noise follows the lamps nearby and not their total number. */
#ifndef ORBRAY_KERNEL_LAMPS_H
#define ORBRAY_KERNEL_LAMPS_H

#include "kernel/random.h"
#include "kernel/sphere.h"

/* A subtree, and the chance of having come to it. */
typedef struct LampWalk {
    const LampNode *node;
    uint32_t first, count; /* of its leaves */
    float chance;
} LampWalk;

/* In place of a packed normal, for a point that takes light from all sides. */
#define NO_FACING 0xffffffffU

KERNEL Vec3 facing_unpack(uint32_t facing) {
    return facing == NO_FACING ? splat(0.0f) : direction_unpack(facing);
}

KERNEL float lamp_importance(const LampNode *node, Vec3 point, Vec3 normal) {
    Vec3 to_center = sub(node->bound.center, point);
    float radius = node->bound.radius;
    float distance_squared = mad(0.1f * radius, radius, dot(to_center, to_center));
    float cosine = clamped((dot(to_center, normal) + radius) * inverse_sqrt(distance_squared), 0.0f, 1.0f);
    return node->power * (dot(normal, normal) > 0.0f ? cosine : 1.0f) / distance_squared;
}

KERNEL const LampNode *lamp_second_child(LampWalk walk) {
    return walk.node + (size_t)(walk.count / 2) * 2;
}

KERNEL float lamp_first_share(LampWalk walk, Vec3 point, Vec3 normal) {
    float first = lamp_importance(walk.node + 1, point, normal);
    float both = first + lamp_importance(lamp_second_child(walk), point, normal);
    return both > 0.0f ? clamped(first / both, 0.0f, 1.0f) : 0.5f;
}

KERNEL LampWalk lamp_turn(LampWalk walk, bool first, float first_share) {
    LampWalk next = {first ? walk.node + 1 : lamp_second_child(walk),
                     first ? walk.first : walk.first + walk.count / 2,
                     first ? walk.count / 2 : walk.count - walk.count / 2,
                     walk.chance * (first ? first_share : 1.0f - first_share)};
    return next;
}

/* Each turn uses up some digits of `*number`; `noise` renews it before they run out. What is left of it is
 * uniform again. */
KERNEL LampWalk lamps_choose(const Lamps *lamps, Vec3 point, Vec3 normal, float *number, uint32_t noise) {
    float u = *number;
    LampWalk walk = {lamps->nodes, 0, lamps->count, 1.0f};
    float worn = 0x1p-10f;
    while (walk.count > 1) {
        float share = lamp_first_share(walk, point, normal);
        bool first = u < share;
        u = lesser(first ? u / share : (u - share) / (1.0f - share), 0.9999999f);
        walk = lamp_turn(walk, first, share);
        if (walk.chance < worn) {
            noise = hash(noise + GOLDEN_STEP);
            u = unit_float(noise);
            worn = walk.chance * 0x1p-10f;
        }
    }
    *number = u;
    return walk;
}

/* Of lamps_choose() reaching a leaf. */
KERNEL float lamps_chance(const Lamps *lamps, Vec3 point, Vec3 normal, uint32_t leaf) {
    LampWalk walk = {lamps->nodes, 0, lamps->count, 1.0f};
    while (walk.count > 1) {
        bool first = leaf < walk.first + walk.count / 2;
        walk = lamp_turn(walk, first, lamp_first_share(walk, point, normal));
    }
    return walk.chance;
}

/* The opening of the cone that a sphere fills, or 0 from inside it, where every bounce finds it anyway. */
KERNEL float lamp_opening(Sphere lamp, Vec3 point) {
    Vec3 to_center = sub(lamp.center, point);
    float sine_squared = lamp.radius * lamp.radius / dot(to_center, to_center);
    return sine_squared < 1.0f ? sine_squared / (1.0f + sqrtf(1.0f - sine_squared)) : 0.0f;
}

#endif
