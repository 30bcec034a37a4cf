/* LAMMPS data files: a title, a header of counts and the box, and then sections under headings. The atoms are
 * put in order of id, which is the order of the DCD and XTC files that a data file is the topology for. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "formats/parsing/ids.h"
#include "formats/simulations/lammps_hybrid.h"
#include "formats/simulations/lammps_types.h"

enum { MOST_HEADER_LINES = 200 };

/* The header's keywords for particles that are not spheres. */
static const char *const shape_names[] = {"ellipsoids", "lines", "triangles", "bodies"};

typedef struct DataFile {
    Reader *reader;
    Particles *particles;
    StyleClues clues;
    uint64_t bonds, bond_types;
    uint64_t shapes[COUNT_OF(shape_names)];
    LammpsBox box;
    bool has_count, general_box, has_velocities;
    Place atoms_place; /* its line is 0 until the atoms are read */
    AtomTypes types;
    IdIndex index;
} DataFile;

static Span without_comment(Span line) {
    return span_trim(span_until(&line, '#'));
}

/* Whether `line` ends with the keyword `words`. If so `values` is what precedes it. */
static bool has_keyword(Span line, const char *words, Span *values) {
    for (Span rest = line, word; rest.begin < rest.end; span_word(&rest, &word)) {
        Span tail = rest;
        if (lammps_take_words(&tail, words) && tail.begin == tail.end) {
            *values = span_trim((Span){line.begin, rest.begin});
            return true;
        }
    }
    return false;
}

/* A row can start with a type's label, so a letter does not make a heading. */
static bool is_heading(Span line) {
    if (is_digit(*line.begin)) {
        return false;
    }
    Span name = without_comment(line), before;
    return name.begin < name.end && is_letter(*name.begin) &&
           (span_among(name, "Atoms Velocities Masses Bonds Angles Dihedrals Impropers Ellipsoids Lines "
                             "Triangles Bodies") ||
            has_keyword(name, "Coeffs", &before) || has_keyword(name, "Type Labels", &before));
}

static const Dialect spaced = LAMMPS_DIALECT(is_heading);

static Match detect(Span head) {
    bool counted = false, marked = false;
    Span line, values;
    for (int seen = 0; seen < MOST_HEADER_LINES && span_line(&head, &line); seen++) {
        uint64_t count;
        line = without_comment(line);
        counted = counted || (has_keyword(line, "atoms", &values) && span_count(values, &count));
        marked = marked || has_keyword(line, "xlo xhi", &values) || has_keyword(line, "avec", &values) ||
                 has_keyword(line, "atom types", &values);
    }
    return counted && marked ? MATCH_CERTAIN : MATCH_NO;
}

/* write_data puts the step in the title. That is free text, so it may have no-break spaces. */
static void read_title(Span title, Particles *particles) {
    while (title.begin < title.end && !span_starts(title, "timestep")) {
        title.begin++;
    }
    bool equals = false;
    const char *at = title.begin < title.end ? title.begin + strlen("timestep") : title.end;
    for (; at < title.end && (is_blank(*at) || *at & 0x80 || *at == '='); at++) {
        equals |= *at == '=';
    }
    Span digits = {at, at};
    while (digits.end < title.end && is_digit(*digits.end)) {
        digits.end++;
    }
    uint64_t step;
    if (equals && (digits.end == title.end || *digits.end != '.') && span_count(digits, &step)) {
        particles->has_step = true;
        particles->step = (double)step;
    }
}

