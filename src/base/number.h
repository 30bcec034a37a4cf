/* Text to numbers, whatever the locale. */
#ifndef ORBRAY_BASE_NUMBER_H
#define ORBRAY_BASE_NUMBER_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* True if all of [begin, end) is one decimal number. "nan" and "inf" are numbers: check with isfinite. */
bool number_parse(const char *begin, const char *end, double *value);

#ifdef __cplusplus
}
#endif

#endif
