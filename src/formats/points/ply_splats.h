/* PLY files of 3D Gaussian splats, whose colours are the coefficients of spherical harmonics. */
#ifndef ORBRAY_FORMATS_POINTS_PLY_SPLATS_H
#define ORBRAY_FORMATS_POINTS_PLY_SPLATS_H

#include "formats/reader.h"

/* Refuses the compressed layout, from the names in the reader's table. */
bool splats_check(const Reader *reader, orbray_error *error);

/* If the points are splats, gives them red, green and blue, and says what is left out. */
bool splats_finish(const Reader *reader, Particles *particles, orbray_error *error);

#endif
