/* Values at the points of a regular grid, such as an orbital or a map of density. Lengths are in angstrom. */
#ifndef ORBRAY_MODEL_GRID_H
#define ORBRAY_MODEL_GRID_H

#include <stddef.h>
#include <stdint.h>

#include "base/affine.h"

#define MAX_GRID_VALUES ((size_t)1 << 30)

enum { MAX_SYMMETRIES = 192 };

/* What the values are, which decides how they are drawn by default. */
typedef enum GridKind {
    GRID_MAP,     /* measured density, whose negative values are noise */
    GRID_ORBITAL, /* an amplitude, whose square is a density */
    GRID_COMPUTED /* any other result of a calculation */
} GridKind;

/* It owns its arrays. A point's indices are counted from the first one that is stored. */
typedef struct Grid {
    GridKind kind;
    size_t counts[3]; /* of points; the first index runs fastest in `values` */
    float *values;    /* finite */
    Affine placement; /* from indices to space; it has an inverse */
    double least, most, mean, deviation;

    /* A crystal's map repeats after so many points. They are 0 for any other grid. */
    int64_t periods[3];
    Affine *symmetries; /* of the crystal, from indices to indices; there may be none */
    size_t symmetry_count;
} Grid;

static inline size_t grid_size(const Grid *grid) {
    return grid->counts[0] * grid->counts[1] * grid->counts[2];
}

/* Fills the least and most value, the mean, and the root mean square deviation from it. */
void grid_measure(Grid *grid);

/* The value at any indices. Outside the stored box it is that of an equivalent point of the crystal, or NaN
 * if none is stored. */
float grid_value(const Grid *grid, const int64_t indices[3]);

/* The magnitude above which the points hold `share` of the sum of all magnitudes, each to the given power of
 * 0, 1 or 2. A map's negative values count as 0. It is within 1%. */
double grid_level_holding(const Grid *grid, double share, int power);

/* Frees the grid itself too. It may be NULL. */
void grid_free(Grid *grid);

#endif
