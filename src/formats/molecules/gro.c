/* GROMACS's coordinate format: a title, a count, that many atoms in fixed columns, and the box.
 *
 * The columns after the twentieth widen with the precision, which shows in the distance between the
 * decimal points of a frame's first atom. */
#include <inttypes.h>

#include "base/memory.h"
#include "base/number.h"
#include "formats/parsing/atoms.h"
#include "formats/parsing/rows.h"

enum { LABELS = 4, LABEL_WIDTH = 5, LABELS_END = LABELS * LABEL_WIDTH, ANGSTROM_PER_NM = 10 };
enum { SHORTEST_ROW = LABELS_END + 3 * 2 }; /* bytes */

/* The position, the four columns that precede it in the file, and the velocity. */
static const char *const names[] = {"x", "y", "z", "resid", "residue", "name", "id", "vx", "vy", "vz"};
enum { RESID = 3, RESIDUE, NAME, ID, VX };

typedef struct Layout {
    size_t width; /* of each number */
    size_t point; /* the offset of x's decimal point in the line */
} Layout;

static Span number_text(Span line, Layout layout, size_t index) {
    size_t before = LABELS_END + index * layout.width;
    return span_columns(line, before + 1, before + layout.width);
}

/* Whether the line has x, y and z in full, with their points where the layout puts them. */
static bool keeps_layout(Span line, Layout layout) {
    bool ok = span_length(line) >= LABELS_END + 3 * layout.width;
    for (size_t i = 0; ok && i < 3; i++) {
        ok = line.begin[layout.point + i * layout.width] == '.';
    }
    return ok;
}

static bool find_layout(Span line, Layout *layout) {
    Span rest = span_columns(line, LABELS_END + 1, span_length(line));
    layout->point = (size_t)(span_until(&rest, '.').end - line.begin);
    layout->width = span_length(span_until(&rest, '.')) + 1;
    return layout->point >= LABELS_END && layout->point < LABELS_END + layout->width &&
           keeps_layout(line, *layout);
}

static bool is_atom(Span line) {
    Layout layout;
    Span labels = span_columns(line, LABEL_WIDTH + 1, LABELS_END - LABEL_WIDTH);
    while (labels.begin < labels.end && !is_letter(*labels.begin)) {
        labels.begin++;
    }
    uint64_t id;
    return labels.begin < labels.end && find_layout(line, &layout) &&
           span_count(span_columns(line, LABELS_END - LABEL_WIDTH + 1, LABELS_END), &id);
}

static Match detect(Span head) {
    enum { LINES = 6 }; /* that are not empty: room for a title that has grown */
    bool after_count = false;
    Span line;
    for (int seen = 0; seen < LINES && span_line(&head, &line);) {
        uint64_t count;
        if (span_length(span_trim(line)) > 0) {
            /* The second line of an XYZ file follows a count too. */
            if (after_count && is_atom(line)) {
                return seen > 1 ? MATCH_LIKELY : MATCH_POSSIBLE;
            }
            after_count = span_count(span_trim(line), &count);
            seen++;
        }
    }
    return MATCH_NO;
}

/* The number after `key`, which must start a word. */
static bool title_number(Span title, const char *key, double *value) {
    for (const char *at = title.begin; at < title.end; at++) {
        Span rest = {at, title.end}, word;
        if ((at == title.begin || is_blank(at[-1]) || at[-1] == ',') && span_starts(rest, key)) {
            rest.begin += strlen(key);
            span_word(&rest, &word);
            word = span_until(&word, ',');
            return number_parse(word.begin, word.end, value) && isfinite(*value);
        }
    }
    return false;
}

static bool read_header(Reader *reader, Particles *particles, uint64_t *count, orbray_error *error) {
    Span line;
    if (!rows_next_line(reader, &line, error)) {
        return false;
    }
    if (!line.begin) {
        reader->outcome = FRAME_ABSENT;
        return true;
    }
    if (particles) {
        particles->has_time = title_number(line, "t=", &particles->time);
        particles->has_step = title_number(line, "step=", &particles->step);
    }
    /* After an empty title, the line just read is the count. */
    uint64_t first;
    bool untitled = span_count(span_trim(line), &first);
    if (!rows_next_line(reader, &line, error)) {
        return false;
    }
    if (!line.begin) {
        return fail_truncated(reader, error, "the file ends before a frame's atoms");
    }
    if (span_count(span_trim(line), count)) {
        return true;
    }
    *count = first;
    Place place = stream_place(&reader->stream);
    stream_unread(&reader->stream, line);
    return untitled ||
           fail_at(error, place, "expected the number of atoms after a title of one line, but found %s",
                   span_quote(line).chars);
}

static bool add_fields(Reader *reader, bool velocities, orbray_error *error) {
    for (size_t i = 0; i < (velocities ? COUNT_OF(names) : VX); i++) {
        FieldType type = i == RESIDUE || i == NAME ? FIELD_LABEL : FIELD_F64;
        if (!table_add(&reader->table, span_of(names[i]), type, (Place){0}, error)) {
            return false;
        }
    }
    return true;
}

