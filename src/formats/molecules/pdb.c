/* The Protein Data Bank's fixed-column format, as version 3.3 describes it and simulation programs bend it.
 *
 * ENDMDL or END closes a frame, and the records after that still belong to it until the next one starts.
 * An entry with several models gives its cell once, before them, and its bonds once, after them.
 *
 * PQR has the same records, but its atoms are words that end in a charge and a radius.
 */
#include <stdlib.h>

#include "base/memory.h"
#include "formats/molecules/pdb_atom.h"
#include "formats/molecules/pdb_biomt.h"
#include "formats/molecules/pdb_records.h"
#include "formats/molecules/pdb_serials.h"
#include "formats/molecules/secondary_records.h"
#include "formats/parsing/atoms.h"
#include "formats/parsing/crystal.h"
#include "formats/parsing/rows.h"

enum { X, Y, Z, ELEMENT, NAME, RESIDUE, RESID, INSERTION, CHAIN, SEGMENT, ID };
enum { OCCUPANCY = ID + 1, BFACTOR, CHARGE, HETERO, RADIUS, COPY, FIELDS };

/* In the order above. */
static const struct {
    const char *name;
    FieldType type;
} layout[FIELDS] = {
    {"x", FIELD_F64},       {"y", FIELD_F64},         {"z", FIELD_F64},     {"element", FIELD_LABEL},
    {"name", FIELD_LABEL},  {"residue", FIELD_LABEL}, {"resid", FIELD_F64}, {"insertion", FIELD_LABEL},
    {"chain", FIELD_LABEL}, {"segment", FIELD_LABEL}, {"id", FIELD_F64},    {"occupancy", FIELD_F64},
    {"bfactor", FIELD_F64}, {"charge", FIELD_F32},    {"hetero", FIELD_U8}, {"radius", FIELD_F64},
    {"copy", FIELD_F64},
};

typedef struct File {
    bool is_pqr;
    bool is_assembly; /* its models are the copies that make up one molecule */
    bool long_chains;
    bool cell_follows;  /* each CRYST1 comes after its model */
    Cell cell;          /* of the first frame */
    size_t first_atoms; /* atom records in the first frame */
    bool links_sought;
    Serials links;              /* the CONECT records after the last model */
    Biomt biomt;                /* from the first frame's header */
    SecondaryRecords secondary; /* likewise */
} File;

typedef struct Frame {
    size_t atom_records;
    size_t models;
    bool closed;
    bool has_header; /* as the archive's entries do, which all have END */
    bool ended;      /* by END, so that no later record describes it */
    bool has_method; /* an EXPDTA record, which says how the structure was solved */
    bool has_cell;   /* a CRYST1 record, even a placeholder */
    bool aligned;    /* a name has started in column 14, so column 13 is kept for two-letter symbols */
    Cell cell;
    Counter serial;
    Counter resid;
    Alternates alternates;
    Serials atoms;
    Serials links;
} Frame;

static Match detect(Span head) {
    size_t records = 0;
    bool has_atoms = false; /* out of their columns, which the reader then reports */
    for (Span line; span_line(&head, &line);) {
        if (record_has_coordinates(line)) {
            return MATCH_LIKELY;
        }
        has_atoms |= record_of(line) == RECORD_ATOM;
        records += span_among(span_columns(line, 1, 6), "HEADER COMPND REMARK SEQRES CRYST1");
    }
    /* The header of a large entry fills the whole head. */
    return records > 1000 ? MATCH_LIKELY : records > 0 || has_atoms ? MATCH_POSSIBLE : MATCH_NO;
}

static bool has_decimals(Span number, size_t count) {
    span_until(&number, '.');
    return span_length(number) >= count;
}

/* An occupancy and a B-factor have two decimals. With no more than that, only the extension marks PQR. */
static Match detect_pqr(Span head) {
    AtomLine atom;
    for (Span rest = head, line; span_line(&rest, &line);) {
        if (record_of(line) == RECORD_ATOM) {
            return !pqr_atom_split(line, &atom)                                   ? MATCH_NO
                   : has_decimals(atom.charge, 4) && has_decimals(atom.radius, 3) ? MATCH_CERTAIN
                                                                                  : detect(head);
        }
    }
    return MATCH_NO;
}

static const Element *element_of(Frame *frame, const AtomLine *atom) {
    const AtomSite *site = &atom->site;
    const Element *given = atom_element_of_symbol(atom->element);
    bool starts_early = is_letter(atom->name_start);
    frame->aligned |= atom->name_start == ' ';
    /* A four-character name has to start in column 13, whatever its element. */
    return given ? given
                 : atom_element_of_name(site->name, site->residue,
                                        starts_early && frame->aligned && span_length(site->name) < 4);
}

