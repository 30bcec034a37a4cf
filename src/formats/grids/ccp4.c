/* CCP4 and MRC maps (Cheng and others 2015, "MRC2014").
 *
 * A header of 256 words is followed by an extension, which in a crystal's map lists its symmetry operators,
 * and then by the values in columns, rows and sections. Each of those three can run along any axis of the
 * cell. */
#include <stdlib.h>

#include "base/memory.h"
#include "formats/grids/grid_frame.h"
#include "formats/parsing/binary.h"
#include "formats/parsing/crystal.h"
#include "formats/parsing/symmetry.h"

enum { WORD = 4, HEADER_BYTES = 1024, OPERATOR_LINE = 80, VALUES_AT_ONCE = 1 << 16, LAST_SPACE_GROUP = 230 };

/* Places among the header's words. */
enum {
    COUNTS = 0, /* this and STARTS go by column, row and section */
    MODE = 3,
    STARTS = 4,
    SAMPLING = 7, /* the points along each edge of the cell */
    CELL = 10,
    AXES = 16,
    MOST = 20,
    SPACE_GROUP = 22,
    EXTENSION_BYTES = 23,
    HAS_SKEW = 24,
    IMOD_STAMP = 38,
    IMOD_FLAGS = 39,
    ORIGIN = 49,
    SIGNATURE = 52,
    HEADER_WORDS = 56
};

enum { MODE_BYTE = 0, MODE_SHORT = 1, MODE_FLOAT = 2, MODE_UNSIGNED = 6, MODE_HALF = 12, MODE_NIBBLE = 101 };

#define IMOD 1146047817

/* Each word, read in both ways. */
typedef struct Header {
    double whole[HEADER_WORDS], real[HEADER_WORDS];
    bool big_endian;
} Header;

/* Old files lack the stamp that gives the byte order, but only one order makes sense of the axes. */
static bool parse_header(Span head, Header *header) {
    for (int order = 0; span_length(head) >= (size_t)HEADER_WORDS * WORD && order < 2; order++) {
        header->big_endian = order;
        scalar_values(SCALAR_I32, head.begin, order, HEADER_WORDS, header->whole);
        for (size_t i = 0; i < HEADER_WORDS; i++) {
            header->real[i] = scalar_value(SCALAR_F32, head.begin + i * WORD, order);
        }
        const double *axes = &header->whole[AXES];
        if (axes[0] > 0 && axes[1] > 0 && axes[0] + axes[1] + axes[2] == 6 &&
            axes[0] * axes[1] * axes[2] == 6) {
            return true;
        }
    }
    return false;
}

static Match detect(Span head) {
    Header header;
    bool is_signed = span_length(head) >= (size_t)HEADER_WORDS * WORD &&
                     memcmp(head.begin + (size_t)SIGNATURE * WORD, "MAP", 3) == 0 &&
                     memchr(head.begin, 0, (size_t)4 * WORD);
    return is_signed ? MATCH_CERTAIN : parse_header(head, &header) ? MATCH_POSSIBLE : MATCH_NO;
}

static int axis_of(const Header *header, int index) {
    return (int)header->whole[AXES + index] - 1;
}

/* A map with no cell, as many tomograms are, gets steps of 1. */
static Cell cell_of(const Reader *reader, const Header *header, const double sampling[3]) {
    const double *given = &header->real[CELL];
    bool has_edges = given[0] != 0 || given[1] != 0 || given[2] != 0;
    bool has_angles = given[3] != 0 || given[4] != 0 || given[5] != 0;
    if (!has_edges) {
        notify_at(reader->notices, (Place){.file = reader->stream.name},
                  "the map does not give its size, so its points are taken to be 1 apart");
    }
    return cell_from_angles(has_edges ? given : sampling,
                            has_angles ? &given[3] : (const double[]){90, 90, 90});
}

