/* The field is the exact distance to the nearest place that the probe's centre can reach, less the probe's
 * radius. That place is straight out from the atom that the point lies deepest in, if the probe fits there.
 * Otherwise it is on an arc, or at the end of one. The items are the atoms, then the arcs, then the arcs'
 * starts. */
#include "represent/excluded.h"

#include "represent/probe.h"

#define PROBE_RADIUS 1.4 /* angstrom */
#define BAND 2.4f /* in steps: the field levels off so far from the surface, where it no longer matters */

double excluded_fineness(size_t count) {
    return count <= 500 ? 0.1 : count <= 3000 ? 0.16 : count <= 20000 ? 0.21 : count <= 150000 ? 0.33 : 0.5;
}

/* The least depth in an atom's sphere of probe centres that is told apart. */
static float least_depth(const Probe *probe) {
    return lesser((float)probe->radius - BAND, 0.0f);
}

static void extend(Extent *extent, Triple point) {
    for (int axis = 0; axis < 3; axis++) {
        extent->low.at[axis] = point.at[axis] < extent->low.at[axis] ? point.at[axis] : extent->low.at[axis];
        extent->high.at[axis] =
            point.at[axis] > extent->high.at[axis] ? point.at[axis] : extent->high.at[axis];
    }
}

/* The points that are nearest to the inner part of an arc lie between it and its two atoms. */
static Extent extent_of_arc(const Probe *probe, const Arc *arc) {
    Extent extent = extent_of_ball(probe->atoms->centers[arc->atoms[0]], 0);
    Vec3 end = along(negate(arc->start), arc->middle, 2.0f * dot(arc->start, arc->middle));
    extend(&extent, probe->atoms->centers[arc->atoms[1]]);
    extend(&extent, triple_along(arc->center, widen(arc->start), 1));
    extend(&extent, triple_along(arc->center, widen(end), 1));
    for (int axis = 0; axis < 3; axis++) {
        Vec3 toward = vec3((float)(axis == 0), (float)(axis == 1), (float)(axis == 2));
        toward = along(toward, arc->axis, -dot(toward, arc->axis));
        toward = scale(toward, 1.0f / sqrtf(dot(toward, toward) + 1e-12f));
        for (int sign = -1; sign <= 1; sign += 2) {
            if ((float)sign * dot(toward, arc->middle) >= arc->least_cosine) {
                extend(&extent, triple_along(arc->center, widen(toward), sign * (double)arc->radius));
            }
        }
    }
    return (Extent){extent_of_ball(extent.low, 0.01).low, extent_of_ball(extent.high, 0.01).high};
}

static Triple start_of(const Arc *arc) {
    return triple_along(arc->center, widen(arc->start), 1);
}

static Extent extent_of(const void *context, size_t item) {
    const Probe *probe = context;
    const Balls *atoms = probe->atoms;
    if (item < atoms->count) {
        return extent_of_ball(atoms->centers[item],
                              probe->radius + (double)(atoms->radii[item] - least_depth(probe)));
    }
    item -= atoms->count;
    return item < probe->arc_count ? extent_of_arc(probe, &probe->arcs[item])
                                   : extent_of_ball(start_of(&probe->arcs[item - probe->arc_count]),
                                                    probe->radius + (double)BAND);
}

/* Keeps the greatest depth in `values`. */
static void add_atom(const Probe *probe, uint32_t atom, const Patch *restrict patch,
                     Samples *restrict samples) {
    float reach = probe->atoms->radii[atom] + (float)probe->radius, outer = reach - least_depth(probe);
    const float(*offsets)[BLOCK_SIDE] = patch->offsets;
    for (int z = patch->begin[2]; z < patch->end[2]; z++) {
        for (int y = patch->begin[1]; y < patch->end[1]; y++) {
            float across = offsets[1][y] * offsets[1][y] + offsets[2][z] * offsets[2][z];
            for (int x = patch->begin[0]; across < outer * outer && x < patch->end[0]; x += BLOCK_LANES) {
                size_t at = block_index(x, y, z);
                Lanes dx = lanes_load(&offsets[0][x]);
                keep_greater(&samples->values[at], &samples->owners[at], reach - lanes_root(across + dx * dx),
                             atom);
            }
        }
    }
}

