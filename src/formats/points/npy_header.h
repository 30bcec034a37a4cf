/* The header of a NumPy array file: a signature, a version, a length, and a Python dictionary. */
#ifndef ORBRAY_FORMATS_POINTS_NPY_HEADER_H
#define ORBRAY_FORMATS_POINTS_NPY_HEADER_H

#include "formats/parsing/binary.h"

#define NPY_SIGNATURE "\x93NUMPY"

enum { NPY_MOST_AXES = 3 };

/* One number of an item. A plain array's item is a single one, with no name. */
typedef struct NpyValue {
    char name[LONGEST_NAME + 1];
    Scalar scalar;
    bool half; /* float16, whose bits `scalar` reads */
} NpyValue;

typedef struct NpyHeader {
    NpyValue values[MAX_FIELDS];
    size_t value_count;
    bool structured;
    bool big_endian, little_endian; /* neither, for single bytes */
    bool fortran_order;
    uint64_t shape[NPY_MOST_AXES];
    size_t axes; /* may be more than are kept */
} NpyHeader;

/* Fills a zeroed header, and leaves the stream at the data. */
bool npy_header_read(Reader *reader, NpyHeader *header, orbray_error *error);

/* Turns the bits of IEEE 754 half-precision numbers into their values. */
void npy_widen_halves(float *values, size_t count);

#endif
