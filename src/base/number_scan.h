/* Plain decimals at the speed of bulk data; number.h reads every other kind.
 *
 * Eight bytes are classed and summed at once, because a branch on each digit is mispredicted at the end of
 * nearly every number. A "word" here is eight bytes of text with '0' taken from each.
 */
#ifndef ORBRAY_BASE_NUMBER_SCAN_H
#define ORBRAY_BASE_NUMBER_SCAN_H

#include "base/lines.h"

static inline uint64_t word_at(const char *at) {
    return eight_bytes(at) ^ 0x3030303030303030U;
}

/* How many digits the word starts with. */
static inline size_t word_digits(uint64_t word) {
    uint64_t others = ((word + 0x7676767676767676U) | word) & 0x8080808080808080U;
    return others ? (size_t)__builtin_ctzll(others) / 8 : 8;
}

/* The value of its first `length` digits, of which there are 1 to 8. */
static inline uint64_t word_value(uint64_t word, size_t length) {
    word <<= 64 - 8 * length;
    word = (word * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ffU;
    word = (word * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffffU;
    return word * ((uint64_t)10000 << 32 | 1) >> 32;
}

/* Reads a decimal of at most 15 digits and returns where it stops, or NULL if it is anything else. The 24
 * bytes at `at` must be readable. The digits and the power of ten are both exact, so the one division
 * rounds correctly. */
__attribute__((always_inline)) static inline const char *number_scan(const char *at, char point,
                                                                     double *value) {
    static const double tens[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    static const double signs[] = {1, -1};
    size_t negative = *at == '-'; /* as a bool it is spilled as a byte and loaded as a word, which stalls */
    at += negative;
    uint64_t word = word_at(at);
    size_t whole = word_digits(word);
    bool has_point = whole < 8 && at[whole] == point;
    if (has_point) {
        /* Closes the gap, so that the digits on both sides are summed together. */
        uint64_t after = UINT64_MAX << 8 * whole;
        word = (word & ~after) | (word_at(++at) & after);
    }
    size_t length = word_digits(word);
    if (length == 0) {
        return NULL;
    }
    double digits = (double)(int64_t)word_value(word, length);
    if (length == 8) {
        word = word_at(at + 8);
        size_t more = word_digits(word);
        digits = more ? digits * tens[more] + (double)(int64_t)word_value(word, more) : digits;
        length += more;
    }
    if (length == 16 || (!has_point && at[length] == point)) {
        return NULL;
    }
    *value = signs[negative] * (has_point ? digits / tens[length - whole] : digits);
    return at + length;
}

#endif
