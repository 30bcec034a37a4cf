/* A grid's values on a finer lattice, so that a coarse grid still gives a smooth surface. */
#ifndef ORBRAY_REPRESENT_RESAMPLING_H
#define ORBRAY_REPRESENT_RESAMPLING_H

#include "model/grid.h"
#include "represent/contour.h"

typedef struct Resampling {
    const Grid *grid;
    int factors[3]; /* steps of the lattice to one of the grid */
    bool repeats;   /* a crystal's map goes on beyond its box */

    /* Above 0, it is a scale s, and asinh(value / s) is interpolated and returned in place of the value. That
     * keeps the spike at a nucleus from rippling the surface around it. */
    float softness;
} Resampling;

/* Fills the block's values, which are NaN in the gaps of a grid that repeats. One that does not has
 * the values at its walls beyond them. It uses the spare ones. */
void resample(const Resampling *resampling, const Block *block, Samples *samples);

#endif
