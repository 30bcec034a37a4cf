/* VASP's POSCAR, CONTCAR and XDATCAR. A frame is a heading, a keyword and a row for each atom. The heading is
 * a title, a scale, the cell, the species' names and their counts. An XDATCAR repeats it only if the cell
 * changes. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "formats/parsing/species.h"
#include "model/cell.h"
#include "model/elements.h"

enum { MOST_SPECIES = 256, MOST_HEADING_LINES = 40, NAME_SIZE = 16, LEAST_ROW_BYTES = 5 };

typedef struct Species {
    size_t count;
    char names[MOST_SPECIES][NAME_SIZE];
    uint64_t atoms[MOST_SPECIES];
} Species;

typedef struct Box {
    Cell cell;
    Triple scale; /* of Cartesian coordinates; the cell already has it */
} Box;

typedef struct File {
    Species species;
    uint64_t atoms;
    bool is_trajectory;   /* its keyword is that of an XDATCAR */
    bool has_bare_frames; /* an empty line stands for that keyword, as up to VASP 5.2 */
    Box *boxes;           /* by frame */
    size_t box_capacity;
} File;

/* Reads up to `most` finite numbers off the front of the line, and returns how many there were. */
static size_t take_numbers(Span *line, size_t most, double *numbers) {
    size_t count = 0;
    for (Span rest = *line, word; count < most && span_word(&rest, &word); count++) {
        word = span_until(&word, '!');
        double number;
        if (!number_parse_data(word.begin, word.end, '.', &number) || !isfinite(number)) {
            break;
        }
        numbers[count] = number;
        line->begin = word.end;
    }
    return count;
}

static bool starts_with_numbers(Span line, size_t count) {
    double numbers[3];
    return take_numbers(&line, count, numbers) == count;
}

static bool starts_with_letter(Span line, const char *letters) {
    line = span_trim(line);
    return line.begin < line.end && *line.begin && strchr(letters, to_upper(*line.begin));
}

static bool starts_with_count(Span line) {
    Span word;
    uint64_t count;
    return span_word(&line, &word) && span_count(word, &count);
}

static bool is_frame_keyword(Span line) {
    return span_starts(span_trim(line), "Direct config") || span_starts(span_trim(line), "Konfig");
}

