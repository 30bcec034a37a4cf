/* The commonest bulk text, nothing but numbers between blanks, on processors with AVX2.
 *
 * Read one after another, each number waits to learn where the one before it ends. Here a block of rows is
 * first cut into cells, from bit masks of its blanks, and then each column is converted four cells at a time.
 * Nothing is refused here: a block with anything unusual is left whole to rows_piece.c. */
#include "formats/parsing/rows_batch.h"

#ifdef __x86_64__
#include <immintrin.h>

#include "base/number.h"
#include "base/number_scan.h"

#define WITH_AVX2 __attribute__((target("avx2,bmi")))

enum {
    BLOCK_ROWS = 32,
    MOST_COLUMNS = 24, /* so that a block fits the first cache */
    LANES = 4,
    VIEW_BYTES = 64
};

/* One column of a block. */
typedef struct Cells {
    const char *begins[BLOCK_ROWS];
    uint64_t lengths[BLOCK_ROWS];
    uint64_t heads[BLOCK_ROWS];      /* the first eight bytes */
    uint64_t past_signs[BLOCK_ROWS]; /* the eight from the second on */
} Cells;

/* VIEW_BYTES of text, one bit a byte. Cells past the first line end are left out. */
typedef struct View {
    uint64_t begins;
    uint64_t ends; /* the byte after each cell */
    uint64_t line_ends;
} View;

WITH_AVX2 static inline uint64_t either_mask(const char *at, char one, char other) {
    uint64_t mask = 0;
#pragma GCC unroll 2
    for (int half = 0; half < VIEW_BYTES; half += 32) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)(at + half));
        __m256i found = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(one)) |
                        _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(other));
        mask |= (uint64_t)(uint32_t)_mm256_movemask_epi8(found) << half;
    }
    return mask;
}

/* Near the `end` of the text the view is empty. */
WITH_AVX2 static inline View view_at(const char *at, const char *end) {
    if (end - at <= VIEW_BYTES) {
        return (View){0};
    }
    uint64_t line_ends = either_mask(at, '\n', '\r');
    uint64_t filled = ~either_mask(at, ' ', '\t') & ~line_ends & (line_ends - 1);
    return (View){filled & ~(filled << 1), ~filled & filled << 1, line_ends};
}

/* Returns the start of the next line, or NULL unless this one has just `count` cells. */
WITH_AVX2 static inline const char *cut_row(const char *at, const char *end, Cells *columns, size_t count,
                                            size_t row) {
    const Cells *last = columns + count;
    for (Cells *cells = columns;;) {
        View view = view_at(at, end);
        size_t stop = 0;
        for (; view.ends && cells < last; cells++) {
            size_t start = _tzcnt_u64(view.begins);
            stop = _tzcnt_u64(view.ends);
            view.begins &= view.begins - 1;
            view.ends &= view.ends - 1;
            cells->begins[row] = at + start;
            cells->lengths[row] = stop - start;
            cells->heads[row] = eight_bytes(at + start);
            cells->past_signs[row] = eight_bytes(at + start + 1);
        }
        if (cells == last) {
            at += _tzcnt_u64(view.line_ends);
            return view.begins || !view.line_ends ? NULL : at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
        }
        if (view.line_ends || stop == 0) {
            return NULL;
        }
        at += stop;
    }
}

WITH_AVX2 static inline __m256i four_words(const uint64_t *words) {
    return _mm256_loadu_si256((const __m256i *)words);
}

/* Sums each four digits, one a byte, into 32 bits. */
WITH_AVX2 static inline __m256i sum_fours(__m256i digits) {
    return _mm256_madd_epi16(_mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10)),
                             _mm256_set1_epi32(1 << 16 | 100));
}

/* Each lane holds eight digits. Both numbers are exact, so the one division rounds correctly. */
WITH_AVX2 static inline __m256d divide_digits(__m256i above, __m256i below) {
    __m256i sums = _mm256_madd_epi16(_mm256_packus_epi32(sum_fours(above), sum_fours(below)),
                                     _mm256_set1_epi32(1 << 16 | 10000));
    sums = _mm256_permute4x64_epi64(sums, _MM_SHUFFLE(3, 1, 2, 0));
    return _mm256_cvtepi32_pd(_mm256_castsi256_si128(sums)) /
           _mm256_cvtepi32_pd(_mm256_extracti128_si256(sums, 1));
}

