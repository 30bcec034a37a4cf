/* The centres of a dump's atoms, from whichever of x, xu, xs and xsu it has. */
#ifndef ORBRAY_FORMATS_SIMULATIONS_LAMMPS_CENTRES_H
#define ORBRAY_FORMATS_SIMULATIONS_LAMMPS_CENTRES_H

#include "formats/reader.h"

/* The columns that the centres come from. Start with `cell` alone. */
typedef struct Coordinates {
    char names[3][4]; /* empty for the z of a plane */
    bool scaled[3];
    const Cell *cell;
    const double *from[3];
    double *to[3]; /* NULL where the file has the column itself */
} Coordinates;

/* Chooses among the named fields of the reader's table, before its rows are read. */
bool centres_choose(Reader *reader, Coordinates *coordinates, orbray_error *error);

/* Adds x, y and z where the file has only other kinds, which are kept. */
bool centres_add(const Reader *reader, Particles *particles, Coordinates *coordinates, orbray_error *error);

#endif
