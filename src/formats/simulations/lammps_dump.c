/* The text dumps of LAMMPS and LIGGGHTS. A frame is a run of items, each a heading and its values, of which
 * the last is ATOMS. Nothing carries over from one frame to the next. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "formats/parsing/atoms.h"
#include "formats/parsing/relabel.h"
#include "formats/simulations/lammps.h"
#include "formats/simulations/lammps_centres.h"

enum { MOST_TITLE_LINES = 16 };

typedef struct Heading {
    Particles *frame; /* takes the step, the time and the cell */
    bool has_count;
    uint64_t count;
} Heading;

/* Asked of every row. */
static bool is_item(Span line) {
    return !is_digit(*line.begin) && span_starts(span_trim(line), "ITEM:");
}

static const Dialect spaced = LAMMPS_DIALECT(is_item);

static Match detect(Span head) {
    Span line;
    for (int titles = 0; titles <= MOST_TITLE_LINES && span_line(&head, &line);) {
        if (dialect_is_row(&spaced, line)) {
            if (is_item(line)) {
                return titles == 0 ? MATCH_CERTAIN : MATCH_LIKELY;
            }
            titles++;
        }
    }
    return MATCH_NO;
}

/* Takes a line that more of the frame must follow. */
static bool heading_line(Reader *reader, Span *line, orbray_error *error) {
    Stream *stream = &reader->stream;
    if (!lammps_line(reader, line, error)) {
        return false;
    }
    return (line->begin && stream_left(stream) > 0) ||
           fail_truncated(reader, error, "the file ends before the frame's atoms");
}

static bool read_numbers(Reader *reader, double *values, size_t count, const char *what,
                         orbray_error *error) {
    Span line;
    return heading_line(reader, &line, error) &&
           lammps_numbers(line, values, count, what, stream_place(&reader->stream), error);
}

static bool read_count(Reader *reader, Heading *heading, orbray_error *error) {
    Span line;
    if (!heading_line(reader, &line, error)) {
        return false;
    }
    heading->has_count =
        span_count(span_trim(span_until(&(Span){line.begin, line.end}, '#')), &heading->count);
    return heading->has_count ||
           fail_at(error, stream_place(&reader->stream), "expected the number of atoms, but found %s",
                   span_quote(line).chars);
}

/* A dump gives the bounds around a tilted box, not the box's own ends. */
static void remove_tilts(LammpsBox *box) {
    const double *tilts = box->tilts;
    box->ends[0][0] -= fmin(0, tilts[0]) + fmin(0, tilts[1]);
    box->ends[0][1] -= fmax(0, tilts[0]) + fmax(0, tilts[1]);
    box->ends[1][0] -= fmin(0, tilts[2]);
    box->ends[1][1] -= fmax(0, tilts[2]);
}

static bool read_box(Reader *reader, Span words, Cell *cell, orbray_error *error) {
    bool general = lammps_take_words(&words, "abc origin");
    bool tilted = lammps_take_words(&words, "xy xz yz");
    *cell = (Cell){.present = true};
    for (int axis = 0; axis < 3; axis++) {
        Span flag;
        cell->periodic[axis] = !span_word(&words, &flag) || span_starts(flag, "p");
    }
    LammpsBox box = {0};
    for (int axis = 0; axis < 3; axis++) {
        double values[4] = {0};
        if (!read_numbers(reader, values, general ? 4 : 2 + tilted, "the box", error)) {
            return false;
        }
        memcpy(cell->vectors[axis], values, sizeof cell->vectors[axis]);
        cell->origin[axis] = values[3];
        memcpy(box.ends[axis], values, sizeof box.ends[axis]);
        box.tilts[axis] = values[2];
    }
    if (!general) {
        remove_tilts(&box);
        lammps_box_to_cell(&box, cell);
    }
    return true;
}

