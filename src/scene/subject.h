/* What a picture is about: all its spheres and landmarks, except those without size and strays. */
#ifndef ORBRAY_SCENE_SUBJECT_H
#define ORBRAY_SCENE_SUBJECT_H

#include "scene/landmarks.h"

/* A stray is this many times as far out as most of its kind. Framing it would leave the rest a speck. */
#define STRAY_FACTOR 12.0

/* A movie's choices are made from its first, middle and last frames, as if those were panels of one picture.
 */
enum { SURVEYED_FRAMES = 3, MAX_DEVICE_SCENES = SURVEYED_FRAMES * MAX_PANELS };

typedef struct SphereRun {
    const Sphere *begin, *end;
} SphereRun;

/* In the tracer's coordinates. Starts zeroed. */
typedef struct Subject {
    SphereRun runs[2 * MAX_DEVICE_SCENES]; /* each panel's spheres, then its landmarks */
    size_t run_count;
    int threads;
    bool has_meshes;
    float reach_squared; /* from the origin; strays lie beyond */
} Subject;

/* Adds a panel's spheres, and the landmarks that stand for the rest of it. */
void subject_add(Subject *subject, const Sphere *spheres, size_t sphere_count, const Landmarks *landmarks);

static inline bool subject_has(const Subject *subject, Sphere sphere) {
    return sphere.radius > 0.0f && dot(sphere.center, sphere.center) <= subject->reach_squared;
}

/* For each of up to 8 directions, of any length, the greatest dot product with a point of the subject. An
 * empty subject counts as a unit sphere. Returns the number of strays. */
size_t subject_extents(const Subject *subject, const Triple *directions, int count, double *extents);

/* Some of a subject's spheres, which tell quickly where it lies in a picture. */
typedef struct SubjectSample {
    Sphere spheres[2048];
    size_t count;
} SubjectSample;

void subject_sample(const Subject *subject, SubjectSample *sample);

/* Of its bounding box. */
Triple subject_size(const Subject *subject, Triple *middle);

/* How far along `axes.forward` its near surface lies, over the middle of what faces that way. */
double subject_surface(const Subject *subject, Axes axes);

/* The directions in which the spheres' centres and the meshes' corners spread most (right), next most (up)
 * and least (forward). */
Axes subject_principal_axes(const Subject *subject);

#endif
