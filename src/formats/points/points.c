/* Point lists: a row for each point, with or without a header, in blocks under a count as PTS has them or
 * to the end of the file. Nothing marks such a file, so this is the format of last resort, and it stops
 * wherever the centre would be a guess. */
#include <inttypes.h>

#include "base/text.h"
#include "formats/parsing/atoms.h"
#include "formats/parsing/column_names.h"
#include "formats/parsing/extras.h"
#include "formats/parsing/gaps.h"
#include "formats/parsing/species.h"
#include "formats/points/points_layout.h"
#include "formats/points/points_totals.h"

enum { FEWEST_SERIALS = 16 }; /* rows that count up by one before they look like an index */

/* What the first rows hold in a column. */
typedef struct Tally {
    uint32_t numbers, words;
} Tally;

static Match detect(Span head) {
    Layout layout;
    if (!layout_find(head, &layout)) {
        return MATCH_NO;
    }
    /* A digit could start the count line of an XYZ file, whose comment names the columns. */
    return layout.names_centre && !is_digit(*span_trim(head).begin) ? MATCH_LIKELY : MATCH_POSSIBLE;
}

static bool is_count(Span line) {
    uint64_t count;
    return layout_count(line, &count);
}

static Place place_of(const Stream *stream, const char *at) {
    Place place = stream_place(stream);
    for (Span text = stream->window, line; text.begin <= at && span_line(&text, &line);) {
        place.line++;
    }
    return place;
}

/* Returns the most values that a row has. */
static size_t tally_rows(const Layout *layout, Tally *tallies) {
    const Dialect *dialect = &layout->dialect;
    size_t width = 0;
    for (Span text = layout->rows, row, value; dialect_next_row(dialect, &text, &row);) {
        for (size_t i = 0; i < MAX_FIELDS && dialect_value(dialect, &row, &value); i++) {
            if (value.begin < value.end) {
                bool number = dialect_is_number(dialect, value);
                tallies[i].numbers += number;
                tallies[i].words += !number && !span_among(value, MISSING_WORDS);
                width = i < width ? width : i + 1;
            }
        }
    }
    return width;
}

/* A few words among numbers are faults, which the rows report. */
static FieldType type_of(Tally tally) {
    return tally.numbers > tally.words ? FIELD_F64 : FIELD_LABEL;
}

/* A field for each cell of the header or else the first row, but for empty ones at its end above no value. */
static bool add_fields(Reader *reader, const Layout *layout, Place place, orbray_error *error) {
    Table *table = &reader->table;
    Tally tallies[MAX_FIELDS + 1] = {0};
    size_t widest = tally_rows(layout, tallies);
    Span text = layout->rows, row;
    dialect_next_row(&layout->dialect, &text, &row);
    bool named = layout->header.begin && !layout->numbered && (layout->names_centre || !reader->columns);
    Dialect dialect = layout->dialect;
    dialect.separator = (char)(named ? layout->header_separator : dialect.separator);
    Span line = named ? layout->header : row, name;
    size_t filled = named ? layout_name_count(dialect.separator, line) : dialect_count(&dialect, line);
    size_t cells = dialect.separator == ' ' ? filled : dialect_cells(&dialect, line);
    /* R heads its quoted row names with nothing at all. */
    if (named && filled + 1 == widest && span_starts(row, "\"") && span_starts(line, "\"") &&
        !table_add(table, span_of("index"), type_of(tallies[0]), place, error)) {
        return false;
    }
    for (size_t i = table->field_count, cell = 0; cell < cells && (i < widest || cell < filled);
         i++, cell++) {
        if (!named || !layout_name(dialect.separator, &line, &name)) {
            name = span_of("");
        }
        name = named && i == 0 && name.begin == name.end ? span_of("index") : name;
        if (name.begin < name.end ? !table_add(table, name, type_of(tallies[i]), place, error)
                                  : !column_names_add_unnamed(table, type_of(tallies[i]), place, error)) {
            return false;
        }
    }
    return true;
}

/* As the rows of an XYZ file do, when they are copied without its first two lines. V and F alone are more
 * likely the vertices and faces of an OBJ file in capitals. */
