/* The particles that a surface encloses, and the colours that it takes from them. */
#ifndef ORBRAY_REPRESENT_BALLS_H
#define ORBRAY_REPRESENT_BALLS_H

#include "represent/drawing.h"

#define NO_BALL UINT32_MAX

/* Lengths are in steps of the lattice on which the surface is found. */
typedef struct Balls {
    const Drawing *drawing;
    Triple *centers;
    float *radii; /* above 0 */
    uint32_t *rows;
    size_t count;
    double step;    /* in the layer's unit */
    double largest; /* of the radii */
    double blur;    /* the width over which one ball's colour gives way to another's */
} Balls;

/* Takes the layer's rows that are `enclosed`. The step is `fineness` times their median radius. Free them
 * even after a failure. */
bool balls_gather(Balls *balls, const Drawing *drawing, const bool *enclosed, double fineness,
                  orbray_error *error);

enum { MOST_CANDIDATES = 32 };

/* The paint at a point, and the row of the ball that is nearest. The candidates are distinct, and there is at
 * least one. */
Paint balls_paint(const Balls *balls, Triple point, const uint32_t *candidates, size_t count, uint32_t *row);

void balls_free(Balls *balls);

#endif