/* Passes over what precedes the next item: a title, or the values of an item that is not used. */
static bool skip_to_item(Reader *reader, orbray_error *error) {
    for (Span line; rows_next(reader, &spaced, &line, error);) {
        if (!line.begin || is_item(line)) {
            stream_unread(&reader->stream, line);
            return true;
        }
    }
    return false;
}

static bool read_item(Reader *reader, Span words, Heading *heading, orbray_error *error) {
    Particles *frame = heading->frame;
    if (lammps_take_words(&words, "TIMESTEP")) {
        return frame->has_step = read_numbers(reader, &frame->step, 1, "the step", error);
    }
    if (lammps_take_words(&words, "TIME")) {
        return frame->has_time = read_numbers(reader, &frame->time, 1, "the time", error);
    }
    if (lammps_take_words(&words, "NUMBER OF ATOMS")) {
        return heading->has_count ? fail_at(error, stream_place(&reader->stream),
                                            "the frame before this count has no ITEM: ATOMS")
                                  : read_count(reader, heading, error);
    }
    if (lammps_take_words(&words, "BOX BOUNDS")) {
        return read_box(reader, words, &frame->cell, error);
    }
    if (lammps_take_words(&words, "NUMBER OF") || lammps_take_words(&words, "GRID")) {
        return fail_at(error, stream_place(&reader->stream),
                       "this dump holds no atoms; write one with dump atom or dump custom");
    }
    Place place = stream_place(&reader->stream);
    if (!lammps_check_keyword(words, place, error)) {
        return false;
    }
    if (reader->frame == 0 && !lammps_take_words(&words, "UNITS")) {
        notify_at(reader->notices, place, "the item %s is unknown, and is passed over",
                  span_quote(span_trim(words)).chars);
    }
    return skip_to_item(reader, error);
}

/* Reads up to ITEM: ATOMS, and gives the rest of that line. */
static bool read_heading(Reader *reader, Heading *heading, Span *names, orbray_error *error) {
    Stream *stream = &reader->stream;
    for (bool first = true;; first = false) {
        if (!lammps_line(reader, names, error)) {
            return false;
        }
        if (first && !names->begin) {
            reader->outcome = FRAME_ABSENT;
            return true;
        }
        bool item = names->begin && is_item(*names);
        if (item) {
            names->begin += strlen("ITEM:");
        }
        if (item && lammps_take_words(names, "ATOMS")) {
            return heading->has_count ||
                   fail_at(error, stream_place(stream), "the frame has no ITEM: NUMBER OF ATOMS");
        }
        if (!names->begin || stream_left(stream) == 0) {
            return fail_truncated(reader, error, "the file ends before the frame's atoms");
        }
        if (!item) {
            return fail_at(error, stream_place(stream), "expected ITEM:, but found %s",
                           span_quote(*names).chars);
        }
        if (!read_item(reader, *names, heading, error)) {
            return false;
        }
    }
}

static bool add_fields(Reader *reader, Span names, uint64_t count, orbray_error *error) {
    Table *table = &reader->table;
    Place place = stream_place(&reader->stream);
    for (Span name; dialect_value(&spaced, &names, &name);) {
        if (!table_add(table, name, FIELD_F64, place, error)) {
            return false;
        }
    }
    Span row = span_of("");
    if (count > 0 && !rows_peek(reader, &spaced, &row, error)) {
        return false;
    }
    if (!row.begin) {
        return fail_truncated(reader, error, "the file ends before the first of %" PRIu64 " atoms", count);
    }
    /* Early versions name no columns. */
    if (table->field_count == 0 && !lammps_add_unnamed(table, dialect_count(&spaced, row), place, error)) {
        return false;
    }
    if (!table_name(table, table->field_count ? reader->columns : NULL, place, error)) {
        return false;
    }
    for (size_t i = 0; i < table->field_count; i++) {
        Field *field = &table->fields[i];
        Span name = span_of(field->name), value;
        bool is_word = dialect_value(&spaced, &row, &value) && !is_digit(*value.begin) &&
                       !dialect_is_number(&spaced, value);
        if (span_among(name, "element typelabel") || (is_word && span_among(name, "type species name"))) {
            field->type = field_is_kept(field) ? FIELD_LABEL : field->type;
        }
    }
    return true;
}

