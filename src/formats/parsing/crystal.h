/* Cells that are given by their edges and angles. */
#ifndef ORBRAY_FORMATS_PARSING_CRYSTAL_H
#define ORBRAY_FORMATS_PARSING_CRYSTAL_H

#include "base/lines.h"
#include "model/particles.h"

/* A periodic cell with a along x and b in the xy plane, from its edges and the angles alpha, beta and
 * gamma in degrees. It is not `present` if they enclose no volume. */
Cell cell_from_angles(const double lengths[3], const double degrees[3]);

/* The same from a, b, c, alpha, beta and gamma, where edges of 1 angstrom mark what is no crystal. */
Cell cell_of_crystal(const double values[6]);

/* From GROMACS's three vectors, in nanometres. A run without periodic boundaries has zeros, or the 1 angstrom
 * placeholder of the PDB file that it came from. */
Cell cell_of_gromacs_box(const double box[9]);

/* Whether the symbol names a space group other than P 1, which is what simulation programs give their box. */
static inline bool space_group_has_symmetry(Span symbol) {
    return span_length(symbol) > 0 && is_letter(*symbol.begin) && !span_is(symbol, "P 1") &&
           !span_is(symbol, "P1");
}

#endif
