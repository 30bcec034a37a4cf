/* DCD trajectories, from CHARMM, X-PLOR, NAMD, LAMMPS and OpenMM.
 *
 * The file is a series of Fortran records, each between two markers that give its length. The header's are
 * the control words, a title, the atom count and, if some atoms are fixed, the numbers of the free ones.
 * A frame's are the cell, if there is one, and a record for each axis. After the first frame those hold
 * only the free atoms.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/triple.h"
#include "formats/parsing/binary.h"
#include "formats/parsing/crystal.h"

enum {
    WORD = 4,           /* bytes in an integer or a coordinate */
    CONTROL_BYTES = 84, /* the tag CORD and twenty words */
    CELL_BYTES = 48,
    TITLE_LINE = 80,
    BORROWED_VERSION = 24 /* of CHARMM, which the other programs claim to be */
};

/* Places among the control words. X-PLOR has version 0, a double for the time step, and no flags. */
enum {
    FRAMES,
    FIRST_STEP,
    INTERVAL,
    FIXED = 8,
    TIME_STEP,
    HAS_CELL,
    HAS_W,
    HAS_CHARGE,
    VERSION = 19,
    CONTROLS
};

typedef struct Layout {
    Scalar marker;
    bool big_endian;
} Layout;

typedef struct Dcd {
    Layout layout;
    double control[CONTROLS];
    double time_step;
    bool has_cell;
    const char *names[5]; /* of a frame's records, after the cell */
    size_t name_count;
    size_t atoms, free_atoms;
    uint32_t *free_rows; /* NULL unless some atoms are fixed */
    Particles first;     /* where they stay */
} Dcd;

/* The first marker is always the same number, and so shows how the numbers are stored. */
static bool find_layout(Span head, const char *tag, Layout *layout) {
    for (int i = 0; i < 4; i++) {
        *layout = (Layout){i < 2 ? SCALAR_U32 : SCALAR_U64, i % 2};
        size_t size = scalar_size(layout->marker);
        if (span_length(head) >= size + WORD && memcmp(head.begin + size, tag, WORD) == 0 &&
            scalar_bits(layout->marker, head.begin, layout->big_endian) == CONTROL_BYTES) {
            return true;
        }
    }
    return false;
}

static Match detect(Span head) {
    Layout layout;
    return find_layout(head, "CORD", &layout) || find_layout(head, "VELD", &layout) ? MATCH_CERTAIN
                                                                                    : MATCH_NO;
}

static bool take_marker(Reader *reader, const char *what, uint64_t *size, orbray_error *error) {
    const Dcd *dcd = reader->state;
    const char *bytes;
    if (!binary_take(reader, scalar_size(dcd->layout.marker), what, &bytes, error)) {
        return false;
    }
    *size = scalar_bits(dcd->layout.marker, bytes, dcd->layout.big_endian);
    return true;
}

static bool expect_marker(Reader *reader, const char *what, uint64_t size, orbray_error *error) {
    uint64_t marked;
    return take_marker(reader, what, &marked, error) &&
           (marked == size ||
            fail_binary(reader, error, "a record of %s is marked as %" PRIu64 " bytes, but must be %" PRIu64,
                        what, marked, size));
}

static bool read_control(Reader *reader, Dcd *dcd, orbray_error *error) {
    const char *what = "the header", *bytes;
    if (!expect_marker(reader, what, CONTROL_BYTES, error) ||
        !binary_take(reader, CONTROL_BYTES, what, &bytes, error)) {
        return false;
    }
    const char *words = bytes + WORD;
    scalar_values(SCALAR_I32, words, dcd->layout.big_endian, CONTROLS, dcd->control);
    bool has_flags = dcd->control[VERSION] != 0;
    dcd->time_step = scalar_value(has_flags ? SCALAR_F32 : SCALAR_F64, words + (size_t)TIME_STEP * WORD,
                                  dcd->layout.big_endian);
    dcd->has_cell = has_flags && dcd->control[HAS_CELL] != 0;
    const char *const names[] = {"x", "y", "z", "w", "charge"};
    const bool present[] = {true, true, true, has_flags && dcd->control[HAS_W] == 1,
                            has_flags && dcd->control[HAS_CHARGE] == 1};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (present[i]) {
            dcd->names[dcd->name_count++] = names[i];
        }
    }
    return expect_marker(reader, what, CONTROL_BYTES, error);
}

/* Whether the title's closing marker and the atom count's opening one follow `length` bytes on. */
static bool title_ends_after(const Reader *reader, uint64_t length, uint64_t marked) {
    const Layout layout = ((const Dcd *)reader->state)->layout;
    Span rest = reader->stream.window;
    size_t size = scalar_size(layout.marker);
    return span_length(rest) >= 2 * size && length <= span_length(rest) - 2 * size &&
           scalar_bits(layout.marker, rest.begin + length, layout.big_endian) == marked &&
           scalar_bits(layout.marker, rest.begin + length + size, layout.big_endian) == WORD;
}