/* Written "2+", or by some programs "+2". */
static double charge_of(Span text) {
    if (span_length(text) != 2) {
        return 0;
    }
    char digit = text.begin[!is_digit(text.begin[0])];
    char sign = text.begin[is_digit(text.begin[0])];
    return is_digit(digit) ? (digit - '0') * ((sign == '+') - (sign == '-')) : 0;
}

static bool store_number(Counter *counter, Span text, Field *field, size_t row, Place place,
                         orbray_error *error) {
    double value;
    return counter_next(counter, text, &value)
               ? field_set(field, row, value)
               : fail_at(error, place,
                         "the %s %s is not a number; check that the line keeps to the PDB columns",
                         field->name, span_quote(text).chars);
}

static bool store_atom(Reader *reader, Frame *frame, Span line, const AtomLine *atom, orbray_error *error) {
    const File *file = reader->state;
    Field *fields = reader->table.fields;
    size_t row = reader->table.rows++;
    Place place = stream_place(&reader->stream);
    Span texts[FIELDS] = {atom->centre[0],
                          atom->centre[1],
                          atom->centre[2],
                          span_of(element_of(frame, atom)->symbol),
                          atom->site.name,
                          atom->site.residue,
                          [INSERTION] = atom->insertion,
                          atom->site.chain,
                          atom->segment,
                          [OCCUPANCY] = atom->occupancy,
                          atom->bfactor,
                          [RADIUS] = atom->radius};
    if (file->is_pqr) {
        texts[CHARGE] = atom->charge;
    } else {
        field_set(&fields[CHARGE], row, charge_of(atom->charge));
    }
    if (file->is_assembly) {
        field_set(&fields[COPY], row, frame->models ? (double)frame->models : 1);
    }
    field_set(&fields[HETERO], row, to_upper(line.begin[0]) == 'H');
    for (size_t i = 0; i < FIELDS; i++) {
        Span text = texts[i];
        if (!text.begin || fields[i].type == FIELD_SKIP) {
            continue;
        }
        if (i >= OCCUPANCY && span_starts(text, "**")) {
            text.end = text.begin;
        }
        place.column = i == ELEMENT ? 0 : text.begin - line.begin + 1;
        if (!field_parse(&fields[i], row, text, '.', place, error)) {
            return false;
        }
    }
    place.column = 0;
    return store_number(&frame->serial, atom->serial, &fields[ID], row, place, error) &&
           store_number(&frame->resid, atom->resid, &fields[RESID], row, place, error);
}

static bool add_atom(Reader *reader, Frame *frame, Span line, const AtomLine *atom, orbray_error *error) {
    Table *table = &reader->table;
    bool keep;
    return alternates_keep(&frame->alternates, &atom->site, &keep, error) &&
           serials_add_atom(&frame->atoms, atom->serial, keep ? (uint32_t)table->rows : NO_ROW, error) &&
           table_reserve(table, table->rows + 1, MAX_PARTICLES, error) &&
           (!keep || store_atom(reader, frame, line, atom, error));
}

static bool check_atom(Reader *reader, Span line, orbray_error *error) {
    size_t length = span_length(line);
    bool inside_number =
        length < COORDINATES_END || (length < 66 && length % 6 != 0 && !is_blank(line.end[-1]));
    if (inside_number && stream_line_is_open(&reader->stream, line)) {
        return fail_truncated(reader, error, "the file ends inside an atom's line");
    }
    return length >= COORDINATES_END ||
           fail_at(error, stream_place(&reader->stream),
                   "the line ends at column %zu, but PDB has fixed columns, with x, y and z in 31 to 54",
                   length);
}

static bool read_atom(Reader *reader, Frame *frame, Span line, bool keep, orbray_error *error) {
    File *file = reader->state;
    AtomLine atom;
    frame->atom_records++;
    if (!file->is_pqr) {
        bool ok = check_atom(reader, line, error);
        if (!ok || !keep) {
            return ok;
        }
        atom = pdb_atom_split(line, &file->long_chains);
    } else if (!pqr_atom_split(line, &atom)) {
        return stream_line_is_open(&reader->stream, line)
                   ? fail_truncated(reader, error, "the file ends inside an atom's line")
                   : fail_at(
                         error, stream_place(&reader->stream),
                         "an atom of a PQR file has a serial, a name, a residue, perhaps a chain, a residue "
                         "number, x, y, z, a charge and a radius");
    }
    return !keep || add_atom(reader, frame, line, &atom, error);
}

