/* The second line of an extended XYZ frame: key=value pairs, of which four matter to a picture. */
#ifndef ORBRAY_FORMATS_MOLECULES_XYZ_COMMENT_H
#define ORBRAY_FORMATS_MOLECULES_XYZ_COMMENT_H

#include "formats/parsing/table.h"

/* Finds a key in any letter case, and gives its value without the quotes or brackets around it. */
bool xyz_comment_find(Span comment, const char *key, Span *value);

/* Reads Lattice, Origin and pbc. With no Lattice the cell is left as it is. */
bool xyz_comment_cell(Span comment, Cell *cell, Place place, orbray_error *error);

/* Adds the fields that Properties declares, if it is there. */
bool xyz_comment_fields(Span comment, Table *table, Place place, orbray_error *error);

#endif
