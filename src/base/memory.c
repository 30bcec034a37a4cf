#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

static void *refuse(size_t count, size_t item_size, orbray_error *error) {
    error_set(error, ORBRAY_ERROR_MEMORY, "out of memory: could not get %.0f bytes",
              (double)count * (double)item_size);
    return NULL;
}

void *array_new(size_t count, size_t item_size, orbray_error *error) {
    size_t bytes;
    void *array;
    if (__builtin_mul_overflow(count, item_size, &bytes)) {
        return refuse(count, item_size, error);
    }
    /* Trees are walked at random, so huge pages save address translations as well as page faults. */
    bool huge = bytes / 4 >= HUGE_PAGE;
    if (posix_memalign(&array, huge ? HUGE_PAGE : CACHE_LINE, bytes ? bytes : 1) != 0) {
        return refuse(count, item_size, error);
    }
    if (huge) {
        madvise(array, bytes, MADV_HUGEPAGE);
    }
    return array;
}

void *array_zeroed(size_t count, size_t item_size, orbray_error *error) {
    void *array = calloc(count ? count : 1, item_size);
    return array ? array : refuse(count, item_size, error);
}

bool array_resize(void *array, size_t count, size_t item_size, orbray_error *error) {
    void *items;
    memcpy(&items, array, sizeof items);
    items = items ? reallocarray(items, count ? count : 1, item_size) : array_new(count, item_size, error);
    if (!items) {
        refuse(count, item_size, error);
        return false;
    }
    memcpy(array, &items, sizeof items);
    return true;
}

bool array_reserve(void *array, size_t *capacity, size_t needed, size_t item_size, orbray_error *error) {
    if (needed <= *capacity) {
        return true;
    }
    size_t grown = needed > 2 * *capacity ? needed : 2 * *capacity;
    void *items;
    memcpy(&items, array, sizeof items);
    items = reallocarray(items, grown, item_size);
    if (!items) {
        refuse(grown, item_size, error);
        return false;
    }
    memcpy(array, &items, sizeof items);
    *capacity = grown;
    return true;
}

void sized_fill(void *given, size_t size, const void *full, size_t full_size) {
    if (!given || size < sizeof size) {
        return;
    }
    memset(given, 0, size);
    memcpy(given, full, size < full_size ? size : full_size);
    *(size_t *)given = size;
}