static bool read_cell(Reader *reader, Frame *frame, Span line, orbray_error *error) {
    static const size_t starts[] = {7, 16, 25, 34, 41, 48, 55};
    double values[6];
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        if (!record_number(line, starts[i], starts[i + 1] - 1, &values[i])) {
            return stream_line_is_open(&reader->stream, line)
                       ? fail_truncated(reader, error, "the file ends inside CRYST1")
                       : fail_at(error, stream_place(&reader->stream),
                                 "columns %zu to %zu of CRYST1 do not hold a number", starts[i],
                                 starts[i + 1] - 1);
        }
    }
    frame->cell = cell_of_crystal(values);
    frame->cell.is_experimental = frame->has_method || space_group_has_symmetry(span_columns(line, 56, 66));
    frame->has_cell = true;
    ((File *)reader->state)->cell_follows |= frame->closed;
    return true;
}

static bool read_header_line(Reader *reader, Span line, orbray_error *error) {
    File *file = reader->state;
    return secondary_records_read_pdb(&file->secondary, line, error) &&
           (!reader->assembly || biomt_read(&file->biomt, reader, line, error));
}

static bool read_record(Reader *reader, Frame *frame, Record record, Span line, bool keep,
                        orbray_error *error) {
    switch (record) {
    case RECORD_ATOM:
        return read_atom(reader, frame, line, keep, error);
    case RECORD_MODEL:
        frame->models++;
        frame->closed = false;
        return true;
    case RECORD_ENDMDL:
    case RECORD_END:
        frame->closed = frame->models > 0 || frame->atom_records > 0;
        frame->ended = frame->closed && record == RECORD_END;
        return true;
    case RECORD_HEADER:
        frame->has_header = true;
        return true;
    case RECORD_CRYST1:
        return read_cell(reader, frame, line, error);
    case RECORD_CONECT:
        return !keep || serials_add_conect(&frame->links, line, error);
    default:
        frame->has_method |= span_starts(line, "EXPDTA");
        return reader->frame > 0 || frame->closed || read_header_line(reader, line, error);
    }
}

static bool starts_next_frame(const Reader *reader, const Frame *frame, Record record) {
    const File *file = reader->state;
    if (file->is_assembly && !frame->ended) {
        return false;
    }
    if (record == RECORD_CRYST1) {
        /* Some programs write a model's cell after it, as the first model shows by having none before. */
        bool follows = !frame->ended && !frame->has_cell && (reader->frame == 0 || file->cell_follows);
        return frame->closed && !follows;
    }
    return record == RECORD_MODEL ? frame->closed || frame->atom_records > 0
                                  : frame->closed && record == RECORD_ATOM;
}

/* Takes the records of one frame. `*last` says that the file ends with it. */
static bool read_records(Reader *reader, Frame *frame, bool keep, bool *last, orbray_error *error) {
    for (Span line; rows_next_line(reader, &line, error);) {
        *last = !line.begin;
        if (*last) {
            return true;
        }
        Record record = record_of(line);
        if (starts_next_frame(reader, frame, record)) {
            stream_unread(&reader->stream, line);
            return true;
        }
        if (!record_check(line, record, stream_place(&reader->stream), error) ||
            !read_record(reader, frame, record, line, keep, error)) {
            return false;
        }
    }
    return false;
}

/* Collects the CONECT records that end the file, and comes back. They take a few lines an atom at most,
 * so in a plain file only that much of its end is read. */
static bool seek_links(Reader *reader, File *file, orbray_error *error) {
    Stream *stream = &reader->stream;
    Mark here = stream_mark(stream);
    uint64_t left = stream_left(stream);
    uint64_t tail = HEAD_SIZE + (uint64_t)file->first_atoms * 4 * 82;
    bool whole;
    if (left != UNKNOWN_SIZE && left > tail && !stream_skip(stream, left - tail, &whole, error)) {
        return false;
    }
    for (Span line; rows_next_line(reader, &line, error);) {
        if (!line.begin) {
            file->links_sought = true;
            return stream_seek(stream, here, error);
        }
        Record record = record_of(line);
        if (record == RECORD_ATOM) {
            file->links.count = 0;
        } else if (record == RECORD_CONECT && !serials_add_conect(&file->links, line, error)) {
            return false;
        }
    }
    return false;
}

