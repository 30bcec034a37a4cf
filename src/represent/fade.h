/* Clears the view of what the camera is fitted to. What stands in front of it fades out, in a bowl that opens
 * toward the viewer and lets the light in, and what lies far behind grows faint. Everything is in the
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
} Fade;

/* The first `fitted` of the `count` framed spheres must not be hidden. There is at least one. */
void fade_make(Fade *fade, Triple forward, const Sphere *framed, size_t fitted, size_t count,
               double angstrom);

/* Whether more than half of what stands at the point is gone, to clear the view. */
bool fade_clears(const Fade *fade, Triple point);

/* The share of its opacity that is left to what stands at the point. With `leaves_trace`, some is left at all
 * the framed depths, as a ribbon needs for side chains to hang from. */
double fade_left(const Fade *fade, Triple point, bool leaves_trace);

#endif
