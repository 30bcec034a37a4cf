/* Gaussian cube files.
 *
 * Two titles come first. Then a line has the atom count, the origin and perhaps the number of values at each
 * point; three have an axis's count and step; and each atom has its atomic number, charge and centre. A
 * negative atom count announces a list of orbitals. The values follow, with the last axis running fastest.
 * Where a point has several, each set of them is a frame. */
#include <float.h>
#include <stdlib.h>

#include "base/labels.h"
#include "base/memory.h"
#include "base/number.h"
#include "formats/grids/grid_frame.h"
#include "model/elements.h"

#define BOHR 0.529177210903 /* angstrom */

enum { MOST_IN_LINE = 5 };

typedef struct CubeAtom {
    Triple center;
    const Element *element;
} CubeAtom;

typedef struct Cube {
    Grid grid; /* its values are those of all the sets */
    size_t sets;
    double unit;
    CubeAtom *atoms;
    size_t atom_count, atom_capacity;
    Span rest; /* of the line whose words are being taken */
} Cube;

/* How many numbers the line has, or 0 if it has anything else, too many, or a first one that is not whole. */
static int parse_line(Span line, double numbers[MOST_IN_LINE]) {
    int count = 0;
    for (Span word; span_word(&line, &word); count++) {
        if (count == MOST_IN_LINE || !number_parse_data(word.begin, word.end, '.', &numbers[count]) ||
            !isfinite(numbers[count]) || (count == 0 && memchr(word.begin, '.', span_length(word)))) {
            return 0;
        }
    }
    return count && numbers[0] == floor(numbers[0]) ? count : 0;
}

/* A table of four whole numbers a row would fit too, were it not for the titles and the decimal points. */
static Match detect(Span head) {
    Span line;
    double numbers[MOST_IN_LINE];
    int widths[7];
    bool has_points = true;
    for (int i = 0; i < 7; i++) {
        span_line(&head, &line);
        widths[i] = parse_line(line, numbers);
        has_points = has_points && (i < 3 || i > 5 || memchr(line.begin, '.', span_length(line)));
    }
    if (widths[2] < 4 || widths[3] != 4 || widths[4] != 4 || widths[5] != 4) {
        return MATCH_NO;
    }
    return has_points && span_length(line) > 0 && widths[6] != 4 && widths[1] != 4 ? MATCH_LIKELY
                                                                                   : MATCH_POSSIBLE;
}

static bool read_line(Reader *reader, const char *what, int most, double numbers[MOST_IN_LINE], int *count,
                      orbray_error *error) {
    Span line;
    if (!stream_line(&reader->stream, &line, error)) {
        return false;
    }
    if (!line.begin) {
        return fail_truncated(reader, error, "the file ends before %s", what);
    }
    *count = parse_line(line, numbers);
    return (*count >= 4 && *count <= most) || fail_at(error, stream_place(&reader->stream),
                                                      "expected %s, found %s", what, span_quote(line).chars);
}

/* A negative count of points says that the file is in angstrom. */
static bool read_axes(Reader *reader, Cube *cube, const double head[MOST_IN_LINE], orbray_error *error) {
    double axes[3][MOST_IN_LINE], counts[3];
    for (int axis = 0, width; axis < 3; axis++) {
        if (!read_line(reader, "an axis's count of points and its step", 4, axes[axis], &width, error)) {
            return false;
        }
        if ((counts[axis] = fabs(axes[axis][0])) < 1) {
            return fail_at(error, stream_place(&reader->stream), "an axis of the grid has no points");
        }
    }
    cube->unit = axes[0][0] < 0 ? 1 : BOHR;
    Affine *placement = &cube->grid.placement;
    for (int k = 0; k < 3; k++) {
        placement->rows[k] = triple_scale(triple(axes[2][k + 1], axes[1][k + 1], axes[0][k + 1]), cube->unit);
        placement->shift.at[k] = head[k + 1] * cube->unit;
    }
    if (!grid_check(counts, 1, placement, stream_place(&reader->stream), error)) {
        return false;
    }
    for (int axis = 0; axis < 3; axis++) {
        cube->grid.counts[axis] = (size_t)counts[2 - axis];
    }
    return true;
}