static bool read_atom(Reader *reader, Span line, Layout layout, orbray_error *error) {
    Table *table = &reader->table;
    Place place = stream_place(&reader->stream);
    if (!keeps_layout(line, layout)) {
        return fail_at(error, place,
                       "atom %zu lacks x, y and z in the columns of the first atom; check the line, and the "
                       "number of atoms",
                       table->rows + 1);
    }
    if (table->field_count > VX && span_length(number_text(line, layout, 3)) > 0 &&
        span_length(line) < LABELS_END + 6 * layout.width) {
        return fail_at(error, place, "the line ends inside the velocity");
    }
    for (size_t i = 0; i < table->field_count; i++) {
        Field *field = &table->fields[i];
        bool in_nm = i < RESID || i >= VX;
        Span text = in_nm ? number_text(line, layout, i < RESID ? i : i - LABELS)
                          : span_columns(line, (i - RESID) * LABEL_WIDTH + 1, (i - RESID + 1) * LABEL_WIDTH);
        if (!field_parse(field, table->rows, text, '.', place, error)) {
            return false;
        }
        if (in_nm) {
            ((double *)field->values)[table->rows] *= ANGSTROM_PER_NM;
        }
    }
    table->rows++;
    return true;
}

/* Sets the layout and the fields from the first atom, and leaves its line to be read. */
static bool begin_atoms(Reader *reader, uint64_t count, Layout *layout, orbray_error *error) {
    Span line;
    if (!rows_next_line(reader, &line, error)) {
        return false;
    }
    bool has_atom = count > 0 && line.begin && !stream_line_is_open(&reader->stream, line);
    if (has_atom && !find_layout(line, layout)) {
        return fail_at(error, stream_place(&reader->stream),
                       "GRO has fixed columns: from column 21, x, y and z of one width, with decimal points");
    }
    bool velocities = has_atom && span_length(number_text(line, *layout, 4)) > 0;
    bool fits;
    stream_unread(&reader->stream, line);
    return add_fields(reader, velocities, error) && frame_claim(reader, count, SHORTEST_ROW, &fits, error) &&
           (fits || fail_truncated(reader, error, "the file is too short for %" PRIu64 " atoms", count));
}

static bool read_atoms(Reader *reader, uint64_t count, bool keep, orbray_error *error) {
    Layout layout = {0};
    if (keep && !begin_atoms(reader, count, &layout, error)) {
        return false;
    }
    for (uint64_t row = 0; row < count; row++) {
        Span line;
        if (!rows_next_line(reader, &line, error)) {
            return false;
        }
        if (!line.begin || stream_line_is_open(&reader->stream, line)) {
            return fail_truncated(reader, error, "the file ends after %" PRIu64 " of %" PRIu64 " atoms", row,
                                  count);
        }
        if (keep && !(table_reserve(&reader->table, row + 1, count, error) &&
                      read_atom(reader, line, layout, error))) {
            return false;
        }
    }
    return true;
}

/* The box is in free format, but GROMACS writes five decimals and no blank, so large values touch. */
static bool parse_box(Span line, double values[9]) {
    enum { DECIMALS = 5 };
    size_t count = 0;
    for (Span word; span_word(&line, &word); count++) {
        Span fraction = word;
        span_until(&fraction, '.');
        if (span_length(fraction) > DECIMALS &&
            memchr(fraction.begin + DECIMALS, '.', span_length(fraction) - DECIMALS)) {
            line.begin = word.end = fraction.begin + DECIMALS;
        }
        if (count == 9 || !number_parse(word.begin, word.end, &values[count]) || !isfinite(values[count])) {
            return false;
        }
    }
    return count == 3 || count == 9;
}

static bool read_box(Reader *reader, Cell *cell, orbray_error *error) {
    /* For each value, its vector and its axis. */
    static const int order[9][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 0}, {1, 2}, {2, 0}, {2, 1}};
    Span line;
    if (!rows_next_line(reader, &line, error)) {
        return false;
    }
    bool open = !line.begin || stream_line_is_open(&reader->stream, line);
    double values[9] = {0};
    if (!line.begin || !parse_box(line, values)) {
        return open ? fail_truncated(reader, error, "the file ends without a whole box line")
                    : fail_at(error, stream_place(&reader->stream),
                              "expected the box, 3 or 9 numbers, but found %s; check the number of atoms",
                              span_quote(line).chars);
    }
    reader->outcome = open ? FRAME_OPEN_LINE : FRAME_WHOLE;
    Cell box = {.present = true, .periodic = {true, true, true}};
    bool has_length[3] = {false};
    for (int i = 0; i < 9; i++) {
        box.vectors[order[i][0]][order[i][1]] = values[i] * ANGSTROM_PER_NM;
        /* GROMACS keeps the diagonal above 0, but ASE writes a cell however it lies. */
        has_length[order[i][0]] |= i < 3 ? values[i] > 0 : values[i] != 0;
    }
    *cell = has_length[0] && has_length[1] && has_length[2] ? box : (Cell){0};
    return true;
}

static bool read_gro(Reader *reader, Particles *particles, orbray_error *error) {
    uint64_t count = 0;
    Cell cell = {0};
    if (!read_header(reader, particles, &count, error)) {
        return false;
    }
    if (reader->outcome == FRAME_ABSENT) {
        return true;
    }
    if (!read_atoms(reader, count, particles, error) || !read_box(reader, &cell, error)) {
        return false;
    }
    if (!particles) {
        return true;
    }
    particles->kind = PARTICLES_MOLECULE;
    particles->is_unit_certain = true;
    particles->cell = cell;
    return table_finish(&reader->table, particles, error) && atoms_infer_elements(particles, error);
}

const Format gro_format = {
    .name = "gro",
    .extensions = "gro",
    .signature = "A GRO file has a title, a count, and atoms in fixed columns with x, y and z from column 21",
    .ids_are_serials = true,
    .detect = detect,
    .read = read_gro,
};
