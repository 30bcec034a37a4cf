/* What a frame with named residues implies and does not state, whatever its format. */
#ifndef ORBRAY_FORMATS_PARSING_BIOMOLECULE_H
#define ORBRAY_FORMATS_PARSING_BIOMOLECULE_H

#include "model/particles.h"

/* Marks a coarse-grained model, and takes from its beads the elements that their names suggested. Gives a
 * protein or nucleic acid a `chain` column if it has neither chains nor segments, as in a GRO file. */
bool biomolecule_complete(Particles *particles, orbray_error *error);

#endif
