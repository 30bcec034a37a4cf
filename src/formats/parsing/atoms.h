/* What tells an atom's element: its symbol, its name or its weight. */
#ifndef ORBRAY_FORMATS_PARSING_ATOMS_H
#define ORBRAY_FORMATS_PARSING_ATOMS_H

#include "base/lines.h"
#include "model/elements.h"
#include "model/particles.h"

enum { WEIGHED_ELEMENTS = 95 };

/* IUPAC's standard atomic weights by atomic number, or the mass number of a long-lived isotope. Polonium has
 * 0, since it weighs what bismuth does. */
extern const double atom_weights[WEIGHED_ELEMENTS];

/* The element of a symbol in any letter case, where D and T are hydrogen; NULL if there is none. */
const Element *atom_element_of_symbol(Span symbol);

/* The likeliest element for an atom's name, or "X". CA is carbon, unless its residue is CA too or
 * `two_letters` says that the name's position marks a two-letter symbol. `residue` may be empty. */
const Element *atom_element_of_name(Span name, Span residue, bool two_letters);

/* Adds an `element` column, inferred from the labels in `name` and, if there is one, `residue`. */
bool atoms_infer_elements(Particles *particles, orbray_error *error);

#endif
