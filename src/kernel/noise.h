/* Measuring noise, for adaptive sampling. The picture is divided into patches, which stop one by one.
 *
 * At fixed sample counts, every pixel is compared with what it showed at the last such count. The change
 * measures its noise, at no cost to tracing. Sums are integers, so the patches that stop do not depend on how
 * the work is shared out. */
#ifndef ORBRAY_KERNEL_NOISE_H
#define ORBRAY_KERNEL_NOISE_H

#include "kernel/film.h"

enum { NOISE_PATCH = 16 /* pixels a side */ };

#define NOISE_ONE 0x1p30f /* steps in a squared change of 1 */

typedef struct NoiseCheck {
    uint32_t samples, earlier_samples; /* the second is 0 at the first check */
    bool only_notes;                   /* what the pixels show, and its sums are not wanted */
    bool is_clear;                     /* the picture has no background */
    float behind;                      /* otherwise, the luminance of the one that is laid behind the film */
} NoiseCheck;

/* Over a patch. The squares are those of the changes or, in a denoised picture, of the likely errors. */
typedef struct NoiseSum {
    uint32_t squares;
    uint32_t pixels; /* without the background, which would only dilute the rest */
} NoiseSum;

/* Two of these for each pixel of a patch fit its sum. */
KERNEL uint32_t noise_steps(float square) {
    return (uint32_t)lesser(square * NOISE_ONE, 0x1p23f - 1.0f);
}

KERNEL NoiseSum noise_add(NoiseSum a, NoiseSum b) {
    NoiseSum sum = {a.squares + b.squares, a.pixels + b.pixels};
    return sum;
}

SHARED uint32_t patches_along(uint32_t pixels) {
    return (pixels + NOISE_PATCH - 1) / NOISE_PATCH;
}

KERNEL uint32_t patch_at(const Camera *camera, uint32_t x, uint32_t y) {
    return y / NOISE_PATCH * patches_along(camera->width) + x / NOISE_PATCH;
}

/* A pixel's samples, where `stopped` holds the count at which each patch stopped, or 0. */
KERNEL uint32_t samples_at(const Camera *camera, const uint32_t *stopped, size_t pixel, uint32_t samples) {
    uint32_t own =
        stopped[patch_at(camera, (uint32_t)(pixel % camera->width), (uint32_t)(pixel / camera->width))];
    return own ? own : samples;
}

/* Replaces `*shown`, which is roughly the pixel's sRGB lightness on white paper. */
KERNEL NoiseSum noise_of_pixel(const FilmPixel *pixel, NoiseCheck check, bool opaque, float *shown) {
    Rgba mean = film_resolve(pixel, check.samples, opaque);
    float now = sqrtf(lesser(luminance(mean.color) * mean.alpha, 1.0f)) + 1.0f - mean.alpha;
    uint32_t square = check.earlier_samples ? noise_steps(squared(now - *shown)) : 0;
    NoiseSum sum = {square, square > 0};
    *shown = now;
    return sum;
}

#endif
