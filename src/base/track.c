#include "base/track.h"

#include <string.h>

#include "base/memory.h"

static double *key_at(const Track *track, size_t index) {
    return track->keys + index * (1 + track->width);
}

bool track_add(Track *track, double time, const double *values, orbray_error *error) {
    if (!array_reserve(&track->keys, &track->capacity, track->count + 1, (1 + track->width) * sizeof(double),
                       error)) {
        return false;
    }
    double *key = key_at(track, track->count++);
    key[0] = time;
    memcpy(key + 1, values, track->width * sizeof(double));
    return true;
}

static double slope_at(const Track *track, size_t index, size_t value) {
    if (index == 0 || index + 1 == track->count) {
        return 0;
    }
    const double *key = key_at(track, index);
    const double *before = key_at(track, index - 1);
    const double *after = key_at(track, index + 1);
    double spans[2] = {key[0] - before[0], after[0] - key[0]};
    double in = (key[value] - before[value]) / spans[0];
    double out = (after[value] - key[value]) / spans[1];
    return in * out > 0 ? 3 * (spans[0] + spans[1]) /
                              ((spans[0] + 2 * spans[1]) / in + (2 * spans[0] + spans[1]) / out)
                        : 0;
}

void track_at(const Track *track, double time, double *values) {
    size_t index = 0;
    for (size_t span = track->count; span > 1; span -= span / 2) {
        index += *key_at(track, index + span / 2) <= time ? span / 2 : 0;
    }
    const double *from = key_at(track, index);
    memcpy(values, from + 1, track->width * sizeof(double));
    if (index + 1 == track->count || time <= from[0]) {
        return;
    }
    const double *to = key_at(track, index + 1);
    double span = to[0] - from[0];
    double t = (time - from[0]) / span;
    for (size_t i = 1; i <= track->width; i++) {
        values[i - 1] +=
            t * t * (3 - 2 * t) * (to[i] - from[i]) +
            span * t * (1 - t) * ((1 - t) * slope_at(track, index, i) - t * slope_at(track, index + 1, i));
    }
}
