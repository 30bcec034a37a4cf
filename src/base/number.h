/* Text to numbers, whatever the locale. */
#ifndef ORBRAY_BASE_NUMBER_H
#define ORBRAY_BASE_NUMBER_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* True if all of [begin, end) is one decimal number. "nan" and "inf" are numbers: check with isfinite. */
bool number_parse(const char *begin, const char *end, double *value);

/* As number_parse, for a number in a data file: `point` is its decimal mark, '.' or ',', and its exponent
 * may also be Fortran's (1.5D3) or Mathematica's (1.5*^3). */
bool number_parse_data(const char *begin, const char *end, char point, double *value);

#ifdef __cplusplus
}
#endif

#endif