/* Maps from microscopes claim the space group P1 too, but they have right angles and list no operators. */
static bool is_crystal(const Header *header, bool has_operators) {
    const double *angles = &header->real[CELL + 3];
    double group = header->whole[SPACE_GROUP];
    bool is_tilted = angles[0] > 0 && (angles[0] != 90 || angles[1] != 90 || angles[2] != 90);
    return has_operators || (group > 1 && (group <= LAST_SPACE_GROUP || group > 1000)) ||
           (group == 1 && is_tilted);
}

/* `fractions` takes indices to fractions of the cell. MRC's origin, where it is given, overrides the starts.
 */
static bool place_grid(const Reader *reader, const Header *header, Particles *particles, Affine *fractions,
                       orbray_error *error) {
    Grid *grid = particles->grid;
    const double *counts = &header->whole[COUNTS];
    double sampling[3];
    *fractions = (Affine){0};
    for (int index = 0; index < 3; index++) {
        int axis = axis_of(header, index);
        if (counts[index] < 1) {
            return fail_binary(reader, error, "the header declares %.0f x %.0f x %.0f points", counts[0],
                               counts[1], counts[2]);
        }
        sampling[axis] = header->whole[SAMPLING + axis] > 0 ? header->whole[SAMPLING + axis] : counts[index];
        fractions->rows[axis].at[index] = 1 / sampling[axis];
        fractions->shift.at[axis] = header->whole[STARTS + index] / sampling[axis];
        grid->counts[index] = (size_t)counts[index];
        grid->periods[index] = (int64_t)sampling[axis];
    }
    particles->cell = cell_of(reader, header, sampling);
    if (!particles->cell.present) {
        return fail_binary(reader, error, "the edges and angles of the header's cell enclose no volume");
    }
    Affine edges = {0};
    for (int i = 0; i < 9; i++) {
        edges.rows[i / 3].at[i % 3] = particles->cell.vectors[i % 3][i / 3];
    }
    grid->placement = affine_compose(&edges, fractions);
    Triple origin = triple_from(&header->real[ORIGIN]);
    if (triple_length(origin) > 1e-10) {
        grid->placement.shift = origin;
    }
    return grid_check(counts, 1, &grid->placement, (Place){.file = reader->stream.name}, error);
}

/* An operator that takes points between those of the grid is of no use. */
static bool keeps_points(const Affine *map) {
    bool keeps = true;
    for (int i = 0; i < 12; i++) {
        double number = i < 9 ? map->rows[i / 3].at[i % 3] : map->shift.at[i - 9];
        keeps = keeps && fabs(number - round(number)) < 0.05;
    }
    return keeps;
}

/* An extension that is not a list of operators, such as a microscope's, is passed over. */
static bool read_extension(Reader *reader, const Header *header, const Affine *fractions, Grid *grid,
                           orbray_error *error) {
    double size = header->whole[EXTENSION_BYTES];
    const char *bytes = NULL;
    if (size < 0) {
        return fail_binary(reader, error, "the header declares an extension of %.0f bytes", size);
    }
    if (!binary_take(reader, (uint64_t)size, "the header's extension",
                     size <= MAX_SYMMETRIES * OPERATOR_LINE ? &bytes : NULL, error) ||
        !(grid->symmetries = array_new(MAX_SYMMETRIES, sizeof(Affine), error))) {
        return false;
    }
    Affine indices = affine_inverse(fractions);
    for (size_t at = 0; bytes && at + OPERATOR_LINE <= (size_t)size; at += OPERATOR_LINE) {
        Span line = {bytes + at, bytes + at + strnlen(bytes + at, OPERATOR_LINE)};
        Affine symmetry;
        while (grid->symmetry_count < MAX_SYMMETRIES && symmetry_parse(span_until(&line, '*'), &symmetry)) {
            symmetry = affine_compose(&symmetry, fractions);
            grid->symmetries[grid->symmetry_count] = affine_compose(&indices, &symmetry);
            grid->symmetry_count += keeps_points(&grid->symmetries[grid->symmetry_count]);
        }
    }
    return true;
}

/* The standard's bytes are signed. IMOD's are not unless it says so, nor are any whose greatest is over 127.
 */
