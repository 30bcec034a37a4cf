/* Points of a cloud whose centres are not finite. Scanners and depth cameras write NaN where they saw
 * nothing, so such a point is left out. In a simulation it means that the run has failed, and is an error. */
#ifndef ORBRAY_FORMATS_PARSING_GAPS_H
#define ORBRAY_FORMATS_PARSING_GAPS_H

#include "formats/reader.h"

/* For a format of clouds, once the table's fields are named and before its rows are read. Rows that
 * are paired with a topology are a simulation's, so for them it does nothing. */
void gaps_allow(Reader *reader);

/* Leaves out those points, and the faces that use them, from a frame that has x, y and z. The others keep
 * their numbers in FILE_ROW_COLUMN. */
bool gaps_close(const Reader *reader, Particles *particles, orbray_error *error);

#endif
