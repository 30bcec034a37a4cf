#include "represent/probe.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "structure/point_grid.h"

enum {
    RUN_ATOMS = 512,
    MOST_NEIGHBOURS = 1000 /* an atom of a protein with its hydrogens has about 100 */
};

#define FULL_TURN 4.0 /* in the measure of turn_of() */

/* The directions from an atom in which a neighbour keeps the probe away. */
typedef struct Cap {
    Triple axis;
    double cosine, sine; /* of the angle from the axis to the rim */
    uint32_t atom;
} Cap;

/* The parts of a cap's rim that no other cap covers. */
typedef struct Rim {
    Axes axes; /* `up` is the cap's axis, and turns run from `right` toward `forward` */
    double parts[MOST_NEIGHBOURS + 2][2];
    size_t count;
} Rim;

typedef struct Rolling {
    Probe *probe;
    PointGrid grid;
    atomic_bool is_crowded, failed;
} Rolling;

static double reach_of(const Probe *probe, uint32_t atom) {
    return (double)probe->atoms->radii[atom] + probe->radius;
}

/* Lists the caps, widest first. An atom inside another gets one cap with a cosine of -1. Of two that are the
 * same, the later is inside. */
static size_t find_caps(Rolling *rolling, uint32_t atom, Cap caps[MOST_NEIGHBOURS]) {
    const Triple *centers = rolling->probe->atoms->centers;
    double own = reach_of(rolling->probe, atom);
    size_t count = 0;
    for (Nearby near = nearby(&rolling->grid, centers[atom]); nearby_next(&near);) {
        double other = reach_of(rolling->probe, near.index), distance = sqrt(near.squared);
        bool holds_other = distance + other <= own;
        if (distance + own <= other && (!holds_other || near.index < atom)) {
            caps[0] = (Cap){.cosine = -1, .atom = near.index};
            return 1;
        }
        if (holds_other || distance >= own + other) {
            continue;
        }
        if (count == MOST_NEIGHBOURS) {
            rolling->is_crowded = true;
            return 0;
        }
        double cosine = (near.squared + own * own - other * other) / (2 * distance * own);
        size_t at = count++;
        for (; at > 0 && caps[at - 1].cosine > cosine; at--) {
            caps[at] = caps[at - 1];
        }
        caps[at] = (Cap){triple_scale(triple_sub(centers[near.index], centers[atom]), 1 / distance), cosine,
                         sqrt(fmax(1 - cosine * cosine, 0)), near.index};
    }
    return count;
}

static size_t drop_inner_caps(Cap *caps, size_t count) {
    size_t kept = 0;
    for (const Cap *cap = caps; cap < caps + count; cap++) {
        const Cap *wider = caps;
        while (wider < caps + kept && triple_dot(wider->axis, cap->axis) + 1e-12 <
                                          wider->cosine * cap->cosine + wider->sine * cap->sine) {
            wider++;
        }
        if (wider == caps + kept) {
            caps[kept++] = *cap;
        }
    }
    return kept;
}

/* It grows with a direction's angle, and is far cheaper than atan2. */
static double turn_of(double x, double y) {
    double share = x / (fabs(x) + fabs(y));
    return y >= 0 ? 1 - share : 3 + share;
}

static double angle_of(double turn) {
    double x = turn <= 2 ? 1 - turn : turn - 3;
    double angle = atan2(1 - fabs(x), x);
    return turn <= 2 ? angle : 2 * M_PI - angle;
}

static void cover(Rim *rim, double from, double to) {
    for (size_t i = rim->count; from < to && i-- > 0;) {
        double *part = rim->parts[i];
        if (from > part[0] && to < part[1]) {
            rim->parts[rim->count][0] = to;
            rim->parts[rim->count++][1] = part[1];
            part[1] = from;
        } else if (from <= part[0] && to >= part[1]) {
            rim->count--;
            part[0] = rim->parts[rim->count][0];
            part[1] = rim->parts[rim->count][1];
        } else if (from < part[1] && to > part[0]) {
            part[from > part[0]] = from > part[0] ? from : to;
        }
    }
}

/* Another cap covers the angles t of the rim at which a cos t + b sin t > c. */
static void trim_rim(Rim *rim, const Cap *cap, const Cap *caps, size_t count) {
    Triple side = triple_cross(cap->axis, fabs(cap->axis.x) < 0.6 ? triple(1, 0, 0) : triple(0, 1, 0));
    side = triple_scale(side, 1 / sqrt(triple_dot(side, side)));
    rim->axes = (Axes){side, triple_cross(cap->axis, side), cap->axis};
    rim->parts[0][0] = 0;
    rim->parts[0][1] = FULL_TURN;
    rim->count = 1;
    for (const Cap *other = caps; rim->count && other < caps + count; other++) {
        double a = cap->sine * triple_dot(other->axis, rim->axes.right);
        double b = cap->sine * triple_dot(other->axis, rim->axes.forward);
        double c = other->cosine - cap->cosine * triple_dot(other->axis, cap->axis);
        if (other == cap || a * a + b * b <= c * c) {
            rim->count = other != cap && c < 0 ? 0 : rim->count;
            continue;
        }
        double s = sqrt(a * a + b * b - c * c);
        double from = turn_of(a * c + b * s, b * c - a * s), to = turn_of(a * c - b * s, b * c + a * s);
        if (fabs(from - to) < 1e-9) { /* the circles touch, and rounding could swap the ends */
            rim->count = c < 0 ? 0 : rim->count;
        } else if (from < to) {
            cover(rim, from, to);
        } else {
            cover(rim, from, FULL_TURN);
            cover(rim, 0, to);
        }
    }
}

static Vec3 rim_direction(const Rim *rim, double angle) {
    return narrow(triple_along(triple_scale(rim->axes.right, cos(angle)), rim->axes.forward, sin(angle)));
}