/* Keywords that are not listed say nothing about the atoms, their bonds or the box. */
static bool read_keyword(DataFile *file, Span line, orbray_error *error) {
    Cell *cell = &file->particles->cell;
    const struct {
        const char *words;
        uint64_t *count;
        double *numbers;
        size_t length;
        bool general;
    } keywords[] = {
        {"atoms", .count = &file->clues.atoms},
        {"atom types", .count = &file->clues.types},
        {"bonds", .count = &file->bonds},
        {"bond types", .count = &file->bond_types},
        {shape_names[0], .count = &file->shapes[0]},
        {shape_names[1], .count = &file->shapes[1]},
        {shape_names[2], .count = &file->shapes[2]},
        {shape_names[3], .count = &file->shapes[3]},
        {"xlo xhi", NULL, file->box.ends[0], 2, false},
        {"ylo yhi", NULL, file->box.ends[1], 2, false},
        {"zlo zhi", NULL, file->box.ends[2], 2, false},
        {"xy xz yz", NULL, file->box.tilts, 3, false},
        {"avec", NULL, cell->vectors[0], 3, true},
        {"bvec", NULL, cell->vectors[1], 3, true},
        {"cvec", NULL, cell->vectors[2], 3, true},
        {"abc origin", NULL, cell->origin, 3, true},
    };
    Place place = stream_place(&file->reader->stream);
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        Span values;
        if (!has_keyword(line, keywords[i].words, &values)) {
            continue;
        }
        if (keywords[i].count) {
            file->has_count = file->has_count || keywords[i].count == &file->clues.atoms;
            file->clues.counts_shapes |=
                span_among(span_of(keywords[i].words), "ellipsoids lines triangles bodies");
            return span_count(values, keywords[i].count) ||
                   fail_at(error, place, "expected the number of %s, but found %s", keywords[i].words,
                           span_quote(values).chars);
        }
        cell->present = true;
        file->general_box = file->general_box || keywords[i].general;
        return lammps_numbers(values, keywords[i].numbers, keywords[i].length, keywords[i].words, place,
                              error);
    }
    return !file->has_count || lammps_check_keyword(line, place, error);
}

