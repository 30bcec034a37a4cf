/* NumPy's archives: a ZIP file of named arrays. A lone array is read as an NPY file is. Of several, one holds
 * the centres, and each that has a value or a row for every point gives columns. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "formats/parsing/arrays.h"
#include "formats/parsing/column_names.h"
#include "formats/parsing/gaps.h"
#include "formats/parsing/zip.h"
#include "formats/points/npy_header.h"

extern const Format npy_format;

typedef struct Array {
    Span name;
    const char *bytes; /* NULL unless it is a plain array of numbers, with up to three axes */
    Scalar scalar;
    bool big_endian, half;
    size_t axes;
    uint64_t shape[NPY_MOST_AXES], strides[NPY_MOST_AXES]; /* the strides are in bytes */
} Array;

typedef struct Npz {
    Zip zip;
    Array *arrays;        /* by member */
    const Array *centres; /* or their x alone */
    bool is_x_alone;
    uint64_t frames, points;

    /* For a lone array. */
    Reader lone;
    Span lone_data;
} Npz;

static Match detect(Span head) {
    enum { NAME_LENGTH_AT = 26, NAME_AT = 30 };
    if (span_length(head) < NAME_AT || !span_starts(head, "PK\3\4")) {
        return MATCH_NO;
    }
    const size_t end = NAME_AT + scalar_bits(SCALAR_U16, head.begin + NAME_LENGTH_AT, false);
    return end <= span_length(head) && span_is((Span){head.begin + end - 4, head.begin + end}, ".npy")
               ? MATCH_CERTAIN
               : MATCH_NO;
}

static Reader reader_of(const Reader *outer, const ZipMember *member) {
    return (Reader){.stream = stream_of_bytes(outer->stream.name, member->bytes, member->size),
                    .threads = outer->threads,
                    .columns = outer->columns,
                    .notices = outer->notices,
                    .has_topology = outer->has_topology};
}

/* `header` is scratch space. A member of another kind, such as text, is no error, and is left without bytes.
 */
static bool describe(const Reader *reader, const ZipMember *member, NpyHeader *header, Array *array,
                     orbray_error *error) {
    Reader inner = reader_of(reader, member);
    array->name = span_of(member->name);
    array->name.end -= span_is(stream_extension(member->name), "npy") ? strlen(".npy") : 0;
    memset(header, 0, sizeof *header);
    if (!npy_header_read(&inner, header, &(orbray_error){0}) || header->structured ||
        header->axes > NPY_MOST_AXES) {
        return true;
    }
    uint64_t size = scalar_size(header->values[0].scalar);
    bool fits = true;
    for (size_t i = 0; i < header->axes; i++) {
        const size_t axis = header->fortran_order ? i : header->axes - 1 - i;
        array->shape[axis] = header->shape[axis];
        array->strides[axis] = size;
        fits = fits && !__builtin_mul_overflow(size, header->shape[axis], &size);
    }
    array->bytes = size > 0 ? inner.stream.window.begin : NULL;
    array->scalar = header->values[0].scalar;
    array->half = header->values[0].half;
    array->big_endian = header->big_endian;
    array->axes = header->axes;
    return (fits && size <= span_length(inner.stream.window)) ||
           fail_binary(reader, error, "the array %s holds fewer values than its shape declares",
                       span_quote(array->name).chars);
}

/* How surely it holds the centres: 3 by its name, 2 as their x, 1 by its shape alone, or 0. */
static int rank_as_centres(const Array *array) {
    const uint64_t width = array->axes >= 2 ? array->shape[array->axes - 1] : 0;
    if (!array->bytes || array->axes == 0) {
        return 0;
    }
    if ((width == 2 || width == 3) &&
        column_names_axis(span_of(array_column_name(array->name, ARRAY_OTHER, 2, 0).chars)) == 0) {
        return 3;
    }
    if (array->axes <= 2 && column_names_axis(array->name) == 0 && width != 3) {
        return 2;
    }
    return width == 3 && array_role(array->name, width) == ARRAY_OTHER;
}

static bool find_centres(const Reader *reader, Npz *npz, orbray_error *error) {
    int best = 0;
    Text names = {0};
    for (size_t i = 0; i < npz->zip.count; i++) {
        const int rank = rank_as_centres(&npz->arrays[i]);
        if (rank > 0 && rank >= best) {
            npz->centres = rank > best ? &npz->arrays[i] : NULL;
            best = rank;
        }
        text_append_item(&names, span_quote(npz->arrays[i].name).chars);
    }
    bool ok = npz->centres ||
              fail_binary(reader, error,
                          "it is not clear which array holds the centres; save them as positions (N x 3), "
                          "or as x, y and z. The arrays are %s",
                          text_chars(&names));
    text_free(&names);
    if (!npz->centres) {
        return ok;
    }
    npz->is_x_alone = best == 2;
    const size_t point_axis = npz->centres->axes - (npz->is_x_alone ? 1 : 2);
    npz->points = npz->centres->shape[point_axis];
    npz->frames = point_axis > 0 ? npz->centres->shape[0] : 1;
    return npz->points <= MAX_PARTICLES ||
           fail_binary(reader, error, "there are more points than the limit of %zu", MAX_PARTICLES);
}

