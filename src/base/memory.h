/* Arrays with checked sizes. All are released with free(). */
#ifndef ORBRAY_BASE_MEMORY_H
#define ORBRAY_BASE_MEMORY_H

#include "base/error.h"

#ifdef __cplusplus
extern "C" {
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Uninitialised and aligned to a cache line. Returns NULL only on failure, even for a count of 0. */
void *array_new(size_t count, size_t item_size, orbray_error *error);

/* Zeroed, with malloc's alignment. */
void *array_zeroed(size_t count, size_t item_size, orbray_error *error);

/* Makes room for `needed` items in the array whose pointer is at `array`, by doubling. */
bool array_reserve(void *array, size_t *capacity, size_t needed, size_t item_size, orbray_error *error);

/* Gives the array whose pointer is at `array` room for just `count` items. A NULL pointer gets a new array.
 */
bool array_resize(void *array, size_t count, size_t item_size, orbray_error *error);

/* Fills the first `size` bytes of a caller's struct from `full`, and records that size in it. It
 * leaves alone one that is NULL, or too small to hold a size. */
void sized_fill(void *given, size_t size, const void *full, size_t full_size);

#ifdef __cplusplus
}
#endif

#endif
