/* Where the centre of a probe can go as it rolls over atoms. Around each atom it keeps to a sphere, less the
 * caps that neighbours cover. Where it touches two atoms at once it runs along an arc. */
#ifndef ORBRAY_REPRESENT_PROBE_H
#define ORBRAY_REPRESENT_PROBE_H

#include "represent/balls.h"

typedef struct Arc {
    Triple center;     /* of its circle */
    Vec3 axis, middle; /* unit vectors; the second points from the centre to the middle of the arc */
    Vec3 start; /* from the centre. Every place where the probe touches three atoms is some arc's start */
    float radius;
    float least_cosine; /* of the angle from the middle */
    uint32_t atoms[2];
} Arc;

/* What was found for a run of atoms. */
typedef struct ProbeRun {
    uint32_t *neighbours;
    Arc *arcs;
    size_t neighbour_count, neighbour_capacity, arc_count, arc_capacity;
} ProbeRun;

typedef struct Probe {
    const Balls *atoms;
    double radius;
    Arc *arcs;
    size_t arc_count;
    ProbeRun *runs;
    uint32_t *ends; /* by atom, where its neighbours end in its run */
} Probe;

/* `radius` is in steps, as the atoms are. Free the probe even after a failure. */
bool probe_roll(Probe *probe, const Balls *atoms, double radius, orbray_error *error);

/* Whether the probe can touch that atom from that direction, which need not be of unit length. `blocker` is
 * the atom that stood in its way last time, or NO_BALL, and is tried first. */
bool probe_fits(const Probe *probe, uint32_t atom, Triple direction, uint32_t *blocker);

void probe_free(Probe *probe);

#endif