/* The title is a count and that many lines. Some writers get the count wrong, and others the markers. */
static bool skip_title(Reader *reader, orbray_error *error) {
    const Dcd *dcd = reader->state;
    const char *what = "the title";
    uint64_t marked;
    if (!take_marker(reader, what, &marked, error) || !stream_fill(&reader->stream, HEAD_SIZE, error)) {
        return false;
    }
    /* The window is padded, so even a cut file has a word here. */
    uint64_t counted =
        WORD + TITLE_LINE * scalar_bits(SCALAR_U32, reader->stream.window.begin, dcd->layout.big_endian);
    bool by_count = !title_ends_after(reader, marked, marked) && title_ends_after(reader, counted, marked);
    return binary_take(reader, by_count ? counted : marked, what, NULL, error) &&
           expect_marker(reader, what, marked, error);
}

static bool read_atom_count(Reader *reader, Dcd *dcd, orbray_error *error) {
    const char *what = "the atom count", *bytes;
    if (!expect_marker(reader, what, WORD, error) || !binary_take(reader, WORD, what, &bytes, error)) {
        return false;
    }
    double atoms = scalar_value(SCALAR_I32, bytes, dcd->layout.big_endian), fixed = dcd->control[FIXED];
    if (fixed < 0 || fixed > atoms) {
        return fail_binary(reader, error, "the header declares %.0f atoms, of which %.0f are fixed", atoms,
                           fixed);
    }
    dcd->atoms = (size_t)atoms;
    dcd->free_atoms = (size_t)(atoms - fixed);
    return expect_marker(reader, what, WORD, error);
}

static bool read_free_rows(Reader *reader, Dcd *dcd, orbray_error *error) {
    const char *what = "the list of free atoms", *bytes;
    uint64_t size = dcd->free_atoms * WORD;
    if (!expect_marker(reader, what, size, error) || !binary_take(reader, size, what, &bytes, error)) {
        return false;
    }
    dcd->free_rows = array_new(dcd->free_atoms, sizeof *dcd->free_rows, error);
    for (size_t i = 0; dcd->free_rows && i < dcd->free_atoms; i++) {
        uint64_t number = scalar_bits(SCALAR_U32, bytes + i * WORD, dcd->layout.big_endian);
        if (number < 1 || number > dcd->atoms) {
            return fail_binary(reader, error, "%s names atom %" PRIu64 " of %zu", what, number, dcd->atoms);
        }
        dcd->free_rows[i] = (uint32_t)number - 1;
    }
    return dcd->free_rows && expect_marker(reader, what, size, error);
}

static uint64_t frame_bytes(const Dcd *dcd, size_t atoms) {
    uint64_t markers = 2 * scalar_size(dcd->layout.marker);
    return (dcd->has_cell ? markers + CELL_BYTES : 0) + dcd->name_count * (markers + atoms * WORD);
}

/* Writers that are stopped, and tools that join files, leave the header's count behind. */
static void compare_frame_count(const Reader *reader, const Dcd *dcd) {
    uint64_t left = stream_left(&reader->stream), first = frame_bytes(dcd, dcd->atoms);
    if (left == UNKNOWN_SIZE || left < first) {
        return;
    }
    uint64_t frames = 1 + (left - first) / frame_bytes(dcd, dcd->free_atoms);
    if ((double)frames != dcd->control[FRAMES]) {
        notify_at(reader->notices, stream_place(&reader->stream),
                  "the header declares %.0f frames; the %" PRIu64 " that the file holds are read",
                  dcd->control[FRAMES], frames);
    }
}

static bool open_dcd(Reader *reader, orbray_error *error) {
    Dcd *dcd = reader->state;
    if (!stream_fill(&reader->stream, CONTROL_BYTES, error)) {
        return false;
    }
    if (find_layout(reader->stream.window, "VELD", &dcd->layout)) {
        return fail_binary(reader, error, "the file holds velocities, not coordinates");
    }
    if (!find_layout(reader->stream.window, "CORD", &dcd->layout)) {
        return fail_binary(reader, error, "the file does not start with a DCD header");
    }
    if (!read_control(reader, dcd, error) || !skip_title(reader, error) ||
        !read_atom_count(reader, dcd, error) ||
        (dcd->free_atoms < dcd->atoms && !read_free_rows(reader, dcd, error))) {
        return false;
    }
    compare_frame_count(reader, dcd);
    return true;
}

/* The six numbers are a lower triangle. For CHARMM it is that of a symmetric matrix of the cell's vectors.
 * Other programs put the edges on the diagonal and the angles below it, as degrees or as cosines. */
