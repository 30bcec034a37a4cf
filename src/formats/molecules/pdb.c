/* The Protein Data Bank's fixed-column format, as version 3.3 describes it and simulation programs bend it.
 *
 * ENDMDL or END closes a frame, and the records after that still belong to it until the next one starts.
 * An entry with several models gives its cell once, before them, and its bonds once, after them.
 */
#include <stdlib.h>

#include "base/memory.h"
#include "formats/molecules/alternates.h"
#include "formats/molecules/pdb_biomt.h"
#include "formats/molecules/pdb_records.h"
#include "formats/molecules/pdb_serials.h"
#include "formats/parsing/atoms.h"
#include "formats/parsing/crystal.h"
#include "formats/parsing/rows.h"

enum {
    X,
    Y,
    Z,
    ELEMENT,
    NAME,
    RESIDUE,
    RESID,
    INSERTION,
    CHAIN,
    SEGMENT,
    ID,
    OCCUPANCY,
    BFACTOR,
    CHARGE,
    HETERO
};

/* In the order above. Those with columns, counted from 1, are stored as they stand. */
static const struct {
    const char *name;
    FieldType type;
    size_t first, last;
} layout[] = {
    {"x", FIELD_F64, 31, 38},         {"y", FIELD_F64, 39, 46},         {"z", FIELD_F64, 47, 54},
    {"element", FIELD_LABEL, 0, 0},   {"name", FIELD_LABEL, 13, 16},    {"residue", FIELD_LABEL, 18, 21},
    {"resid", FIELD_F64, 0, 0},       {"insertion", FIELD_LABEL, 0, 0}, {"chain", FIELD_LABEL, 22, 22},
    {"segment", FIELD_LABEL, 73, 76}, {"id", FIELD_F64, 0, 0},          {"occupancy", FIELD_F64, 55, 60},
    {"bfactor", FIELD_F64, 61, 66},   {"charge", FIELD_F32, 0, 0},      {"hetero", FIELD_U8, 0, 0},
};

typedef struct File {
    Cell cell;          /* of the first frame */
    size_t first_atoms; /* atom records in the first frame */
    bool links_sought;
    Serials links; /* the CONECT records after the last model */
    Biomt biomt;   /* from the first frame's header */
} File;

