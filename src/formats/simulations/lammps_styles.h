/* The columns of a data file's Atoms and Velocities, which depend on an atom style that it need not name. */
#ifndef ORBRAY_FORMATS_SIMULATIONS_LAMMPS_STYLES_H
#define ORBRAY_FORMATS_SIMULATIONS_LAMMPS_STYLES_H

#include "formats/simulations/lammps.h"

/* What the file has shown before its atoms. */
typedef struct StyleClues {
    uint64_t atoms;
    uint64_t types; /* 0 if not declared */
    bool bonded;
    bool ellipsoids;
    bool counts_shapes; /* such as ellipsoids or bodies, even if there are 0 */
    bool from_write_data;
    bool masses;
    char comment[128]; /* what follows "Atoms #" */
} StyleClues;

/* Fills the reader's table with the fields of the Atoms rows that come next. `place` is their heading. */
bool style_add_atom_fields(Reader *reader, const StyleClues *clues, Place place, orbray_error *error);

/* Likewise for the rows of Velocities, of which the first is `row`. */
bool style_add_velocity_fields(Table *table, const Particles *atoms, Span row, Place place,
                               orbray_error *error);

#endif
