/* The protein structure file of CHARMM, X-PLOR and NAMD: atoms and bonds, with no coordinates.
 *
 * Each section starts with a count and a name, as in "42 !NATOM". The variants differ in the widths of their
 * columns but all keep a blank between them, so rows are read as words. */
#include <inttypes.h>

#include "base/memory.h"
#include "base/number.h"
#include "formats/parsing/atoms.h"
#include "formats/parsing/bond_list.h"
#include "formats/parsing/rows.h"

/* The words of a row, then what is derived from them. */
enum { ID, SEGMENT, RESID, RESIDUE, NAME, TYPE, CHARGE, MASS, INSERTION, ELEMENT, FIELDS };
enum { WORDS = MASS + 1, SHORTEST_ROW = 14 };

static const char *const names[FIELDS] = {"id",   "segment", "resid", "residue",   "name",
                                          "type", "charge",  "mass",  "insertion", "element"};

/* The elements of force fields. Helium is left to its name: it weighs what a heavy hydrogen may. */
#define COMMON_ELEMENTS                                                                                      \
    "H Li B C N O F Ne Na Mg Al Si P S Cl K Ar Ca Ti Cr Mn Fe Ni Co Cu Zn Se Br Rb Sr Pd Ag Cd I Cs Ba Pt "  \
    "Au Hg Pb"

/* The name of the section that the line starts, or empty. */
static Span section_of(Span line, uint64_t *count) {
    Span counts = span_until(&line, '!'), word;
    if (!span_word(&counts, &word) || !span_count(word, count) || !span_word(&line, &word)) {
        return span_of("");
    }
    return span_until(&word, ':');
}

static Match detect(Span head) {
    Span line, word;
    uint64_t count;
    bool marked = false;
    while (span_line(&head, &line)) {
        if (span_among(section_of(line, &count), "NTITLE NATOM")) {
            return marked ? MATCH_CERTAIN : MATCH_LIKELY;
        }
        marked |= span_word(&line, &word) && span_is(word, "PSF");
    }
    return MATCH_NO;
}

/* `weighed` says that the file gives real masses, so that a site without one is no atom. */
static const Element *element_of(Span name, Span residue, double mass, bool weighed) {
    const double lightest = 0.9; /* below it are lone pairs and Drude particles */
    const double tolerance = 7e-4;
    if (weighed && mass < lightest) {
        return element_by_number(0);
    }
    /* United atoms and repartitioned hydrogen masses can make one light element weigh as another. */
    const Element *named = atom_element_of_name(name, residue, false);
    if (mass < 18.5 && span_among(span_of(named->symbol), "H C N O")) {
        return named;
    }
    for (int number = 1; number < WEIGHED_ELEMENTS; number++) {
        if (fabs(mass - atom_weights[number]) < tolerance * atom_weights[number] &&
            span_among(span_of(element_by_number(number)->symbol), COMMON_ELEMENTS)) {
            return element_by_number(number);
        }
    }
    return named;
}

static bool is_fraction(Span word) {
    double number;
    return memchr(word.begin, '.', span_length(word)) && number_parse(word.begin, word.end, &number);
}

static bool is_resid(Span word) {
    uint64_t number;
    word.begin += span_starts(word, "-");
    word.end -= word.begin < word.end && is_letter(word.end[-1]);
    return span_count(word, &number);
}

static void insert_blank(Span words[WORDS], size_t at) {
    memmove(&words[at + 1], &words[at], (MASS - at) * sizeof *words);
    words[at] = span_of("");
}

/* The segment and the type may be blank, and the charge then comes early. */
static void restore_blanks(Span words[WORDS]) {
    const ptrdiff_t segment_width = 4;
    bool lacks_both = is_fraction(words[NAME]);
    if (lacks_both || (is_fraction(words[TYPE]) && is_resid(words[SEGMENT]) &&
                       (!is_resid(words[RESID]) || words[SEGMENT].begin - words[ID].end > segment_width))) {
        insert_blank(words, SEGMENT);
    }
    if (is_fraction(words[TYPE])) {
        insert_blank(words, TYPE);
    }
}

static bool read_atom(Reader *reader, Span line, orbray_error *error) {
    Table *table = &reader->table;
    Place place = stream_place(&reader->stream);
    Span words[FIELDS];
    for (size_t i = 0; i < WORDS; i++) {
        span_word(&line, &words[i]);
    }
    restore_blanks(words);
    if (span_length(words[MASS]) == 0) {
        return fail_at(
            error, place,
            "atom %zu must have a number, segment, residue number, residue, name, type, charge and "
            "mass; check the line, and the count before !NATOM",
            table->rows + 1);
    }
    words[INSERTION] = (Span){words[RESID].end, words[RESID].end};
    if (span_length(words[RESID]) > 1 && is_letter(words[RESID].end[-1])) {
        words[INSERTION].begin = --words[RESID].end;
    }
    for (size_t i = 0; i < FIELDS; i++) {
        if (i == ELEMENT) {
            const double *mass = table->fields[MASS].values;
            words[i] =
                span_of(element_of(words[NAME], words[RESIDUE], mass[table->rows], mass[0] > 0)->symbol);
        }
        if (!field_parse(&table->fields[i], table->rows, words[i], '.', place, error)) {
            return false;
        }
    }
    table->rows++;
    return true;
}

