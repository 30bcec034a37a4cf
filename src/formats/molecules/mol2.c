/* Tripos MOL2. A file is a run of sections, each headed by "@<TRIPOS>" and its name. Each MOLECULE section
 * starts a frame. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "formats/molecules/connections.h"
#include "formats/parsing/atoms.h"
#include "formats/parsing/crystal.h"
#include "formats/parsing/rows.h"
#include "model/residues.h"

#define HEADING "@<TRIPOS>"

enum { ELEMENT = 3, NAME, TYPE, RESIDUE, RESID, CHARGE, ID, SUBSTRUCTURE, FIELDS };

/* In the order above. The last is replaced by the chains, or dropped. */
static const FieldLayout LAYOUT[] = {
    {"element", FIELD_LABEL}, {"name", FIELD_LABEL}, {"type", FIELD_LABEL}, {"residue", FIELD_LABEL},
    {"resid", FIELD_F64},     {"charge", FIELD_F64}, {"id", FIELD_F64},     {"substructure", FIELD_LABEL},
};

typedef enum Section {
    IN_OTHER,
    IN_MOLECULE,
    IN_ATOM,
    IN_BOND,
    IN_SUBSTRUCTURE,
    IN_CRYSIN,
    SECTIONS
} Section;

typedef struct Molecule {
    Reader *reader;
    Connections connections;
    int64_t heading_line;
    bool has_counts, has_bond_count;
    uint64_t atoms, bonds;    /* as declared */
    uint64_t lines[SECTIONS]; /* found so far */
    Labels chains;            /* the first is the empty name */
    uint32_t *chain_of;       /* by label of SUBSTRUCTURE */
    size_t chain_of_count;
} Molecule;

static bool is_heading(Span line, Section *section) {
    static const char *const names[SECTIONS] = {"", "MOLECULE", "ATOM", "BOND", "SUBSTRUCTURE", "CRYSIN"};
    line = span_trim(line);
    if (!span_starts(line, HEADING)) {
        return false;
    }
    for (*section = SECTIONS - 1;
         *section > IN_OTHER && !span_is((Span){line.begin + strlen(HEADING), line.end}, names[*section]);) {
        --*section;
    }
    return true;
}

static Match detect(Span head) {
    Section section;
    for (Span line; span_line(&head, &line);) {
        if (is_heading(line, &section)) {
            return MATCH_CERTAIN;
        }
    }
    return MATCH_NO;
}

/* Tripos's types start with the symbol, as in C.ar and Cl. Amber's force fields have their own: GAFF's are
 * in lower case, where ca is a carbon, and those of proteins are in capitals, where only the name can tell
 * a carbon from calcium. */
static const Element *element_of(Span type, Span name, Span residue) {
    Span rest = type;
    Span symbol = span_until(&rest, '.');
    Span first = {type.begin, type.begin + 1};
    bool is_lower = *type.begin != to_upper(*type.begin);
    if (span_among(symbol, "Du LP Any Hal Het Hev")) {
        return element_by_number(0);
    }
    if (is_lower && span_length(type) <= 2 && is_letter(*type.begin) && span_among(first, "c h n o p s") &&
        !span_is(type, "cl")) {
        symbol = first;
    }
    bool is_plain = symbol.end != type.end || span_length(symbol) == 1 ||
                    symbol.end[-1] != to_upper(symbol.end[-1]) || span_among(symbol, "CL BR");
    const Element *element = is_plain ? atom_element_of_symbol(symbol) : NULL;
    return element ? element : atom_element_of_name(name, residue, false);
}

/* A substructure's name is usually its residue's with the number joined on, as in ALA12. */
static void split_residue(Span *name, Span *number) {
    Span letters = *name;
    while (letters.begin < letters.end && is_digit(letters.end[-1])) {
        letters.end--;
    }
    if (letters.end < name->end && residue_kind(*name) == RESIDUE_OTHER &&
        ((span_length(letters) == 3 && is_letter(letters.begin[1]) && is_letter(letters.begin[2])) ||
         residue_kind(letters) != RESIDUE_OTHER)) {
        *number = (Span){letters.end, name->end};
        *name = letters;
    }
}

/* "****" stands for a value that is left out. */
static Span or_empty(Span word) {
    return span_starts(word, "****") ? (Span){word.end, word.end} : word;
}

