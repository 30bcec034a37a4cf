/* Binary numbers in either byte order, and fixed-size records of them read into the reader's table. */
#ifndef ORBRAY_FORMATS_PARSING_BINARY_H
#define ORBRAY_FORMATS_PARSING_BINARY_H

#include "formats/reader.h"

typedef enum Scalar {
    SCALAR_I8,
    SCALAR_U8,
    SCALAR_I16,
    SCALAR_U16,
    SCALAR_I32,
    SCALAR_U32,
    SCALAR_I64,
    SCALAR_U64,
    SCALAR_F32,
    SCALAR_F64
} Scalar;

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* The most that is unpacked, or that is held whole, at one time. */
enum { MAX_UNPACKED_GIB = 64, DEFLATE_BEST_RATIO = 1032 };
#define MAX_UNPACKED ((uint64_t)MAX_UNPACKED_GIB << 30)

static inline size_t scalar_size(Scalar scalar) {
    static const unsigned char sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return sizes[scalar];
}

/* The narrowest field that holds its values. */
FieldType scalar_field_type(Scalar scalar);

/* An unsigned integer, exact up to 64 bits. `bytes` need no alignment. */
static inline uint64_t scalar_bits(Scalar scalar, const char *bytes, bool big_endian) {
    const bool swaps = big_endian != HOST_IS_BIG_ENDIAN;
    uint16_t two;
    uint32_t four;
    uint64_t eight;
    switch (scalar_size(scalar)) {
    case sizeof two:
        memcpy(&two, bytes, sizeof two);
        return swaps ? __builtin_bswap16(two) : two;
    case sizeof four:
        memcpy(&four, bytes, sizeof four);
        return swaps ? __builtin_bswap32(four) : four;
    case sizeof eight:
        memcpy(&eight, bytes, sizeof eight);
        return swaps ? __builtin_bswap64(eight) : eight;
    default:
        return (unsigned char)*bytes;
    }
}

static inline double scalar_value(Scalar scalar, const char *bytes, bool big_endian) {
    uint64_t bits = scalar_bits(scalar, bytes, big_endian);
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    switch (scalar) {
    case SCALAR_I8:
        return (int8_t)bits;
    case SCALAR_I16:
        return (int16_t)bits;
    case SCALAR_I32:
        return (int32_t)bits;
    case SCALAR_I64:
        return (double)(int64_t)bits;
    case SCALAR_F32:
        return (double)narrow.value;
    case SCALAR_F64:
        return wide.value;
    default:
        return (double)bits;
    }
}

/* Numbers in memory, `stride` bytes apart. */
typedef struct Strided {
    const char *bytes;
    size_t stride;
    Scalar scalar;
    bool big_endian;
} Strided;

/* Stores `count` of them in a field of numbers, from `row` on. frame_complete applies the field's rule. */
void binary_deal(const Field *field, size_t row, size_t count, Strided from);

/* Converts `count` packed values. False if any is not finite. */
bool scalar_values(Scalar scalar, const char *bytes, bool big_endian, size_t count, double *values);

/* "frame 7", for messages. */
typedef struct FrameName {
    char chars[32];
} FrameName;

/* Names the frame that starts where the stream stands, and sets FRAME_ABSENT if no byte is left. */
bool binary_begin_frame(Reader *reader, FrameName *name, orbray_error *error);

/* Takes the next `size` bytes, which last as a span into the window does, or passes over them if `bytes` is
 * NULL. A file that ends first is truncated inside `what`. Memory is taken only for bytes that exist. */
bool binary_take(Reader *reader, uint64_t size, const char *what, const char **bytes, orbray_error *error);

/* Takes all that is left of the file, which lasts as a span into the window does. */
bool binary_take_rest(Reader *reader, Span *rest, orbray_error *error);

/* Refuses a declared size before memory is taken for it: one past the limit, or one that `packed` bytes
 * cannot reach in a compression that never does better than `best_ratio`. */
bool binary_check_unpacked(uint64_t unpacked, uint64_t packed, unsigned best_ratio, Place place,
                           orbray_error *error);

/* Reads `count` packed records, each with one of `scalars` for every field, into an unfilled table. A kept
 * field has the type that scalar_field_type gives. */
bool binary_read(Reader *reader, const Scalar *scalars, bool big_endian, uint64_t count, orbray_error *error);

/* Reads a `count` by `width` array, stored row by row, as that many more columns of `particles`. The
 * reader's table is empty before and after. */
bool binary_read_columns(Reader *reader, const char *const *names, size_t width, Scalar scalar,
                         bool big_endian, uint64_t count, Particles *particles, orbray_error *error);

/* For `return fail_binary(...)`: bad input in a file that has no lines. */
#define fail_binary(reader, error, ...) fail_at(error, (Place){.file = (reader)->stream.name}, __VA_ARGS__)

#endif
