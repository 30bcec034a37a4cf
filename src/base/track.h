/* Values at some times, joined by smooth curves that start and end at rest and never overshoot (Fritsch and
 * Butland 1984, "A method for constructing local monotone piecewise cubic interpolants"). */
#ifndef ORBRAY_BASE_TRACK_H
#define ORBRAY_BASE_TRACK_H

#include "base/error.h"

/* Starts zeroed, but for its width. Free `keys`. */
typedef struct Track {
    size_t width; /* values at each time */
    double *keys; /* each is a time, then its values */
    size_t count, capacity;
} Track;

/* Times must rise. */
bool track_add(Track *track, double time, const double *values, orbray_error *error);

/* Before the first key and after the last, the values stand. There is at least one. */
void track_at(const Track *track, double time, double *values);

#endif