/* A keyword that is spelled out marks the format even if a line above it is damaged. */
static Match detect(Span head) {
    Span line, word;
    bool has_layout = true, has_names = false, has_counts = false;
    for (int number = 1; number <= MOST_HEADING_LINES && span_line(&head, &line); number++) {
        if (number <= 5) {
            has_layout = has_layout && (number == 1 || starts_with_numbers(line, number == 2 ? 1 : 3));
        } else if (starts_with_count(line)) {
            has_counts = true;
        } else if (!has_counts) {
            has_names = starts_with_letter(line, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
            has_layout = has_layout && has_names;
        } else if (!span_word(&line, &word)) {
            return has_layout && has_names ? MATCH_LIKELY : MATCH_NO;
        } else {
            bool is_keyword =
                has_layout && starts_with_letter(word, "SDCKF") && !starts_with_numbers(line, 1);
            return is_keyword || (number <= 8 && span_among(word, "Direct Cartesian Selective"))
                       ? MATCH_CERTAIN
                       : MATCH_NO;
        }
    }
    return has_layout && has_names ? MATCH_LIKELY : MATCH_NO;
}

static bool take_line(Reader *reader, const char *what, Span *line, orbray_error *error) {
    return stream_line(&reader->stream, line, error) &&
           ((line->begin && !stream_line_is_open(&reader->stream, *line)) ||
            fail_truncated(reader, error, "the file ends before %s is complete", what));
}

static bool refuse_line(const Reader *reader, const char *wanted, Span line, orbray_error *error) {
    return fail_at(error, stream_place(&reader->stream), "expected %s, but found %s", wanted,
                   span_quote(span_trim(line)).chars);
}

/* One scale multiplies all lengths, and three multiply x, y and z. A negative one is the cell's volume. */
static bool read_box(Reader *reader, Box *box, orbray_error *error) {
    Span line;
    *box = (Box){.cell = {.present = true, .periodic = {true, true, true}}};
    if (!take_line(reader, "the heading", &line, error)) {
        return false;
    }
    double *scale = box->scale.at;
    size_t scales = take_numbers(&(Span){line.begin, line.end}, 3, scale);
    if (scales == 3 ? !(scale[0] > 0 && scale[1] > 0 && scale[2] > 0) : scales != 1 || scale[0] == 0) {
        return refuse_line(reader, "a scale: one number that is not 0, or three positive ones", line, error);
    }
    for (int axis = 0; axis < 3; axis++) {
        if (!take_line(reader, "the heading", &line, error)) {
            return false;
        }
        if (take_numbers(&(Span){line.begin, line.end}, 3, box->cell.vectors[axis]) < 3) {
            return refuse_line(reader, "the three numbers of a lattice vector", line, error);
        }
    }
    if (scales == 1) {
        scale[0] = scale[1] = scale[2] = scale[0] > 0 ? scale[0] : cbrt(-scale[0] / cell_volume(&box->cell));
    }
    for (int i = 0; i < 9; i++) {
        box->cell.vectors[i / 3][i % 3] *= scale[i % 3];
    }
    return isnormal(cell_volume(&box->cell)) ||
           fail_at(error, stream_place(&reader->stream), "the three lattice vectors enclose no volume");
}

static Span without_comment(Span line) {
    line = span_until(&line, '!');
    return span_until(&line, '#');
}

/* A name may go on with that of its potential, as Fe_pv, Fe/3a7b and H.75 do. */
static void add_name(Species *species, Span word) {
    for (const char *mark = "_/."; *mark; mark++) {
        word = span_until(&word, *mark);
    }
    snprintf(species->names[species->count++], NAME_SIZE, "%.*s", (int)span_length(word), word.begin);
}

/* VASP 4 has no names. Later versions break both the names and the counts into lines of twenty. */
static bool read_species(Reader *reader, Species *species, orbray_error *error) {
    size_t counted = 0;
    Span line, word;
    do {
        if (!take_line(reader, "the heading", &line, error)) {
            return false;
        }
        bool are_names = counted == 0 && !starts_with_numbers(line, 1);
        size_t before = counted + species->count;
        for (Span rest = without_comment(line); span_word(&rest, &word);) {
            if ((are_names ? species->count : counted) == MOST_SPECIES) {
                return fail_at(error, stream_place(&reader->stream),
                               "there are more species than the limit of %d", MOST_SPECIES);
            }
            if (are_names) {
                add_name(species, word);
            } else if (span_count(word, &species->atoms[counted]) &&
                       species->atoms[counted] <= MAX_PARTICLES) {
                counted++;
            } else if (starts_with_numbers(word, 1)) {
                return refuse_line(reader, "the number of atoms of each species", line, error);
            } else {
                break;
            }
        }
        if (before == counted + species->count || (species->count && counted > species->count)) {
            return refuse_line(reader, "the species' names, and then one count for each", line, error);
        }
    } while (counted == 0 || counted < species->count);
    species->count = counted;
    return true;
}

/* Reads a word such as Mn, Mn12 or SrTiO3 onto the end of `found`. A symbol with no number gets 0. */
static bool parse_formula(Span word, Species *found) {
    while (word.begin < word.end && found->count < MOST_SPECIES) {
        char *symbol = found->names[found->count];
        bool has_two = span_length(word) > 1 && word.begin[1] != to_upper(word.begin[1]);
        snprintf(symbol, NAME_SIZE, "%.*s", 1 + has_two, word.begin);
        if (symbol[0] != to_upper(symbol[0]) || !element_find(symbol)) {
            return false;
        }
        Span digits = {word.begin + 1 + has_two, word.begin + 1 + has_two};
        while (digits.end < word.end && is_digit(*digits.end)) {
            digits.end++;
        }
        found->count++;
        if (!span_count(digits, &found->atoms[found->count - 1])) {
            found->atoms[found->count - 1] = 0;
        }
        word.begin = digits.end;
    }
    return word.begin == word.end;
}

/* By custom, the title of a VASP 4 file starts with the species. Any numbers there must fit the counts. */
static void name_by_title(const Reader *reader, Species *species, const Species *title) {
    bool fits = title->count == species->count;
    bool has_numbers = false, in_proportion = true;
    for (size_t i = 0; fits && i < species->count; i++) {
        has_numbers = has_numbers || title->atoms[i] > 0;
        in_proportion = in_proportion && fmax((double)title->atoms[i], 1) * (double)species->atoms[0] ==
                                             fmax((double)title->atoms[0], 1) * (double)species->atoms[i];
    }
    fits = fits && (in_proportion || !has_numbers);
    for (size_t i = 0; i < species->count; i++) {
        if (fits) {
            memcpy(species->names[i], title->names[i], NAME_SIZE);
        } else {
            snprintf(species->names[i], NAME_SIZE, "%d", (int)i + 1);
        }
    }
    notify_at(reader->frame == 0 ? reader->notices : (Notices){0}, stream_place(&reader->stream),
              "no names stand above the counts, so the species are %s",
              fits ? "taken from the title" : "numbered as types; add a line of their symbols there");
}

static bool read_heading(Reader *reader, File *file, Box *box, orbray_error *error) {
    Species species = {0}, title = {0};
    Span line, word;
    if (!take_line(reader, "the heading", &line, error)) {
        return false;
    }
    line = span_trim(line);
    line.begin += starts_with_letter(line, "#!");
    for (size_t whole = 0; span_word(&line, &word); whole = title.count) {
        if (!parse_formula(word, &title)) {
            title.count = whole;
            break;
        }
    }
    if (!read_box(reader, box, error) || !read_species(reader, &species, error)) {
        return false;
    }
    if (reader->frame > 0) {
        bool has_names = species.names[0][0];
        return (memcmp(species.atoms, file->species.atoms, sizeof species.atoms) == 0 &&
                (!has_names || memcmp(species.names, file->species.names, sizeof species.names) == 0)) ||
               fail_at(error, stream_place(&reader->stream), "the atoms are not those of the first frame");
    }
    if (!species.names[0][0]) {
        name_by_title(reader, &species, &title);
    }
    file->species = species;
    file->atoms = 0;
    for (size_t i = 0; i < species.count; i++) {
        file->atoms += species.atoms[i];
    }
    return true;
}

/* Finds what comes next: a frame with a heading or without, or no frame. A CONTCAR ends with velocities. */
static bool find_frame(Reader *reader, const File *file, bool *has_heading, orbray_error *error) {
    *has_heading = true;
    if (reader->frame == 0 || !stream_fill(&reader->stream, HEAD_SIZE / 16, error)) {
        return reader->frame == 0;
    }
    Span rest = reader->stream.window, first, line;
    span_line(&rest, &first);
    for (line = first; span_length(span_trim(line)) == 0 && span_line(&rest, &line);) {
    }
    if (span_length(span_trim(line)) == 0 ||
        (!file->is_trajectory && detect(reader->stream.window) == MATCH_NO)) {
        reader->outcome = FRAME_ABSENT;
    }
    *has_heading = !is_frame_keyword(first) && !(file->has_bare_frames && starts_with_numbers(line, 3));
    return true;
}

typedef struct Layout {
    bool is_cartesian, has_flags;
} Layout;

/* VASP reads only the first letter of each, and takes any unknown one for Direct. */
static bool read_keywords(Reader *reader, File *file, Layout *layout, Particles *particles,
                          orbray_error *error) {
    Span line;
    if (!take_line(reader, "the heading", &line, error) ||
        ((layout->has_flags = starts_with_letter(line, "S")) &&
         !take_line(reader, "the heading", &line, error))) {
        return false;
    }
    if (starts_with_numbers(line, 1)) {
        return refuse_line(reader, "Direct or Cartesian", line, error);
    }
    layout->is_cartesian = starts_with_letter(line, "CK") && !is_frame_keyword(line);
    if (reader->frame == 0) {
        file->has_bare_frames = span_length(span_trim(line)) == 0;
        file->is_trajectory = file->has_bare_frames || is_frame_keyword(line);
    }
    if (particles && is_frame_keyword(line)) {
        span_until(&line, '=');
        particles->has_step = take_numbers(&line, 1, &particles->step) == 1;
    }
    return true;
}

enum { ELEMENT = 3, FIRST_FLAG = 4 };

static bool add_fields(Reader *reader, Layout layout, orbray_error *error) {
    static const char *const names[] = {"x", "y", "z", "element", "free_a", "free_b", "free_c"};
    bool ok = true;
    for (size_t i = 0; ok && i < (layout.has_flags ? COUNT_OF(names) : FIRST_FLAG); i++) {
        ok = table_add(&reader->table, span_of(names[i]), i == ELEMENT ? FIELD_LABEL : FIELD_F64,
                       stream_place(&reader->stream), error);
    }
    return ok;
}

/* Stores the row if the table has fields. */
static bool read_row(Reader *reader, const File *file, const Box *box, Layout layout, const char *name,
                     orbray_error *error) {
    Table *table = &reader->table;
    Span line, word;
    if (!stream_line(&reader->stream, &line, error)) {
        return false;
    }
    bool is_open = !line.begin || stream_line_is_open(&reader->stream, line);
    reader->outcome = is_open ? FRAME_OPEN_LINE : FRAME_WHOLE;
    if (!table->field_count && !is_open) {
        return true;
    }
    Triple point, flags;
    Span rest = line;
    bool ok = line.begin && take_numbers(&rest, 3, point.at) == 3;
    for (int axis = 0; ok && layout.has_flags && axis < 3; axis++) {
        ok = span_word(&rest, &word) && span_among(word, "T F .T. .F. True False .True. .False.");
        flags.at[axis] = ok && span_among(word, "T .T. True .True.");
    }
    if (!ok) {
        return is_open
                   ? fail_truncated(reader, error, "the file ends before all %" PRIu64 " atoms", file->atoms)
                   : refuse_line(reader,
                                 layout.has_flags ? "an atom's three coordinates, and T or F for each"
                                                  : "an atom's three coordinates",
                                 line, error);
    }
    if (!table->field_count || !table_reserve(table, table->rows + 1, file->atoms, error)) {
        return !table->field_count;
    }
    const double(*vectors)[3] = box->cell.vectors;
    for (int axis = 0; axis < 3; axis++) {
        Triple across = triple(vectors[0][axis], vectors[1][axis], vectors[2][axis]);
        field_set(&table->fields[axis], table->rows,
                  layout.is_cartesian ? point.at[axis] * box->scale.at[axis] : triple_dot(point, across));
        if (layout.has_flags) {
            field_set(&table->fields[FIRST_FLAG + axis], table->rows, flags.at[axis]);
        }
    }
    return field_parse(&table->fields[ELEMENT], table->rows++, span_of(name), '.', (Place){0}, error);
}

static bool read_rows(Reader *reader, const File *file, Layout layout, orbray_error *error) {
    bool ok;
    if (!frame_claim(reader, file->atoms, LEAST_ROW_BYTES, &ok, error)) {
        return false;
    }
    ok = true; /* a file that is too short fails at the line where it ends */
    for (size_t i = 0; i < file->species.count; i++) {
        for (uint64_t atom = 0; ok && atom < file->species.atoms[i]; atom++) {
            ok = read_row(reader, file, &file->boxes[reader->frame], layout, file->species.names[i], error);
        }
    }
    Span next;
    if (!ok || !stream_line(&reader->stream, &next, error)) {
        return false;
    }
    if (next.begin && starts_with_numbers(next, 3)) {
        return fail_at(error, stream_place(&reader->stream),
                       "the counts add up to %" PRIu64 " atoms, but more rows follow them", file->atoms);
    }
    stream_unread(&reader->stream, next);
    return true;
}

static bool read_vasp(Reader *reader, Particles *particles, orbray_error *error) {
    File *file = reader->state;
    bool has_heading;
    if (!find_frame(reader, file, &has_heading, error) || reader->outcome == FRAME_ABSENT) {
        return reader->outcome == FRAME_ABSENT;
    }
    if (!array_reserve(&file->boxes, &file->box_capacity, reader->frame + 1, sizeof(Box), error)) {
        return false;
    }
    Box *box = &file->boxes[reader->frame];
    if (!has_heading) {
        *box = box[-1];
    }
    Layout layout;
    if ((has_heading && !read_heading(reader, file, box, error)) ||
        !read_keywords(reader, file, &layout, particles, error) ||
        (particles && !add_fields(reader, layout, error)) || !read_rows(reader, file, layout, error)) {
        return false;
    }
    if (!particles) {
        return true;
    }
    particles->cell = box->cell;
    particles->kind = PARTICLES_SIMULATION;
    particles->is_unit_certain = true;
    return table_finish(&reader->table, particles, error) && species_resolve(reader, particles, true, error);
}

static void close_vasp(void *state) {
    free(((File *)state)->boxes);
}

const Format vasp_format = {
    .name = "vasp",
    .extensions = "vasp poscar contcar xdatcar",
    .signature =
        "A POSCAR file starts with a title, a scale, three lattice vectors, the species and their counts",
    .state_size = sizeof(File),
    .detect = detect,
    .read = read_vasp,
    .close = close_vasp,
};
