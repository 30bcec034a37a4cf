/* 64 bits that tell whether some bytes are the same as before. They guard against accidents, not forgery. */
#ifndef ORBRAY_BASE_DIGEST_H
#define ORBRAY_BASE_DIGEST_H

#include <stddef.h>
#include <stdint.h>

/* Of what `before` stands for, followed by the bytes. It does not depend on the thread count. */
uint64_t digest_bytes(uint64_t before, const void *bytes, size_t size, int threads);

/* Quicker than digest_bytes for a few numbers at a time. */
uint64_t digest_numbers(uint64_t before, const double *numbers, size_t count);

/* NULL counts as empty. */
uint64_t digest_string(uint64_t before, const char *string);

#endif