static bool read_atom(Molecule *molecule, Span line, orbray_error *error) {
    Span words[9];
    if (connections_split(&line, words, COUNT_OF(words)) < 6) {
        return fail_at(error, stream_place(&molecule->reader->stream),
                       "an atom must have an id, a name, x, y, z and a type");
    }
    Span texts[FIELDS] = {words[2],
                          words[3],
                          words[4],
                          [NAME] = words[1],
                          [TYPE] = words[5],
                          [RESIDUE] = or_empty(words[7]),
                          [RESID] = or_empty(words[6]),
                          [CHARGE] = or_empty(words[8]),
                          [ID] = words[0],
                          [SUBSTRUCTURE] = words[6]};
    split_residue(&texts[RESIDUE], &texts[RESID]);
    texts[ELEMENT] = span_of(element_of(texts[TYPE], texts[NAME], texts[RESIDUE])->symbol);
    return connections_add_atom(&molecule->connections, words[0], texts, error);
}

/* The type nc means not connected. Amide, dummy and unknown bonds are single. */
static bool read_bond(Molecule *molecule, Span line, orbray_error *error) {
    Span words[4];
    if (connections_split(&line, words, COUNT_OF(words)) < COUNT_OF(words)) {
        return fail_at(error, stream_place(&molecule->reader->stream),
                       "a bond must have an id, two atoms and a type");
    }
    BondOrder order = span_is(words[3], "2")    ? BOND_DOUBLE
                      : span_is(words[3], "3")  ? BOND_TRIPLE
                      : span_is(words[3], "ar") ? BOND_AROMATIC
                                                : BOND_SINGLE;
    return span_is(words[3], "nc") || connections_add_bond(&molecule->connections, &words[1], order, error);
}

/* An id, a name, a root atom, a type, a dictionary's number and the chain. */
static bool read_substructure(Molecule *molecule, Span line, orbray_error *error) {
    Labels *ids = &molecule->reader->table.fields[SUBSTRUCTURE].labels;
    Span words[6];
    uint32_t id, none;
    connections_split(&line, words, COUNT_OF(words));
    if (span_length(or_empty(words[5])) == 0) {
        return true;
    }
    if (!molecule->chain_of) {
        molecule->chain_of_count = ids->count;
        molecule->chain_of = array_zeroed(ids->count, sizeof(uint32_t), error);
    }
    return molecule->chain_of && labels_intern(&molecule->chains, span_of(""), &none, error) &&
           labels_intern(ids, words[0], &id, error) &&
           (id >= molecule->chain_of_count ||
            labels_intern(&molecule->chains, words[5], &molecule->chain_of[id], error));
}

static bool read_cell(Molecule *molecule, Span line, orbray_error *error) {
    double values[6];
    Span word;
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        if (!span_word(&line, &word) || !number_parse(word.begin, word.end, &values[i])) {
            return fail_at(error, stream_place(&molecule->reader->stream),
                           "CRYSIN must give three edges and three angles");
        }
    }
    molecule->connections.particles->cell = cell_of_crystal(values);
    return true;
}

/* The counts are the second line after the heading, since the name before them may be empty or a number. */
static bool read_counts(Molecule *molecule, Span line, orbray_error *error) {
    const Stream *stream = &molecule->reader->stream;
    Span words[2];
    if (molecule->has_counts || stream->line == molecule->heading_line + 1) {
        return true;
    }
    connections_split(&line, words, COUNT_OF(words));
    molecule->has_counts = span_count(words[0], &molecule->atoms);
    molecule->has_bond_count = span_count(words[1], &molecule->bonds);
    return molecule->has_counts || molecule->lines[IN_MOLECULE] == 1 ||
           fail_at(error, stream_place(stream),
                   "the line after a molecule's name must give its number of atoms");
}

