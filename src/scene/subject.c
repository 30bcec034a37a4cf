#include "scene/subject.h"

#include "base/quantile.h"

/* A stray is this many times as far out as nine tenths of the spheres. Framing it would leave the rest a
 * speck. */
#define STRAY_FACTOR 12.0

Subject subject_of(const Sphere *spheres, size_t count) {
    double reaches[SAMPLE_SIZE];
    size_t size = sample_size(count, SAMPLE_SIZE);
    for (size_t i = 0; i < size; i++) {
        Sphere sphere = spheres[sample_index(i, size, count)];
        reaches[i] = triple_length(widen(sphere.center)) + (double)sphere.radius;
    }
    /* A few spheres, some radii apart, are all the subject. */
    double reach = size ? fmax(STRAY_FACTOR * quantile(reaches, size, 0.9), 200) : 0;
    return (Subject){spheres, count, (float)(reach * reach)};
}

size_t subject_strays(const Subject *subject) {
    size_t strays = 0;
    for (size_t i = 0; i < subject->count; i++) {
        strays += subject->spheres[i].radius > 0.0f && !subject_has(subject, subject->spheres[i]);
    }
    return strays;
}

void subject_extents(const Subject *subject, const Triple *directions, int count, double *extents) {
    enum { MOST = 8 };
    float rows[4][MOST] = {{0}};
    float most[MOST];
    for (int k = 0; k < MOST; k++) {
        for (int axis = 0; k < count && axis < 4; axis++) {
            rows[axis][k] = (float)(axis < 3 ? directions[k].at[axis] : triple_length(directions[k]));
        }
        most[k] = -INFINITY;
    }
    for (size_t i = 0; i < subject->count; i++) {
        Sphere s = subject->spheres[i];
        if (subject_has(subject, s)) {
            for (int k = 0; k < MOST; k++) {
                float extent = rows[0][k] * s.center.x + rows[1][k] * s.center.y + rows[2][k] * s.center.z +
                               rows[3][k] * s.radius;
                most[k] = greater(extent, most[k]);
            }
        }
    }
    for (int k = 0; k < count; k++) {
        extents[k] = (double)(isfinite(most[k]) ? most[k] : rows[3][k]);
    }
}

typedef struct Spread {
    Triple rows[3]; /* of the covariance matrix, unscaled */
} Spread;

static Spread spread_of(const Subject *subject) {
    Spread spread = {0};
    Triple sum = triple(0, 0, 0);
    double count = 0;
    for (size_t i = 0; i < subject->count; i++) {
        if (subject_has(subject, subject->spheres[i])) {
            Triple center = widen(subject->spheres[i].center);
            for (int axis = 0; axis < 3; axis++) {
                spread.rows[axis] = triple_along(spread.rows[axis], center, center.at[axis]);
            }
            sum = triple_along(sum, center, 1);
            count++;
        }
    }
    for (int axis = 0; count > 0 && axis < 3; axis++) {
        spread.rows[axis] = triple_along(spread.rows[axis], sum, -sum.at[axis] / count);
    }
    return spread;
}

static double spread_between(const Spread *spread, Triple a, Triple b) {
    return triple_dot(a, triple(triple_dot(spread->rows[0], b), triple_dot(spread->rows[1], b),
                                triple_dot(spread->rows[2], b)));
}

/* A Jacobi rotation that also leaves the larger spread along `a`. */
static void untangle(const Spread *spread, Triple *a, Triple *b) {
    double angle = 0.5 * atan2(2 * spread_between(spread, *a, *b),
                               spread_between(spread, *a, *a) - spread_between(spread, *b, *b));
    Triple turned = triple_along(triple_scale(*a, cos(angle)), *b, sin(angle));
    *b = triple_along(triple_scale(*b, cos(angle)), *a, -sin(angle));
    *a = turned;
}

Axes subject_principal_axes(const Subject *subject) {
    Spread spread = spread_of(subject);
    Axes axes = axes_around(triple(0, 0, 1));
    for (int sweep = 0; sweep < 12; sweep++) {
        untangle(&spread, &axes.right, &axes.up);
        untangle(&spread, &axes.right, &axes.forward);
        untangle(&spread, &axes.up, &axes.forward);
    }
    return axes;
}
