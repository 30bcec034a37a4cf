/* The lidar sweeps of KITTI: little-endian floats, four to a point, and nothing else. Since nothing marks
 * such a file, only `--format` chooses it. */
#include <inttypes.h>

#include "formats/parsing/binary.h"
#include "formats/parsing/column_names.h"
#include "formats/parsing/gaps.h"

enum { USUAL_WIDTH = 4 };

static Match detect(Span head __attribute__((unused))) {
    return MATCH_NO;
}

/* Other data sets add values to each point, as nuScenes does the ring. Naming them says how many there are.
 */
static size_t width_of(const char *columns) {
    size_t width = 0;
    for (Span rest = span_of(columns ? columns : ""); rest.begin < rest.end; width++) {
        span_until(&rest, ',');
    }
    return columns ? width : USUAL_WIDTH;
}

static bool read_kitti(Reader *reader, Particles *particles, orbray_error *error) {
    Stream *stream = &reader->stream;
    const Place place = {.file = stream->name};
    const size_t width = width_of(reader->columns);
    Scalar scalars[MAX_FIELDS];
    if (width < 3) {
        return fail(error, ORBRAY_ERROR_ARGUMENT,
                    "name every value of a point, as in --columns x,y,z,intensity");
    }
    for (size_t i = 0; i < width; i++) {
        if (!column_names_add_unnamed(&reader->table, FIELD_F32, place, error)) {
            return false;
        }
        scalars[i] = SCALAR_F32;
    }
    if (!table_name(&reader->table, reader->columns ? reader->columns : "x,y,z,intensity", place, error)) {
        return false;
    }
    gaps_allow(reader);
    if (stream_left(stream) == UNKNOWN_SIZE) { /* only the size gives the count */
        Span rest;
        if (!binary_take_rest(reader, &rest, error)) {
            return false;
        }
        stream->window = rest;
    }
    const uint64_t size = stream_left(stream), record_size = width * sizeof(float);
    if (size == 0 || size % record_size) {
        return fail_truncated(reader, error,
                              "%" PRIu64
                              " bytes are not a whole number of points of %zu floats; if a point has "
                              "another number, name them all, as in --columns x,y,z,intensity,ring",
                              size, width);
    }
    if (!particles) {
        return true;
    }
    particles->has_heights = true;
    return binary_read(reader, scalars, false, size / record_size, error) &&
           table_finish(&reader->table, particles, error);
}

const Format kitti_format = {
    .name = "kitti",
    .extensions = "bin",
    .signature = "For a lidar sweep of four floats to a point, as KITTI's are, add --format kitti",
    .takes_columns = true,
    .single_frame = true,
    .detect = detect,
    .read = read_kitti,
};
