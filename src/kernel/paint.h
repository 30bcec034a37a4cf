/* A primitive's material and colour, and whether a see-through one is there for a ray. */
#ifndef ORBRAY_KERNEL_PAINT_H
#define ORBRAY_KERNEL_PAINT_H

#include "kernel/random.h"
#include "kernel/world.h"

KERNEL Vec3 paint_tint(Paint paint) {
    return vec3(half_float(paint.tint[0]), half_float(paint.tint[1]), half_float(paint.tint[2]));
}

KERNEL Vec3 paint_color(const World *world, Paint paint) {
    return mul(world->materials[paint.material].color, paint_tint(paint));
}

KERNEL const Material *sphere_material(const World *world, uint32_t index) {
    const Paint *paints = world->geometry.sphere_paints;
    return &world->materials[paints ? paints[index].material : 0];
}

KERNEL Vec3 sphere_color(const World *world, uint32_t index) {
    const Paint *paints = world->geometry.sphere_paints;
    return paints ? paint_color(world, paints[index]) : world->materials[0].color;
}

/* A see-through object is there for some rays and not for others, by a hash of the ray and of a number that
 * stands for the object. */
KERNEL bool object_is_there(const World *world, float opacity, uint32_t object, Ray ray) {
    if (opacity == 1.0f || world->least_opacity > 0.0f) {
        return opacity >= world->least_opacity;
    }
    float parts[6] = {ray.origin.x,    ray.origin.y,    ray.origin.z,
                      ray.direction.x, ray.direction.y, ray.direction.z};
    for (int i = 0; i < 6; i++) {
        object = hash(object) + float_bits(parts[i]);
    }
    return unit_float(hash(object)) < opacity;
}

#endif
