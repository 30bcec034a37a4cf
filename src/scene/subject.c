#include "scene/subject.h"

#include "base/memory.h"
#include "base/quantile.h"
#include "base/threads.h"

#define EACH_SPHERE(sphere, subject)                                                                         \
    for (const SphereRun *run = (subject)->runs; run < (subject)->runs + (subject)->run_count; run++)        \
        for (const Sphere *(sphere) = run->begin; (sphere) < run->end; (sphere)++)

void subject_add(Subject *subject, const Sphere *spheres, size_t sphere_count, const Landmarks *landmarks) {
    double reaches[SAMPLE_SIZE];
    size_t size = sample_size(sphere_count, SAMPLE_SIZE);
    for (size_t i = 0; i < size; i++) {
        Sphere sphere = spheres[sample_index(i, size, sphere_count)];
        reaches[i] = triple_length(widen(sphere.center)) + (double)sphere.radius;
    }
    /* Spheres that are only some radii apart are never strays, however few there are. */
    double reach = fmax(size ? STRAY_FACTOR * quantile(reaches, size, 0.9) : 0, 200);
    reach = fmax(reach, landmarks->reach);
    subject->has_meshes = subject->has_meshes || landmarks->on_meshes > 0;
    subject->reach_squared = greater((float)(reach * reach), subject->reach_squared);
    subject->runs[subject->run_count++] = (SphereRun){spheres, spheres + sphere_count};
    subject->runs[subject->run_count++] = (SphereRun){landmarks->items, landmarks->items + landmarks->count};
}

enum { MOST_DIRECTIONS = 8 };

typedef struct Reaching {
    const Subject *subject;
    const Sphere *spheres;
    float rows[4][MOST_DIRECTIONS]; /* the directions by axis, then their lengths */
    pthread_mutex_t lock;           /* of the rest */
    float most[MOST_DIRECTIONS];
    size_t strays;
} Reaching;

static void reach_over(void *context, size_t begin, size_t end) {
    Reaching *reaching = context;
    float rows[4][MOST_DIRECTIONS];
    float most[MOST_DIRECTIONS];
    size_t strays = 0;
    memcpy(rows, reaching->rows, sizeof rows);
    for (int k = 0; k < MOST_DIRECTIONS; k++) {
        most[k] = -INFINITY;
    }
    for (size_t i = begin; i < end; i++) {
        Sphere s = reaching->spheres[i];
        if (!subject_has(reaching->subject, s)) {
            strays += s.radius > 0.0f;
            continue;
        }
        for (int k = 0; k < MOST_DIRECTIONS; k++) {
            float extent = rows[0][k] * s.center.x + rows[1][k] * s.center.y + rows[2][k] * s.center.z +
                           rows[3][k] * s.radius;
            most[k] = greater(extent, most[k]);
        }
    }
    pthread_mutex_lock(&reaching->lock);
    for (int k = 0; k < MOST_DIRECTIONS; k++) {
        reaching->most[k] = greater(most[k], reaching->most[k]);
    }
    reaching->strays += strays;
    pthread_mutex_unlock(&reaching->lock);
}

size_t subject_extents(const Subject *subject, const Triple *directions, int count, double *extents) {
    Reaching reaching = {.subject = subject, .lock = PTHREAD_MUTEX_INITIALIZER};
    for (int k = 0; k < MOST_DIRECTIONS; k++) {
        for (int axis = 0; k < count && axis < 4; axis++) {
            reaching.rows[axis][k] =
                (float)(axis < 3 ? directions[k].at[axis] : triple_length(directions[k]));
        }
        reaching.most[k] = -INFINITY;
    }
    for (const SphereRun *run = subject->runs; run < subject->runs + subject->run_count; run++) {
        reaching.spheres = run->begin;
        parallel_for(subject->threads, (size_t)(run->end - run->begin), 1 << 17, reach_over, &reaching);
    }
    for (int k = 0; k < count; k++) {
        extents[k] = (double)(isfinite(reaching.most[k]) ? reaching.most[k] : reaching.rows[3][k]);
    }
    return reaching.strays;
}

/* Along three directions. */
static Triple size_along(const Subject *subject, Axes axes, Triple *middle) {
    Triple directions[6] = {axes.right,
                            axes.forward,
                            axes.up,
                            triple_scale(axes.right, -1),
                            triple_scale(axes.forward, -1),
                            triple_scale(axes.up, -1)};
    double extents[6];
    subject_extents(subject, directions, 6, extents);
    *middle =
        triple_scale(triple(extents[0] - extents[3], extents[1] - extents[4], extents[2] - extents[5]), 0.5);
    return triple(extents[0] + extents[3], extents[1] + extents[4], extents[2] + extents[5]);
}

void subject_sample(const Subject *subject, SubjectSample *sample) {
    sample->count = 0;
    for (const SphereRun *run = subject->runs; run < subject->runs + subject->run_count; run++) {
        size_t count = (size_t)(run->end - run->begin);
        size_t size = sample_size(count, COUNT_OF(sample->spheres) / subject->run_count);
        for (size_t i = 0; i < size; i++) {
            Sphere sphere = run->begin[sample_index(i, size, count)];
            if (subject_has(subject, sphere)) {
                sample->spheres[sample->count++] = sphere;
            }
        }
    }
}

Triple subject_size(const Subject *subject, Triple *middle) {
    return size_along(subject, axes_around(triple(0, 0, 1)), middle);
}

double subject_surface(const Subject *subject, Axes axes) {
    enum { SIDE = 9 };
    double nearest[SIDE * SIDE];
    Triple middle;
    Triple size = size_along(subject, axes, &middle);
    for (int i = 0; i < SIDE * SIDE; i++) {
        nearest[i] = INFINITY;
    }
    EACH_SPHERE (sphere, subject) {
        Triple center = widen(sphere->center);
        double column = ((triple_dot(center, axes.right) - middle.x) / size.x * 2 + 0.5) * SIDE;
        double row = ((triple_dot(center, axes.up) - middle.z) / size.z * 2 + 0.5) * SIDE;
        if (subject_has(subject, *sphere) && column >= 0 && column < SIDE && row >= 0 && row < SIDE) {
            double *cell = &nearest[(int)row * SIDE + (int)column];
            *cell = fmin(*cell, triple_dot(center, axes.forward) - 0.7 * (double)sphere->radius);
        }
    }
    size_t seen = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        nearest[seen] = nearest[i];
        seen += isfinite(nearest[i]) != 0;
    }
    return seen ? quantile(nearest, seen, 0.5) : middle.y;
}

typedef struct Spread {
    Triple rows[3]; /* of the covariance matrix, unscaled */
} Spread;

static Spread spread_of(const Subject *subject) {
    Spread spread = {0};
    Triple sum = triple(0, 0, 0);
    double count = 0;
    EACH_SPHERE (sphere, subject) {
        bool is_landmark = (run - subject->runs) % 2;
        if ((!is_landmark || subject->has_meshes) && subject_has(subject, *sphere)) {
            Triple center = widen(sphere->center);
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
