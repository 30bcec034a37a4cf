/* An atom's name starts with its element, but does not say how many letters that takes. Biomolecules are
 * made of H, C, N, O, P and S, so CA, HG and NE are carbon, hydrogen and nitrogen unless something marks
 * them as calcium, mercury and neon. */
#include "formats/parsing/atoms.h"

#include <strings.h>

#include "base/labels.h"
#include "base/memory.h"
#include "model/residues.h"

const double atom_weights[WEIGHED_ELEMENTS] = {
    0,       1.008,   4.003,  6.94,    9.012,  10.81,   12.011,  14.007,  15.999,  18.998,  20.18,   22.99,
    24.305,  26.982,  28.085, 30.974,  32.06,  35.45,   39.948,  39.098,  40.078,  44.956,  47.867,  50.942,
    51.996,  54.938,  55.845, 58.933,  58.693, 63.546,  65.38,   69.723,  72.63,   74.922,  78.971,  79.904,
    83.798,  85.468,  87.62,  88.906,  91.224, 92.906,  95.95,   98,      101.07,  102.906, 106.42,  107.868,
    112.414, 114.818, 118.71, 121.76,  127.6,  126.904, 131.293, 132.905, 137.327, 138.905, 140.116, 140.908,
    144.242, 145,     150.36, 151.964, 157.25, 158.925, 162.5,   164.93,  167.259, 168.934, 173.045, 174.967,
    178.49,  180.948, 183.84, 186.207, 190.23, 192.217, 195.084, 196.967, 200.592, 204.38,  207.2,   208.98,
    0,       210,     222,    223,     226,    227,     232.038, 231.036, 238.029, 237,     244};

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

static bool is_named_alike(Span letters, Span residue) {
    Span others = letters_of(residue);
    return span_length(letters) == span_length(others) &&
           strncasecmp(letters.begin, others.begin, span_length(letters)) == 0;
}

/* An ion is named as its residue is, or in any of the ways that its residue could be. */
static const Element *element_of_ion(Span letters, Span residue, ResidueKind kind) {
    const Element *named = residue_ion(letters);
    const Element *own = kind == RESIDUE_ION ? residue_ion(residue) : NULL;
    if (is_named_alike(letters, residue) || span_is(residue, "ION")) {
        return named ? named : atom_element_of_symbol(letters);
    }
    /* CLA is chlorophyll as well as chloride, so the atom's name must agree. */
    return own && (named == own || span_starts(letters, own->symbol)) ? own : NULL;
}

/* The residues of the table have no metals, so a name that looks like one is a virtual site's, and gives
 * NULL. */
static const Element *element_in_known_residue(Span letters, ResidueKind kind) {
    Span first = {letters.begin, letters.begin + 1};
    if (span_among(letters, "SE BR")) {
        return atom_element_of_symbol(letters);
    }
    bool is_atom = (span_among(first, "H C N O P S F") || span_among(letters, "D I")) &&
                   !(kind == RESIDUE_WATER && span_is(letters, "OM"));
    return is_atom ? atom_element_of_symbol(first) : NULL;
}

/* Atoms come a residue at a time, so each thread remembers the last. */
static ResidueKind kind_of(Span residue) {
    static _Thread_local char last[8];
    static _Thread_local ResidueKind kind = RESIDUE_OTHER;
    if (span_length(residue) == 0 || span_length(residue) >= sizeof last) {
        return RESIDUE_OTHER;
    }
    if (!span_is(residue, last)) {
        memcpy(last, residue.begin, span_length(residue));
        last[span_length(residue)] = 0;
        kind = residue_kind(residue);
    }
    return kind;
}

const Element *atom_element_of_name(Span name, Span residue, bool two_letters) {
    Span letters = letters_of(name);
    size_t length = span_length(letters);
    if (length == 0 || length > 4) {
        return element_by_number(0);
    }
    ResidueKind kind = kind_of(residue);
    if (kind != RESIDUE_OTHER && kind != RESIDUE_ION && kind != RESIDUE_MARKER &&
        !is_named_alike(letters, residue) && !(two_letters && span_is(letters, "CL"))) {
        const Element *known = element_in_known_residue(letters, kind);
        return known ? known : element_by_number(0);
    }
    const char *own = letters.begin;
    const Element *element = element_of_ion(letters, residue, kind);
    Span first = {letters.begin, letters.begin + 1};
    bool organic = span_among(first, "H C N O P S");
    if (!element && length >= 2) {
        Span pair = {letters.begin, letters.begin + 2};
        bool capitalised = own[0] == to_upper(own[0]) && own[1] != to_upper(own[1]);
        if (two_letters || span_among(pair, "CL BR") ||
            (length == 2 && (capitalised || !organic || span_among(pair, "SE SI") ||
                             span_among(pair, residue_metals(residue))))) {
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
