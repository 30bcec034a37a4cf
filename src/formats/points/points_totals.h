/* The rows in which a spreadsheet sums up the others, which would look like more points. */
#ifndef ORBRAY_FORMATS_POINTS_POINTS_TOTALS_H
#define ORBRAY_FORMATS_POINTS_POINTS_TOTALS_H

#include "formats/parsing/rows.h"
#include "formats/points/points_layout.h"

/* Reads the rows to the end of the file, and leaves out totals there, with a notice. A total that more points
 * follow is an error. */
bool totals_read_rows(Reader *reader, const Layout *layout, orbray_error *error);

#endif
