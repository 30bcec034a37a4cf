/* Secondary structure from the hydrogen bonds of the backbone, by the method of Kabsch and Sander 1983,
 * "Dictionary of protein secondary structure". Its H, G and I are helix here, and its E and B are strand. */
#ifndef ORBRAY_STRUCTURE_DSSP_H
#define ORBRAY_STRUCTURE_DSSP_H

#include "model/particles.h"

/* Fills `of_row`, which starts as all coil, with a Secondary for each row. Lengths are in angstrom. */
bool dssp_assign(const Particles *particles, uint32_t *of_row, int threads, orbray_error *error);

#endif