static bool add_arcs(const Probe *probe, uint32_t atom, const Cap *cap, const Rim *rim, ProbeRun *run,
                     orbray_error *error) {
    double reach = reach_of(probe, atom);
    float radius = (float)(reach * cap->sine);
    bool ok = array_reserve(&run->arcs, &run->arc_capacity, run->arc_count + rim->count, sizeof(Arc), error);
    for (size_t i = 0; ok && i < rim->count; i++) {
        double from = angle_of(rim->parts[i][0]), to = angle_of(rim->parts[i][1]);
        run->arcs[run->arc_count++] =
            (Arc){.center = triple_along(probe->atoms->centers[atom], cap->axis, reach * cap->cosine),
                  .axis = narrow(cap->axis),
                  .middle = rim_direction(rim, (from + to) / 2),
                  .start = scale(rim_direction(rim, from), radius),
                  .radius = radius,
                  .least_cosine = (float)cos((to - from) / 2) - 1e-6f,
                  .atoms = {atom, cap->atom}};
    }
    return ok;
}

/* Each arc is found from the earlier of its two atoms. */
static void roll_over_run(void *context, size_t begin, size_t end) {
    Rolling *rolling = context;
    Probe *probe = rolling->probe;
    ProbeRun *run = &probe->runs[begin / RUN_ATOMS];
    orbray_error error;
    Cap caps[MOST_NEIGHBOURS];
    Rim rim;
    for (uint32_t atom = (uint32_t)begin; atom < end && !rolling->is_crowded && !rolling->failed; atom++) {
        size_t count = drop_inner_caps(caps, find_caps(rolling, atom, caps));
        bool ok = array_reserve(&run->neighbours, &run->neighbour_capacity, run->neighbour_count + count + 1,
                                sizeof(uint32_t), &error);
        for (const Cap *cap = caps; ok && cap < caps + count; cap++) {
            run->neighbours[run->neighbour_count++] = cap->atom;
            if (cap->atom > atom && cap->sine > 0) {
                trim_rim(&rim, cap, caps, count);
                ok = rim.count == 0 || add_arcs(probe, atom, cap, &rim, run, &error);
            }
        }
        probe->ends[atom] = (uint32_t)run->neighbour_count;
        if (!ok) {
            rolling->failed = true;
        }
    }
}

static size_t run_count(const Probe *probe) {
    return probe->runs ? (probe->atoms->count + RUN_ATOMS - 1) / RUN_ATOMS : 0;
}

static bool join_arcs(Probe *probe, orbray_error *error) {
    size_t total = 0;
    for (size_t i = 0; i < run_count(probe); i++) {
        total += probe->runs[i].arc_count;
    }
    probe->arcs = array_new(total, sizeof(Arc), error);
    for (ProbeRun *run = probe->runs; probe->arcs && run < probe->runs + run_count(probe); run++) {
        for (size_t i = 0; i < run->arc_count; i++) {
            probe->arcs[probe->arc_count++] = run->arcs[i];
        }
        free(run->arcs);
        run->arcs = NULL;
    }
    return probe->arcs != NULL;
}

bool probe_roll(Probe *probe, const Balls *atoms, double radius, orbray_error *error) {
    *probe = (Probe){.atoms = atoms, .radius = radius};
    Rolling rolling = {.probe = probe};
    bool ok =
        (probe->runs = array_zeroed(atoms->count / RUN_ATOMS + 1, sizeof(ProbeRun), error)) &&
        (probe->ends = array_new(atoms->count, sizeof(uint32_t), error)) &&
        point_grid_make(&rolling.grid, atoms->centers, atoms->count, 2 * (atoms->largest + radius), error);
    if (ok) {
        parallel_for(atoms->drawing->from->threads, atoms->count, RUN_ATOMS, roll_over_run, &rolling);
    }
    point_grid_free(&rolling.grid);
    if (rolling.is_crowded) {
        return fail_at(error, layer_place(atoms->drawing->layer),
                       "an atom has more than %d others within a probe's reach, which is too many for a "
                       "molecular surface; check the unit and the radii",
                       MOST_NEIGHBOURS);
    }
    return ok && (rolling.failed ? fail_memory(error) : join_arcs(probe, error));
}

/* The margin keeps an atom's twin from hiding it by rounding. */
static bool blocks_place(const Probe *probe, uint32_t atom, Triple place) {
    Triple apart = triple_sub(place, probe->atoms->centers[atom]);
    return triple_dot(apart, apart) < reach_of(probe, atom) * reach_of(probe, atom) - 1e-6;
}

bool probe_fits(const Probe *probe, uint32_t atom, Triple direction, uint32_t *blocker) {
    direction.x += 1e-12; /* from the very centre, any way will do */
    Triple place = triple_along(probe->atoms->centers[atom], direction,
                                reach_of(probe, atom) / sqrt(triple_dot(direction, direction)));
    if (*blocker != NO_BALL && *blocker != atom && blocks_place(probe, *blocker, place)) {
        return false;
    }
    const uint32_t *neighbours = probe->runs[atom / RUN_ATOMS].neighbours;
    for (uint32_t i = atom % RUN_ATOMS ? probe->ends[atom - 1] : 0; i < probe->ends[atom]; i++) {
        if (blocks_place(probe, neighbours[i], place)) {
            *blocker = neighbours[i];
            return false;
        }
    }
    return true;
}

void probe_free(Probe *probe) {
    for (size_t i = 0; i < run_count(probe); i++) {
        free(probe->runs[i].neighbours);
        free(probe->runs[i].arcs);
    }
    free(probe->runs);
    free(probe->ends);
    free(probe->arcs);
    *probe = (Probe){0};
}
