/* Light from infinitely far: a constant, a gradient or a map. Only a map is sampled directly, since bounces
 * find a smooth sky well enough. The middle of a map lies along the frame's y axis. */
#ifndef ORBRAY_KERNEL_SKY_H
#define ORBRAY_KERNEL_SKY_H

#include "kernel/random.h"
#include "kernel/world.h"

/* A direction's place in the map, in texels. */
KERNEL Vec2 sky_place(const Sky *sky, Vec3 local) {
    float ring = sqrtf(mad(local.x, local.x, local.y * local.y));
    Vec2 place = {mad(atan2f(local.x, local.y), 0.5f / PI, 0.5f) * (float)sky->width,
                  atan2f(ring, local.z) * (1.0f / PI) * (float)sky->height};
    return place;
}

KERNEL Vec3 sky_row_between(const Sky *sky, float row, float x) {
    const Vec3 *texels = sky->texels + (size_t)clamped(row, 0.0f, (float)(sky->height - 1)) * sky->width;
    uint32_t right = (uint32_t)clamped(x + 0.5f, 0.0f, (float)sky->width);
    return blend(texels[right > 0 ? right - 1 : sky->width - 1], texels[right < sky->width ? right : 0],
                 x + 0.5f - (float)right);
}

KERNEL Vec3 sky_radiance(uint32_t features, const Sky *sky, Vec3 direction) {
    if ((features & FEATURE_SKY_MAP) && sky->texels) {
        Vec2 place = sky_place(sky, to_frame(sky->frame, direction));
        float row = floorf(place.y - 0.5f);
        return mul(sky->horizon, blend(sky_row_between(sky, row, place.x),
                                       sky_row_between(sky, row + 1.0f, place.x), place.y - 0.5f - row));
    }
    if (!((features & FEATURE_GRADIENT) && sky->graded)) {
        return sky->horizon;
    }
    float height = dot(direction, sky->frame.z);
    return blend(sky->horizon, height > 0.0f ? sky->top : sky->bottom, fabsf(height));
}

/* Of sky_sample() choosing a direction, per solid angle. */
KERNEL float sky_density(const Sky *sky, Vec3 direction) {
    Vec3 local = to_frame(sky->frame, direction);
    Vec2 place = sky_place(sky, local);
    uint32_t x = (uint32_t)clamped(place.x, 0.0f, (float)(sky->width - 1));
    uint32_t y = (uint32_t)clamped(place.y, 0.0f, (float)(sky->height - 1));
    const float *within = sky->within + (size_t)y * (sky->width + 1);
    float share = (sky->rows[y + 1] - sky->rows[y]) * (within[x + 1] - within[x]);
    float ring = greater(sqrtf(mad(local.x, local.x, local.y * local.y)), 1e-6f);
    return share * (float)sky->width * (float)sky->height / (2.0f * PI * PI * ring);
}

/* The step of `count` whose cumulative shares enclose `u`, and in `*fraction` how far into it. */
KERNEL uint32_t shares_invert(const float *shares, uint32_t count, float u, float *fraction) {
    uint32_t step = 0;
    while (count > 1) {
        uint32_t half = count / 2;
        step += shares[step + half] <= u ? half : 0;
        count -= half;
    }
    *fraction = (u - shares[step]) / (shares[step + 1] - shares[step]);
    return step;
}

KERNEL Vec3 sky_sample(const Sky *sky, Vec2 u) {
    Vec2 inside;
    uint32_t y = shares_invert(sky->rows, sky->height, u.x, &inside.y);
    uint32_t x = shares_invert(sky->within + (size_t)y * (sky->width + 1), sky->width, u.y, &inside.x);
    float ring;
    float height;
    sine_cosine(((float)y + inside.y) * PI / (float)sky->height, &ring, &height);
    Vec3 turned = on_circle(ring, ((float)x + inside.x) / (float)sky->width, height);
    return normalize(from_frame(sky->frame, vec3(turned.y, turned.x, turned.z)));
}

#endif