/* Some writers leave the charge out. */
static bool read_atom(Reader *reader, Cube *cube, orbray_error *error) {
    double numbers[MOST_IN_LINE];
    int width;
    if (!read_line(reader, "an atom's number, charge and centre", 5, numbers, &width, error) ||
        !array_reserve(&cube->atoms, &cube->atom_capacity, cube->atom_count + 1, sizeof(CubeAtom), error)) {
        return false;
    }
    const Element *element = fabs(numbers[0]) < 1000 ? element_by_number((int)numbers[0]) : NULL;
    cube->atoms[cube->atom_count++] = (CubeAtom){triple_scale(triple_from(&numbers[width - 3]), cube->unit),
                                                 element ? element : element_by_number(0)};
    return true;
}

/* At the end of the file `word->begin` is NULL. */
static bool next_word(Reader *reader, Cube *cube, Span *word, orbray_error *error) {
    while (!cube->rest.begin || !span_word(&cube->rest, word)) {
        if (!stream_line(&reader->stream, &cube->rest, error)) {
            return false;
        }
        if (!cube->rest.begin) {
            *word = cube->rest;
            break;
        }
    }
    return true;
}

static bool read_orbitals(Reader *reader, Cube *cube, double *sets, orbray_error *error) {
    uint64_t count = 0, number;
    for (uint64_t i = 0; i <= count; i++) {
        Span word;
        if (!next_word(reader, cube, &word, error)) {
            return false;
        }
        if (!word.begin || !span_count(word, i ? &number : &count)) {
            return fail_at(
                error, stream_place(&reader->stream),
                "the atom count is negative, so the count and the numbers of the orbitals must follow "
                "the atoms");
        }
    }
    *sets = (double)count;
    return true;
}

/* Fortran writes an exponent of three digits without its E. A negative one is 0 in a float. */
static bool parse_value(Span word, double *value) {
    uint64_t exponent;
    if (number_parse_data(word.begin, word.end, '.', value)) {
        return fabs(*value) <= (double)FLT_MAX;
    }
    bool is_tiny = span_length(word) > 4 && word.end[-4] == '-' &&
                   span_count((Span){word.end - 3, word.end}, &exponent) && exponent >= 100 &&
                   number_parse(word.begin, word.end - 4, value);
    *value = 0;
    return is_tiny;
}

static bool read_values(Reader *reader, Cube *cube, orbray_error *error) {
    size_t total = grid_size(&cube->grid) * cube->sets, capacity = 0;
    for (size_t i = 0;; i++) {
        Span word;
        double value;
        if (!next_word(reader, cube, &word, error)) {
            return false;
        }
        if (!word.begin) {
            return i == total ||
                   fail_truncated(reader, error, "the file has %zu of its %zu values", i, total);
        }
        if (i == total) {
            return fail_at(error, stream_place(&reader->stream),
                           "the file goes on after the %zu values that its header declares", total);
        }
        if (!parse_value(word, &value)) {
            return fail_at(error, stream_place(&reader->stream),
                           "value %zu is %s, but must be a finite number", i + 1, span_quote(word).chars);
        }
        if (!array_reserve(&cube->grid.values, &capacity, i + 1, sizeof(float), error)) {
            return false;
        }
        cube->grid.values[i] = (float)value;
    }
}

