/* A colour that varies over a surface. Checks, noise and marble fill space, so they serve every primitive. An
 * image is laid on by a primitive's own coordinates, or else flat, from the nearest of six sides. */
#ifndef ORBRAY_KERNEL_TEXTURE_H
#define ORBRAY_KERNEL_TEXTURE_H

#include "kernel/convex.h"
#include "kernel/random.h"

enum {
    TEXTURE_PERIOD = 256, /* in cells; every pattern repeats after so many */
    NOISE_OCTAVES = 4,
    MARBLE_OCTAVES = 7
};

/* The remainder, from 0 to the period, whatever the size of the value. */
KERNEL float wrapped(float value, float period) {
    return clamped(mad(-period, floorf(value / period), value), 0.0f, period);
}

KERNEL Vec3 texture_cells(const Texture *texture, Vec3 point, Vec3 offset) {
    return along(offset, to_frame(texture->frame, point), texture->cells_per_unit);
}

/* Perlin 2002, "Improving Noise", with a hash in place of the tables. It lies within about 0.7 of 0. */
KERNEL float gradient_noise(Vec3 point) {
    point = vec3(wrapped(point.x, TEXTURE_PERIOD), wrapped(point.y, TEXTURE_PERIOD),
                 wrapped(point.z, TEXTURE_PERIOD));
    uint32_t x = (uint32_t)point.x, y = (uint32_t)point.y, z = (uint32_t)point.z;
    Vec3 t = sub(point, vec3((float)x, (float)y, (float)z));
    Vec3 ease = mul(mul(t, mul(t, t)), add(mul(t, along(splat(-15.0f), t, 6.0f)), splat(10.0f)));
    float sum = 0.0f;
    for (uint32_t corner = 0; corner < 8; corner++) {
        uint32_t i = corner & 1, j = corner >> 1 & 1, k = corner >> 2;
        uint32_t bits =
            hash(GOLDEN_STEP + (x + i) % TEXTURE_PERIOD +
                 TEXTURE_PERIOD * ((y + j) % TEXTURE_PERIOD + TEXTURE_PERIOD * ((z + k) % TEXTURE_PERIOD)));
        Vec3 slope =
            along(splat(-1.0f), vec3((float)(bits & 1023), (float)(bits >> 10 & 1023), (float)(bits >> 22)),
                  2.0f / 1023);
        float weight =
            (i ? ease.x : 1.0f - ease.x) * (j ? ease.y : 1.0f - ease.y) * (k ? ease.z : 1.0f - ease.z);
        sum = mad(weight, dot(slope, sub(t, vec3((float)i, (float)j, (float)k))), sum);
    }
    return sum;
}

/* Each octave is half as large and half as strong as the last, and is shifted off its lattice. */
KERNEL float fractal_noise(Vec3 point, int octaves) {
    float sum = 0.0f;
    float weight = 1.0f;
    for (int i = 0; i < octaves; i++) {
        sum = mad(weight, gradient_noise(point), sum);
        weight *= 0.5f;
        point = along(vec3(0.37f, 0.61f, 0.23f), point, 2.0f);
    }
    return sum;
}

/* The share of the second colour. Marble is slanted layers that noise has folded (Perlin 1985, "An Image
 * Synthesizer"), with a vein in each. */
KERNEL float pattern_share(TextureKind kind, Vec3 cells) {
    if (kind == TEXTURE_CHECKER) {
        return wrapped(floorf(cells.x) + floorf(cells.y) + floorf(cells.z), 2.0f) == 1.0f ? 1.0f : 0.0f;
    }
    float noise = fractal_noise(cells, kind == TEXTURE_NOISE ? NOISE_OCTAVES : MARBLE_OCTAVES);
    if (kind == TEXTURE_NOISE) {
        return smooth_step(0.5f + noise);
    }
    float layer = wrapped(mad(2.0f, noise, dot(cells, vec3(0.5f, 0.25f, 0.75f))), 1.0f);
    return squared(smooth_step(fabsf(mad(2.0f, layer, -1.0f))));
}