/* Takes a line that must be there, for the section called `what`. */
static bool needed_line(Reader *reader, const char *what, Span *line, orbray_error *error) {
    return rows_next_line(reader, line, error) &&
           (line->begin || fail_truncated(reader, error, "the file ends before the last of its %s", what));
}

static bool read_atoms(Reader *reader, orbray_error *error) {
    Table *table = &reader->table;
    uint64_t count = 0;
    Span line;
    do {
        if (!needed_line(reader, "atoms", &line, error)) {
            return false;
        }
    } while (!span_is(section_of(line, &count), "NATOM"));
    for (size_t i = 0; i < FIELDS; i++) {
        bool numeric = i == ID || i == RESID || i == CHARGE || i == MASS;
        if (!table_add(table, span_of(names[i]), numeric ? FIELD_F64 : FIELD_LABEL, (Place){0}, error)) {
            return false;
        }
    }
    bool fits;
    if (!frame_claim(reader, count, SHORTEST_ROW, &fits, error)) {
        return false;
    }
    while (fits && table->rows < count) {
        if (!needed_line(reader, "atoms", &line, error)) {
            return false;
        }
        fits = !stream_line_is_open(&reader->stream, line);
        if (fits &&
            !(table_reserve(table, table->rows + 1, count, error) && read_atom(reader, line, error))) {
            return false;
        }
    }
    /* Types that are all blank would hide the elements. */
    const Labels *types = &table->fields[TYPE].labels;
    if (types->count == 1 && !types->names[0][0]) {
        table->fields[TYPE].type = FIELD_SKIP;
    }
    return fits || fail_truncated(reader, error, "the file is too short for %" PRIu64 " atoms", count);
}

/* Takes the line that must follow a section of `what`. `*name` is empty at the end of the file. */
static bool next_section(Reader *reader, const char *what, Span *name, uint64_t *count, orbray_error *error) {
    Span line;
    if (!rows_next_line(reader, &line, error)) {
        return false;
    }
    *name = line.begin ? section_of(line, count) : span_of("");
    return !line.begin || span_length(*name) > 0 ||
           fail_at(error, stream_place(&reader->stream),
                   "expected a section after the declared number of %s, but found %s", what,
                   span_quote(span_trim(line)).chars);
}

static bool read_bonds(Reader *reader, uint64_t count, Particles *particles, orbray_error *error) {
    const double *ids = particles_find(particles, "id")->values;
    size_t capacity = 0;
    for (uint64_t ends = 0; ends < 2 * count;) {
        Span line;
        if (!needed_line(reader, "bonds", &line, error)) {
            return false;
        }
        Place place = stream_place(&reader->stream);
        if (stream_line_is_open(&reader->stream, line)) {
            notify_at(reader->notices, place,
                      "the last line has no ending, so its last bond may be cut short");
        }
        for (Span word; span_word(&line, &word); ends++) {
            uint64_t atom;
            if (ends == 2 * count) {
                return fail_at(error, place, "there are more bonds than the %" PRIu64 " declared", count);
            }
            if (!span_count(word, &atom) || atom == 0 || atom > particles->count ||
                ids[atom - 1] != (double)atom) {
                return fail_at(error, place,
                               "bond %" PRIu64 " of %" PRIu64
                               " names %s, but the atoms must be numbered 1 to %zu",
                               ends / 2 + 1, count, span_quote(word).chars, particles->count);
            }
            if (!array_reserve(&particles->bonds, &capacity, ends / 2 + 1, sizeof(Bond), error)) {
                return false;
            }
            particles->bonds[ends / 2].rows[ends % 2] = (uint32_t)atom - 1;
            particles->bonds[ends / 2].order = BOND_SINGLE;
        }
    }
    particles->bond_count = count;
    bonds_tidy(particles);
    return true;
}

/* A topology is never passed over, so `particles` is not NULL. */
static bool read_psf(Reader *reader, Particles *particles, orbray_error *error) {
    Span section;
    uint64_t count = 0;
    particles->kind = PARTICLES_MOLECULE;
    if (!read_atoms(reader, error) || !table_finish(&reader->table, particles, error) ||
        !next_section(reader, "atoms", &section, &count, error)) {
        return false;
    }
    if (!span_starts(section, "NBOND")) {
        notify_at(reader->notices, stream_place(&reader->stream),
                  "no !NBOND follows the atoms, so there are no bonds; the file may be truncated");
        return true;
    }
    return read_bonds(reader, count, particles, error) &&
           next_section(reader, "bonds", &section, &count, error);
}

const Format psf_format = {
    .name = "psf",
    .extensions = "psf",
    .signature = "A PSF file starts with PSF, and has a count followed by !NATOM",
    .single_frame = true,
    .topology_only = true,
    .ids_are_serials = true,
    .detect = detect,
    .read = read_psf,
};
