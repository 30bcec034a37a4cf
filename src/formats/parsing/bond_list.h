/* The bonds that a file lists. */
#ifndef ORBRAY_FORMATS_PARSING_BOND_LIST_H
#define ORBRAY_FORMATS_PARSING_BOND_LIST_H

#include "model/particles.h"

/* `capacity` is that of the particles' bonds, and starts at 0. */
bool bonds_append(Particles *particles, size_t *capacity, Bond bond, orbray_error *error);

/* Sorts the bonds, lower row first, and drops repeats and those of an atom to itself. Repeats that disagree
 * leave the lowest order. */
void bonds_tidy(Particles *particles);

#endif
