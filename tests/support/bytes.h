/* Composing small binary files in tests. */
#ifndef ORBRAY_TESTS_BYTES_H
#define ORBRAY_TESTS_BYTES_H

#include "support/check.h"

/* Starts zeroed, but for the byte order. */
typedef struct Bytes {
    bool big_endian;
    size_t size;
    char data[1 << 14];
} Bytes;

void bytes_add(Bytes *bytes, const void *data, size_t size);
void bytes_add_integer(Bytes *bytes, uint64_t value, size_t size);

/* A float if `size` is 4, or a double. */
void bytes_add_real(Bytes *bytes, double value, size_t size);

void bytes_add_file(Bytes *bytes, const char *path);

/* Overwrites the integer at `offset`. */
void bytes_set(Bytes *bytes, size_t offset, uint64_t value, size_t size);

/* Saves them as a scratch file with no extension, and returns its path. */
const char *bytes_save(const Bytes *bytes);
const char *bytes_save_gzip(const Bytes *bytes);

/* The error from reading them, as refusal_with gives it. */
const char *bytes_refusal(const Bytes *bytes);

#endif