/* The two texels about a place along one side of an image, and the share of the second. */
typedef struct TexelPair {
    uint32_t first, second;
    float share;
} TexelPair;

/* `place` is from 0 to 1 across the image. */
KERNEL TexelPair texel_pair(float place, uint32_t count, uint32_t wrap, bool is_sharp) {
    place = wrap == WRAP_REPEAT   ? wrapped(place, 1.0f)
            : wrap == WRAP_MIRROR ? 1.0f - fabsf(wrapped(place, 2.0f) - 1.0f)
                                  : clamped(place, 0.0f, 1.0f);
    float edge = mad(place, (float)count, 0.5f);
    uint32_t next = (uint32_t)edge;
    bool repeats = wrap == WRAP_REPEAT;
    TexelPair pair = {next > 0  ? next - 1
                      : repeats ? count - 1
                                : 0,
                      next < count ? next
                      : repeats    ? 0
                                   : count - 1,
                      edge - (float)next};
    pair.share = is_sharp ? floorf(pair.share + 0.5f) : pair.share;
    return pair;
}

/* The image times `tint`, over `under`. It is filtered bilinearly, in linear light. */
KERNEL Vec3 image_color(const Texels *texels, const Texture *texture, Vec2 uv, bool has_poles, Vec3 tint,
                        Vec3 under) {
    TexelPair across = texel_pair(uv.x, texture->width, texture->wraps[0], texture->is_sharp);
    TexelPair down = texel_pair(1.0f - uv.y, texture->height,
                                has_poles ? (uint32_t)WRAP_CLAMP : texture->wraps[1], texture->is_sharp);
    Vec3 sum = splat(0.0f);
    float clear = 0.0f;
    for (int corner = 0; corner < 4; corner++) {
        uint32_t row = corner & 2 ? down.second : down.first;
        uint32_t texel = texels->items[texture->first_texel + row * texture->width +
                                       (corner & 1 ? across.second : across.first)];
        float weight =
            (corner & 1 ? across.share : 1.0f - across.share) * (corner & 2 ? down.share : 1.0f - down.share);
        float alpha = texture->has_alpha ? (float)(texel >> 24) * (1.0f / 255) : 1.0f;
        const float *levels = texels->levels;
        sum = along(sum, vec3(levels[texel & 255], levels[texel >> 8 & 255], levels[texel >> 16 & 255]),
                    weight * alpha);
        clear = mad(weight, 1.0f - alpha, clear);
    }
    return along(mul(sum, tint), under, clear);
}

/* The image's middle faces the front, and east is to the right as seen from outside. */
KERNEL Vec2 uv_around(Vec3 local) {
    float ring = sqrtf(mad(local.x, local.x, local.y * local.y));
    Vec2 uv = {mad(atan2f(local.x, -local.y), 0.5f / PI, 0.5f), mad(atan2f(local.z, ring), 1.0f / PI, 0.5f)};
    return uv;
}

/* How far right and up a point lies, seen from whichever of six sides is nearest to `side`. An image stands
 * upright on four of them, and is mirrored on none. */
KERNEL Vec2 seen_from_side(Vec3 across, Vec3 upward, Vec3 side) {
    Vec3 size = mul(absolute(side), vec3(1.0f, 1.001f, 1.002f)); /* which settles a face at 45 degrees */
    Vec2 seen = {side.z > 0.0f ? across.x : -across.x, upward.y};
    if (size.z < greater(size.x, size.y)) {
        seen.x = size.x > size.y ? (side.x > 0.0f ? across.y : -across.y)
                 : side.y > 0.0f ? -across.x
                                 : across.x;
        seen.y = upward.z;
    }
    return seen;
}

/* A cell is as wide as the image. `facing` is the normal on the viewer's side. */
KERNEL Vec2 uv_flat(const Texture *texture, Vec3 point, Vec3 facing) {
    Vec2 cells = seen_from_side(texture_cells(texture, point, texture->offset),
                                texture_cells(texture, point, texture->upward_offset),
                                to_frame(texture->frame, facing));
    Vec2 uv = {cells.x + 0.5f, mad(cells.y, (float)texture->width / (float)texture->height, 0.5f)};
    return uv;
}

