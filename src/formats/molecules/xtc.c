/* GROMACS XTC trajectories. Each frame stands alone, in big-endian words of four bytes: a magic number,
 * the atom count, the step, the time, the cell, the count again, and the coordinates in nanometres. */
#include <inttypes.h>

#include "formats/molecules/xtc_packing.h"
#include "formats/parsing/binary.h"
#include "formats/parsing/crystal.h"

enum {
    MAGIC = 1995,
    LARGE_MAGIC = 2023, /* the size of the packed data takes 64 bits */
    MOST_PLAIN = 9,     /* atoms in a frame that is stored as floats */
    ANGSTROM_PER_NM = 10
};

/* Offsets in bytes: in a frame's header, and in that of its packed data. */
enum { AT_COUNT = 4, AT_STEP = 8, AT_TIME = 12, AT_CELL = 16, AT_RECOUNT = 52, HEADER_BYTES = 56 };
enum { AT_LEAST = 4, AT_MOST = 16, AT_HOP_BITS = 28, AT_SIZE = 32 };

static int64_t integer_at(const char *bytes) {
    return (int32_t)scalar_bits(SCALAR_U32, bytes, true);
}

static bool has_magic(const char *bytes) {
    return integer_at(bytes) == MAGIC || integer_at(bytes) == LARGE_MAGIC;
}

static bool is_header(const char *bytes) {
    int64_t count = integer_at(bytes + AT_COUNT);
    return has_magic(bytes) && count >= 0 && count == integer_at(bytes + AT_RECOUNT);
}

static Match detect(Span head) {
    if (span_length(head) < AT_COUNT || !has_magic(head.begin)) {
        return MATCH_NO;
    }
    return span_length(head) >= HEADER_BYTES && is_header(head.begin) ? MATCH_CERTAIN : MATCH_LIKELY;
}

/* False if a number is not finite. */
static bool describe_frame(const char *header, Particles *particles) {
    double cell[9];
    bool finite = scalar_values(SCALAR_F32, header + AT_CELL, true, 9, cell);
    particles->cell = cell_of_gromacs_box(cell);
    particles->kind = PARTICLES_SIMULATION;
    particles->has_step = particles->has_time = true;
    particles->step = (double)integer_at(header + AT_STEP);
    return scalar_values(SCALAR_F32, header + AT_TIME, true, 1, &particles->time) && finite;
}

static bool add_axes(Particles *particles, size_t count, float *axes[3], orbray_error *error) {
    static const char *const names[] = {"x", "y", "z"};
    particles->count = count;
    for (int i = 0; i < 3; i++) {
        Column *column = particles_add(particles, names[i], COLUMN_F32, error);
        if (!column) {
            return false;
        }
        axes[i] = column->values;
    }
    return true;
}

static bool read_plain(Reader *reader, const char *what, size_t count, Particles *particles,
                       orbray_error *error) {
    const char *bytes;
    float *axes[3];
    if (!binary_take(reader, 3 * count * sizeof(float), what, &bytes, error) ||
        (particles && !add_axes(particles, count, axes, error))) {
        return false;
    }
    for (size_t i = 0; particles && i < 3 * count; i++) {
        axes[i % 3][i / 3] =
            (float)(scalar_value(SCALAR_F32, bytes + i * sizeof(float), true) * ANGSTROM_PER_NM);
    }
    return true;
}

static bool read_packed(Reader *reader, const char *what, size_t count, Scalar size_type,
                        Particles *particles, orbray_error *error) {
    const char *bytes;
    if (!binary_take(reader, AT_SIZE + scalar_size(size_type), what, &bytes, error)) {
        return false;
    }
    double precision = scalar_value(SCALAR_F32, bytes, true); /* grid points in a nanometre */
    Packing packing = {.spacing = ANGSTROM_PER_NM / precision, .hop_bits = integer_at(bytes + AT_HOP_BITS)};
    for (size_t i = 0; i < 3; i++) {
        packing.least[i] = integer_at(bytes + AT_LEAST + i * sizeof(int32_t));
        packing.most[i] = integer_at(bytes + AT_MOST + i * sizeof(int32_t));
    }
    uint64_t size = scalar_bits(size_type, bytes + AT_SIZE, true);
    if (!packing_size_is_possible(count, size)) {
        return fail_binary(reader, error, "%s declares %zu atoms in %" PRIu64 " bytes, which cannot be", what,
                           count, size);
    }
    if (!binary_take(reader, (size + 3) / 4 * 4, what, particles ? &bytes : NULL, error)) {
        return false;
    }
    if (!particles) {
        return true;
    }
    if (!(precision > 0 && isfinite(precision))) {
        return fail_binary(reader, error, "the precision of %s is %g, but must be above 0", what, precision);
    }
    float *axes[3];
    return add_axes(particles, count, axes, error) &&
           (packing_decode(&packing, (Span){bytes, bytes + size}, count, axes) ||
            fail_binary(reader, error, "the compressed coordinates of %s are corrupt", what));
}

static bool read_xtc(Reader *reader, Particles *particles, orbray_error *error) {
    FrameName name;
    const char *header;
    bool ok = binary_begin_frame(reader, &name, error);
    if (!ok || reader->outcome == FRAME_ABSENT) {
        return ok;
    }
    if (!binary_take(reader, HEADER_BYTES, name.chars, &header, error)) {
        return false;
    }
    if (!is_header(header)) {
        return fail_binary(reader, error, "%s does not start with an XTC header", name.chars);
    }
    if (particles && !describe_frame(header, particles)) {
        return fail_binary(reader, error, "the time or the cell of %s is not finite", name.chars);
    }
    size_t count = (size_t)integer_at(header + AT_COUNT);
    if (count > MAX_PARTICLES) {
        return fail_binary(reader, error, "%zu atoms are more than the limit of %zu", count, MAX_PARTICLES);
    }
    Scalar size_type = integer_at(header) == LARGE_MAGIC ? SCALAR_U64 : SCALAR_U32;
    return count <= MOST_PLAIN ? read_plain(reader, name.chars, count, particles, error)
                               : read_packed(reader, name.chars, count, size_type, particles, error);
}

const Format xtc_format = {
    .name = "xtc",
    .extensions = "xtc",
    .signature = "An XTC file starts with the number 1995 or 2023, in four big-endian bytes",
    .needs_topology = true,
    .assumes_nanometres = true,
    .detect = detect,
    .read = read_xtc,
};
