/* The film sums light in fixed point. Integer sums do not depend on their order, so the picture has the same
 * bytes however its samples are shared among threads, warps and batches. */
#ifndef ORBRAY_KERNEL_FILM_H
#define ORBRAY_KERNEL_FILM_H

#include "kernel/world.h"

#define FILM_ONE 0x1p22f /* steps in a radiance of 1, after exposure */
#define FILM_BRIGHTEST                                                                                       \
    0x1p42f /* steps that one bounce can add: a million, which leaves room for every sample */

enum { SAMPLE_BITS = 20, MAX_SAMPLES = 1 << SAMPLE_BITS };

/* Red, green, blue and coverage. */
typedef struct ALIGNED(32) FilmPixel {
    unsigned long long sums[4]; /* the type that CUDA's atomics take */
} FilmPixel;

/* Linear and premultiplied. */
typedef struct ALIGNED(16) Rgba {
    Vec3 color;
    float alpha;
} Rgba;

/* Rounds when cast to an integer. A NaN gives 0. */
KERNEL float film_steps(float value, float exposure) {
    return clamped(mad(value, exposure * FILM_ONE, 0.5f), 0.0f, FILM_BRIGHTEST);
}

/* The mean of `samples`. Coverage is not summed where the sky is the background. */
KERNEL Rgba film_resolve(const FilmPixel *pixel, uint32_t samples, bool opaque) {
    double share = 1.0 / ((double)FILM_ONE * samples);
    Rgba mean = {vec3((float)((double)pixel->sums[0] * share), (float)((double)pixel->sums[1] * share),
                      (float)((double)pixel->sums[2] * share)),
                 opaque ? 1.0f : (float)((double)pixel->sums[3] * share)};
    return mean;
}

#endif