/* The image turns and stretches with the body. It wraps an ellipsoid or a cone's side, and fills a flat face.
 */
KERNEL Vec2 uv_on_body(const Texture *texture, const Solid *solid, Vec3 point, Vec3 facing) {
    Shape shape = solid_shape(solid);
    Vec3 local = to_frame(body_rows(solid->body), sub(point, solid->body.center));
    Vec3 side = to_frame(body_axes(solid->body), facing);
    if (shape != SHAPE_CONE) {
        local = to_frame(texture->frame, local);
        side = to_frame(texture->frame, side);
    }
    if (shape == SHAPE_POLYHEDRON || (shape == SHAPE_CONE && fabsf(side.z) > 0.9999f)) {
        Vec2 seen = seen_from_side(local, local, side);
        Vec2 on_face = {mad(0.5f, seen.x, 0.5f), mad(0.5f, seen.y, 0.5f)};
        return on_face;
    }
    Vec2 uv = uv_around(local);
    if (shape == SHAPE_CONE) {
        uv.x -= texture->turns;
        uv.y = mad(0.5f, local.z, 0.5f);
    }
    return uv;
}

KERNEL Vec2 uv_on_convex(uint32_t features, const Texture *texture, Convex convex, Contact contact) {
    if (convex_is_body(features, convex)) {
        Vec3 facing = contact.from_inside ? negate(contact.normal) : contact.normal;
        return uv_on_body(texture, convex.solid, contact.point, facing);
    }
    Vec3 center = convex_ball_near(features, convex, contact.point).center;
    return uv_around(to_frame(texture->frame, sub(contact.point, center)));
}

KERNEL Vec2 uv_projected(const Texture *texture, Vec3 point) {
    Vec3 at = texture_cells(texture, point, texture->offset);
    Vec2 uv = {at.x, at.y};
    if (texture->projection != PROJECTION_PLANE) {
        uv.x = wrapped(atan2f(at.z, at.x) * (0.5f / PI), 1.0f);
    }
    if (texture->projection == PROJECTION_SPHERE) {
        uv.y = atan2f(sqrtf(mad(at.x, at.x, at.z * at.z)), -at.y) * (1.0f / PI);
    }
    uv.x = mad(uv.x, texture->repeats.x, texture->shift.x);
    uv.y = mad(uv.y, texture->repeats.y, texture->shift.y);
    return uv;
}

typedef enum Mapping { MAPPING_FLAT, MAPPING_CONVEX, MAPPING_MESH } Mapping;

/* Where a point lies in an image, by its primitive's own coordinates. */
typedef struct ImagePlace {
    Mapping mapping;
    Vec2 uv; /* unless it is MAPPING_FLAT, for a primitive that has none */
} ImagePlace;

/* `own` is the colour that the surface has without its texture. */
KERNEL Vec3 texture_color(const Texels *texels, const Texture *texture, Contact contact, ImagePlace place,
                          Vec3 own) {
    Vec3 second = along(texture->color, own, texture->own_share);
    Vec3 facing = contact.from_inside ? negate(contact.normal) : contact.normal;
    if (texture->kind == TEXTURE_IMAGE) {
        if (texture->projection != PROJECTION_NONE) {
            return image_color(texels, texture, uv_projected(texture, contact.point), false, second, own);
        }
        Mapping mapping = texture->lies_flat ? MAPPING_FLAT : place.mapping;
        Vec2 uv = mapping == MAPPING_FLAT ? uv_flat(texture, contact.point, facing) : place.uv;
        return image_color(texels, texture, uv, mapping == MAPPING_CONVEX, second, own);
    }
    /* A face that lies between two cells takes the one behind it, and not each in turn as it is rounded. */
    Vec3 behind = along(contact.point, facing, -contact.slack);
    Vec3 cells =
        along(texture_cells(texture, behind, texture->offset), to_frame(texture->frame, facing), -1e-3f);
    return blend(own, second, pattern_share(texture->kind, cells));
}

#endif