static bool starts_with_elements(const Table *table, const Layout *layout) {
    bool ok = table->field_count > 3;
    bool could_be_obj = true;
    for (size_t i = 0; ok && i < 4; i++) {
        ok = (table->fields[i].type == FIELD_LABEL) == (i == 0);
    }
    for (Span text = layout->rows, row, value; ok && dialect_next_row(&layout->dialect, &text, &row);) {
        ok = dialect_value(&layout->dialect, &row, &value) && atom_element_of_symbol(value);
        could_be_obj = could_be_obj && ok && span_among(value, "V F v f");
    }
    return ok && !could_be_obj;
}

/* Names the first columns x, y and z, until the values can tell about the others. */
static bool name_bare_fields(Reader *reader, const Layout *layout, Place place, orbray_error *error) {
    Table *table = &reader->table;
    if (layout->indexed && !reader->columns) {
        const char *columns = table->field_count > 3 ? "index,x,y,z" : "index,x,y";
        notify_at(reader->notices, place, "the numbered columns are read as --columns %s", columns);
        return table_name(table, columns, place, error);
    }
    if (layout->numbered) {
        notify_at(reader->notices, place, "this line numbers the columns, and is not read as a point");
    }
    if (!reader->columns && starts_with_elements(table, layout)) {
        notify_at(reader->notices, place, "the rows are read as --columns element,x,y,z");
        return table_name(table, "element,x,y,z", place, error);
    }
    if (!reader->columns && table->field_count > 3 &&
        (table->fields[0].type == FIELD_LABEL || table->fields[1].type == FIELD_LABEL)) {
        return fail_at(
            error, place,
            "the rows start with text, and no header says which columns are the centre; name them in "
            "order, as in --columns element,x,y,z. An XYZ file starts with the number of atoms");
    }
    return table_name(table,
                      reader->columns          ? reader->columns
                      : table->field_count > 2 ? "x,y,z"
                                               : "x,y",
                      place, error);
}

/* Adds the rows of `block` to `whole`, and empties it. Labels keep their numbers from block to block. */
static bool append_block(Table *whole, Table *block, orbray_error *error) {
    for (size_t i = whole->field_count; i < block->field_count; i++) {
        if (!table_add(whole, span_of(""), block->fields[i].type, (Place){0}, error)) {
            return false;
        }
    }
    if (!table_reserve(whole, whole->rows + block->rows, MAX_PARTICLES, error)) {
        return false;
    }
    for (size_t i = 0; i < block->field_count && block->rows > 0; i++) {
        size_t size = block->fields[i].type == FIELD_LABEL ? sizeof(uint32_t) : sizeof(double);
        if (field_is_kept(&block->fields[i])) {
            memcpy((char *)whole->fields[i].values + whole->rows * size, block->fields[i].values,
                   block->rows * size);
        }
    }
    whole->rows += block->rows;
    block->rows = 0;
    return true;
}

static void swap_values(Table *table, Table *whole) {
    for (size_t i = 0; i < whole->field_count; i++) {
        void *values = table->fields[i].values;
        table->fields[i].values = whole->fields[i].values;
        whole->fields[i].values = values;
    }
    table->rows = whole->rows;
    table->row_capacity = whole->row_capacity;
}

/* The blocks are the scans of one site, so they make one cloud. */
static bool read_blocks(Reader *reader, Dialect dialect, orbray_error *error) {
    const Notices notices = reader->notices;
    Table whole = {0};
    uint64_t count = 0;
    Span line;
    dialect.starts_frame = is_count;
    bool ok = rows_peek(reader, &dialect, &line, error);
    while (ok && line.begin) {
        uint64_t before = count;
        ok = stream_line(&reader->stream, &line, error) &&
             (layout_count(line, &count) ||
              fail_at(error, stream_place(&reader->stream),
                      "the count is %" PRIu64
                      ", but %s follows its rows where the next count or the end belongs",
                      before, span_quote(line).chars)) &&
             rows_read(reader, &dialect, count, error) && rows_peek(reader, &dialect, &line, error);
        ok = ok && ((!line.begin && !whole.fields) || append_block(&whole, &reader->table, error));
        reader->notices = (Notices){0};
    }
    if (ok && whole.fields) {
        swap_values(&reader->table, &whole);
    }
    reader->notices = notices;
    table_free(&whole);
    return ok;
}

