/* PDBx/mmCIF. A frame is a run of atom_site's rows with one model number.
 *
 * Categories come in any order, so the cell, the helices and the assemblies may follow the atoms. A second
 * parser reads that tail once, which leaves the first with atom_site's tags for any frame. */
#include "base/memory.h"
#include "formats/molecules/assembly.h"
#include "formats/molecules/cif_bonds.h"
#include "formats/molecules/cif_component.h"
#include "formats/molecules/mmcif_atoms.h"
#include "formats/molecules/secondary_records.h"
#include "formats/parsing/crystal.h"

typedef struct File {
    Cif cif;
    int model_item;
    Labels models;     /* the number of each frame */
    size_t frames;     /* 0 until the last is found */
    size_t first_rows; /* in the first frame */
    bool row_a_line;   /* the first row ends its line, so one that does not has lost or gained a value */
    bool bare_end;     /* the file ends with the row last read */
    bool tail_read;
    bool has_cell; /* even a placeholder */
    bool is_experimental;
    Cell cell;
    Assembly assembly;
    SecondaryRecords secondary;
    CifBonds bonds;      /* from any block before the atoms too, where refinement programs define ligands */
    Component component; /* kept only if the file has no atom_site */
} File;

static Match detect(Span head) {
    if (cif_is_core(head)) {
        return MATCH_NO;
    }
    bool in_block = false;
    for (Span line; span_line(&head, &line);) {
        line = span_trim(line);
        if (in_block && (span_starts(line, "_") || span_starts(line, "loop_"))) {
            return MATCH_CERTAIN;
        }
        if (span_starts(line, "_atom_site.")) {
            return MATCH_LIKELY;
        }
        if (line.begin < line.end && *line.begin != '#') {
            in_block = span_starts(line, "data_");
        }
    }
    return MATCH_NO;
}

static bool read_cell(File *file, const Cif *cif, orbray_error *error) {
    static const char *const items[] = {"length_a",    "length_b",   "length_c",
                                        "angle_alpha", "angle_beta", "angle_gamma"};
    double values[6] = {0, 0, 0, 90, 90, 90};
    for (size_t i = 0; i < COUNT_OF(items); i++) {
        if (span_length(cif_named(cif, items[i])) > 0 && !cif_number(cif, items[i], &values[i], error)) {
            return false;
        }
    }
    if (values[0] > 0) {
        file->cell = cell_of_crystal(values);
        file->has_cell = true;
    }
    return true;
}

static bool read_symmetry(File *file, const Cif *cif, orbray_error *error) {
    (void)error;
    file->is_experimental |= space_group_has_symmetry(cif_named(cif, "space_group_name_H-M"));
    return true;
}

static bool read_operator(File *file, const Cif *cif, orbray_error *error) {
    static const char *const items[3][4] = {{"matrix[1][1]", "matrix[1][2]", "matrix[1][3]", "vector[1]"},
                                            {"matrix[2][1]", "matrix[2][2]", "matrix[2][3]", "vector[2]"},
                                            {"matrix[3][1]", "matrix[3][2]", "matrix[3][3]", "vector[3]"}};
    Operator motion;
    for (int i = 0; i < 12; i++) {
        if (!cif_number(cif, items[i / 4][i % 4], &motion.rows[i / 4][i % 4], error)) {
            return false;
        }
    }
    return assembly_add_operator(&file->assembly, cif_named(cif, "id"), &motion,
                                 stream_place(&cif->reader->stream), error);
}

static bool read_part(File *file, const Cif *cif, orbray_error *error) {
    bool chosen = false;
    return assembly_offer(&file->assembly, cif_named(cif, "assembly_id"), cif->reader->assembly, &chosen,
                          error) &&
           (!chosen ||
            assembly_add_part(&file->assembly, cif_named(cif, "asym_id_list"),
                              cif_named(cif, "oper_expression"), stream_place(&cif->reader->stream), error));
}

static bool is_category(const Cif *cif, const char *name) {
    return span_is(span_of(cif->category), name);
}

/* Takes what is needed from a category other than atom_site. */
static bool read_category(File *file, Cif *cif, orbray_error *error) {
    bool builds = cif->reader->assembly;
    file->is_experimental |= is_category(cif, "exptl");
    bool (*read_row)(File *, const Cif *, orbray_error *) =
        is_category(cif, "cell")                                 ? read_cell
        : is_category(cif, "symmetry")                           ? read_symmetry
        : builds && is_category(cif, "pdbx_struct_oper_list")    ? read_operator
        : builds && is_category(cif, "pdbx_struct_assembly_gen") ? read_part
                                                                 : NULL;
    for (bool found = read_row; found;) {
        if (!cif_next_row(cif, &found, error) || (found && !read_row(file, cif, error))) {
            return false;
        }
    }
    return secondary_records_read_cif(&file->secondary, cif, error) &&
           cif_bonds_read(&file->bonds, cif, error);
}

