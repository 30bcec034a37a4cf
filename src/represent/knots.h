/* Where a ribbon passes each residue of an unbroken stretch, with what section, and turned which way. */
#ifndef ORBRAY_REPRESENT_KNOTS_H
#define ORBRAY_REPRESENT_KNOTS_H

#include "represent/ribbon.h"
#include "structure/polymer.h"

/* Fills a knot for each of the `count` monomers from `first`. With `is_plain`, all are those of a round tube.
 */
void knots_place(Knot *knots, const Polymer *polymer, const Monomer *first, size_t count, bool is_plain);

#endif