/* Whether the three fields from `first` on hold fractions, or two do and the other is a plane's constant. */
static bool could_be_centre(const Table *table, size_t first) {
    size_t fractional = 0, flat = 0;
    for (size_t i = first; i < first + 3 && i < table->field_count; i++) {
        Spread spread = extras_spread(table, &table->fields[i], 1);
        fractional += !spread.whole;
        flat += spread.whole && spread.least == spread.most && (table->rows > 1 || spread.most == 0);
    }
    return fractional >= 2 && fractional + flat == 3;
}

/* Whole numbers ahead of what could be the centre, or a count of the rows, are ids or types. */
static bool starts_with_ids(const Table *table) {
    const Field *fields = table->fields;
    if (table->field_count < 4 || !extras_spread(table, &fields[0], 1).whole) {
        return false;
    }
    const double *first = fields[0].values;
    size_t serials = 0;
    while (serials < table->rows && first[serials] == first[0] + (double)serials) {
        serials++;
    }
    return could_be_centre(table, 1) || could_be_centre(table, 2) ||
           (serials == table->rows && serials >= FEWEST_SERIALS);
}

static void take_as_radius(const Reader *reader, Field *field, Place place) {
    Text columns = {0};
    for (const Field *before = reader->table.fields; before < field; before++) {
        text_append(&columns, "%s,", before->name);
    }
    notify_at(reader->notices, place, "r is read as the radius: --columns %sradius", text_chars(&columns));
    text_free(&columns);
    field_rename(field, "radius");
}

static bool name_by_values(Reader *reader, const Layout *layout, Place place, orbray_error *error) {
    Table *table = &reader->table;
    if (layout->names_centre) {
        const Field *const centre[] = {table_find(table, "x"), table_find(table, "y"),
                                       table_find(table, "z")};
        Field *lone = table_find(table, "r");
        if (lone && !table_find(table, "radius") && !table_find(table, "diameter") &&
            extras_fit_radius(table, centre, lone)) {
            take_as_radius(reader, lone, place);
        }
        return true;
    }
    if (table_find(table, "index") || table_find(table, "element")) {
        return true;
    }
    if (starts_with_ids(table)) {
        return fail_at(
            error, place,
            "the first column could be an id or x, and no header says; name the columns in order, as "
            "in --columns id,x,y,z or --columns x,y,z");
    }
    return table_name(table, extras_choose(reader, layout->counted).columns, place, error);
}

static bool read_points(Reader *reader, Particles *particles, orbray_error *error) {
    Stream *stream = &reader->stream;
    Layout layout;
    if (!stream_fill(stream, HEAD_SIZE, error)) {
        return false;
    }
    if (!layout_find(stream->window, &layout)) {
        return fail_at(
            error, ((Place){.file = stream->name, .line = 1}),
            "expected rows of two or more numbers, under a header or a few lines of title at most");
    }
    Place place = place_of(stream, layout.header.begin ? layout.header.begin : layout.rows.begin);
    bool named = layout.names_centre || (layout.header.begin && !layout.numbered && !reader->columns);
    if (!add_fields(reader, &layout, place, error) ||
        !(named ? column_names_settle(reader, place, error)
                : name_bare_fields(reader, &layout, place, error))) {
        return false;
    }
    if (layout.titles > 0) {
        notify_at(reader->notices, place, "the text above this line is read as a title");
    }
    for (Span line; stream->window.begin < layout.body.begin && span_line(&stream->window, &line);) {
        stream->line++;
    }
    if (!particles) {
        return rows_skip(reader, &layout.dialect, ROWS_TO_END, error);
    }
    species_mark(&reader->table);
    particles->kind = table_find(&reader->table, "type") ? PARTICLES_SIMULATION : PARTICLES_POINTS;
    if (!table_find(&reader->table, "type") && !table_find(&reader->table, "element")) {
        gaps_allow(reader);
    }
    if (layout.counted ? !read_blocks(reader, layout.dialect, error)
                       : !totals_read_rows(reader, &layout, error)) {
        return false;
    }
    return (reader->columns || name_by_values(reader, &layout, place, error)) &&
           column_names_finish(reader, particles, error) && species_resolve(reader, particles, false, error);
}

const Format points_format = {
    .name = "points",
    .extensions = "csv tsv txt pts asc dat xyz xyzn xyzrgb",
    .signature = "A point list has a row of two or more numbers for each point",
    .takes_columns = true,
    .single_frame = true,
    .detect = detect,
    .read = read_points,
};
