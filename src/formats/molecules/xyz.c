/* XYZ and extended XYZ. A frame is a count, a comment line, and a row for each atom. Without Properties in
 * the comment, the first row shows the columns: a species, x, y and z, then any others. */
#include <inttypes.h>

#include "base/memory.h"
#include "base/number.h"
#include "formats/molecules/xyz_comment.h"
#include "formats/parsing/column_names.h"
#include "formats/parsing/gaps.h"
#include "formats/parsing/rows.h"
#include "formats/parsing/species.h"

enum { NUMBERS_A_ROW = 3, WIDEST_COUNT = 16, PTS_VALUES = 7, SAMPLE_ROWS = 64, SAMPLE_BYTES = 1 << 14 };

/* The count line may go on with a word or two, or with a spreadsheet's empty cells, but with no number. */
static bool parse_count(Span line, uint64_t *count) {
    line = span_trim(line);
    Span digits = {line.begin, line.begin};
    while (digits.end < line.end && is_digit(*digits.end)) {
        digits.end++;
    }
    if (digits.end < line.end && !strchr(" \t,;", *digits.end)) {
        return false;
    }
    for (const char *at = digits.end; at < line.end && *at != '#'; at++) {
        if (is_digit(*at)) {
            return false;
        }
    }
    return span_count(digits, count);
}

/* Asked of every row, so the usual one, long and ending in a digit, is turned away first. */
static bool starts_frame(Span line) {
    uint64_t count;
    return (span_length(line) <= WIDEST_COUNT || !is_digit(line.end[-1])) && parse_count(line, &count);
}

static const Dialect spaced = {.separator = ' ', .point = '.', .comment = '#', .starts_frame = starts_frame};

/* How many of the values of `row` from `first` on are numbers, without a break. */
static size_t numbers_from(const Dialect *dialect, Span row, size_t first) {
    size_t seen = 0;
    for (Span value;
         dialect_value(dialect, &row, &value) && (seen < first || dialect_is_number(dialect, value));) {
        seen++;
    }
    return seen > first ? seen - first : 0;
}

static bool is_whole(Span word) {
    uint64_t number;
    word.begin += span_starts(word, "-") || span_starts(word, "+");
    return span_count(word, &number);
}

static bool has_species(const Dialect *dialect, Span row) {
    Span first;
    return dialect_value(dialect, &row, &first) &&
           (!dialect_is_number(dialect, first) ||
            (is_whole(first) && dialect_count(dialect, row) >= NUMBERS_A_ROW));
}

/* What the first rows of a frame show. */
typedef struct Sample {
    bool has_species;
    bool has_signs; /* a species is a number with a sign, as a spin is */
    bool has_comments;
} Sample;

/* `width` is the number of values that Properties declares. */
static Sample sample_rows(const Reader *reader, const Dialect *dialect, uint64_t count, size_t width) {
    Sample sample = {.has_species = true};
    Dialect bare = *dialect;
    bare.comment = 0;
    Span text = dialect_sample(reader->stream.window, SAMPLE_BYTES), row;
    text = text.begin < text.end ? text : reader->stream.window;
    for (uint64_t seen = 0; seen < count && seen < SAMPLE_ROWS && dialect_next_row(&bare, &text, &row);) {
        bool is_row = dialect_is_row(dialect, row);
        sample.has_comments |= !is_row || dialect_count(&bare, row) > width;
        /* A later row that is short is a fault, and has no say. */
        if (is_row && (seen == 0 || dialect_count(dialect, row) > NUMBERS_A_ROW)) {
            sample.has_species &= has_species(dialect, row);
            sample.has_signs |= strchr("+-", *span_trim(row).begin) != NULL;
        }
        seen += is_row;
    }
    return sample;
}

/* A label that Properties declares may hold commas or start with #, so it must not decide the dialect. */
static void allow_for_labels(const Reader *reader, Dialect *dialect, uint64_t count, Span row) {
    const Table *table = &reader->table;
    bool has_labels = false, is_spaced = true;
    for (size_t i = 0; i < table->field_count; i++) {
        const Field *field = &table->fields[i];
        Span word;
        has_labels |= field->type == FIELD_LABEL && strcmp(field->name, "element") != 0;
        is_spaced &= span_word(&row, &word) && (field->type != FIELD_F64 || dialect_is_number(&spaced, word));
    }
    if (has_labels) {
        *dialect = is_spaced ? spaced : *dialect;
        dialect->comment = sample_rows(reader, dialect, count, table->field_count).has_comments ? '#' : '\0';
    }
}

