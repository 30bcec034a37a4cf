/* Bonds for models that lack most of their atoms: alpha carbons alone, or beads. */
#ifndef ORBRAY_STRUCTURE_BACKBONE_H
#define ORBRAY_STRUCTURE_BACKBONE_H

#include "structure/links.h"

/* Replaces any bonds of proteins and nucleic acids by one from each residue to the next. Every other bead is
 * joined to the nearest one before it in its residue. Bonds cross only those walls that `lattice` has as
 * periodic. */
bool backbone_add_bonds(Bonds *bonds, const Layer *layer, const Lattice *lattice, orbray_error *error);

#endif
