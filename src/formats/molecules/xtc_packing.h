/* The compressed coordinates of an XTC frame. */
#ifndef ORBRAY_FORMATS_MOLECULES_XTC_PACKING_H
#define ORBRAY_FORMATS_MOLECULES_XTC_PACKING_H

#include "base/lines.h"

/* Coordinates are points of an integer grid. */
typedef struct Packing {
    double spacing;            /* of the grid, in the unit wanted */
    int64_t least[3], most[3]; /* the bounds of the points; each fits 32 bits */
    int64_t hop_bits;          /* at the start */
} Packing;

/* Whether `count` atoms can take `size` bytes. */
bool packing_size_is_possible(uint64_t count, uint64_t size);

/* Fills `count` values of each axis. False if the data contradicts itself or `packing`. */
bool packing_decode(const Packing *packing, Span data, size_t count, float *const axes[3]);

#endif
