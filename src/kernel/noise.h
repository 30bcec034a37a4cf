/* Adaptive sampling. The picture is divided into patches, and each stops once its noise meets the target.
 *
 * At fixed sample counts, every pixel is compared with what it showed at the last such count. The change
 * measures its noise, at no cost to tracing. Sums are integers, so the patches that stop do not depend on how
 * the work is shared out. */
#ifndef ORBRAY_KERNEL_NOISE_H
#define ORBRAY_KERNEL_NOISE_H

#include "kernel/film.h"

enum {
    NOISE_PATCH = 16,       /* pixels a side */
    LEAST_NOISY_PIXELS = 32 /* so that one stray pixel does not hold up a patch */
};

#define NOISE_ONE 0x1p30f /* steps in a squared change of 1 */

typedef struct NoiseCheck {
    uint32_t samples, earlier_samples; /* 0 at the first check, which only takes note */
    uint32_t most_samples;
    float target;
    bool opaque;
} NoiseCheck;

/* Over a patch. Pixels that did not change, such as background, would only dilute the rest. */
typedef struct NoiseSum {
    uint32_t squares; /* 256 pixels of at most 2^23 steps */
    uint32_t changed;
} NoiseSum;

KERNEL uint32_t patches_along(uint32_t pixels) {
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
KERNEL NoiseSum noise_of_pixel(const FilmPixel *pixel, NoiseCheck check, float *shown) {
    Rgba mean = film_resolve(pixel, check.samples, check.opaque);
    float now = sqrtf(lesser(luminance(mean.color) * mean.alpha, 1.0f)) + 1.0f - mean.alpha;
    uint32_t square =
        check.earlier_samples ? (uint32_t)lesser(squared(now - *shown) * NOISE_ONE, 0x1p23f) : 0;
    NoiseSum sum = {square, square > 0};
    *shown = now;
    return sum;
}

/* How many more samples a pixel the patch seems to need; 0 if it can stop. */
KERNEL uint32_t noise_samples_left(NoiseSum sum, NoiseCheck check) {
    if (check.earlier_samples == 0) {
        return 3 * check.samples;
    }
    float variance = (float)sum.squares / (NOISE_ONE * greater((float)sum.changed, LEAST_NOISY_PIXELS)) *
                     (float)check.earlier_samples / (float)(check.samples - check.earlier_samples);
    float needed = (float)check.samples * variance / squared(check.target);
    return (uint32_t)clamped(needed - (float)check.samples, 0.0f,
                             (float)(check.most_samples - check.samples));
}

#endif
