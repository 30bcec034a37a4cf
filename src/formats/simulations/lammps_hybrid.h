/* The atom style hybrid as write_data gives it: without the sub-styles that would name its columns. */
#ifndef ORBRAY_FORMATS_SIMULATIONS_LAMMPS_HYBRID_H
#define ORBRAY_FORMATS_SIMULATIONS_LAMMPS_HYBRID_H

#include "formats/simulations/lammps_styles.h"

/* Once the file is read, adds `diameter` if only one of the unnamed columns can be that. A notice says how to
 * name them. `place` is the heading of Atoms. */
bool hybrid_finish(const Reader *reader, const StyleClues *clues, Particles *particles, Place place,
                   orbray_error *error);

#endif
