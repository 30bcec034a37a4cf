/* What unnamed columns after the centre hold, judged by their values. */
#ifndef ORBRAY_FORMATS_PARSING_EXTRAS_H
#define ORBRAY_FORMATS_PARSING_EXTRAS_H

#include "formats/reader.h"

/* Names for table_name, as the user would give them. */
typedef struct Naming {
    char columns[128];
} Naming;

/* Names the fields of the reader's filled table: the centre first, then what the others look like. A notice
 * gives the flag that makes the same choice. In a `scan`, a lone column is the intensity. */
Naming extras_choose(const Reader *reader, bool scan);

/* Whether the values of `field` could be the radii of spheres at the filled table's centres, of which
 * `centre[2]` may be NULL. */
bool extras_fit_radius(const Table *table, const Field *const centre[3], const Field *field);

/* Of the numbers that are not missing. */
typedef struct Spread {
    double least, most;
    bool whole;
} Spread;

/* Over `count` neighbouring fields of a filled table. */
Spread extras_spread(const Table *table, const Field *fields, size_t count);

#endif