static bool deliver(Reader *reader, Frame *frame, bool last, Particles *particles, orbray_error *error) {
    File *file = reader->state;
    const Stream *stream = &reader->stream;
    bool shares_links = frame->models > 0 && !frame->ended && !last && frame->links.count == 0;
    if (shares_links && !file->links_sought && (stream->ended || decoder_can_rewind(stream->decoder)) &&
        !seek_links(reader, file, error)) {
        return false;
    }
    size_t lost;
    if (!table_finish(&reader->table, particles, error) ||
        !serials_bond(&frame->atoms, shares_links ? &file->links : &frame->links, particles, &lost, error)) {
        return false;
    }
    if (lost > 0) {
        notify_at(reader->notices, (Place){.file = stream->name},
                  "%zu CONECT links are left out, because their serials fit no atom or several", lost);
    }
    if (last && !frame->closed && (frame->has_header || (frame->models > 0 && reader->frame == 0))) {
        notify_at(reader->notices, stream_place(stream), "the file has %s, so it may be truncated",
                  frame->models > 0 ? "MODEL but no ENDMDL" : "HEADER but no END");
    }
    particles->kind = PARTICLES_MOLECULE;
    particles->has_more_models = !last;
    /* The copies of an assembly reach past the crystal's cell. */
    particles->cell = frame->models > 1 ? (Cell){0} : frame->has_cell ? frame->cell : file->cell;
    /* Files that have been joined end to end may be of different molecules. */
    bool shares_header = frame->models > 0 || frame->atom_records == file->first_atoms;
    return (!shares_header || secondary_records_apply(&file->secondary, reader, particles, error)) &&
           (!reader->assembly || assembly_build(&file->biomt.assembly, reader, "chain", particles, error));
}

static bool read_frame(Reader *reader, Frame *frame, Particles *particles, orbray_error *error) {
    File *file = reader->state;
    for (size_t i = 0; particles && i < COUNT_OF(layout); i++) {
        bool absent = i == COPY      ? !file->is_assembly
                      : file->is_pqr ? i == OCCUPANCY || i == BFACTOR
                                     : i == RADIUS;
        if (!table_add(&reader->table, span_of(layout[i].name), absent ? FIELD_SKIP : layout[i].type,
                       (Place){0}, error)) {
            return false;
        }
    }
    if (reader->frame == 0) {
        biomt_free(&file->biomt);
        secondary_records_free(&file->secondary);
    }
    bool last = false;
    if (!read_records(reader, frame, particles, &last, error) || !biomt_finish(&file->biomt, error)) {
        return false;
    }
    if (frame->models == 0 && frame->atom_records == 0) {
        reader->outcome = FRAME_ABSENT;
        return true;
    }
    if (reader->frame == 0) {
        file->cell = frame->cell;
        file->first_atoms = frame->atom_records;
    }
    /* Many programs write no END, so its absence alone proves nothing. */
    if (last && !frame->closed && (frame->atom_records == 0 || frame->atom_records < file->first_atoms)) {
        return fail_truncated(reader, error,
                              "the file ends after %zu atoms of a frame, with no ENDMDL or END",
                              frame->atom_records);
    }
    return !particles || deliver(reader, frame, last, particles, error);
}

static bool read_pdb(Reader *reader, Particles *particles, orbray_error *error) {
    Frame frame = {.serial.width = 5, .resid.width = 4};
    bool ok = read_frame(reader, &frame, particles, error);
    alternates_free(&frame.alternates);
    free(frame.atoms.pairs);
    free(frame.links.pairs);
    return ok;
}

/* The archive's assemblies are called 1abc.pdb1, 1abc.pdb2 and so on. Nothing inside them says what they are,
 * but the models of an NMR entry are alternatives there too. */
static bool open_pdb(Reader *reader, orbray_error *error) {
    Span extension = stream_extension(reader->stream.name);
    uint64_t number;
    if (!span_starts(extension, "pdb") || !span_count((Span){extension.begin + 3, extension.end}, &number)) {
        return true;
    }
    if (!stream_fill(&reader->stream, HEAD_SIZE, error)) {
        return false;
    }
    bool by_nmr = false;
    for (Span head = reader->stream.window, line;
         span_line(&head, &line) && record_of(line) != RECORD_ATOM;) {
        by_nmr |= span_starts(line, "EXPDTA") && memmem(line.begin, span_length(line), "NMR", 3);
    }
    ((File *)reader->state)->is_assembly = !by_nmr && !reader->assembly;
    return true;
}

static bool open_pqr(Reader *reader, orbray_error *error __attribute__((unused))) {
    ((File *)reader->state)->is_pqr = true;
    return true;
}

static void close_pdb(void *state) {
    File *file = state;
    free(file->links.pairs);
    biomt_free(&file->biomt);
    secondary_records_free(&file->secondary);
}

const Format pdb_format = {
    .name = "pdb",
    .extensions = "pdb ent pdb1",
    .signature = "A PDB file has ATOM or HETATM lines, with x, y and z in columns 31 to 54",
    .has_assemblies = true,
    .state_size = sizeof(File),
    .ids_are_serials = true,
    .detect = detect,
    .open = open_pdb,
    .read = read_pdb,
    .close = close_pdb,
};

const Format pqr_format = {
    .name = "pqr",
    .extensions = "pqr",
    .signature = "A PQR file has ATOM or HETATM lines that end in x, y, z, a charge and a radius",
    .state_size = sizeof(File),
    .ids_are_serials = true,
    .detect = detect_pqr,
    .open = open_pqr,
    .read = read_pdb,
    .close = close_pdb,
};
