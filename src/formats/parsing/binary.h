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

size_t scalar_size(Scalar scalar);

/* The narrowest field that holds its values. */
FieldType scalar_field_type(Scalar scalar);

/* `bytes` need no alignment. */
double scalar_value(Scalar scalar, const char *bytes, bool big_endian);

/* An unsigned integer, exact up to 64 bits. */
uint64_t scalar_bits(Scalar scalar, const char *bytes, bool big_endian);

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