/* A point list can start with a count too, but its second line is the first of its rows. */
static bool is_point_list(const Dialect *dialect, Span second, Span rest, uint64_t count) {
    size_t width = numbers_from(dialect, second, 0);
    if (width < 2 || width != dialect_count(dialect, second)) {
        return false;
    }
    uint64_t rows = 1;
    for (Span row; dialect_next_row(&spaced, &rest, &row) && !starts_frame(row); rows++) {
        if (numbers_from(dialect, row, 0) != width) {
            return false;
        }
        if (!has_species(dialect, row)) {
            return true;
        }
    }
    return rows == count && width >= NUMBERS_A_ROW;
}

static Match detect(Span head) {
    Span line, comment, row, value;
    uint64_t count;
    if (!dialect_next_row(&spaced, &head, &line) || !parse_count(line, &count)) {
        return MATCH_NO;
    }
    span_line(&head, &comment);
    if (xyz_comment_find(comment, "Properties", &value) || xyz_comment_find(comment, "Lattice", &value)) {
        return MATCH_CERTAIN;
    }
    Dialect dialect = spaced;
    dialect_detect(&dialect, head, count);
    if (is_point_list(&dialect, comment, head, count)) {
        return MATCH_NO;
    }
    if (count == 0 || !dialect_next_row(&spaced, &head, &row)) {
        return MATCH_POSSIBLE;
    }
    /* Either could still be a point list: one of whole numbers, or a PTS file with an empty line. */
    size_t numbers = numbers_from(&dialect, row, 0);
    if (numbers > 0 && (numbers_from(&dialect, comment, 0) == dialect_count(&dialect, row) ||
                        (numbers == PTS_VALUES && !dialect_is_row(&dialect, comment)))) {
        return MATCH_POSSIBLE;
    }
    return numbers_from(&dialect, row, has_species(&dialect, row)) >= NUMBERS_A_ROW ? MATCH_LIKELY
                                                                                    : MATCH_POSSIBLE;
}

static bool add_plain_fields(Reader *reader, const Dialect *dialect, Span row, bool species, bool announce,
                             orbray_error *error) {
    static const char *const names[] = {"element", "x", "y", "z"};
    Place place = stream_next_place(&reader->stream);
    size_t first = species ? 0 : 1;
    size_t count = dialect_count(dialect, row);
    for (size_t i = 0; i < count || first + i < COUNT_OF(names); i++) {
        Span value = span_of("0");
        dialect_value(dialect, &row, &value);
        bool named = first + i < COUNT_OF(names);
        FieldType type =
            (named ? first + i > 0 : dialect_is_number(dialect, value)) ? FIELD_F64 : FIELD_LABEL;
        if (named ? !table_add(&reader->table, span_of(names[first + i]), type, place, error)
                  : !column_names_add_unnamed(&reader->table, type, place, error)) {
            return false;
        }
    }
    if (announce && !reader->columns && first + count > COUNT_OF(names)) {
        notify_at(reader->notices, place,
                  "reading the %zu columns as %sx,y,z and unnamed ones; --columns names them", count,
                  first ? "" : "element,");
    }
    return true;
}

/* A row where the next count belongs means that this frame's count is too low. */
static bool check_next(Reader *reader, const Dialect *dialect, uint64_t count, orbray_error *error) {
    Span line;
    if (!rows_peek(reader, dialect, &line, error)) {
        return false;
    }
    Place place = stream_next_place(&reader->stream);
    uint64_t next;
    return !line.begin || parse_count(line, &next) || span_is(line, "\x1a") ||
           fail_at(error, place,
                   "the frame's count is %" PRIu64
                   ", but %s follows its rows where the next count or the end belongs",
                   count, span_quote(line).chars);
}

/* Reads the count and the comment. With no frame left it sets FRAME_ABSENT. */
static bool read_heading(Reader *reader, uint64_t *count, Span *comment, orbray_error *error) {
    Stream *stream = &reader->stream;
    Span line;
    if (!rows_next(reader, &spaced, &line, error)) {
        return false;
    }
    if (!line.begin || span_is(line, "\x1a")) {
        reader->outcome = FRAME_ABSENT;
        return true;
    }
    if (!parse_count(line, count)) {
        return fail_at(error, stream_place(stream), "expected the number of atoms, but found %s",
                       span_quote(line).chars);
    }
    if (!stream_line(stream, comment, error)) {
        return false;
    }
    return (comment->begin && (*count == 0 || !stream_line_is_open(stream, *comment))) ||
           fail_truncated(reader, error, "the file ends before the first of %" PRIu64 " atoms", *count);
}

