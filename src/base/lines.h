/* Pieces of text that point into someone else's bytes: lines, and the words on them.
 * Nothing here depends on the locale. */
#ifndef ORBRAY_BASE_LINES_H
#define ORBRAY_BASE_LINES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef struct Span {
    const char *begin;
    const char *end;
} Span;

static inline size_t span_length(Span span) {
    return (size_t)(span.end - span.begin);
}

static inline Span span_of(const char *string) {
    return (Span){string, string + strlen(string)};
}

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline char to_upper(char c) {
    return (char)(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
}

static inline bool is_letter(char c) {
    return to_upper(c) >= 'A' && to_upper(c) <= 'Z';
}

/* The first byte is the lowest, on any machine. */
static inline uint64_t eight_bytes(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(word) : word;
}

#ifdef __SSE2__
/* A bit for each LF or CR among sixteen bytes. */
static inline unsigned line_ends_in_sixteen(const char *at) {
    __m128i bytes = _mm_loadu_si128((const __m128i *)at);
    return (unsigned)_mm_movemask_epi8(
        _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('\n')), _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\r'))));
}
#endif

/* The first LF or CR, or the end of the text. It looks at sixteen or eight bytes a step. */
static inline const char *line_end(Span text) {
    const uint64_t ones = 0x0101010101010101U;
    const char *at = text.begin;
#ifdef __SSE2__
    for (; text.end - at >= 16; at += 16) {
        unsigned found = line_ends_in_sixteen(at);
        if (found) {
            return at + __builtin_ctz(found);
        }
    }
#endif
    for (; text.end - at >= 8; at += 8) {
        uint64_t word = eight_bytes(at);
        uint64_t feeds = word ^ ones * '\n';
        uint64_t returns = word ^ ones * '\r';
        uint64_t found = (((feeds - ones) & ~feeds) | ((returns - ones) & ~returns)) & ones << 7;
        if (found) {
            return at + __builtin_ctzll(found) / 8;
        }
    }
    while (at < text.end && *at != '\n' && *at != '\r') {
        at++;
    }
    return at;
}

/* Takes one line off the front of `text`, without its LF, CRLF or CR. False when none is left. */
static inline bool span_line(Span *text, Span *line) {
    *line = (Span){text->begin, line_end(*text)};
    size_t left = (size_t)(text->end - line->end);
    size_t ending = left >= 2 && line->end[0] == '\r' && line->end[1] == '\n' ? 2 : left > 0;
    text->begin = line->end + ending;
    return text->begin != line->begin;
}

/* Takes one blank-separated word off the front of `text`. False when none is left. */
bool span_word(Span *text, Span *word);

/* Takes what precedes the next `separator` off the front of `text`, and that separator too. */
Span span_until(Span *text, char separator);

/* Without blanks at either end. */
Span span_trim(Span span);

/* Columns `first` to `last` of a fixed-width line, counted from 1, trimmed. Empty past its end. */
Span span_columns(Span line, size_t first, size_t last);

/* Whether the text is `word`, is one of the blank-separated `words`, or starts with `prefix`, in any
 * letter case. */
bool span_is(Span span, const char *word);
bool span_among(Span span, const char *words);
bool span_starts(Span span, const char *prefix);

/* Whether the text is all digits, and at most 18 of them. */
bool span_count(Span span, uint64_t *count);

/* The start of a user's text in quotes, safe to print: `span_quote(word).chars`. */
typedef struct Quote {
    char chars[256];
} Quote;

Quote span_quote(Span span);

#endif
