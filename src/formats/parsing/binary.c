/* Records pass through a window of fixed size and are dealt into the columns a cache-sized piece at a time.
 */
#include "formats/parsing/binary.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/threads.h"

enum { PIECE_BYTES = 1 << 16, WINDOW_BYTES = 1 << 22 };

FieldType scalar_field_type(Scalar scalar) {
    return scalar == SCALAR_U8                                ? FIELD_U8
           : scalar == SCALAR_F32 || scalar_size(scalar) <= 2 ? FIELD_F32
                                                              : FIELD_F64;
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

bool binary_take_rest(Reader *reader, Span *rest, orbray_error *error) {
    Stream *stream = &reader->stream;
    while (!stream->ended) {
        uint64_t left = stream_left(stream), held = span_length(stream->window);
        if ((left == UNKNOWN_SIZE ? held : left) > MAX_UNPACKED) {
            return fail_binary(reader, error, "the file is larger than the limit of %d GiB",
                               MAX_UNPACKED_GIB);
        }
        if (!stream_fill(stream, (left == UNKNOWN_SIZE || left < held ? 2 * held : left) + 1, error)) {
            return false;
        }
    }
    *rest = stream->window;
    stream->window.begin = stream->window.end;
    return true;
}

bool binary_check_unpacked(uint64_t unpacked, uint64_t packed, unsigned best_ratio, Place place,
                           orbray_error *error) {
    if (unpacked > MAX_UNPACKED) {
        return fail_at(error, place, "an unpacked size of %" PRIu64 " bytes is more than the limit of %d GiB",
                       unpacked, MAX_UNPACKED_GIB);
    }
    return unpacked / best_ratio <= packed ||
           fail_at(error, place, "the file is damaged: %" PRIu64 " bytes cannot unpack to %" PRIu64, packed,
                   unpacked);
}

typedef struct Records {
    const Table *table;
    const Scalar *scalars;
    bool big_endian;
    size_t size;       /* bytes in one */
    const char *bytes; /* the record for row `table->rows` */
} Records;

/* Inlined for each `scalar`, which turns a value into a load, perhaps a swap, and a conversion. */
__attribute__((always_inline)) static inline void deal_as(Scalar scalar, const Field *field, size_t row,
                                                          size_t count, Strided from) {
    if (field->type == FIELD_F64) {
        double *to = (double *)field->values + row;
        for (size_t i = 0; i < count; i++) {
            to[i] = scalar_value(scalar, from.bytes + i * from.stride, from.big_endian);
        }
    } else if (field->type == FIELD_F32) {
        float *to = (float *)field->values + row;
        for (size_t i = 0; i < count; i++) {
            to[i] = (float)scalar_value(scalar, from.bytes + i * from.stride, from.big_endian);
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            field_set(field, row + i, scalar_value(scalar, from.bytes + i * from.stride, from.big_endian));
        }
    }
}

/* Inlined for each `size`, which turns the copy into one move. */
static inline void copy_values(char *to, Strided from, size_t size, size_t count) {
    for (size_t i = 0; i < count; i++) {
        memcpy(to + i * size, from.bytes + i * from.stride, size);
    }
}

void binary_deal(const Field *field, size_t row, size_t count, Strided from) {
    if (from.scalar == SCALAR_U8 && field->type == FIELD_U8) {
        copy_values((char *)field->values + row, from, sizeof(uint8_t), count);
    } else if (from.scalar == SCALAR_F32 && field->type == FIELD_F32 &&
               from.big_endian == HOST_IS_BIG_ENDIAN) {
        copy_values((char *)field->values + row * sizeof(float), from, sizeof(float), count);
    } else if (from.scalar == SCALAR_F32) {
        deal_as(SCALAR_F32, field, row, count, from);
    } else if (from.scalar == SCALAR_F64) {
        deal_as(SCALAR_F64, field, row, count, from);
    } else {
        deal_as(from.scalar, field, row, count, from);
    }
}

static void deal_records(void *context, size_t begin, size_t end) {
    const Records *records = context;
    const char *from = records->bytes + begin * records->size;
    for (size_t i = 0; i < records->table->field_count; i++) {
        if (field_is_kept(&records->table->fields[i])) {
            binary_deal(&records->table->fields[i], records->table->rows + begin, end - begin,
                        (Strided){from, records->size, records->scalars[i], records->big_endian});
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