/* LAMMPS writes this comment, and its type numbers as the species. */
static bool is_lammps_comment(Span comment) {
    return span_starts(span_trim(comment), "Atoms. Timestep");
}

/* ASE can write the cell after the rows, with a line such as VEC1 x y z for each periodic axis. */
static bool read_vectors(Reader *reader, const Dialect *dialect, Cell *cell, orbray_error *error) {
    for (Span line, word; rows_peek(reader, dialect, &line, error);) {
        if (!line.begin || !dialect_value(dialect, &line, &word) || !span_among(word, "VEC1 VEC2 VEC3")) {
            return true;
        }
        int axis = word.end[-1] - '1';
        bool ok = true;
        for (int i = 0; ok && i < 3; i++) {
            double *value = &cell->vectors[axis][i];
            ok = dialect_value(dialect, &line, &word) &&
                 number_parse_data(word.begin, word.end, dialect->point, value) && isfinite(*value);
        }
        if (!rows_next(reader, dialect, &line, error)) {
            return false;
        }
        if (!ok) {
            return stream_line_is_open(&reader->stream, line)
                       ? fail_truncated(reader, error, "the file ends inside the cell")
                       : fail_at(error, stream_place(&reader->stream), "VEC%d must have three numbers",
                                 axis + 1);
        }
        cell->present = cell->periodic[axis] = true;
    }
    return false;
}

static bool read_ending(Reader *reader, Dialect dialect, uint64_t count, Cell *cell, orbray_error *error) {
    dialect.comment = spaced.comment;
    return read_vectors(reader, &dialect, cell, error) && check_next(reader, &dialect, count, error);
}

static void scale_centres(Table *table, double unit) {
    for (char axis[] = "x"; unit != 1 && axis[0] <= 'z'; axis[0]++) {
        const Field *field = table_find(table, axis);
        for (size_t row = 0; field && field->type == FIELD_F64 && row < table->rows; row++) {
            ((double *)field->values)[row] *= unit;
        }
    }
}

static bool read_xyz(Reader *reader, Particles *particles, orbray_error *error) {
    Table *table = &reader->table;
    uint64_t count = 0;
    Span comment = {0};
    Span row = span_of("X 0 0 0");
    if (!read_heading(reader, &count, &comment, error) || reader->outcome == FRAME_ABSENT) {
        return reader->outcome == FRAME_ABSENT;
    }
    Place place = stream_place(&reader->stream);
    if (!xyz_comment_fields(comment, table, place, error) ||
        (particles && !xyz_comment_cell(comment, &particles->cell, place, error))) {
        return false;
    }
    bool from_lammps = is_lammps_comment(comment);
    double unit = particles ? xyz_comment_ipi(comment, &particles->cell) : 1;
    if (particles) {
        xyz_comment_clock(comment, particles);
    }
    Dialect dialect = spaced;
    if (count > 0 && !rows_detect(reader, &dialect, count, &row, error)) {
        return false;
    }
    Sample sample = {0};
    if (row.begin && table->field_count > 0) {
        allow_for_labels(reader, &dialect, count, row);
    } else if (row.begin) {
        sample = sample_rows(reader, &dialect, count, 0);
        if (!add_plain_fields(reader, &dialect, row, sample.has_species, particles, error)) {
            return false;
        }
    }
    if (!particles || !row.begin) {
        return rows_skip(reader, &dialect, count, error) &&
               read_ending(reader, dialect, count, &(Cell){0}, error);
    }
    if (!table_name(table, count > 0 ? reader->columns : NULL, place, error)) {
        return false;
    }
    species_mark(table);
    if (!table_find(table, "type") && !table_find(table, "element") && !particles->cell.present) {
        gaps_allow(reader);
    }
    if (!rows_read(reader, &dialect, count, error) ||
        !read_ending(reader, dialect, count, &particles->cell, error)) {
        return false;
    }
    scale_centres(table, unit);
    particles->kind =
        table_find(table, "type") || particles->cell.present ? PARTICLES_SIMULATION : PARTICLES_POINTS;
    return table_finish(table, particles, error) &&
           species_resolve(reader, particles, from_lammps || sample.has_signs, error);
}

const Format xyz_format = {
    .name = "xyz",
    .extensions = "xyz extxyz exyz",
    .signature = "An XYZ file starts with the number of atoms, then a comment line, with no title above them",
    .takes_columns = true,
    .detect = detect,
    .read = read_xyz,
};
