/* Clears the view of what the camera is fitted to. What stands in front of it fades out, in a bowl that opens
 * toward the viewer and lets the light in. Everything is in the
 * tracer's coordinates. */
#ifndef ORBRAY_REPRESENT_FADE_H
#define ORBRAY_REPRESENT_FADE_H

#include "represent/space.h"

enum { FADE_CELLS = 48 };

typedef struct Fade {
    Axes axes;
    double angstrom;
    double near, far; /* the depths of all that is framed */
    double low[2], cell;
    float bowl[FADE_CELLS][FADE_CELLS]; /* by row and column of the view, the depth where nothing has faded */
    float aside[FADE_CELLS][FADE_CELLS]; /* likewise, how far that is to the side of the fitted spheres */
} Fade;

/* The first `fitted` of the `count` framed spheres must not be hidden. There is at least one. */
void fade_make(Fade *fade, Triple forward, const Sphere *framed, size_t fitted, size_t count,
               double angstrom);

/* The share of its opacity that is left to a surface at the point. */
double fade_left(const Fade *fade, Triple point);

/* The same for a ribbon. Beside the fitted spheres a trace of it stays, for side chains to hang from, and far
 * behind them it grows faint. */
double fade_left_of_ribbon(const Fade *fade, Triple point);

#endif
