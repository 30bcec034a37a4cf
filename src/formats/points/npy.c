/* NumPy arrays. The last axis, or a structured array's fields, are the columns; the axis before is the
 * points; one more before that is the frames.
 *
 * In Fortran order the frame varies fastest, so each frame is spread over the whole file. One pass then
 * gathers as many frames as a fixed budget holds. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "formats/parsing/column_names.h"
#include "formats/parsing/extras.h"
#include "formats/parsing/gaps.h"
#include "formats/points/npy_header.h"

enum {
    GATHER_BYTES = 1 << 26,
    MOST_UNNAMED = 16 /* columns; a wider array is more likely a matrix or an image */
};

typedef struct Array {
    NpyHeader header;
    uint64_t frames, points;
    size_t columns;
    uint64_t frame_bytes;
    Mark data;
    Naming naming;  /* chosen from the first frame, for all of them */
    char *gathered; /* frames `first` to `first + held`, in the file's order */
    size_t capacity;
    uint64_t first, held;
} Array;

static Match detect(Span head) {
    return span_starts(head, NPY_SIGNATURE) ? MATCH_CERTAIN : MATCH_NO;
}

static const NpyValue *value_of(const Array *array, size_t column) {
    return &array->header.values[array->header.structured ? column : 0];
}

static bool check_width(const Reader *reader, uint64_t points, uint64_t columns, orbray_error *error) {
    Place place = {.file = reader->stream.name};
    bool usual = (columns >= 2 && columns <= 4) || columns == 6;
    if (usual || (reader->columns && columns >= 2 && columns <= MAX_FIELDS)) {
        return true;
    }
    if (points == 3 || (points >= 2 && points <= 6 && columns > MOST_UNNAMED)) {
        return fail_at(error, place,
                       "the array is %" PRIu64 " x %" PRIu64
                       ", but each point must be a row; transpose it, as in "
                       "numpy.save(path, array.swapaxes(-1, -2))",
                       points, columns);
    }
    return (columns >= 2 && columns <= MOST_UNNAMED) ||
           fail_at(error, place,
                   "the array has %" PRIu64 " columns; a point has 2 to %d, or up to %d with --columns",
                   columns, MOST_UNNAMED, MAX_FIELDS);
}

static bool read_shape(const Reader *reader, Array *array, orbray_error *error) {
    const NpyHeader *header = &array->header;
    Place place = {.file = reader->stream.name};
    size_t axes = header->axes + header->structured;
    if (axes < 2 || axes > 3) {
        return fail_at(
            error, place,
            "the array is %zu-dimensional; reshape it to points x columns, or frames x points x columns",
            header->axes);
    }
    if (header->structured && header->fortran_order && axes == 3) {
        return fail_at(error, place,
                       "frames of a structured array must be in C order; use numpy.ascontiguousarray");
    }
    array->frames = axes == 3 ? header->shape[0] : 1;
    array->points = header->shape[axes - 2];
    uint64_t columns = header->structured ? header->value_count : header->shape[axes - 1];
    if (array->frames == 0 || array->points == 0) {
        return fail_at(error, place, "the array holds no particles");
    }
    array->columns = columns;
    return header->structured || check_width(reader, array->points, columns, error);
}

static bool is_spread(const Array *array) {
    return array->header.fortran_order && !array->header.structured;
}

static bool fail_short(const Reader *reader, orbray_error *error) {
    return fail_at(error, (Place){.file = reader->stream.name},
                   "truncated: the file holds fewer values than the array's shape declares");
}

static bool open_npy(Reader *reader, orbray_error *error) {
    Array *array = reader->state;
    if (!npy_header_read(reader, &array->header, error) || !read_shape(reader, array, error)) {
        return false;
    }
    uint64_t row_bytes = 0, bytes, left = stream_left(&reader->stream);
    for (size_t i = 0; i < array->columns; i++) {
        row_bytes += scalar_size(value_of(array, i)->scalar);
    }
    if (__builtin_mul_overflow(row_bytes, array->points, &array->frame_bytes) ||
        __builtin_mul_overflow(array->frame_bytes, array->frames, &bytes) ||
        (is_spread(array) && bytes > left)) {
        return fail_short(reader, error);
    }
    if (left != UNKNOWN_SIZE && left > bytes) {
        notify_at(reader->notices, (Place){.file = reader->stream.name},
                  "%" PRIu64 " bytes follow the array, and are not read", left - bytes);
    }
    array->data = stream_mark(&reader->stream);
    return true;
}

static bool add_fields(Reader *reader, const Array *array, orbray_error *error) {
    Table *table = &reader->table;
    Place place = {.file = reader->stream.name};
    bool named = array->header.structured;
    for (size_t i = 0; i < array->columns; i++) {
        const NpyValue *value = value_of(array, i);
        FieldType type = scalar_field_type(value->scalar);
        if (named ? !table_add(table, span_of(value->name), type, place, error)
                  : !column_names_add_unnamed(table, type, place, error)) {
            return false;
        }
    }
    return named ? column_names_settle(reader, place, error)
                 : table_name(table, reader->columns, place, error);
}

