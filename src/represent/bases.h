/* A nucleotide's base in a cartoon: a plate in the shape of its rings, on a stalk from the backbone. */
#ifndef ORBRAY_REPRESENT_BASES_H
#define ORBRAY_REPRESENT_BASES_H

#include "represent/skin.h"
#include "structure/polymer.h"

/* The plate's two faces go into the skin, and its round rim and the stalk are rods of that radius. A
 * nucleotide that lacks atoms of its first ring gets none. */
bool base_draw(const Drawing *drawing, Skin *skin, const Polymer *polymer, const Monomer *monomer,
               double radius, orbray_error *error);

#endif