static bool open_lone(Reader *reader, Npz *npz, NpyHeader *header, orbray_error *error) {
    Reader ahead = npz->lone = reader_of(reader, &npz->zip.members[0]);
    if (!npy_header_read(&ahead, header, error) ||
        !(npz->lone.state = array_zeroed(1, npy_format.state_size, error)) ||
        !npy_format.open(&npz->lone, error)) {
        return false;
    }
    npz->frames = header->axes + header->structured == NPY_MOST_AXES ? header->shape[0] : 1;
    npz->lone_data = npz->lone.stream.window;
    return span_length(npz->lone_data) % npz->frames == 0 ||
           fail_binary(reader, error, "the array's size is not that of its shape");
}

static bool open_npz(Reader *reader, orbray_error *error) {
    Npz *npz = reader->state;
    NpyHeader *header = array_zeroed(1, sizeof *header, error);
    bool ok = header && zip_read(reader, MAX_FIELDS, &npz->zip, error);
    if (ok && npz->zip.count == 1) {
        ok = open_lone(reader, npz, header, error);
    } else {
        ok = ok && (npz->arrays = array_zeroed(npz->zip.count, sizeof(Array), error));
        for (size_t i = 0; ok && i < npz->zip.count; i++) {
            ok = describe(reader, &npz->zip.members[i], header, &npz->arrays[i], error);
        }
        ok = ok && find_centres(reader, npz, error);
    }
    free(header);
    return ok;
}

static bool read_lone(Reader *reader, Npz *npz, Particles *particles, orbray_error *error) {
    Reader *lone = &npz->lone;
    lone->frame = reader->frame;
    lone->notices = reader->notices;
    lone->stream.window.begin =
        npz->lone_data.begin + reader->frame * (span_length(npz->lone_data) / npz->frames);
    bool ok = npy_format.read(lone, particles, error);
    reader->allows_gaps = lone->allows_gaps;
    table_free(&lone->table);
    return ok;
}

/* The axis that runs over the points: 1 after an axis of frames, or 0. -1 if the array is not over them. */
static int point_axis_of(const Npz *npz, const Array *array) {
    if (!array->bytes) {
        return -1;
    }
    const bool has_frames = npz->centres->axes == (npz->is_x_alone ? 2U : 3U);
    if (has_frames && array->axes >= 2 && array->shape[0] == npz->frames && array->shape[1] == npz->points) {
        return 1;
    }
    return array->axes >= 1 && array->axes <= 2 && array->shape[0] == npz->points ? 0 : -1;
}

static bool add_array(Reader *reader, const Npz *npz, const Array *array, size_t axis, orbray_error *error) {
    Table *table = &reader->table;
    const size_t first = table->field_count, width = array->axes > axis + 1 ? array->shape[axis + 1] : 1;
    const ArrayRole role =
        array == npz->centres && !npz->is_x_alone ? ARRAY_CENTRES : array_role(array->name, width);
    for (size_t i = 0; i < width; i++) {
        const ColumnName name = array_column_name(array->name, role, width, i);
        if (!table_add(table, span_of(name.chars), scalar_field_type(array->scalar),
                       stream_place(&reader->stream), error)) {
            return false;
        }
    }
    const Strided from = {array->bytes + axis * reader->frame * array->strides[0], array->strides[axis],
                          array->scalar, array->big_endian};
    if (!array_append(table->fields + first, width, 0, npz->points, from, array->strides[axis + 1],
                      reader->threads, error)) {
        return false;
    }
    for (size_t i = 0; array->half && i < width; i++) {
        npy_widen_halves(table->fields[first + i].values, npz->points);
    }
    return true;
}

static bool add_arrays(Reader *reader, const Npz *npz, orbray_error *error) {
    Text unused = {0};
    bool ok = add_array(reader, npz, npz->centres, point_axis_of(npz, npz->centres) > 0, error);
    for (const Array *array = npz->arrays; ok && array < npz->arrays + npz->zip.count; array++) {
        const int axis = point_axis_of(npz, array);
        if (axis < 0) {
            text_append_item(&unused, span_quote(array->name).chars);
        } else if (array != npz->centres) {
            ok = add_array(reader, npz, array, (size_t)axis, error);
        }
    }
    if (ok && unused.length > 0) {
        notify_at(reader->notices, (Place){.file = reader->stream.name},
                  "these arrays are left out, since they do not hold numbers for each point: %s",
                  text_chars(&unused));
    }
    ok = ok && text_check(&unused, error);
    text_free(&unused);
    return ok;
}

static bool read_npz(Reader *reader, Particles *particles, orbray_error *error) {
    Npz *npz = reader->state;
    if (reader->frame >= npz->frames) {
        reader->outcome = FRAME_ABSENT;
        return true;
    }
    if (npz->lone.state) {
        return read_lone(reader, npz, particles, error);
    }
    if (!particles) {
        return true;
    }
    reader->table.rows = reader->table.row_capacity = npz->points;
    if (!add_arrays(reader, npz, error) ||
        !column_names_settle(reader, stream_place(&reader->stream), error)) {
        return false;
    }
    particles->kind = array_kind(&reader->table);
    if (npz->frames == 1 && particles->kind == PARTICLES_POINTS) {
        gaps_allow(reader);
    }
    return column_names_finish(reader, particles, error);
}

static void close_npz(void *state) {
    Npz *npz = state;
    if (npz->lone.state) {
        npy_format.close(npz->lone.state);
    }
    free(npz->lone.state);
    free(npz->arrays);
    zip_free(&npz->zip);
}

const Format npz_format = {
    .name = "npz",
    .extensions = "npz",
    .signature = "An NPZ file is a ZIP archive of arrays, as numpy.savez writes it",
    .takes_columns = true,
    .state_size = sizeof(Npz),
    .detect = detect,
    .open = open_npz,
    .read = read_npz,
    .close = close_npz,
};