static bool open_cube(Reader *reader, orbray_error *error) {
    Cube *cube = reader->state;
    Span title;
    double head[MOST_IN_LINE] = {[4] = 1};
    int width;
    for (int i = 0; i < 2; i++) {
        if (!stream_line(&reader->stream, &title, error)) {
            return false;
        }
    }
    bool ok = read_line(reader, "the atom count and the origin", 5, head, &width, error) &&
              read_axes(reader, cube, head, error);
    while (ok && (double)cube->atom_count < fabs(head[0])) {
        ok = read_atom(reader, cube, error);
    }
    double sets = head[4];
    if (!ok || (head[0] < 0 && !read_orbitals(reader, cube, &sets, error))) {
        return false;
    }
    if (sets < 1 || sets != floor(sets)) {
        return fail_at(error, stream_place(&reader->stream), "the header declares %g values at each point",
                       sets);
    }
    const size_t *counts = cube->grid.counts;
    if (!grid_check((double[]){(double)counts[2], (double)counts[1], (double)counts[0]}, sets,
                    &cube->grid.placement, stream_place(&reader->stream), error)) {
        return false;
    }
    cube->sets = (size_t)sets;
    cube->grid.kind = head[0] < 0 ? GRID_ORBITAL : GRID_COMPUTED;
    if (cube->sets > 1) {
        notify_at(reader->notices, (Place){.file = reader->stream.name},
                  "the file has %zu values at each point, which are its frames; --frame N chooses one",
                  cube->sets);
    }
    return read_values(reader, cube, error);
}

static bool add_atoms(const Cube *cube, Particles *particles, orbray_error *error) {
    Column *elements = particles_add(particles, "element", COLUMN_LABEL, error);
    Labels symbols = {0};
    bool ok = elements != NULL;
    for (size_t row = 0; ok && row < cube->atom_count; row++) {
        for (int axis = 0; axis < 3; axis++) {
            ((double *)particles->columns[axis].values)[row] = cube->atoms[row].center.at[axis];
        }
        ok = labels_intern(&symbols, span_of(cube->atoms[row].element->symbol),
                           &((uint32_t *)elements->values)[row], error);
    }
    if (ok) {
        elements->labels = labels_release(&symbols, &elements->label_count);
    }
    labels_free(&symbols);
    return ok;
}

/* Many programs write an orbital without marking it. It has both signs, and its square sums to about 1. */
static bool is_normalised(const Grid *grid) {
    double volume = fabs(affine_determinant(&grid->placement)) * (double)grid_size(grid) / pow(BOHR, 3);
    double norm = (grid->deviation * grid->deviation + grid->mean * grid->mean) * volume;
    return grid->least < 0 && norm > 0.7 && norm < 1.3;
}

static bool read_cube(Reader *reader, Particles *particles, orbray_error *error) {
    const Cube *cube = reader->state;
    reader->outcome = reader->frame < cube->sets ? FRAME_WHOLE : FRAME_ABSENT;
    if (!particles || reader->outcome == FRAME_ABSENT) {
        return true;
    }
    if (!grid_frame_begin(particles, cube->atom_count, error) || !add_atoms(cube, particles, error)) {
        return false;
    }
    Grid *grid = particles->grid;
    *grid = cube->grid;
    if (!(grid->values = array_new(grid_size(grid), sizeof(float), error))) {
        return false;
    }
    for (size_t i = 0; i < grid_size(grid); i++) {
        grid->values[i] = cube->grid.values[i * cube->sets + reader->frame];
    }
    grid_measure(grid);
    grid->kind = is_normalised(grid) ? GRID_ORBITAL : grid->kind;
    return true;
}

static void close_cube(void *state) {
    Cube *cube = state;
    free(cube->grid.values);
    free(cube->atoms);
}

const Format cube_format = {
    .name = "cube",
    .extensions = "cube cub",
    .signature =
        "A cube file starts with two titles, a line with the atom count and the origin, and three with a "
        "count of points and a step",
    .yields_to_columns = true,
    .state_size = sizeof(Cube),
    .detect = detect,
    .open = open_cube,
    .read = read_cube,
    .close = close_cube,
};
