/* The spheres that a picture is about: all but those without size and strays far from the rest. */
#ifndef ORBRAY_SCENE_SUBJECT_H
#define ORBRAY_SCENE_SUBJECT_H

#include "scene/space.h"

/* In the tracer's coordinates. */
typedef struct Subject {
    const Sphere *spheres;
    size_t count;
    float reach_squared; /* from the origin; strays lie beyond */
} Subject;

Subject subject_of(const Sphere *spheres, size_t count);

static inline bool subject_has(const Subject *subject, Sphere sphere) {
    return sphere.radius > 0.0f && dot(sphere.center, sphere.center) <= subject->reach_squared;
}

size_t subject_strays(const Subject *subject);

/* For each of up to 8 directions, of any length, the greatest dot product with a point of the subject. An
 * empty subject counts as a unit sphere. */
void subject_extents(const Subject *subject, const Triple *directions, int count, double *extents);

/* The directions in which the centres spread most (right), next most (up) and least (forward). */
Axes subject_principal_axes(const Subject *subject);

#endif
