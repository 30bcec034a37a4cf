/* Numbers that are short to print, and read back exactly. */
#ifndef ORBRAY_BASE_ROUNDING_H
#define ORBRAY_BASE_ROUNDING_H

#include <math.h>

/* whole * 10^exponent. Dividing by an exact power gives the double nearest to the decimal. */
static inline double decimal(double whole, double exponent) {
    return exponent < 0 ? whole / pow(10, -exponent) : whole * pow(10, exponent);
}

/* To a multiple of the greatest power of ten that is no more than `step`. */
static inline double round_at(double value, double step, double (*to_whole)(double)) {
    double exponent = floor(log10(step));
    return isfinite(exponent) ? decimal(to_whole(decimal(value, -exponent)), exponent) + 0.0 : value;
}

/* To three significant digits. */
static inline double round_short(double value) {
    return round_at(value, fabs(value) / 100, round);
}

/* The greatest of 1, 2 and 5 times a power of ten that is no more than `most`. */
static inline double round_step(double most) {
    double exponent = floor(log10(most));
    double leading = decimal(most, -exponent);
    return decimal(leading >= 5 ? 5 : leading >= 2 ? 2 : 1, exponent);
}

#endif
