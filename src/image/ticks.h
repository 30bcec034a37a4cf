/* Round numbers along a scale, and how they are printed. */
#ifndef ORBRAY_IMAGE_TICKS_H
#define ORBRAY_IMAGE_TICKS_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_TICKS = 16, TICK_TEXT = 64 };

typedef struct Tick {
    double share; /* of the way from low to high */
    char text[TICK_TEXT];
} Tick;

/* Returns how many, which is at least two. */
size_t ticks_choose(Tick ticks[MAX_TICKS], double low, double high, bool log);

/* A multiple of `step`, with the decimals that step needs; times a power of ten if `largest` is very large or
 * small. */
void number_print(char text[TICK_TEXT], double value, double step, double largest);

#endif
