/* From the film to a screen's bytes, quickly. It is within a level of what a PNG gets. */
#ifndef ORBRAY_KERNEL_DISPLAY_H
#define ORBRAY_KERNEL_DISPLAY_H

#include "kernel/tone.h"

/* What lies behind the picture: nothing, one colour, or a glow that fades toward the corners. No tone map
 * changes it. */
typedef struct Backdrop {
    Rgba color; /* transparent or opaque */
    Vec3 corner_color;
    bool fades;
    Vec2 middle;    /* of the room that the annotations leave, in pixels */
    Vec2 half_size; /* of the whole picture */
} Backdrop;

typedef struct Display {
    uint32_t *pixels; /* of the panel's top left */
    size_t stride;
    uint32_t samples;
    bool is_denoised;
    ToneMap tone_map;
    Backdrop backdrop;   /* its middle is counted from the panel's top left */
    Vec3 ink;            /* of outlines */
    float outline_width; /* 0 for none */
    bool is_coded;       /* the film holds sRGB values already */
} Display;

/* Ian Taylor's fit to the sRGB curve, by square roots. */
KERNEL float display_code(float linear) {
    linear = clamped(linear, 0.0f, 1.0f);
    float half = sqrtf(linear);
    float quarter = sqrtf(half);
    return linear < 0.0031308f
               ? 12.92f * linear
               : 0.6620027f * half + 0.6841221f * quarter - 0.3235836f * sqrtf(quarter) - 0.0225411f * linear;
}

KERNEL Vec3 display_codes(Vec3 color) {
    return vec3(display_code(color.x), display_code(color.y), display_code(color.z));
}

KERNEL uint32_t display_byte(float share) {
    return (uint32_t)mad(clamped(share, 0.0f, 1.0f), 255.0f, 0.5f);
}

/* The square roots of the two colours are mixed, which the eye sees as an even fade. */
KERNEL Vec3 backdrop_color(const Backdrop *backdrop, uint32_t x, uint32_t y) {
    Vec3 inner = backdrop->color.color;
    Vec3 outer = backdrop->corner_color;
    if (!backdrop->fades) {
        return inner;
    }
    float across = ((float)x + 0.5f - backdrop->middle.x) / backdrop->half_size.x;
    float down = ((float)y + 0.5f - backdrop->middle.y) / backdrop->half_size.y;
    Vec3 root = blend(vec3(sqrtf(inner.x), sqrtf(inner.y), sqrtf(inner.z)),
                      vec3(sqrtf(outer.x), sqrtf(outer.y), sqrtf(outer.z)),
                      smooth_step(sqrtf(0.5f * (squared(across) + squared(down)))));
    return mul(root, root);
}

KERNEL Rgba lay_over_backdrop(const Backdrop *backdrop, uint32_t x, uint32_t y, Rgba pixel) {
    if (backdrop->color.alpha > 0.0f) {
        pixel.color = along(pixel.color, backdrop_color(backdrop, x, y), 1.0f - pixel.alpha);
        pixel.alpha = 1.0f;
    }
    return pixel;
}

/* Red in the lowest byte. */
KERNEL uint32_t display_pixel(const Display *display, uint32_t x, uint32_t y, Rgba mean, float ink) {
    mean = lay_over_backdrop(&display->backdrop, x, y, tone_map_pixel(display->tone_map, mean));
    Vec3 color = mean.color;
    float alpha = mean.alpha;
    color = alpha > 0.0f ? scale(color, 1.0f / alpha) : splat(0.0f);
    Vec3 coded = display->is_coded ? color : display_codes(color);
    if (ink > 0.0f) {
        alpha = mad(alpha, 1.0f - ink, ink);
        coded = blend(coded, display_codes(display->ink), ink / alpha);
    }
    return display_byte(coded.x) | display_byte(coded.y) << 8 | display_byte(coded.z) << 16 |
           display_byte(alpha) << 24;
}

#endif
