/* Adaptive sampling: when the noise is checked, and which patches of pixels then stop. */
#ifndef ORBRAY_RENDER_STOPPING_H
#define ORBRAY_RENDER_STOPPING_H

#include "kernel/noise.h"

typedef struct NoiseTarget {
    float noise; /* 0 for a fixed count */
    uint32_t most_samples;
    bool is_denoised;
} NoiseTarget;

/* The sums of the patches that have stopped, which count toward the whole picture's error. */
typedef struct SettledNoise {
    double squares, pixels;
} SettledNoise;

NoiseTarget noise_target(double noise, bool is_denoised);

/* The sample count of the check after the one at `checked`, which is 0 at the start. The counts are fixed, so
 * that the picture does not depend on how many samples are added at a time. */
uint32_t next_check(const NoiseTarget *target, uint32_t checked);

/* Whether a check at that count is too early to stop anything. */
bool check_only_notes(const NoiseTarget *target, uint32_t samples);

typedef struct NoiseLeft {
    double patches; /* that go on */
    double samples; /* a pixel that they seem to need, summed over them */
} NoiseLeft;

/* Sets `stopped` to the check's samples for each patch that has had enough. */
NoiseLeft stop_patches(const NoiseTarget *target, NoiseCheck check, const NoiseSum *sums, uint32_t *stopped,
                       size_t count, SettledNoise *settled);

#endif
