/* An atom's name starts with its element, but does not say how many letters that takes. Biomolecules are
 * made of H, C, N, O, P and S, so CA, HG and NE are carbon, hydrogen and nitrogen unless something marks
 * them as calcium, mercury and neon. */
#include "formats/atoms.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

/* CHARMM's names for ions, each its own residue. */
static const char *const ions[][2] = {{"SOD", "Na"}, {"POT", "K"},  {"CLA", "Cl"}, {"CAL", "Ca"},
                                      {"LIT", "Li"}, {"RUB", "Rb"}, {"CES", "Cs"}, {"BAR", "Ba"}};

const Element *atom_element_of_symbol(Span symbol) {
    char letters[3] = "";
    if (span_length(symbol) == 0 || span_length(symbol) >= sizeof letters) {
        return NULL;
    }
    memcpy(letters, symbol.begin, span_length(symbol));
    const Element *element = element_find(letters);
    return !element && span_among(symbol, "D T") ? element_by_number(1) : element;
}

/* The first run of letters: 1HB2 gives HB, and Na+ gives Na. */
static Span letters_of(Span name) {
    while (name.begin < name.end && !is_letter(*name.begin)) {
        name.begin++;
    }
    Span letters = {name.begin, name.begin};
    while (letters.end < name.end && is_letter(*letters.end)) {
        letters.end++;
    }
    return letters;
}

static const Element *element_of_ion(Span letters) {
    for (size_t i = 0; i < COUNT_OF(ions); i++) {
        if (span_is(letters, ions[i][0])) {
            return element_find(ions[i][1]);
        }
    }
    return atom_element_of_symbol(letters);
}

const Element *atom_element_of_name(Span name, Span residue, bool two_letters) {
    Span letters = letters_of(name);
    size_t length = span_length(letters);
    char own[5] = "";
    if (length == 0 || length >= sizeof own) {
        return element_by_number(0);
    }
    memcpy(own, letters.begin, length);
    const Element *element =
        span_is(letters_of(residue), own) || span_is(residue, "ION") ? element_of_ion(letters) : NULL;
    Span first = {letters.begin, letters.begin + 1};
    bool organic = span_among(first, "H C N O P S");
    if (!element && length >= 2) {
        Span pair = {letters.begin, letters.begin + 2};
        bool capitalised = own[0] == to_upper(own[0]) && own[1] != to_upper(own[1]);
        if (two_letters || span_among(pair, "CL BR") ||
            (length == 2 && (capitalised || !organic || span_among(pair, "SE SI")))) {
            element = atom_element_of_symbol(pair);
        }
    }
    if (!element && (length == 1 || organic || span_is(first, "F"))) {
        element = span_is(first, "T") ? NULL : atom_element_of_symbol(first);
    }
    return element ? element : element_by_number(0);
}

static Span label_at(const Column *column, size_t row) {
    return span_of(column && column->type == COLUMN_LABEL ? column->labels[((uint32_t *)column->values)[row]]
                                                          : "");
}

bool atoms_infer_elements(Particles *particles, orbray_error *error) {
    Column *column = particles_add(particles, "element", COLUMN_LABEL, error);
    if (!column) {
        return false;
    }
    const Column *names = particles_find(particles, "name");
    const Column *residues = particles_find(particles, "residue");
    Labels symbols = {0};
    bool ok = true;
    for (size_t row = 0; ok && row < particles->count; row++) {
        const Element *element = atom_element_of_name(label_at(names, row), label_at(residues, row), false);
        ok = labels_intern(&symbols, span_of(element->symbol), (uint32_t *)column->values + row, error);
    }
    column->labels = labels_release(&symbols, &column->label_count);
    return ok;
}