/* `dump_modify element` takes any words. Unless all are symbols they are kept under another name, and give
 * elements only if each of them does. */
static bool settle_elements(const Reader *reader, Particles *particles, orbray_error *error) {
    Column *words = (Column *)particles_find(particles, "element");
    if (!words) {
        return true;
    }
    const char **symbols = array_new(words->label_count, sizeof *symbols, error);
    bool ok = symbols, exact = true, known = true;
    for (size_t i = 0; ok && i < words->label_count; i++) {
        Span word = span_of(words->labels[i]);
        const Element *element = atom_element_of_symbol(word);
        known = known && (element ||
                          (element = atom_element_of_name(word, span_of(""), false)) != element_by_number(0));
        symbols[i] = known ? element->symbol : "";
        exact = exact && strcmp(symbols[i], words->labels[i]) == 0;
    }
    if (ok && !exact) {
        ok = relabel_as_type(particles, words, "element_name", error);
        if (ok) {
            notify_at(reader->notices, (Place){.file = reader->stream.name},
                      "the element column holds more than symbols, and is kept as %s", words->name);
            ok = !known || relabel_add(particles, "element", *words, symbols, error);
        }
    }
    free(symbols);
    return ok;
}

/* Of the styles line and tri. */
static void report_shapes(const Reader *reader, const Particles *particles) {
    if (particles_find(particles, "end1x") || particles_find(particles, "corner1x")) {
        notify_at(reader->notices, (Place){.file = reader->stream.name},
                  "particles that are lines or triangles are drawn as spheres");
    }
}

/* A row where the next item belongs means that this frame's count is too low. */
static bool check_end(Reader *reader, uint64_t count, orbray_error *error) {
    Span line;
    if (!rows_peek(reader, &spaced, &line, error)) {
        return false;
    }
    return !line.begin || is_item(line) || span_among(span_trim(line), "I IT ITE ITEM \x1a") ||
           fail_at(error, stream_next_place(&reader->stream),
                   "the frame declares %" PRIu64 " atoms, but %s follows them", count,
                   span_quote(line).chars);
}

static bool read_dump(Reader *reader, Particles *particles, orbray_error *error) {
    Heading heading = {.frame = particles ? particles : &(Particles){0}};
    Span names;
    if (!read_heading(reader, &heading, &names, error) || reader->outcome == FRAME_ABSENT) {
        return reader->outcome == FRAME_ABSENT;
    }
    if (stream_line_is_open(&reader->stream, names)) {
        reader->outcome = FRAME_OPEN_LINE;
    }
    if (!add_fields(reader, names, heading.count, error)) {
        return false;
    }
    if (!particles) {
        return rows_skip(reader, &spaced, heading.count, error) && check_end(reader, heading.count, error);
    }
    particles->kind = PARTICLES_SIMULATION;
    Coordinates coordinates = {.cell = &particles->cell};
    bool ok = (reader->table.field_count == 0 || centres_choose(reader, &coordinates, error)) &&
              rows_read(reader, &spaced, heading.count, error) && check_end(reader, heading.count, error) &&
              table_finish(&reader->table, particles, error) &&
              centres_add(reader, particles, &coordinates, error) &&
              settle_elements(reader, particles, error);
    if (ok) {
        report_shapes(reader, particles);
    }
    return ok;
}

const Format lammps_dump_format = {
    .name = "lammps-dump",
    .extensions = "lammpstrj dump lammpsdump liggghts",
    .signature = "A LAMMPS text dump starts with ITEM:, and binary dumps are not read",
    .takes_columns = true,
    .ends_every_line = true,
    .detect = detect,
    .open = skip_to_item,
    .read = read_dump,
};
