/* From the film to a screen's bytes, quickly. It is within a level of what a PNG gets. */
#ifndef ORBRAY_KERNEL_DISPLAY_H
#define ORBRAY_KERNEL_DISPLAY_H

#include "kernel/film.h"

typedef struct Display {
    uint32_t *pixels; /* of the panel's top left */
    size_t stride;
    uint32_t samples;
    Rgba background;     /* transparent or opaque */
    Vec3 ink;            /* of outlines */
    float outline_width; /* 0 for none */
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

/* Red in the lowest byte. */
KERNEL uint32_t display_pixel(const Display *display, Rgba mean, float ink) {
    Vec3 color = along(mean.color, display->background.color, 1.0f - mean.alpha);
    float alpha = greater(mean.alpha, display->background.alpha);
    Vec3 coded = alpha > 0.0f ? display_codes(scale(color, 1.0f / alpha)) : splat(0.0f);
    if (ink > 0.0f) {
        alpha = mad(alpha, 1.0f - ink, ink);
        coded = blend(coded, display_codes(display->ink), ink / alpha);
    }
    return display_byte(coded.x) | display_byte(coded.y) << 8 | display_byte(coded.z) << 16 |
           display_byte(alpha) << 24;
}

#endif