/* frame_complete applies the rules. */
static bool store(Reader *reader, const Array *array, size_t column, size_t row, const char *bytes,
                  orbray_error *error) {
    if (!table_reserve(&reader->table, row + 1, array->points, error)) {
        return false;
    }
    const Field *field = &reader->table.fields[column];
    if (field_is_kept(field)) {
        field_set(field, row, scalar_value(value_of(array, 0)->scalar, bytes, array->header.big_endian));
    }
    return true;
}

/* Passes through the file for `count` frames from the reader's. A single one goes straight to the table. */
static bool gather(Reader *reader, Array *array, uint64_t count, orbray_error *error) {
    Stream *stream = &reader->stream;
    const size_t size = scalar_size(value_of(array, 0)->scalar), run = count * size;
    uint64_t gap = reader->frame * size;
    bool whole = true;
    array->held = 0;
    if (!stream_seek(stream, array->data, error)) {
        return false;
    }
    for (uint64_t i = 0; i < array->columns * array->points; i++, gap = array->frames * size) {
        if (!stream_skip(stream, gap, &whole, error) || !stream_fill(stream, run, error)) {
            return false;
        }
        if (!whole || span_length(stream->window) < run) {
            return fail_short(reader, error);
        }
        if (count == 1
                ? !store(reader, array, i / array->points, i % array->points, stream->window.begin, error)
                : !array_reserve(&array->gathered, &array->capacity, (i + 1) * run, 1, error)) {
            return false;
        }
        if (count > 1) {
            memcpy(array->gathered + i * run, stream->window.begin, run);
        }
    }
    array->first = reader->frame;
    array->held = count > 1 ? count : 0;
    return stream_skip(stream, (array->frames - reader->frame) * size, &whole, error) &&
           (whole || fail_short(reader, error));
}

static bool read_spread(Reader *reader, Array *array, orbray_error *error) {
    if (reader->frame < array->first || reader->frame >= array->first + array->held) {
        uint64_t count = GATHER_BYTES / array->frame_bytes, left = array->frames - reader->frame;
        if (!gather(reader, array, count < 1 ? 1 : count < left ? count : left, error)) {
            return false;
        }
    }
    const size_t size = scalar_size(value_of(array, 0)->scalar);
    for (uint64_t i = 0; array->held > 0 && i < array->columns * array->points; i++) {
        const char *bytes = array->gathered + (i * array->held + reader->frame - array->first) * size;
        if (!store(reader, array, i / array->points, i % array->points, bytes, error)) {
            return false;
        }
    }
    reader->table.rows = array->points;
    return true;
}

static bool fill_table(Reader *reader, Array *array, orbray_error *error) {
    const Table *table = &reader->table;
    Scalar scalars[MAX_FIELDS];
    for (size_t i = 0; i < array->columns; i++) {
        scalars[i] = value_of(array, i)->scalar;
    }
    if (!add_fields(reader, array, error) ||
        !(is_spread(array) ? read_spread(reader, array, error)
                           : binary_read(reader, scalars, array->header.big_endian, array->points, error))) {
        return false;
    }
    for (size_t i = 0; i < array->columns; i++) {
        if (value_of(array, i)->half && field_is_kept(&table->fields[i])) {
            npy_widen_halves(table->fields[i].values, table->rows);
        }
    }
    return true;
}

static bool pass_frame(Reader *reader, const Array *array, orbray_error *error) {
    bool whole = true;
    return (is_spread(array) || stream_skip(&reader->stream, array->frame_bytes, &whole, error)) &&
           (whole || fail_truncated(reader, error, "the file ends inside frame %zu of %" PRIu64,
                                    reader->frame, array->frames));
}

static bool read_npy(Reader *reader, Particles *particles, orbray_error *error) {
    Array *array = reader->state;
    if (reader->frame >= array->frames) {
        reader->outcome = FRAME_ABSENT;
        return true;
    }
    bool unnamed = !array->header.structured && !reader->columns;
    bool undecided = unnamed && !array->naming.columns[0];
    if (!particles && !(undecided && array->columns > 3)) {
        return pass_frame(reader, array, error);
    }
    if (!fill_table(reader, array, error)) {
        return false;
    }
    if (array->frames == 1) { /* several frames are a trajectory, in which each row is one particle */
        gaps_allow(reader);
    }
    if (undecided) {
        array->naming = extras_choose(reader, false);
    }
    return !particles || ((!unnamed || table_name(&reader->table, array->naming.columns,
                                                  stream_place(&reader->stream), error)) &&
                          column_names_finish(reader, particles, error));
}

static void close_npy(void *state) {
    free(((Array *)state)->gathered);
}

const Format npy_format = {
    .name = "npy",
    .extensions = "npy",
    .signature = "An NPY file is one array, as numpy.save writes it",
    .takes_columns = true,
    .state_size = sizeof(Array),
    .detect = detect,
    .open = open_npy,
    .read = read_npy,
    .close = close_npy,
};
