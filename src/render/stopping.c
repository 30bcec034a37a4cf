/* A plain picture takes samples until each patch meets the target. A denoised one is clean nearly everywhere
 * after a few, and the error that is left in its crevices falls slowly. So there the target is for the root
 * mean square over the picture, and the samples go where they lower that most. */
#include "render/stopping.h"

#include "kernel/denoise.h"

enum {
    FIRST_PLAIN_CHECK = 16,
    LEAST_NOISY_PIXELS = 32, /* so that one stray pixel does not hold up a patch */
    LEAST_IF_EMPTY = 8,      /* samples, for a patch in which a speck may yet show */
    LEVELS = 256             /* of squared error, eight to each factor of two */
};

#define WORST_PATCH 1.8    /* times the target */
#define ERROR_DECAY (-0.7) /* a denoised picture's squared error goes as this power of the samples */

/* Caustics may never meet the target, so there is a cap. It is the count at which a pixel would meet the
 * target if its samples had a standard deviation of a third of white. */
NoiseTarget noise_target(double noise, bool is_denoised) {
    return (NoiseTarget){(float)noise, (uint32_t)fmin(fmax(0.1 / (noise * noise), 256), MAX_SAMPLES),
                         is_denoised};
}

/* The counts double at first, and then go on as 128, 192, 256, 384 and so on. */
uint32_t next_check(const NoiseTarget *target, uint32_t checked) {
    if (checked < (target->is_denoised ? 16 : 128)) {
        return checked ? 2 * checked : target->is_denoised ? FIRST_VARIANCE / 2 : FIRST_PLAIN_CHECK;
    }
    return checked + checked / (checked & (checked - 1) ? 3 : 2);
}

bool check_only_notes(const NoiseTarget *target, uint32_t samples) {
    return target->noise == 0.0f || samples == next_check(target, 0);
}

static float squared_error(NoiseSum sum) {
    return (float)sum.squares / (NOISE_ONE * greater((float)sum.pixels, LEAST_NOISY_PIXELS));
}

static uint32_t plain_samples_left(const NoiseTarget *target, NoiseCheck check, NoiseSum sum) {
    float variance =
        squared_error(sum) * (float)check.earlier_samples / (float)(check.samples - check.earlier_samples);
    float needed = (float)check.samples * variance / squared(target->noise);
    return (uint32_t)clamped(needed - (float)check.samples, 0.0f,
                             (float)(target->most_samples - check.samples));
}

/* ---- Denoised pictures ---- */

static uint32_t level_of(NoiseSum sum) {
    return (float_bits(greater(squared_error(sum), 0x1p-32f)) - float_bits(0x1p-32f)) >> 20;
}

static double error_at_level(uint32_t level) {
    return (double)bits_float(float_bits(0x1p-32f) + (level << 20) + (1 << 19));
}

/* The checks that are to come. */
typedef struct Outlook {
    uint32_t samples[48];
    double shares[48]; /* of the present squared error that will be left */
    size_t count;
    double worst; /* the squared error that no patch may keep */
} Outlook;

static Outlook outlook_from(const NoiseTarget *target, uint32_t samples) {
    Outlook outlook = {.samples = {samples},
                       .shares = {1},
                       .count = 1,
                       .worst = pow(WORST_PATCH * (double)target->noise, 2)};
    for (uint32_t at = samples; at < target->most_samples; outlook.count++) {
        at = (uint32_t)fmin(next_check(target, at), target->most_samples);
        outlook.samples[outlook.count] = at;
        outlook.shares[outlook.count] = pow((double)at / samples, ERROR_DECAY);
    }
    return outlook;
}

/* The check at which a patch would stop, if a sample has to lower its squared error by `price`. */
static size_t last_check(const Outlook *outlook, double error, double price) {
    size_t at = 0;
    while (at + 1 < outlook->count && (error * outlook->shares[at] > outlook->worst ||
                                       error * (outlook->shares[at] - outlook->shares[at + 1]) >
                                           price * (outlook->samples[at + 1] - outlook->samples[at]))) {
        at++;
    }
    return at;
}

/* Fills in the samples that a patch of each level has yet to take, by finding the highest price at which the
 * picture meets the target. */
static void share_out_samples(const NoiseTarget *target, uint32_t samples, const SettledNoise levels[LEVELS],
                              SettledNoise settled, uint32_t left[LEVELS]) {
    Outlook outlook = outlook_from(target, samples);
    double low = -50; /* powers of two */
    double high = 0;
    for (int round = 0; round < 12; round++) {
        double middle = (low + high) / 2;
        double price = exp2(middle);
        SettledNoise all = settled;
        for (uint32_t level = 0; level < LEVELS; level++) {
            if (levels[level].squares + levels[level].pixels > 0) {
                all.squares += levels[level].squares *
                               outlook.shares[last_check(&outlook, error_at_level(level), price)];
                all.pixels += levels[level].pixels;
            }
        }
        if (all.squares <= all.pixels * (double)squared(target->noise)) {
            low = middle;
        } else {
            high = middle;
        }
    }
    for (uint32_t level = 0; level < LEVELS; level++) {
        double error = error_at_level(level);
        /* If earlier checks were too hopeful, the last patches do not have to make up for all of it. */
        bool is_ample = error < 0.25 * (double)squared(target->noise);
        left[level] = is_ample ? 0 : outlook.samples[last_check(&outlook, error, exp2(low))] - samples;
    }
}

static void settle(SettledNoise *settled, NoiseSum sum) {
    settled->squares += sum.squares / (double)NOISE_ONE;
    settled->pixels += sum.pixels;
}

NoiseLeft stop_patches(const NoiseTarget *target, NoiseCheck check, const NoiseSum *sums, uint32_t *stopped,
                       size_t count, SettledNoise *settled) {
    uint32_t left_at_level[LEVELS] = {0};
    if (target->is_denoised) {
        SettledNoise levels[LEVELS] = {{0}};
        for (size_t patch = 0; patch < count; patch++) {
            settle(&levels[level_of(sums[patch])], sums[patch]);
        }
        share_out_samples(target, check.samples, levels, *settled, left_at_level);
    }
    NoiseLeft all = {0};
    for (size_t patch = 0; patch < count; patch++) {
        if (stopped[patch]) {
            continue;
        }
        NoiseSum sum = sums[patch];
        uint32_t left = !target->is_denoised ? plain_samples_left(target, check, sum)
                        : sum.pixels == 0 && check.samples < LEAST_IF_EMPTY ? LEAST_IF_EMPTY - check.samples
                                                                            : left_at_level[level_of(sum)];
        if (left == 0) {
            stopped[patch] = check.samples;
            settle(settled, sum);
        }
        all = (NoiseLeft){all.patches + (left > 0), all.samples + left};
    }
    return all;
}