static bool read_line(Molecule *molecule, Section section, Span line, orbray_error *error) {
    static bool (*const readers[SECTIONS])(Molecule *, Span,
                                           orbray_error *) = {[IN_MOLECULE] = read_counts,
                                                              [IN_ATOM] = read_atom,
                                                              [IN_BOND] = read_bond,
                                                              [IN_SUBSTRUCTURE] = read_substructure,
                                                              [IN_CRYSIN] = read_cell};
    Reader *reader = molecule->reader;
    molecule->lines[section]++;
    bool is_wanted = readers[section] && (molecule->connections.particles || section == IN_MOLECULE);
    return !is_wanted || readers[section](molecule, line, error) ||
           (stream_line_is_open(&reader->stream, line) &&
            fail_truncated(reader, error, "the file ends inside a line"));
}

static bool check_counts(const Molecule *molecule, bool is_last, orbray_error *error) {
    Reader *reader = molecule->reader;
    uint64_t atoms = molecule->lines[IN_ATOM], bonds = molecule->lines[IN_BOND];
    uint64_t declared_bonds = molecule->has_bond_count ? molecule->bonds : bonds;
    if (is_last && (!molecule->has_counts || (bonds == 0 && atoms < molecule->atoms) ||
                    (atoms == molecule->atoms && bonds < declared_bonds))) {
        return fail_truncated(reader, error,
                              "the file ends after %" PRIu64 " atoms and %" PRIu64 " bonds of a molecule",
                              atoms, bonds);
    }
    return (atoms == molecule->atoms && bonds == declared_bonds) ||
           fail_at(error, (Place){.file = reader->stream.name, .line = molecule->heading_line},
                   "the molecule has %" PRIu64 " atoms and %" PRIu64 " bonds, but declares %" PRIu64
                   " and %" PRIu64,
                   atoms, bonds, molecule->atoms, declared_bonds);
}

static bool read_sections(Molecule *molecule, orbray_error *error) {
    Reader *reader = molecule->reader;
    Section section = IN_OTHER;
    for (Span line; rows_next_line(reader, &line, error);) {
        if (!line.begin) {
            reader->outcome = molecule->heading_line ? reader->outcome : FRAME_ABSENT;
            return !molecule->heading_line || check_counts(molecule, true, error);
        }
        if (!is_heading(line, &section)) {
            if (*span_trim(line).begin != '#' && !read_line(molecule, section, line, error)) {
                return false;
            }
        } else if (section == IN_MOLECULE && molecule->heading_line) {
            stream_unread(&reader->stream, line);
            return check_counts(molecule, false, error);
        } else if (section == IN_MOLECULE) {
            molecule->heading_line = reader->stream.line;
        } else if (section != IN_OTHER && !molecule->heading_line) {
            return fail_at(error, stream_place(&reader->stream),
                           HEADING "MOLECULE must come before this section");
        }
    }
    return false;
}

static bool add_chains(Molecule *molecule, Particles *particles, orbray_error *error) {
    Column *column = molecule->chain_of ? particles_add(particles, "chain", COLUMN_LABEL, error) : NULL;
    const Column *ids = particles_find(particles, "substructure");
    Labels used = {0};
    bool ok = column || !molecule->chain_of;
    for (size_t row = 0; ok && column && row < particles->count; row++) {
        uint32_t id = column_label_index(ids, row);
        const char *name = molecule->chains.names[id < molecule->chain_of_count ? molecule->chain_of[id] : 0];
        ok = labels_intern(&used, span_of(name), (uint32_t *)column->values + row, error);
    }
    if (column) {
        column->labels = labels_release(&used, &column->label_count);
    }
    particles_remove(particles, "substructure");
    return ok;
}

static bool read_mol2(Reader *reader, Particles *particles, orbray_error *error) {
    Molecule molecule = {.reader = reader, .connections = {.reader = reader, .particles = particles}};
    bool ok = (!particles || connections_begin(&molecule.connections, LAYOUT, COUNT_OF(LAYOUT), error)) &&
              read_sections(&molecule, error);
    if (ok && particles && reader->outcome != FRAME_ABSENT) {
        ok = connections_finish(&molecule.connections, error) && add_chains(&molecule, particles, error);
    }
    labels_free(&molecule.connections.ids);
    labels_free(&molecule.chains);
    free(molecule.chain_of);
    return ok;
}

const Format mol2_format = {
    .name = "mol2",
    .extensions = "mol2 ml2 sy2",
    .signature = "A MOL2 file has a line " HEADING "MOLECULE",
    .ids_are_serials = true,
    .detect = detect,
    .read = read_mol2,
};
