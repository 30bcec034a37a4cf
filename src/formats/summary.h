/* The range of each column of a frame, and how many particles each type has. */
#ifndef ORBRAY_FORMATS_SUMMARY_H
#define ORBRAY_FORMATS_SUMMARY_H

#include "model/particles.h"

enum { MOST_LISTED = 128, TALLY_SLOT_BITS = 10 };

typedef struct Range {
    double ends[2]; /* of the finite values; NaN if there are none */
    size_t missing; /* values that are not finite */
} Range;

/* How many particles have each of the first MOST_LISTED distinct values of a column. */
typedef struct Tally {
    double values[MOST_LISTED];
    size_t counts[MOST_LISTED];
    size_t length;
    bool more;
    uint8_t slots[1 << TALLY_SLOT_BITS]; /* open addressing: an index plus 1, or 0 where empty */
} Tally;

typedef struct Summary {
    Range *ranges;       /* for each column of numbers; the caller frees them */
    const Column *types; /* `type`, or else `element`, or else NULL */
    Tally tally;
} Summary;

bool summarize(const Particles *particles, int threads, Summary *summary, orbray_error *error);

#endif
