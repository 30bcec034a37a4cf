/* START:STOP:STEP, as Python reads it. */
#ifndef ORBRAY_SETTINGS_SLICE_H
#define ORBRAY_SETTINGS_SLICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Slice {
    int64_t start, stop, step;
    bool has_start, has_stop;
} Slice;

/* "all" is ":". A lone number is refused, since it could be a count or an index. */
bool slice_parse(const char *text, Slice *slice);

/* How many of `length` items it takes, and the first of them. */
size_t slice_apply(Slice slice, int64_t length, int64_t *first);

/* Whether its items can be picked without knowing how many there are, as from a pipe. */
static inline bool slice_runs_forward(Slice slice) {
    return slice.step > 0 && slice.start >= 0 && slice.stop >= 0;
}

#endif
