/* Records pass through a window of fixed size and are dealt into the columns a cache-sized piece at a time.
 * Floats in the machine's own byte order are copied as they are. */
#include "formats/parsing/binary.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/threads.h"

enum { PIECE_BYTES = 1 << 16, WINDOW_BYTES = 1 << 22 };

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

size_t scalar_size(Scalar scalar) {
    static const unsigned char sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return sizes[scalar];
}

FieldType scalar_field_type(Scalar scalar) {
    return scalar == SCALAR_U8                                ? FIELD_U8
           : scalar == SCALAR_F32 || scalar_size(scalar) <= 2 ? FIELD_F32
                                                              : FIELD_F64;
}

uint64_t scalar_bits(Scalar scalar, const char *bytes, bool big_endian) {
    size_t size = scalar_size(scalar);
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++) {
        bits = bits << 8 | (unsigned char)bytes[big_endian ? i : size - 1 - i];
    }
    return bits;
}

double scalar_value(Scalar scalar, const char *bytes, bool big_endian) {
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

bool scalar_values(Scalar scalar, const char *bytes, bool big_endian, size_t count, double *values) {
    bool finite = true;
    for (size_t i = 0; i < count; i++) {
        values[i] = scalar_value(scalar, bytes + i * scalar_size(scalar), big_endian);
        finite = finite && isfinite(values[i]);
    }
    return finite;
}

bool binary_begin_frame(Reader *reader, FrameName *name, orbray_error *error) {
    snprintf(name->chars, sizeof name->chars, "frame %zu", reader->frame);
    if (!stream_fill(&reader->stream, 1, error)) {
        return false;
    }
    reader->outcome = span_length(reader->stream.window) > 0 ? FRAME_WHOLE : FRAME_ABSENT;
    return true;
}

bool binary_take(Reader *reader, uint64_t size, const char *what, const char **bytes, orbray_error *error) {
    Stream *stream = &reader->stream;
    /* Where the file's size is unknown, the window doubles as the bytes arrive. */
    while (bytes && size > span_length(stream->window) && size <= stream_left(stream) && !stream->ended) {
        uint64_t most = stream_left(stream) == UNKNOWN_SIZE ? 2 * span_length(stream->window) + 1 : size;
        if (!stream_fill(stream, size < most ? size : most, error)) {
            return false;
        }
    }
    bool whole = size <= stream_left(stream);
    if (bytes) {
        *bytes = stream->window.begin;
    }
    if (whole && !stream_skip(stream, size, &whole, error)) {
        return false;
    }
    return whole || fail_truncated(reader, error, "the file ends inside %s", what);
}

typedef struct Records {
    const Table *table;
    const Scalar *scalars;
    bool big_endian;
    size_t size;       /* bytes in one */
    const char *bytes; /* the record for row `table->rows` */
} Records;

/* Inlined for each `size`, which turns the copy into one move. */
static inline void copy_values(char *to, const char *from, size_t size, size_t stride, size_t count) {
    for (size_t i = 0; i < count; i++) {
        memcpy(to + i * size, from + i * stride, size);
    }
}

static void deal_field(const Records *records, size_t index, const char *from, size_t row, size_t count) {
    const Field *field = &records->table->fields[index];
    Scalar scalar = records->scalars[index];
    bool native = records->big_endian == HOST_IS_BIG_ENDIAN;
    char *to = (char *)field->values + row * scalar_size(scalar);
    if (scalar == SCALAR_U8) {
        copy_values(to, from, sizeof(uint8_t), records->size, count);
    } else if (scalar == SCALAR_F32 && native) {
        copy_values(to, from, sizeof(float), records->size, count);
    } else if (scalar == SCALAR_F64 && native) {
        copy_values(to, from, sizeof(double), records->size, count);
    } else {
        for (size_t i = 0; i < count; i++) {
            /* frame_complete applies the rules. */
            field_set(field, row + i, scalar_value(scalar, from + i * records->size, records->big_endian));
        }
    }
}

static void deal_records(void *context, size_t begin, size_t end) {
    const Records *records = context;
    const char *from = records->bytes + begin * records->size;
    for (size_t i = 0; i < records->table->field_count; i++) {
        if (field_is_kept(&records->table->fields[i])) {
            deal_field(records, i, from, records->table->rows + begin, end - begin);
        }
        from += scalar_size(records->scalars[i]);
    }
}

bool binary_read(Reader *reader, const Scalar *scalars, bool big_endian, uint64_t count,
                 orbray_error *error) {
    Stream *stream = &reader->stream;
    Table *table = &reader->table;
    Records records = {.table = table, .scalars = scalars, .big_endian = big_endian};
    for (size_t i = 0; i < table->field_count; i++) {
        records.size += scalar_size(scalars[i]);
    }
    bool fits;
    if (!frame_claim(reader, count, records.size, &fits, error)) {
        return false;
    }
    while (records.size > 0 && table->rows < count) {
        size_t rows = WINDOW_BYTES / records.size;
        rows = rows < count - table->rows ? rows : count - table->rows;
        if (fits && !stream_fill(stream, rows * records.size, error)) {
            return false;
        }
        if (!fits || span_length(stream->window) < rows * records.size) {
            return fail_truncated(reader, error,
                                  "the file holds %" PRIu64 " of the %" PRIu64 " particles that it declares",
                                  table->rows + stream_left(stream) / records.size, count);
        }
        if (!table_reserve(table, table->rows + rows, count, error)) {
            return false;
        }
        records.bytes = stream->window.begin;
        parallel_for(reader->threads, rows, PIECE_BYTES / records.size, deal_records, &records);
        stream->window.begin += rows * records.size;
        table->rows += rows;
    }
    return true;
}

bool binary_read_columns(Reader *reader, const char *const *names, size_t width, Scalar scalar,
                         bool big_endian, uint64_t count, Particles *particles, orbray_error *error) {
    Table *table = &reader->table;
    Scalar scalars[MAX_FIELDS] = {0};
    for (size_t i = 0; i < width; i++) {
        if (!table_add(table, span_of(names[i]), scalar_field_type(scalar), stream_place(&reader->stream),
                       error)) {
            return false;
        }
        scalars[i] = scalar;
    }
    bool ok = binary_read(reader, scalars, big_endian, count, error) && table_finish(table, particles, error);
    table_free(table);
    return ok;
}