static Cell cell_of(const double stored[6], double version) {
    const double edges[3] = {stored[0], stored[2], stored[5]};
    double angles[3] = {stored[4], stored[3], stored[1]};
    bool cosines = true, degrees = true, right = true, placeholder = true;
    for (int i = 0; i < 3; i++) {
        cosines = cosines && fabs(angles[i]) <= 1;
        degrees = degrees && angles[i] > 0 && angles[i] < 180;
        right = right && angles[i] == 90;
        placeholder = placeholder && edges[i] == 1;
    }
    if (placeholder) {
        return (Cell){0};
    }
    if (right || (version <= BORROWED_VERSION && (cosines || degrees))) {
        for (int i = 0; cosines && i < 3; i++) {
            angles[i] = 90 - asin(angles[i]) / RADIANS_PER_DEGREE;
        }
        return cell_from_angles(edges, angles);
    }
    Cell cell = {.present = true,
                 .periodic = {true, true, true},
                 .vectors = {{stored[0], stored[1], stored[3]},
                             {stored[1], stored[2], stored[4]},
                             {stored[3], stored[4], stored[5]}}};
    return edges[0] > 0 && edges[1] > 0 && edges[2] > 0 ? cell : (Cell){0};
}

static bool read_cell(Reader *reader, const char *what, Particles *particles, orbray_error *error) {
    const Dcd *dcd = reader->state;
    const char *bytes;
    if (!expect_marker(reader, what, CELL_BYTES, error) ||
        !binary_take(reader, CELL_BYTES, what, &bytes, error)) {
        return false;
    }
    if (particles) {
        double stored[6];
        if (!scalar_values(SCALAR_F64, bytes, dcd->layout.big_endian, COUNT_OF(stored), stored)) {
            return fail_binary(reader, error, "the cell of %s is not finite", what);
        }
        particles->cell = cell_of(stored, dcd->control[VERSION]);
    }
    return expect_marker(reader, what, CELL_BYTES, error);
}

static bool read_columns(Reader *reader, const char *what, size_t count, Particles *particles,
                         orbray_error *error) {
    const Dcd *dcd = reader->state;
    uint64_t size = count * WORD;
    bool ok = true;
    for (size_t i = 0; ok && i < dcd->name_count; i++) {
        ok = expect_marker(reader, what, size, error) &&
             (particles ? binary_read_columns(reader, &dcd->names[i], 1, SCALAR_F32, dcd->layout.big_endian,
                                              count, particles, error)
                        : binary_take(reader, size, what, NULL, error)) &&
             expect_marker(reader, what, size, error);
    }
    return ok;
}

/* The first frame, with the free atoms where `moved` has them. */
static bool merge_atoms(const Dcd *dcd, const Particles *moved, Particles *particles, orbray_error *error) {
    particles->count = dcd->atoms;
    for (size_t i = 0; i < dcd->first.column_count; i++) {
        Column *column = particles_add(particles, dcd->names[i], COLUMN_F32, error);
        if (!column) {
            return false;
        }
        float *values = memcpy(column->values, dcd->first.columns[i].values, dcd->atoms * sizeof(float));
        for (size_t row = 0; row < moved->count; row++) {
            values[dcd->free_rows[row]] = ((const float *)moved->columns[i].values)[row];
        }
    }
    return true;
}

/* The first frame is kept even when it is passed over, since a pipe cannot go back to it. */
static bool read_with_fixed(Reader *reader, const char *what, Particles *particles, orbray_error *error) {
    Dcd *dcd = reader->state;
    Particles moved = {0};
    bool is_first = reader->frame == 0;
    bool ok = read_columns(reader, what, is_first ? dcd->atoms : dcd->free_atoms,
                           is_first || particles ? &moved : NULL, error);
    if (ok && is_first) {
        particles_free(&dcd->first);
        dcd->first = moved;
        moved = (Particles){0};
    }
    ok = ok && (!particles || merge_atoms(dcd, &moved, particles, error));
    particles_free(&moved);
    return ok;
}

static bool read_dcd(Reader *reader, Particles *particles, orbray_error *error) {
    const Dcd *dcd = reader->state;
    FrameName name;
    if (!binary_begin_frame(reader, &name, error)) {
        return false;
    }
    if (reader->outcome == FRAME_ABSENT) {
        return true;
    }
    if (stream_left(&reader->stream) < frame_bytes(dcd, reader->frame ? dcd->free_atoms : dcd->atoms)) {
        return fail_truncated(reader, error, "the file ends inside %s, of %zu atoms", name.chars, dcd->atoms);
    }
    if (particles) {
        particles->kind = PARTICLES_SIMULATION;
        particles->step = dcd->control[FIRST_STEP] + (double)reader->frame * dcd->control[INTERVAL];
        particles->time = particles->step * dcd->time_step;
        particles->has_step = dcd->control[INTERVAL] > 0;
        particles->has_time = particles->has_step && dcd->time_step > 0 && isfinite(particles->time);
    }
    return (!dcd->has_cell || read_cell(reader, name.chars, particles, error)) &&
           (dcd->free_rows ? read_with_fixed(reader, name.chars, particles, error)
                           : read_columns(reader, name.chars, dcd->atoms, particles, error));
}

static void close_dcd(void *state) {
    Dcd *dcd = state;
    free(dcd->free_rows);
    particles_free(&dcd->first);
}

const Format dcd_format = {
    .name = "dcd",
    .extensions = "dcd",
    .signature = "A DCD file starts with an 84-byte record whose first letters are CORD",
    .needs_topology = true,
    .state_size = sizeof(Dcd),
    .detect = detect,
    .open = open_dcd,
    .read = read_dcd,
    .close = close_dcd,
};
