/* The shapes of a GSD file's particle types. */
#ifndef ORBRAY_FORMATS_SIMULATIONS_GSD_SHAPES_H
#define ORBRAY_FORMATS_SIMULATIONS_GSD_SHAPES_H

#include "formats/simulations/gsd_file.h"

/* Gives the particles of each type that is a sphere its diameter, unless they have their own, and adds
 * FORM_COLUMN if there are other shapes. The particles have the columns `typeid` and `diameter`. */
bool gsd_shapes_apply(Reader *reader, const GsdFile *file, Particles *particles, orbray_error *error);

#endif