/* Converts four cells from `row` on. Returns a bit for each that it got right: a decimal of up to eight
 * characters, after a minus sign if `may_be_negative`. Operators work on 64-bit lanes, and true is -1. */
WITH_AVX2 static inline unsigned convert_four(const Cells *cells, size_t row, char point,
                                              bool may_be_negative, double *values) {
    __m256i word = four_words(cells->heads + row);
    const __m256i negative = ((word & 0xff) == '-') & -(long long)may_be_negative;
    const __m256i length = four_words(cells->lengths + row) + negative;
    word = _mm256_blendv_epi8(word, four_words(cells->past_signs + row), negative);
    /* The last digit goes to the last byte, behind leading zeros. */
    word = _mm256_sllv_epi64(word ^ _mm256_set1_epi8('0'), 64 - _mm256_slli_epi64(length, 3));

    /* A one in the place of the point is the power of ten to divide by. */
    const __m256i points = _mm256_cmpeq_epi8(word, _mm256_set1_epi8((char)(point ^ '0')));
    const __m256i whole = points == 0;
    const __m256i one = points & -points;
    const __m256i divisor = one | _mm256_slli_epi64(whole & 1, 56);
    const __m256i up_to_point = ~whole & (_mm256_slli_epi64(one, 8) - 1);
    word = _mm256_blendv_epi8(word, _mm256_slli_epi64(word, 8), up_to_point);

    const __m256i signs = _mm256_slli_epi64(negative, 63);
    _mm256_storeu_pd(values + row, _mm256_or_pd(divide_digits(word, divisor), _mm256_castsi256_pd(signs)));
    const __m256i all_digits = _mm256_subs_epu8(word, _mm256_set1_epi8(9)) == 0;
    const __m256i fits = (length > 1 + whole) & (length < 9);
    return (unsigned)_mm256_movemask_pd(_mm256_castsi256_pd(all_digits & fits));
}

WITH_AVX2 static bool convert_column(const Cells *cells, char point, const Field *field, size_t index) {
    double *values = (double *)field->values + index;
    const bool may_be_negative = field->rule != RULE_SIZE;
    uint32_t done = 0;
    for (size_t row = 0; row < BLOCK_ROWS; row += LANES) {
        __builtin_prefetch(values + row + 2 * (size_t)BLOCK_ROWS, 1); /* arrives while rows are cut */
        done |= convert_four(cells, row, point, may_be_negative, values) << row;
    }
    for (uint32_t left = ~done; left; left &= left - 1) {
        size_t row = _tzcnt_u32(left);
        const char *begin = cells->begins[row], *end = begin + cells->lengths[row];
        if ((number_scan(begin, point, &values[row]) != end &&
             !number_parse_data(begin, end, point, &values[row])) ||
            !rule_allows(field->rule, values[row])) {
            return false;
        }
    }
    return true;
}

WITH_AVX2 static bool take_block(const Table *table, char point, Span *text, size_t index) {
    Cells columns[MOST_COLUMNS];
    const size_t count = table->field_count;
    const char *at = text->begin;
    for (size_t row = 0; row < BLOCK_ROWS; row++) {
        if (!(at = cut_row(at, text->end, columns, count, row))) {
            return false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!convert_column(&columns[i], point, &table->fields[i], index)) {
            return false;
        }
    }
    text->begin = at;
    return true;
}

size_t grid_take(const Batch *batch, Span *text, size_t first_row, size_t end_row) {
    const Table *table = &batch->reader->table;
    bool suits = batch->dialect->separator == ' ' && table->field_count > 0 &&
                 table->field_count <= MOST_COLUMNS && __builtin_cpu_supports("avx2") &&
                 __builtin_cpu_supports("bmi");
    for (size_t i = 0; suits && i < table->field_count; i++) {
        suits = table->fields[i].type == FIELD_F64;
    }
    size_t row = first_row;
    while (suits && row + BLOCK_ROWS <= end_row && take_block(table, batch->dialect->point, text, row)) {
        row += BLOCK_ROWS;
    }
    return row - first_row;
}

#else

size_t grid_take(const Batch *batch, Span *text, size_t first_row, size_t end_row) {
    (void)batch, (void)text, (void)first_row, (void)end_row;
    return 0;
}

#endif
