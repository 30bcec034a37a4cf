/* Round numbers along a scale, and how they are printed. */
#ifndef ORBRAY_IMAGE_TICKS_H
#define ORBRAY_IMAGE_TICKS_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_TICKS = 16, TICK_TEXT = 64 };

typedef struct Tick {
    double share; /* its place, from 0 at `low` to 1 at `high` */
    char text[TICK_TEXT];
} Tick;

/* Returns the number of ticks, which is at least two. */
size_t ticks_choose(Tick ticks[MAX_TICKS], double low, double high, bool log);

/* Prints a multiple of `step`, with as many decimals as the step needs. If `largest` is very large or very
 * small, it is printed times a power of ten. */
void number_print(char text[TICK_TEXT], double value, double step, double largest);

#endif
