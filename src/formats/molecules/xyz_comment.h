/* The second line of an XYZ frame: the key=value pairs of extended XYZ, and what other programs put there. */
#ifndef ORBRAY_FORMATS_MOLECULES_XYZ_COMMENT_H
#define ORBRAY_FORMATS_MOLECULES_XYZ_COMMENT_H

#include "formats/parsing/table.h"

/* Finds a key in any letter case, and gives its value without the quotes or brackets around it. */
bool xyz_comment_find(Span comment, const char *key, Span *value);

/* Reads Lattice, Origin and pbc. With no Lattice the cell is left as it is. */
bool xyz_comment_cell(Span comment, Cell *cell, Place place, orbray_error *error);

/* Reads the time and the step, if they are there. */
void xyz_comment_clock(Span comment, Particles *particles);

/* Reads i-PI's cell, in angstrom, unless `cell` is present. Returns the length that 1 stands for in the rows,
 * which is 1 unless i-PI names another unit. */
double xyz_comment_ipi(Span comment, Cell *cell);

/* Adds the fields that Properties declares, if it is there. */
bool xyz_comment_fields(Span comment, Table *table, Place place, orbray_error *error);

#endif
