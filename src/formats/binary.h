/* Binary numbers in either byte order, and fixed-size records of them read into the reader's table. */
#ifndef ORBRAY_FORMATS_BINARY_H
#define ORBRAY_FORMATS_BINARY_H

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

/* Reads `count` packed records, each with one of `scalars` for every field, into an unfilled table. A kept
 * field has the type that scalar_field_type gives. */
bool binary_read(Reader *reader, const Scalar *scalars, bool big_endian, uint64_t count, orbray_error *error);

#endif