/* Whether `word` is the first that came with this residue's `detail`. */
static bool is_first(Alternates *alternates, const AtomSite *site, Span detail, Span word, bool *first,
                     orbray_error *error) {
    char key[256];
    snprintf(key, sizeof key, "%.*s\n%.*s\n%.*s", (int)span_length(site->chain), site->chain.begin,
             (int)span_length(site->number), site->number.begin, (int)span_length(detail), detail.begin);
    size_t known = alternates->keys.count;
    uint32_t key_index, word_index;
    if (!array_reserve(&alternates->firsts, &alternates->capacity, known + 1, sizeof(uint32_t), error) ||
        !labels_intern(&alternates->keys, span_of(key), &key_index, error) ||
        !labels_intern(&alternates->words, word, &word_index, error)) {
        return false;
    }
    if (key_index == known) {
        alternates->firsts[key_index] = word_index;
    }
    *first = alternates->firsts[key_index] == word_index;
    return true;
}

bool alternates_keep(Alternates *alternates, const AtomSite *site, bool *keep, orbray_error *error) {
    *keep = true;
    if (span_length(site->alternate) == 0) {
        return true;
    }
    /* Residue numbers wrap, so another residue with the first one's letter is no alternate of it. */
    bool same_residue, same_letter, first_of_atom;
    if (!is_first(alternates, site, span_of("\nresidue"), site->residue, &same_residue, error) ||
        !is_first(alternates, site, span_of("\nletter"), site->alternate, &same_letter, error) ||
        !is_first(alternates, site, site->name, site->alternate, &first_of_atom, error)) {
        return false;
    }
    *keep = same_letter ? first_of_atom || !same_residue : first_of_atom && same_residue;
    return true;
}

void alternates_free(Alternates *alternates) {
    labels_free(&alternates->keys);
    labels_free(&alternates->words);
    free(alternates->firsts);
    *alternates = (Alternates){0};
}

static int compare_bonds(const void *a, const void *b) {
    const uint32_t *left = ((const Bond *)a)->rows;
    const uint32_t *right = ((const Bond *)b)->rows;
    int i = left[0] == right[0];
    return (left[i] > right[i]) - (left[i] < right[i]);
}

void bonds_tidy(Particles *particles) {
    Bond *bonds = particles->bonds;
    if (particles->bond_count == 0) {
        return;
    }
    for (size_t i = 0; i < particles->bond_count; i++) {
        if (bonds[i].rows[0] > bonds[i].rows[1]) {
            bonds[i] = (Bond){{bonds[i].rows[1], bonds[i].rows[0]}};
        }
    }
    qsort(bonds, particles->bond_count, sizeof *bonds, compare_bonds);
    size_t kept = 0;
    for (size_t i = 0; i < particles->bond_count; i++) {
        if (bonds[i].rows[0] != bonds[i].rows[1] &&
            (kept == 0 || compare_bonds(&bonds[kept - 1], &bonds[i]) != 0)) {
            bonds[kept++] = bonds[i];
        }
    }
    particles->bond_count = kept;
}

Cell cell_from_angles(const double lengths[3], const double degrees[3]) {
    double cosines[3];
    for (int i = 0; i < 3; i++) {
        cosines[i] = sin((90 - degrees[i]) * M_PI / 180); /* exactly 0 for a right angle */
    }
    double sine = sqrt(1 - cosines[2] * cosines[2]);
    double lean = (cosines[0] - cosines[1] * cosines[2]) / sine;
    double height = sqrt(1 - cosines[1] * cosines[1] - lean * lean);
    double volume = lengths[0] * lengths[1] * lengths[2] * sine * height;
    if (!(volume > 0 && isfinite(volume))) {
        return (Cell){0};
    }
    return (Cell){.present = true,
                  .periodic = {true, true, true},
                  .vectors = {{lengths[0], 0, 0},
                              {lengths[1] * cosines[2], lengths[1] * sine, 0},
                              {lengths[2] * cosines[1], lengths[2] * lean, lengths[2] * height}}};
}

Cell cell_of_crystal(const double values[6]) {
    bool placeholder = values[0] == 1 && values[1] == 1 && values[2] == 1;
    return placeholder ? (Cell){0} : cell_from_angles(values, values + 3);
}
