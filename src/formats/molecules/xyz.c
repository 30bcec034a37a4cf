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

enum { NUMBERS_A_ROW = 3, WIDEST_COUNT = 16, PTS_VALUES = 7 };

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

static bool has_species(const Dialect *dialect, Span row) {
    Span first;
    uint64_t number;
    return dialect_value(dialect, &row, &first) &&
           (!dialect_is_number(dialect, first) ||
            (span_count(first, &number) && dialect_count(dialect, row) >= NUMBERS_A_ROW));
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

static bool add_plain_fields(Reader *reader, const Dialect *dialect, Span row, bool announce,
                             orbray_error *error) {
    static const char *const names[] = {"element", "x", "y", "z"};
    Place place = stream_next_place(&reader->stream);
    size_t first = has_species(dialect, row) ? 0 : 1;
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

static bool comment_number(Span comment, const char *key, double *number) {
    Span value;
    return xyz_comment_find(comment, key, &value) && number_parse(value.begin, value.end, number) &&
           isfinite(*number);
}

static void read_clock(Span comment, Particles *particles) {
    particles->has_time = comment_number(comment, "Time", &particles->time);
    particles->has_step = comment_number(comment, "Step", &particles->step) ||
                          comment_number(comment, "Timestep", &particles->step);
    Span word;
    uint64_t step;
    if (is_lammps_comment(span_until(&comment, ':')) && span_word(&comment, &word) &&
        span_count(word, &step)) {
        particles->has_step = true;
        particles->step = (double)step;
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
    bool numbers_are_types = is_lammps_comment(comment);
    if (particles) {
        read_clock(comment, particles);
    }
    Dialect dialect = spaced;
    if (!xyz_comment_fields(comment, table, place, error) ||
        (particles && !xyz_comment_cell(comment, &particles->cell, place, error)) ||
        (count > 0 && !rows_detect(reader, &dialect, count, &row, error))) {
        return false;
    }
    if (table->field_count == 0 && row.begin && !add_plain_fields(reader, &dialect, row, particles, error)) {
        return false;
    }
    if (!particles || !row.begin) {
        return rows_skip(reader, &dialect, count, error) && check_next(reader, &dialect, count, error);
    }
    if (!table_name(table, count > 0 ? reader->columns : NULL, place, error)) {
        return false;
    }
    species_mark(table);
    particles->kind =
        table_find(table, "type") || particles->cell.present ? PARTICLES_SIMULATION : PARTICLES_POINTS;
    if (!table_find(table, "type") && !table_find(table, "element") && !particles->cell.present) {
        gaps_allow(reader);
    }
    return rows_read(reader, &dialect, count, error) && check_next(reader, &dialect, count, error) &&
           table_finish(table, particles, error) &&
           species_resolve(reader, particles, numbers_are_types, error);
}

const Format xyz_format = {
    .name = "xyz",
    .extensions = "xyz extxyz exyz",
    .signature = "An XYZ file starts with the number of atoms, then a comment line, with no title above them",
    .takes_columns = true,
    .detect = detect,
    .read = read_xyz,
};
