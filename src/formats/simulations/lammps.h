/* What LAMMPS's dumps and data files share. */
#ifndef ORBRAY_FORMATS_SIMULATIONS_LAMMPS_H
#define ORBRAY_FORMATS_SIMULATIONS_LAMMPS_H

#include "formats/parsing/rows.h"

/* A box with a along x and b in the xy plane, as a data file gives it. */
typedef struct LammpsBox {
    double ends[3][2]; /* lo and hi on each axis */
    double tilts[3];   /* xy, xz and yz */
} LammpsBox;

/* Sets the origin and the vectors. */
void lammps_box_to_cell(const LammpsBox *box, Cell *cell);

/* Reads `text`, which must be exactly `count` finite numbers. `what` names them in an error. */
bool lammps_numbers(Span text, double *values, size_t count, const char *what, Place place,
                    orbray_error *error);

/* Takes the next line that is neither empty nor a comment, trimmed and with any comment that follows it. At
 * the end `line->begin` is NULL. */
bool lammps_line(Reader *reader, Span *line, orbray_error *error);

/* Takes `words` off the front of `text` if it starts with them, however they are spaced. */
bool lammps_take_words(Span *text, const char *words);

/* Adds fields of numbers, each named for its position, until the table has `count`. */
bool lammps_add_unnamed(Table *table, size_t count, Place place, orbray_error *error);

/* Refuses a keyword that is not ASCII, so that one with a no-break space is not passed over as unknown. */
bool lammps_check_keyword(Span keyword, Place place, orbray_error *error);

#define LAMMPS_DIALECT(starts)                                                                               \
    { .separator = ' ', .point = '.', .comment = '#', .starts_frame = (starts) }

#endif