/* These two keep the least squared distance in `spare`. */
static void add_arc(const Arc *arc, const Patch *restrict patch, Samples *restrict samples) {
    const float(*offsets)[BLOCK_SIDE] = patch->offsets;
    Vec3 axis = arc->axis, middle = arc->middle, side = cross(axis, middle);
    for (int z = patch->begin[2]; z < patch->end[2]; z++) {
        for (int y = patch->begin[1]; y < patch->end[1]; y++) {
            Vec3 row = vec3(0.0f, offsets[1][y], offsets[2][z]);
            for (int x = patch->begin[0]; x < patch->end[0]; x += BLOCK_LANES) {
                Lanes dx = lanes_load(&offsets[0][x]);
                Lanes up = dot(row, axis) + dx * axis.x;
                Lanes s = dot(row, middle) + dx * middle.x, t = dot(row, side) + dx * side.x;
                Lanes out = lanes_root(s * s + t * t);
                keep_lesser(&samples->spare[block_index(x, y, z)],
                            up * up + (out - arc->radius) * (out - arc->radius),
                            s >= arc->least_cosine * out);
            }
        }
    }
}

static void add_start(float reach, const Patch *restrict patch, Samples *restrict samples) {
    const float(*offsets)[BLOCK_SIDE] = patch->offsets;
    for (int z = patch->begin[2]; z < patch->end[2]; z++) {
        for (int y = patch->begin[1]; y < patch->end[1]; y++) {
            float across = offsets[1][y] * offsets[1][y] + offsets[2][z] * offsets[2][z];
            for (int x = patch->begin[0]; across < reach * reach && x < patch->end[0]; x += BLOCK_LANES) {
                Lanes dx = lanes_load(&offsets[0][x]);
                keep_lesser(&samples->spare[block_index(x, y, z)], across + dx * dx, ~(LaneBits){0});
            }
        }
    }
}

static void choose_distances(const Probe *probe, const Block *block, Samples *samples) {
    uint32_t blocker = NO_BALL;
    for (size_t at = 0; at < BLOCK_POINTS; at++) {
        float distance = samples->values[at];
        if (distance > 0.0f) {
            uint32_t atom = samples->owners[at];
            float to_arc = sqrtf(samples->spare[at]);
            Triple direction = triple_sub(block_point(block, at), probe->atoms->centers[atom]);
            distance = distance < to_arc && probe_fits(probe, atom, direction, &blocker) ? distance : to_arc;
        }
        samples->values[at] = greater(distance - (float)probe->radius, -BAND);
    }
}

static void fill(const void *context, const Block *block, Samples *samples) {
    const Probe *probe = context;
    size_t atoms = probe->atoms->count;
    float reach = (float)probe->radius + BAND;
    samples_clear(samples, least_depth(probe), reach * reach);
    for (const uint32_t *item = block->items; item < block->items + block->item_count; item++) {
        Patch patch;
        if (*item < atoms) {
            block_patch(block, extent_of(probe, *item), probe->atoms->centers[*item], &patch);
            add_atom(probe, *item, &patch, samples);
        } else if (*item < atoms + probe->arc_count) {
            block_patch(block, extent_of(probe, *item), probe->arcs[*item - atoms].center, &patch);
            add_arc(&probe->arcs[*item - atoms], &patch, samples);
        } else {
            block_patch(block, extent_of(probe, *item),
                        start_of(&probe->arcs[*item - atoms - probe->arc_count]), &patch);
            add_start(reach, &patch, samples);
        }
    }
    choose_distances(probe, block, samples);
}

bool excluded_find(const Balls *atoms, Skin *skin, orbray_error *error) {
    if (atoms->count && PROBE_RADIUS > 50 * atoms->step) {
        return fail_at(error, layer_place(atoms->drawing->layer),
                       "the radii are too small beside a probe of %g angstrom for a molecular surface",
                       PROBE_RADIUS);
    }
    Probe probe;
    bool ok = probe_roll(&probe, atoms, PROBE_RADIUS / atoms->step, error);
    Field field = {&probe, atoms->count + 2 * probe.arc_count, extent_of,
                   fill,   lattice_of_step(atoms->step),       atoms};
    ok = ok && contour_find(&field, atoms->drawing->from->threads, skin, error);
    probe_free(&probe);
    return ok;
}