static bool open_mmcif(Reader *reader, orbray_error *error) {
    File *file = reader->state;
    Cif *cif = &file->cif;
    cif->reader = reader;
    for (size_t block = 0; cif_next_category(cif, error); block = cif->blocks) {
        if (cif->blocks != block) {
            assembly_free(&file->assembly);
            secondary_records_free(&file->secondary);
            file->cell = (Cell){0};
            file->has_cell = file->is_experimental = false;
        }
        if (is_category(cif, "atom_site")) {
            Mark start;
            component_free(&file->component);
            file->model_item = cif_find(cif, "pdbx_PDB_model_num");
            return cif_mark(cif, &start, error) && cif_seek(cif, start, error);
        }
        if (!cif->category[0] && file->component.centre) {
            file->frames = 1;
            return !reader->assembly || fail_at(error, (Place){.file = reader->stream.name},
                                                "a chemical component has no assemblies");
        }
        /* The tags of a small-molecule CIF have no dot, so all of a tag is its category. */
        if (!cif->category[0] ||
            span_among(span_of(cif->category), "atom_site_label atom_site_type_symbol atom_site_fract_x")) {
            return fail_at(error, stream_place(&reader->stream), "there is no _atom_site.Cartn_x: %s",
                           cif->category[0] ? "this is a small-molecule CIF, which --format core-cif reads"
                                            : "the file is truncated, or holds no structure");
        }
        if (!read_category(file, cif, error) || !component_read(&file->component, cif, error)) {
            return false;
        }
    }
    return false;
}

static bool read_later_categories(File *file, Cif *tail, orbray_error *error) {
    Reader *reader = tail->reader;
    while (cif_next_category(tail, error)) {
        if (!tail->category[0]) {
            return true;
        }
        if (is_category(tail, "atom_site")) {
            if (tail->blocks == 0) {
                return fail_at(error, stream_place(&reader->stream), "the data block has _atom_site twice");
            }
            notify_at(reader->notices, stream_place(&reader->stream),
                      "only the first data block with atoms is read");
            return true;
        }
        if (tail->blocks == 0 && !read_category(file, tail, error)) {
            return false;
        }
    }
    return false;
}

/* Reads from where the atoms' parser stands to the end of the file. */
static bool read_tail(File *file, orbray_error *error) {
    const Cif *cif = &file->cif;
    Cif tail = {.reader = cif->reader, .rest = cif->rest, .line_start = cif->line_start};
    bool ok = cif_skip_values(&tail, error) && read_later_categories(file, &tail, error);
    cif_free(&tail);
    file->tail_read = ok;
    return ok;
}

/* Fetches what a model before the last needs from the tail, and comes back. */
static bool look_ahead(Reader *reader, File *file, orbray_error *error) {
    Stream *stream = &reader->stream;
    const Assembly *assembly = &file->assembly;
    bool lacks =
        reader->assembly ? assembly->part_count == 0 || assembly->operator_count == 0 : !file->has_cell;
    if (file->tail_read || (!lacks && file->secondary.count > 0)) {
        return true;
    }
    if (!stream->ended && !decoder_can_rewind(stream->decoder)) {
        return !reader->assembly || !lacks ||
               fail_at(error, (Place){.file = stream->name},
                       "the assembly does not precede the models, and a pipe cannot look past them; save "
                       "it to a file");
    }
    Mark here = stream_mark(stream);
    if (!read_tail(file, error)) {
        /* A cut is reported when its own frame is reached. */
        if (reader->outcome != FRAME_TRUNCATED || (reader->assembly && lacks)) {
            return false;
        }
        reader->outcome = FRAME_WHOLE;
        file->tail_read = true;
    }
    return cif_seek(&file->cif, here, error);
}

/* Checks the row just read, and says whether it is of this frame. */
static bool check_row(Reader *reader, File *file, size_t rows, bool *belongs, orbray_error *error) {
    const Cif *cif = &file->cif;
    Place place = stream_place(&reader->stream);
    if (reader->frame == 0 && rows == 0) {
        file->row_a_line = cif_ends_line(cif);
    }
    if (file->row_a_line && !cif_ends_line(cif)) {
        return fail_at(error, place, "this row or the one before does not have the %zu values of _atom_site",
                       cif->items.count);
    }
    Span model = cif_value(cif, file->model_item);
    uint64_t number;
    uint32_t frame;
    if (model.begin < model.end && !span_count(model, &number)) {
        return fail_at(error, place, "the model number %s is not a whole number", span_quote(model).chars);
    }
    if (!labels_intern(&file->models, model, &frame, error)) {
        return false;
    }
    *belongs = frame == reader->frame;
    if (frame >= reader->frame) {
        return true;
    }
    return cif->open_line ? fail_truncated(reader, error, "the file ends inside a model's number")
                          : fail_at(error, place, "model %s comes again; sort the atoms by model",
                                    span_quote(model).chars);
}

