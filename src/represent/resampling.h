/* A grid's values on a finer lattice, so that a coarse grid still gives a smooth surface. */
#ifndef ORBRAY_REPRESENT_RESAMPLING_H
#define ORBRAY_REPRESENT_RESAMPLING_H

#include "model/grid.h"
#include "represent/contour.h"

typedef struct Resampling {
    const Grid *grid;
    int factors[3]; /* steps of the lattice to one of the grid */
    bool repeats;   /* a crystal's map goes on beyond its box */
} Resampling;

/* Fills the block's values, which are NaN where the grid has none. It uses the spare ones. */
void resample(const Resampling *resampling, const Block *block, Samples *samples);

#endif
