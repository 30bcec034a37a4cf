/* The denoiser's filters, on eight pixels at a time. */
#ifndef ORBRAY_CPU_RUNS_H
#define ORBRAY_CPU_RUNS_H

#include "cpu/lanes.h"

typedef Lanes Run;
enum { RUN_PIXELS = WIDTH };

#define run_splat lanes_splat
#define run_load lanes_load
#define run_mad lanes_mad
#define run_lesser lanes_min
#define run_greater lanes_max

KERNEL void run_store(float *to, Run run) {
    memcpy(to, &run, sizeof run);
}

KERNEL float run_at(Run run, int pixel) {
    return run[pixel];
}

KERNEL bool run_any_positive(Run run) {
    return lanes_where(lanes_below(lanes_splat(0.0f), run));
}

#include "kernel/filter.h"

static void filter_row(const Channels *channels, uint32_t x, uint32_t y, uint32_t samples, bool with_shadow,
                       Filtered *filtered) {
    for (uint32_t i = 0; i < NOISE_PATCH; i += RUN_PIXELS) {
        if (filtered) {
            filter_second(channels, x + i, y, samples, with_shadow, filtered + i);
        } else {
            filter_first(channels, x + i, y, samples);
        }
    }
}

#endif
