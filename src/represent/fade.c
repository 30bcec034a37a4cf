#include "represent/fade.h"

/* In angstrom, chosen by eye. */
#define FADE_DEPTH 3.5 /* from clear to whole, for a ribbon */
#define WALL_DEPTH 1.3 /* the same for a surface, which lies nearer to the atoms */
#define CLEARANCE 0.3  /* around the fitted spheres */
#define TRACE_GAP 1.2  /* over which a trace fades out beside them */
#define FAINT_DEPTH 12.0

#define BOWL_SLOPE 2.0
#define TRACE 0.4
#define FAINTEST 0.25

static double eased(double share) {
    share = fmin(fmax(share, 0), 1);
    return share * share * (3 - 2 * share);
}

/* Across, up and into the picture. */
static Triple seen(const Fade *fade, Triple point) {
    return triple(triple_dot(point, fade->axes.right), triple_dot(point, fade->axes.forward),
                  triple_dot(point, fade->axes.up));
}

static int cell_of(const Fade *fade, Triple at, int axis) {
    return (int)fmin(fmax(round((at.at[axis] - fade->low[axis]) / fade->cell), 0), FADE_CELLS - 1);
}

/* The bowl is the deepest of the cones that open from the spheres. `tips` holds the deepest sphere of each
 * cell, as it is seen. */
static void fill_bowl(Fade *fade, const Sphere *tips) {
    for (int cell = 0; cell < FADE_CELLS * FADE_CELLS; cell++) {
        fade->bowl[cell / FADE_CELLS][cell % FADE_CELLS] = (float)fade->near;
        fade->aside[cell / FADE_CELLS][cell % FADE_CELLS] = (float)SPACE_REACH;
    }
    for (const Sphere *tip = tips; tip < tips + (size_t)FADE_CELLS * FADE_CELLS; tip++) {
        for (int row = 0; tip->radius > 0.0f && row < FADE_CELLS; row++) {
            for (int column = 0; column < FADE_CELLS; column++) {
                double aside = hypot(fade->low[0] + column * fade->cell - (double)tip->center.x,
                                     fade->low[1] + row * fade->cell - (double)tip->center.y) -
                               (double)tip->radius - CLEARANCE * fade->angstrom;
                fade->aside[row][column] = fminf(fade->aside[row][column], (float)aside);
                fade->bowl[row][column] =
                    fmaxf(fade->bowl[row][column], tip->center.z - (float)(BOWL_SLOPE * fmax(aside, 0)));
            }
        }
    }
}

void fade_make(Fade *fade, Triple forward, const Sphere *framed, size_t fitted, size_t count,
               double angstrom) {
    Triple low = triple(INFINITY, INFINITY, INFINITY);
    Triple high = triple_scale(low, -1);
    fade->axes = axes_around(forward);
    for (size_t i = 0; i < count; i++) {
        Triple at = seen(fade, widen(framed[i].center));
        for (int axis = 0; axis < 3; axis++) {
            low.at[axis] = fmin(low.at[axis], at.at[axis] - (double)framed[i].radius);
            high.at[axis] = fmax(high.at[axis], at.at[axis] + (double)framed[i].radius);
        }
    }
    double margin = (high.z - low.z) / BOWL_SLOPE + CLEARANCE * angstrom;
    fade->angstrom = angstrom;
    fade->near = low.z;
    fade->far = high.z;
    fade->low[0] = low.x - margin;
    fade->low[1] = low.y - margin;
    fade->cell = (fmax(high.x - low.x, high.y - low.y) + 2 * margin) / (FADE_CELLS - 1);
    Sphere tips[FADE_CELLS * FADE_CELLS] = {0};
    for (size_t i = 0; i < fitted; i++) {
        Triple at = seen(fade, widen(framed[i].center));
        Sphere *tip = &tips[cell_of(fade, at, 1) * FADE_CELLS + cell_of(fade, at, 0)];
        if (tip->radius == 0.0f || (float)at.z > tip->center.z) {
            *tip = (Sphere){narrow(at), framed[i].radius};
        }
    }
    fill_bowl(fade, tips);
}

static double interpolate(const Fade *fade, const float map[FADE_CELLS][FADE_CELLS], Triple at) {
    int cells[2];
    double shares[2];
    for (int axis = 0; axis < 2; axis++) {
        double place = fmin(fmax((at.at[axis] - fade->low[axis]) / fade->cell, 0), FADE_CELLS - 1);
        cells[axis] = (int)fmin(place, FADE_CELLS - 2);
        shares[axis] = place - cells[axis];
    }
    double value = 0;
    for (int corner = 0; corner < 4; corner++) {
        value += (double)map[cells[1] + corner / 2][cells[0] + corner % 2] *
                 (corner % 2 ? shares[0] : 1 - shares[0]) * (corner / 2 ? shares[1] : 1 - shares[1]);
    }
    return value;
}

double fade_left(const Fade *fade, Triple point) {
    Triple at = seen(fade, point);
    return eased(1 + (at.z - interpolate(fade, fade->bowl, at)) / (WALL_DEPTH * fade->angstrom));
}

double fade_left_of_ribbon(const Fade *fade, Triple point) {
    Triple at = seen(fade, point);
    double half = 0.5 * (fade->far - fade->near);
    double behind = eased((at.z - fade->near - half) / (half + FAINT_DEPTH * fade->angstrom));
    double trace = TRACE * eased(1 + (at.z - fade->near) / (FADE_DEPTH * fade->angstrom)) *
                   eased(0.5 + interpolate(fade, fade->aside, at) / (2 * TRACE_GAP * fade->angstrom));
    double left = eased(1 + (at.z - interpolate(fade, fade->bowl, at)) / (FADE_DEPTH * fade->angstrom));
    return fmax(left, trace) * (1 - (1 - FAINTEST) * behind);
}