typedef struct Frame {
    size_t atom_records;
    bool in_model;
    bool closed;
    bool has_header; /* as the archive's entries do, which all have END */
    bool ended;      /* by END, so that no later record describes it */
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

static const Element *element_of(Frame *frame, Span line, const AtomSite *site) {
    const Element *given = atom_element_of_symbol(span_columns(line, 77, 78));
    bool starts_early = is_letter(line.begin[12]);
    frame->aligned |= line.begin[12] == ' ';
    /* A four-character name has to start in column 13, whatever its element. */
    return given ? given
                 : atom_element_of_name(site->name, site->residue,
                                        starts_early && frame->aligned && span_length(site->name) < 4);
}

/* Written "2+", or by some programs "+2". */
static double charge_of(Span line) {
    Span text = span_columns(line, 79, 80);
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

static bool read_atom(Reader *reader, Frame *frame, Span line, orbray_error *error) {
    Table *table = &reader->table;
    Place place = stream_place(&reader->stream);
    bool hetero = to_upper(line.begin[0]) == 'H';
    Span serial = span_columns(line, hetero ? 7 : 5, 11);
    AtomSite site = {.chain = span_columns(line, 22, 22),
                     .number = span_columns(line, 23, 27),
                     .residue = span_columns(line, 18, 21),
                     .name = span_columns(line, 13, 16),
                     .alternate = span_columns(line, 17, 17)};
    size_t row = table->rows;
    bool keep;
    if (!alternates_keep(&frame->alternates, &site, &keep, error) ||
        !serials_add_atom(&frame->atoms, serial, keep ? (uint32_t)row : NO_ROW, error) ||
        !table_reserve(table, row + 1, MAX_PARTICLES, error)) {
        return false;
    }
    if (!keep) {
        return true;
    }
    Field *fields = table->fields;
    for (size_t i = 0; i < COUNT_OF(layout); i++) {
        if (layout[i].first) {
            Span text = span_columns(line, layout[i].first, layout[i].last);
            if (i >= OCCUPANCY && span_starts(text, "**")) {
                text.end = text.begin;
            }
            place.column = (int64_t)layout[i].first;
            if (!field_parse(&fields[i], row, text, '.', place, error)) {
                return false;
            }
        }
    }
    place.column = 0;
    table->rows++;
    field_set(&fields[HETERO], row, hetero);
    field_set(&fields[CHARGE], row, charge_of(line));
    /* A five-digit residue number takes the insertion code's column. */
    size_t resid_end = is_digit(line.begin[26]) ? 27 : 26;
    return store_number(&frame->serial, serial, &fields[ID], row, place, error) &&
           store_number(&frame->resid, span_columns(line, 23, resid_end), &fields[RESID], row, place,
                        error) &&
           field_parse(&fields[INSERTION], row, span_columns(line, resid_end + 1, 27), '.', place, error) &&
           field_parse(&fields[ELEMENT], row, span_of(element_of(frame, line, &site)->symbol), '.', place,
                       error);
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
    frame->has_cell = true;
    return true;
}

static bool read_record(Reader *reader, Frame *frame, Record record, Span line, bool keep,
                        orbray_error *error) {
    switch (record) {
    case RECORD_ATOM:
        frame->atom_records++;
        return check_atom(reader, line, error) && (!keep || read_atom(reader, frame, line, error));
    case RECORD_MODEL:
        frame->in_model = true;
        return true;
    case RECORD_ENDMDL:
    case RECORD_END:
        frame->closed = frame->in_model || frame->atom_records > 0;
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
        return !reader->assembly || reader->frame > 0 || frame->closed ||
               biomt_read(&((File *)reader->state)->biomt, reader, line, error);
    }
}

/* Takes the records of one frame. `*last` says that the file ends with it. */
static bool read_records(Reader *reader, Frame *frame, bool keep, bool *last, orbray_error *error) {
    for (Span line; rows_next_line(reader, &line, error);) {
        *last = !line.begin;
        if (*last) {
            return true;
        }
        Record record = record_of(line);
        bool has_atoms = frame->atom_records > 0;
        if (record == RECORD_MODEL ? frame->closed || has_atoms
                                   : frame->closed && (record == RECORD_ATOM || record == RECORD_CRYST1)) {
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
    bool shares_links = frame->in_model && !frame->ended && !last && frame->links.count == 0;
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
    if (last && frame->has_header && !frame->closed) {
        notify_at(reader->notices, stream_place(stream),
                  "the file has HEADER but no END, so it may be truncated");
    }
    particles->kind = PARTICLES_MOLECULE;
    particles->cell = frame->has_cell ? frame->cell : file->cell;
    return !reader->assembly || assembly_build(&file->biomt.assembly, reader, "chain", particles, error);
}

static bool read_frame(Reader *reader, Frame *frame, Particles *particles, orbray_error *error) {
    File *file = reader->state;
    for (size_t i = 0; particles && i < COUNT_OF(layout); i++) {
        if (!table_add(&reader->table, span_of(layout[i].name), layout[i].type, (Place){0}, error)) {
            return false;
        }
    }
    if (reader->frame == 0) {
        biomt_free(&file->biomt);
    }
    bool last = false;
    if (!read_records(reader, frame, particles, &last, error) || !biomt_finish(&file->biomt, error)) {
        return false;
    }
    if (!frame->in_model && frame->atom_records == 0) {
        reader->outcome = FRAME_ABSENT;
        return true;
    }
    if (reader->frame == 0) {
        file->cell = frame->cell;
        file->first_atoms = frame->atom_records;
    }
    /* Many programs write no END, so its absence alone proves nothing. */
    if (last && !frame->closed &&
        (reader->frame == 0 ? frame->in_model : frame->atom_records < file->first_atoms)) {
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

static void close_pdb(void *state) {
    File *file = state;
    free(file->links.pairs);
    biomt_free(&file->biomt);
}

const Format pdb_format = {
    .name = "pdb",
    .extensions = "pdb ent pdb1",
    .signature = "A PDB file has ATOM or HETATM lines, with x, y and z in columns 31 to 54",
    .has_assemblies = true,
    .state_size = sizeof(File),
    .ids_are_serials = true,
    .detect = detect,
    .read = read_pdb,
    .close = close_pdb,
};
