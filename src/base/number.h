/* Text to numbers, whatever the locale. */
#ifndef ORBRAY_BASE_NUMBER_H
#define ORBRAY_BASE_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* True if all of [begin, end) is one decimal number. "nan" and "inf" are numbers: check with isfinite. */
bool number_parse(const char *begin, const char *end, double *value);

/* As number_parse, for a number in a data file: `point` is its decimal mark, '.' or ',', and its exponent
 * may also be Fortran's (1.5D3) or Mathematica's (1.5*^3). */
bool number_parse_data(const char *begin, const char *end, char point, double *value);

/* The quick path for bulk data. Reads a plain decimal of at most 15 digits from text that ends in some
 * other character, and returns where it stops, or NULL if it is anything else. The digits and the power of
 * ten are both exact, so the one division rounds correctly. */
static inline const char *number_scan(const char *at, char point, double *value) {
    static const double tens[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    static const double signs[] = {1, -1};
    bool negative = *at == '-';
    const char *first = at += negative;
    uint64_t digits = 0;
    for (; *at >= '0' && *at <= '9'; at++) {
        digits = digits * 10 + (uint64_t)(*at - '0');
    }
    ptrdiff_t whole = at - first;
    ptrdiff_t decimals = 0;
    if (*at == point) {
        for (at++; *at >= '0' && *at <= '9'; at++, decimals++) {
            digits = digits * 10 + (uint64_t)(*at - '0');
        }
    }
    if (whole + decimals == 0 || whole + decimals > 15) {
        return NULL;
    }
    *value = signs[negative] * (double)(int64_t)digits / tens[decimals];
    return at;
}

#ifdef __cplusplus
}
#endif

#endif
