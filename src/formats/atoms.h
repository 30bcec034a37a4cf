/* What the formats for molecules share: elements from names, alternate locations, bonds and cells. */
#ifndef ORBRAY_FORMATS_ATOMS_H
#define ORBRAY_FORMATS_ATOMS_H

#include "base/labels.h"
#include "scene/elements.h"
#include "scene/particles.h"

/* The element of a symbol in any letter case, where D and T are hydrogen; NULL if there is none. */
const Element *atom_element_of_symbol(Span symbol);

/* The likeliest element for an atom's name, or "X". CA is carbon, unless its residue is CA too or
 * `two_letters` says that the name's position marks a two-letter symbol. `residue` may be empty. */
const Element *atom_element_of_name(Span name, Span residue, bool two_letters);

/* Adds an `element` column, inferred from the labels in `name` and, if there is one, `residue`. */
bool atoms_infer_elements(Particles *particles, orbray_error *error);

typedef struct AtomSite {
    Span chain;
    Span number; /* of the residue, with its insertion code */
    Span residue;
    Span name;
    Span alternate; /* empty for an atom with one location */
} AtomSite;

/* The alternate locations seen in one frame. Starts zeroed. */
typedef struct Alternates {
    Labels keys;
    Labels words;
    uint32_t *firsts; /* for each key, the first word that it came with */
    size_t capacity;
} Alternates;

/* Keeps the first location of each atom and, where the alternates are different residues, the first
 * residue. */
bool alternates_keep(Alternates *alternates, const AtomSite *site, bool *keep, orbray_error *error);
void alternates_free(Alternates *alternates);

/* Sorts the bonds, lower row first, and drops repeats and those of an atom to itself. */
void bonds_tidy(Particles *particles);

/* A periodic cell with a along x and b in the xy plane, from its edges and the angles alpha, beta and
 * gamma in degrees. It is not `present` if they enclose no volume. */
Cell cell_from_angles(const double lengths[3], const double degrees[3]);

/* The same from a, b, c, alpha, beta and gamma, where edges of 1 angstrom mark what is no crystal. */
Cell cell_of_crystal(const double values[6]);

#endif
