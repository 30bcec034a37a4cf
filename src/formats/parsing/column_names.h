/* The names that people and programs give to columns, turned into those of particles.h. */
#ifndef ORBRAY_FORMATS_PARSING_COLUMN_NAMES_H
#define ORBRAY_FORMATS_PARSING_COLUMN_NAMES_H

#include "formats/reader.h"

/* The axis of the centre that a column of this name holds, 0 to 2, or -1. */
int column_names_axis(Span name);

/* Appends the field `columnN`, for a column that the file does not name. */
bool column_names_add_unnamed(Table *table, FieldType type, Place place, orbray_error *error);

/* table_name for fields that a header named freely: `Points:0`, `pos_x` or `X [m]`. Without the user's
 * columns it fails where the names do not say which are the centre. */
bool column_names_settle(Reader *reader, Place place, orbray_error *error);

/* table_finish, which also lays points with an x and a y alone in the plane z = 0. */
bool column_names_finish(Reader *reader, Particles *particles, orbray_error *error);

#endif