/* Leaves the first heading in `line`. */
static bool read_header(DataFile *file, Span *line, orbray_error *error) {
    Reader *reader = file->reader;
    Cell *cell = &file->particles->cell;
    *cell = (Cell){.periodic = {true, true, true}, .vectors = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    file->box = (LammpsBox){.ends = {{-0.5, 0.5}, {-0.5, 0.5}, {-0.5, 0.5}}};
    for (;;) {
        if (!lammps_line(reader, line, error)) {
            return false;
        }
        if (!line->begin || (file->has_count && is_heading(*line))) {
            break;
        }
        /* The first line is a title whatever it holds, but one that was left out does no harm. */
        if (!file->has_count) {
            read_title(*line, file->particles);
            file->clues.from_write_data |= span_starts(*line, "LAMMPS data file via write_data");
        }
        if ((file->has_count || !is_letter(*line->begin)) &&
            !read_keyword(file, without_comment(*line), error) && reader->stream.line > 1) {
            return false;
        }
    }
    if (!file->general_box) {
        lammps_box_to_cell(&file->box, cell);
    }
    *cell = cell->present ? *cell : (Cell){0};
    file->clues.bonded = file->bonds > 0 || file->bond_types > 0;
    file->clues.ellipsoids = file->shapes[0] > 0;
    return file->has_count ||
           fail_at(error, stream_place(&reader->stream), "the header has no line such as \"100 atoms\"");
}

/* Reads a section's rows into the table. Another heading or the end must follow them. */
static bool read_rows(Reader *reader, uint64_t count, const char *what, orbray_error *error) {
    Span next;
    if (!rows_read_section(reader, &spaced, count, error) || !rows_peek(reader, &spaced, &next, error)) {
        return false;
    }
    return !next.begin || is_letter(*span_trim(next).begin) || span_is(next, "\x1a") ||
           fail_at(error, stream_next_place(&reader->stream),
                   "the header declares %" PRIu64 " %s, but this section has more rows", count, what);
}

static bool read_atoms(DataFile *file, Span comment, orbray_error *error) {
    Reader *reader = file->reader;
    Table *table = &reader->table;
    Place place = file->atoms_place = stream_place(&reader->stream);
    snprintf(file->clues.comment, sizeof file->clues.comment, "%.*s", (int)span_length(comment),
             comment.begin);
    if (!style_add_atom_fields(reader, &file->clues, place, error) ||
        !table_name(table, reader->columns, place, error)) {
        return false;
    }
    Field *type = table_find(table, "type");
    if (type) {
        type->type = FIELD_LABEL;
    }
    if (table_find(table, "element")) {
        return fail(error, ORBRAY_ERROR_ARGUMENT,
                    "the atoms of a LAMMPS data file have no element; call that column type");
    }
    return read_rows(reader, file->clues.atoms, "atoms", error) &&
           table_finish(table, file->particles, error) && ids_sort(file->particles, place, error);
}

static bool index_atoms(DataFile *file, Place place, orbray_error *error) {
    const Column *ids = particles_find(file->particles, "id");
    if (!ids) {
        return fail_at(error, place, "this section must come after Atoms, and they must have a column id");
    }
    return file->index.ids ||
           ids_index(&file->index, ids->values, file->particles->count, file->atoms_place, error);
}

/* The atom that a row of the table names in one of its fields. `place` is the section's heading. */
static bool find_atom(const DataFile *file, size_t field, size_t row, uint32_t *atom, Place place,
                      orbray_error *error) {
    double id = ((const double *)file->reader->table.fields[field].values)[row];
    return ids_find(&file->index, id, atom) ||
           fail_at(error, place, "row %zu of this section names the atom %.16g, which is not in Atoms",
                   row + 1, id);
}

/* Makes a column of each of the table's fields but the first, which names the atom. */
static bool spread_over_atoms(const DataFile *file, size_t rows, double missing, Place place,
                              orbray_error *error) {
    const Table *table = &file->reader->table;
    Particles *particles = file->particles;
    for (size_t i = 1; i < table->field_count; i++) {
        const Field *field = &table->fields[i];
        if (particles_find(particles, field->name)) {
            continue;
        }
        Column *column = particles_add(particles, field->name, COLUMN_F64, error);
        if (!column) {
            return false;
        }
        double *values = column->values;
        for (size_t row = 0; row < particles->count; row++) {
            values[row] = missing;
        }
        for (size_t row = 0; row < rows; row++) {
            uint32_t atom;
            if (!find_atom(file, 0, row, &atom, place, error)) {
                return false;
            }
            values[atom] = ((const double *)field->values)[row];
        }
    }
    return true;
}

static bool read_velocities(DataFile *file, orbray_error *error) {
    Reader *reader = file->reader;
    Particles *particles = file->particles;
    Table *table = &reader->table;
    Place place = stream_place(&reader->stream);
    Span first;
    file->has_velocities = true;
    if (!index_atoms(file, place, error) || !rows_peek(reader, &spaced, &first, error) ||
        !style_add_velocity_fields(table, particles, first, place, error) ||
        !read_rows(reader, particles->count, "atoms", error)) {
        return false;
    }
    return spread_over_atoms(file, particles->count, (double)NAN, place, error);
}

/* Diameters and a quaternion, and then the exponents of a superellipsoid if the rows have them. The columns
 * get the names that dumps have. */
static bool read_ellipsoids(DataFile *file, orbray_error *error) {
    static const char *const names[] = {"id",    "shapex", "shapey", "shapez", "quatw",
                                        "quati", "quatj",  "quatk",  "block1", "block2"};
    Reader *reader = file->reader;
    Place place = stream_place(&reader->stream);
    Span first;
    bool ok = index_atoms(file, place, error) && rows_peek(reader, &spaced, &first, error);
    size_t width =
        ok && first.begin && dialect_count(&spaced, first) == COUNT_OF(names) ? COUNT_OF(names) : 8;
    for (size_t i = 0; ok && i < width; i++) {
        ok = table_add(&reader->table, span_of(names[i]), FIELD_F64, place, error);
    }
    return ok && read_rows(reader, file->shapes[0], "ellipsoids", error) &&
           spread_over_atoms(file, file->shapes[0], 0, place, error);
}

static bool read_bonds(DataFile *file, orbray_error *error) {
    static const char *const names[] = {"bond", "bond type", "first atom", "second atom"};
    Reader *reader = file->reader;
    Particles *particles = file->particles;
    Place place = stream_place(&reader->stream);
    bool ok = index_atoms(file, place, error);
    for (size_t i = 0; ok && i < COUNT_OF(names); i++) {
        ok = table_add(&reader->table, span_of(names[i]), i < 2 ? FIELD_SKIP : FIELD_F64, place, error);
    }
    ok = ok && read_rows(reader, file->bonds, "bonds", error) &&
         (file->bonds == 0 || (particles->bonds = array_new(file->bonds, sizeof(Bond), error)));
    for (size_t row = 0; ok && row < file->bonds; row++) {
        uint32_t a = 0, b = 0;
        ok = find_atom(file, 2, row, &a, place, error) && find_atom(file, 3, row, &b, place, error);
        if (a != b) {
            particles->bonds[particles->bond_count++] = (Bond){{a < b ? a : b, a < b ? b : a}, BOND_SINGLE};
        }
    }
    return ok;
}

typedef bool (*TypeRow)(AtomTypes *types, Span row, Place place, orbray_error *error);

/* Gives a row for each type to `take`, unless that is NULL, and leaves the next heading in `line`. Sections
 * that belong to a fix have headings of any name, and are passed over with the one before them. */
static bool read_to_heading(DataFile *file, TypeRow take, Span *line, orbray_error *error) {
    for (uint64_t seen = 0; lammps_line(file->reader, line, error); seen++) {
        if (!line->begin || is_heading(*line)) {
            return true;
        }
        if (!take && is_letter(*line->begin) &&
            !lammps_check_keyword(without_comment(*line), stream_place(&file->reader->stream), error)) {
            break;
        }
        if (take && (file->clues.types == 0 || seen < file->clues.types) &&
            !take(&file->types, *line, stream_place(&file->reader->stream), error)) {
            break;
        }
    }
    return false;
}

/* Reads the section under the heading `line`, and leaves the next heading there. */
static bool read_section(DataFile *file, Span *line, orbray_error *error) {
    Span comment = *line;
    Span name = span_trim(span_until(&comment, '#'));
    bool atoms = span_is(name, "Atoms"), velocities = span_is(name, "Velocities"),
         bonds = span_is(name, "Bonds"), ellipsoids = span_is(name, "Ellipsoids") && file->shapes[0] > 0;
    if ((atoms && file->atoms_place.line) || (velocities && file->has_velocities) ||
        (bonds && file->particles->bonds)) {
        return fail_at(error, stream_place(&file->reader->stream), "there is a second section %s",
                       span_quote(name).chars);
    }
    TypeRow take = span_is(name, "Masses")                        ? types_add_mass
                   : lammps_take_words(&name, "Atom Type Labels") ? types_add_label
                                                                  : NULL;
    file->clues.masses = file->clues.masses || take == types_add_mass;
    bool ok = atoms        ? read_atoms(file, comment, error)
              : velocities ? read_velocities(file, error)
              : ellipsoids ? read_ellipsoids(file, error)
                           : !bonds || read_bonds(file, error);
    table_free(&file->reader->table);
    return ok && read_to_heading(file, take, line, error);
}

static bool finish_styles(const DataFile *file, orbray_error *error) {
    const Reader *reader = file->reader;
    for (size_t i = 0; i < COUNT_OF(shape_names); i++) {
        if (file->shapes[i] > 0 && (i > 0 || !particles_find(file->particles, "shapex"))) {
            notify_at(reader->notices, file->atoms_place,
                      "particles of other shapes are drawn as spheres: %s (%" PRIu64 ")", shape_names[i],
                      file->shapes[i]);
        }
    }
    return reader->columns || !span_starts(span_trim(span_of(file->clues.comment)), "hybrid") ||
           hybrid_finish(reader, &file->clues, file->particles, file->atoms_place, error);
}

static bool read_file(DataFile *file, orbray_error *error) {
    Reader *reader = file->reader;
    Span line;
    if (!read_header(file, &line, error)) {
        return false;
    }
    if (file->clues.atoms == 0) {
        reader->outcome = FRAME_ABSENT;
        return true;
    }
    while (line.begin) {
        if (!read_section(file, &line, error)) {
            return false;
        }
    }
    if (!file->atoms_place.line || (file->bonds > 0 && !file->particles->bonds)) {
        return fail_truncated(reader, error,
                              "the file ends without the section %s, which its header calls for",
                              file->atoms_place.line ? "Bonds" : "Atoms");
    }
    file->particles->kind = PARTICLES_SIMULATION;
    return types_apply(&file->types, file->clues.types, file->particles, reader->notices, file->atoms_place,
                       error) &&
           finish_styles(file, error);
}

/* There is one frame, so passing over it leads nowhere. */
static bool read_data(Reader *reader, Particles *particles, orbray_error *error) {
    DataFile file = {.reader = reader, .particles = particles};
    bool ok = !particles || read_file(&file, error);
    types_free(&file.types);
    free(file.index.slots);
    return ok;
}

const Format lammps_data_format = {
    .name = "lammps-data",
    .extensions = "data lmp lammps",
    .signature = "A LAMMPS data file has a title, then lines such as \"100 atoms\" and \"0 10 xlo xhi\"",
    .takes_columns = true,
    .single_frame = true,
    .ends_every_line = true,
    .detect = detect,
    .read = read_data,
};
