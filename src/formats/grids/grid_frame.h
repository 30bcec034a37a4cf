/* What the readers of grids share. */
#ifndef ORBRAY_FORMATS_GRIDS_GRID_FRAME_H
#define ORBRAY_FORMATS_GRIDS_GRID_FRAME_H

#include "formats/reader.h"

/* Fails unless `sets` grids of those counts, which are whole numbers above 0, are within the limit, and the
 * steps between their points span a volume. */
bool grid_check(const double counts[3], double sets, const Affine *placement, Place place,
                orbray_error *error);

/* Gives a frame of atoms the columns x, y and z for `count` of them, and a zeroed grid. */
bool grid_frame_begin(Particles *particles, size_t count, orbray_error *error);

#endif