/* Takes one model's rows, into `atoms` unless that is NULL. `*last` says that no row follows them. */
static bool read_rows(Reader *reader, CifAtoms *atoms, size_t *rows, bool *last, orbray_error *error) {
    File *file = reader->state;
    Cif *cif = &file->cif;
    for (Mark start; cif_mark(cif, &start, error); ++*rows) {
        bool found, belongs = false;
        if (!cif_next_row(cif, &found, error) ||
            (found && !check_row(reader, file, *rows, &belongs, error))) {
            /* After as many rows as the first model has, a cut row starts the next. */
            if (reader->outcome != FRAME_TRUNCATED || reader->frame == 0 || *rows != file->first_rows) {
                return false;
            }
            reader->outcome = FRAME_WHOLE;
            return cif_seek(cif, start, error);
        }
        if (!belongs) {
            *last = !found;
            file->bare_end = *last && !cif->rest.begin && reader->stream.line == start.line;
            return *last || cif_seek(cif, start, error);
        }
        if (atoms && !cif_atoms_add(atoms, cif, error)) {
            return false;
        }
    }
    return false;
}

static bool read_frame(Reader *reader, CifAtoms *atoms, Particles *particles, orbray_error *error) {
    File *file = reader->state;
    Cif *cif = &file->cif;
    size_t rows = 0;
    bool last = false;
    cif->rest = (Span){0};
    cif->row_waits = !cif->looped;
    if ((atoms && !cif_atoms_begin(atoms, cif, error)) || !read_rows(reader, atoms, &rows, &last, error)) {
        return false;
    }
    if (rows == 0) {
        reader->outcome = FRAME_ABSENT;
        return true;
    }
    if (reader->frame == 0) {
        file->first_rows = rows;
    }
    if (last) {
        if (file->bare_end && rows < file->first_rows) {
            return fail_truncated(reader, error, "the file ends after %zu atoms of a model", rows);
        }
        if (!file->tail_read && !read_tail(file, error)) {
            return false;
        }
        file->frames = reader->frame + 1;
        reader->outcome = file->bare_end && cif->open_line ? FRAME_OPEN_LINE : FRAME_WHOLE;
    }
    if (!atoms) {
        return true;
    }
    if (!look_ahead(reader, file, error) || !cif_atoms_finish(&reader->table, particles, error) ||
        !secondary_records_apply(&file->secondary, reader, particles, error) ||
        !cif_bonds_apply(&file->bonds, particles, error)) {
        return false;
    }
    particles->kind = PARTICLES_MOLECULE;
    particles->has_more_models = !last;
    particles->is_unit_certain = true;
    particles->cell = file->cell;
    particles->cell.is_experimental = file->is_experimental;
    return !reader->assembly || assembly_build(&file->assembly, reader, "segment", particles, error);
}

static bool read_mmcif(Reader *reader, Particles *particles, orbray_error *error) {
    File *file = reader->state;
    if (file->frames > 0 && reader->frame == file->frames) {
        reader->outcome = FRAME_ABSENT;
        return true;
    }
    if (file->component.centre) {
        return !particles || (component_deliver(&file->component, reader, particles, error) &&
                              cif_bonds_apply(&file->bonds, particles, error));
    }
    CifAtoms atoms = {0};
    bool ok = read_frame(reader, particles ? &atoms : NULL, particles, error);
    alternates_free(&atoms.alternates);
    return ok;
}

static void close_mmcif(void *state) {
    File *file = state;
    cif_free(&file->cif);
    component_free(&file->component);
    labels_free(&file->models);
    secondary_records_free(&file->secondary);
    cif_bonds_free(&file->bonds);
    assembly_free(&file->assembly);
}

const Format mmcif_format = {
    .name = "mmcif",
    .extensions = "cif mmcif pdbx",
    .signature = "An mmCIF file starts with data_, and has its atoms in an _atom_site loop",
    .has_assemblies = true,
    .state_size = sizeof(File),
    .ids_are_serials = true,
    .detect = detect,
    .open = open_mmcif,
    .read = read_mmcif,
    .close = close_mmcif,
};