static bool find_scalar(const Reader *reader, const Header *header, Scalar *scalar, orbray_error *error) {
    bool is_unsigned = header->whole[IMOD_STAMP] == IMOD ? !((int)header->whole[IMOD_FLAGS] & 1)
                                                         : header->real[MOST] > INT8_MAX;
    int mode = (int)header->whole[MODE];
    *scalar = mode == MODE_FLOAT                           ? SCALAR_F32
              : mode == MODE_SHORT                         ? SCALAR_I16
              : mode == MODE_UNSIGNED || mode == MODE_HALF ? SCALAR_U16
              : mode == MODE_BYTE && !is_unsigned          ? SCALAR_I8
                                                           : SCALAR_U8;
    return *scalar != SCALAR_U8 || mode == MODE_BYTE || mode == MODE_NIBBLE ||
           fail_binary(reader, error,
                       "the map has mode %d%s; the modes that are read are 0, 1, 2, 6, 12 and 101", mode,
                       mode == 3 || mode == 4 ? ", a Fourier transform" : "");
}

static double half_value(int bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31 ? HUGE_VAL
                  : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                 : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

/* Memory is taken as the values arrive. A row of half bytes is padded to whole ones. */
static bool read_values(Reader *reader, const Header *header, Grid *grid, orbray_error *error) {
    Scalar scalar;
    if (!find_scalar(reader, header, &scalar, error)) {
        return false;
    }
    bool is_nibble = header->whole[MODE] == MODE_NIBBLE, is_half = header->whole[MODE] == MODE_HALF;
    size_t capacity = 0, size = scalar_size(scalar);
    for (size_t done = 0, count; done < grid_size(grid); done += count) {
        const char *bytes;
        count = grid->counts[0] - done % grid->counts[0];
        count = count < VALUES_AT_ONCE ? count : VALUES_AT_ONCE;
        if (!binary_take(reader, is_nibble ? (count + 1) / 2 : count * size, "the map's values", &bytes,
                         error) ||
            !array_reserve(&grid->values, &capacity, done + count, sizeof(float), error)) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            double value = is_nibble ? (uint8_t)bytes[i / 2] >> i % 2 * 4 & 15
                                     : scalar_value(scalar, bytes + i * size, header->big_endian);
            value = is_half ? half_value((int)value) : value;
            if (!isfinite(value)) {
                size_t row = (done + i) / grid->counts[0];
                return fail_binary(
                    reader, error, "the value in column %zu, row %zu and section %zu is not finite",
                    (done + i) % grid->counts[0] + 1, row % grid->counts[1] + 1, row / grid->counts[1] + 1);
            }
            grid->values[done + i] = (float)value;
        }
    }
    return true;
}

static bool read_ccp4(Reader *reader, Particles *particles, orbray_error *error) {
    const char *bytes;
    Header header;
    Affine fractions;
    if (!particles) {
        return true;
    }
    if (!binary_take(reader, HEADER_BYTES, "the header", &bytes, error)) {
        return false;
    }
    if (!parse_header((Span){bytes, bytes + HEADER_BYTES}, &header)) {
        return fail_binary(reader, error,
                           "words 17 to 19 of the header must be the axes 1, 2 and 3, in any order");
    }
    if (!grid_frame_begin(particles, 0, error) ||
        !place_grid(reader, &header, particles, &fractions, error) ||
        !read_extension(reader, &header, &fractions, particles->grid, error) ||
        !read_values(reader, &header, particles->grid, error)) {
        return false;
    }
    if (header.whole[HAS_SKEW] == 1) {
        notify_at(reader->notices, (Place){.file = reader->stream.name},
                  "the map's skew matrix is not applied");
    }
    if (!is_crystal(&header, particles->grid->symmetry_count > 0)) {
        memset(particles->grid->periods, 0, sizeof particles->grid->periods);
        particles->cell = (Cell){0};
    }
    grid_measure(particles->grid);
    return true;
}

const Format ccp4_format = {
    .name = "ccp4",
    .extensions = "ccp4 map mrc mrcs rec",
    .signature = "A CCP4 or MRC map has the letters MAP at byte 208",
    .single_frame = true,
    .detect = detect,
    .read = read_ccp4,
};
