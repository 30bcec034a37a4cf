/* The path is a natural cubic spline through the knots. A frame that twists as little as possible is carried
 * along it, and the ribbon's width is turned against that frame by an angle that is smooth between knots. The
 * section is symmetric, so that angle counts only up to half a turn, and a ribbon never flips over. */
#include "represent/ribbon.h"

#include <stdlib.h>

#include "base/memory.h"

/* Half widths and half thicknesses, chosen by eye. */
static const struct {
    double width, thickness;
} SIZES[] = {[SECTION_HELIX] = {1.15, 0.22}, [SECTION_STRAND] = {1.0, 0.22}, [SECTION_NUCLEIC] = {1.1, 0.45}};
#define ARROW_WIDTH 1.9

/* A spline through points on a helix sags between them. Longer tangents make it round. */
#define HELIX_TENSION 1.14

/* For each level of detail: the rings between two knots, and a section's points on each rim and each flat. */
static const struct { int steps, on_rim, on_flat; } DETAILS[] = {{4, 3, 0}, {8, 5, 1}, {14, 7, 3}};
enum { MOST_SIDES = 20, CAP_RINGS = 4 };

/* A place on the path, with the frame that is carried along it. */
typedef struct Station {
    Triple point, tangent, reference;
} Station;

/* A section's half width and half thickness, and how far it has changed from a circle to a flat band. */
typedef struct Outline {
    double width, thickness, flatness;
} Outline;

typedef struct Sweep {
    Skin *skin;
    const Knot *knots;
    size_t count;
    const RibbonLook *look;
    int steps, sides;
    Triple *slopes; /* by knot */
    double *angles; /* by knot, from the reference to the width */
    double *scratch;
    Station *stations;
    double circle[MOST_SIDES][2];
    double band[MOST_SIDES][3]; /* the place on the flat from -1 to 1, and a point on the rim's unit circle */
    size_t strip_start;         /* the first vertex of the rings that are shaded as one surface */
} Sweep;

static Triple unit_or(Triple v, Triple fallback) {
    double squared = triple_dot(v, v);
    return squared > 1e-18 ? triple_scale(v, 1 / sqrt(squared)) : fallback;
}

static void lay_out_section(Sweep *sweep, int on_rim, int on_flat) {
    int half = on_rim + on_flat;
    for (int side = 0; side < sweep->sides; side++) {
        double sign = side < half ? 1 : -1;
        int k = side % half;
        double around = M_PI * (k - 0.5 * (on_rim - 1)) / half;
        double on = k < on_rim ? M_PI * ((double)k / (on_rim - 1) - 0.5) : M_PI / 2;
        sweep->circle[side][0] = sign * cos(around);
        sweep->circle[side][1] = sign * sin(around);
        sweep->band[side][0] = sign * (k < on_rim ? 1 : 1 - 2.0 * (k - on_rim + 1) / (on_flat + 1));
        sweep->band[side][1] = sign * cos(on);
        sweep->band[side][2] = sign * sin(on);
    }
}

/* Solves the spline's tridiagonal system. */
static void find_slopes(const Sweep *sweep) {
    const Knot *knots = sweep->knots;
    size_t last = sweep->count - 1;
    for (size_t i = 0; i <= last; i++) {
        Triple span = triple_scale(triple_sub(knots[i + (i < last)].point, knots[i - (i > 0)].point), 3);
        sweep->scratch[i] = 1 / ((i > 0 && i < last ? 4 : 2) - (i > 0 ? sweep->scratch[i - 1] : 0));
        sweep->slopes[i] =
            triple_scale(i > 0 ? triple_sub(span, sweep->slopes[i - 1]) : span, sweep->scratch[i]);
    }
    for (size_t i = last; i-- > 0;) {
        sweep->slopes[i] = triple_along(sweep->slopes[i], sweep->slopes[i + 1], -sweep->scratch[i]);
    }
    for (size_t i = 0; i <= last; i++) {
        sweep->slopes[i] =
            triple_scale(sweep->slopes[i], knots[i].section == SECTION_HELIX ? HELIX_TENSION : 1);
    }
}

static size_t last_station(const Sweep *sweep) {
    return (sweep->count - 1) * (size_t)sweep->steps;
}

/* The knot before a station, which is never the last knot, and the share of the way from it to the next. */
static size_t knot_before(const Sweep *sweep, size_t station, double *share) {
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every row of DETAILS has steps.
    size_t knot = (station - (station == last_station(sweep))) / (size_t)sweep->steps;
    *share = (double)(station - knot * (size_t)sweep->steps) / sweep->steps;
    return knot;
}

static void find_stations(const Sweep *sweep) {
    Station before = {.tangent = triple(1, 0, 0)};
    for (size_t i = 0; i <= last_station(sweep); i++) {
        double t;
        size_t knot = knot_before(sweep, i, &t);
        const Triple *slopes = &sweep->slopes[knot];
        Triple chord = triple_sub(sweep->knots[knot + 1].point, sweep->knots[knot].point);
        Triple point = triple_along(sweep->knots[knot].point, chord, t * t * (3 - 2 * t));
        Triple tangent = triple_along(triple_scale(chord, 6 * t * (1 - t)), slopes[0], (1 - t) * (1 - 3 * t));
        before.point =
            triple_along(triple_along(point, slopes[0], t * (1 - t) * (1 - t)), slopes[1], t * t * (t - 1));
        before.tangent = unit_or(triple_along(tangent, slopes[1], t * (3 * t - 2)), before.tangent);
        Triple carried =
            triple_along(before.reference, before.tangent, -triple_dot(before.reference, before.tangent));
        before.reference = triple_dot(carried, carried) > 0.01 ? unit_or(carried, carried)
                                                               : axes_around(before.tangent).right;
        sweep->stations[i] = before;
    }
}

/* A knot that has no way of its own keeps the angle before it, or takes that of the next knot if that has
 * one. So the twist between two flat parts falls where the section is round, and does not show. */
static void find_angles(const Sweep *sweep) {
    double *angles = sweep->angles;
    bool was_free = false;
    for (size_t i = 0; i < sweep->count; i++) {
        const Station *station = &sweep->stations[i * (size_t)sweep->steps];
        Triple across = sweep->knots[i].across;
        bool is_free = triple_dot(across, across) == 0;
        angles[i] = i > 0 ? angles[i - 1] : 0;
        if (!is_free) {
            double wanted = atan2(triple_dot(across, triple_cross(station->tangent, station->reference)),
                                  triple_dot(across, station->reference));
            angles[i] += remainder(wanted - angles[i], M_PI);
            angles[i - was_free] = angles[i];
        }
        was_free = is_free;
    }
    for (int pass = 0; pass < 2; pass++) {
        memcpy(sweep->scratch, angles, sweep->count * sizeof *angles);
        for (size_t i = 1; i + 1 < sweep->count; i++) {
            const Knot *knot = &sweep->knots[i];
            if (knot->section != SECTION_LOOP && knot[-1].section == knot->section &&
                knot[1].section == knot->section) {
                angles[i] = (sweep->scratch[i - 1] + 2 * sweep->scratch[i] + sweep->scratch[i + 1]) / 4;
            }
        }
    }
}

static double angle_at(const Sweep *sweep, size_t knot, double t) {
    const double *at = &sweep->angles[knot];
    double rise = at[1] - at[0];
    double first = knot > 0 ? (at[1] - at[-1]) / 2 : rise;
    double second = knot + 2 < sweep->count ? (at[2] - at[0]) / 2 : rise;
    return at[0] + rise * t * t * (3 - 2 * t) + first * t * (1 - t) * (1 - t) + second * t * t * (t - 1);
}

static bool is_arrow(const Sweep *sweep, size_t knot) {
    const Knot *at = &sweep->knots[knot];
    return at[0].section == SECTION_STRAND && at[1].section == SECTION_STRAND &&
           (knot + 2 == sweep->count || at[2].section != SECTION_STRAND);
}

static Outline outline_of(const Sweep *sweep, Section section) {
    double radius = sweep->look->loop_radius;
    return section == SECTION_LOOP ? (Outline){radius, radius, 0}
                                   : (Outline){SIZES[section].width, SIZES[section].thickness, 1};
}

static Outline outline_between(Outline from, Outline to, double share) {
    return (Outline){from.width + (to.width - from.width) * share,
                     from.thickness + (to.thickness - from.thickness) * share,
                     from.flatness + (to.flatness - from.flatness) * share};
}

static Outline outline_at(const Sweep *sweep, size_t knot, double t) {
    Outline loop = outline_of(sweep, SECTION_LOOP);
    if (is_arrow(sweep, knot)) {
        Outline outline =
            outline_between((Outline){ARROW_WIDTH, SIZES[SECTION_STRAND].thickness, 1}, loop, t);
        outline.flatness = fmin(4 * (1 - t), 1);
        return outline;
    }
    bool follows_arrow = knot > 0 && is_arrow(sweep, knot - 1);
    return outline_between(follows_arrow ? loop : outline_of(sweep, sweep->knots[knot].section),
                           outline_of(sweep, sweep->knots[knot + 1].section), t * t * (3 - 2 * t));
}

/* `beyond` moves the ring along the path and shrinks it, from 0 to a quarter turn either way, for a round
 * end. */
static void add_ring(const Sweep *sweep, size_t index, Outline outline, double beyond) {
    double t;
    size_t knot = knot_before(sweep, index, &t);
    const Station *station = &sweep->stations[index];
    double angle = angle_at(sweep, knot, t);
    Triple wide = triple_along(triple_scale(station->reference, cos(angle)),
                               triple_cross(station->tangent, station->reference), sin(angle));
    Triple thick = triple_cross(station->tangent, wide);
    double flat = (outline.width - outline.thickness) * sweep->look->scale;
    double radius = outline.thickness * sweep->look->scale;
    Triple center = triple_along(station->point, station->tangent, radius * sin(beyond));
    radius *= cos(beyond);
    for (int side = 0; side < sweep->sides; side++) {
        const double *circle = sweep->circle[side];
        const double *band = sweep->band[side];
        double x = flat * band[0] + radius * (circle[0] + (band[1] - circle[0]) * outline.flatness);
        double y = radius * (circle[1] + (band[2] - circle[1]) * outline.flatness);
        sweep->skin->vertices[sweep->skin->vertex_count++] =
            (SkinVertex){.point = triple_along(triple_along(center, wide, x), thick, y),
                         .normal = narrow(triple_scale(station->tangent, beyond)),
                         .row = sweep->knots[knot + (t > 0.5)].row};
    }
}

/* Joins the rings since the last strip by quads, and gives them normals from their neighbours. A ring that
 * has shrunk to a point keeps the normal that it has. */
static void end_strip(Sweep *sweep) {
    Skin *skin = sweep->skin;
    uint32_t sides = (uint32_t)sweep->sides;
    for (uint32_t ring = (uint32_t)sweep->strip_start; ring < skin->vertex_count; ring += sides) {
        uint32_t behind = ring > sweep->strip_start ? ring - sides : ring;
        uint32_t ahead = ring + sides < skin->vertex_count ? ring + sides : ring;
        SkinVertex *at = skin->vertices;
        for (uint32_t side = 0, before = sides - 1; side < sides; before = side++) {
            uint32_t after = side + 1 == sides ? 0 : side + 1;
            Triple normal = triple_cross(triple_sub(at[ring + after].point, at[ring + before].point),
                                         triple_sub(at[ahead + side].point, at[behind + side].point));
            at[ring + side].normal = narrow(unit_or(normal, widen(at[ring + side].normal)));
            if (ahead != ring) {
                skin->quads[skin->quad_count++] =
                    (Quad){{ring + side, ring + after, ahead + after, ahead + side}};
            }
        }
    }
    sweep->strip_start = skin->vertex_count;
}

static void add_rings(Sweep *sweep) {
    size_t last = last_station(sweep);
    Outline outline = outline_at(sweep, 0, 0);
    for (int ring = CAP_RINGS; ring > 0; ring--) {
        add_ring(sweep, 0, outline, -M_PI / 2 * ring / CAP_RINGS);
    }
    for (size_t i = 0; i <= last; i++) {
        double t;
        size_t knot = knot_before(sweep, i, &t);
        outline = outline_at(sweep, knot, t);
        if (t == 0 && knot > 0 && is_arrow(sweep, knot)) { /* the flat back of the arrowhead */
            Outline shaft = outline_of(sweep, SECTION_STRAND);
            add_ring(sweep, i, shaft, 0);
            end_strip(sweep);
            add_ring(sweep, i, shaft, 0);
            add_ring(sweep, i, outline, 0);
            end_strip(sweep);
        }
        add_ring(sweep, i, outline, 0);
    }
    for (int ring = 1; ring <= CAP_RINGS; ring++) {
        add_ring(sweep, last, outline, M_PI / 2 * ring / CAP_RINGS);
    }
    end_strip(sweep);
}

bool ribbon_sweep(Skin *skin, const Knot *knots, size_t count, const RibbonLook *look, orbray_error *error) {
    Sweep sweep = {.skin = skin,
                   .knots = knots,
                   .count = count,
                   .look = look,
                   .steps = DETAILS[look->detail].steps,
                   .sides = 2 * (DETAILS[look->detail].on_rim + DETAILS[look->detail].on_flat),
                   .strip_start = skin->vertex_count};
    size_t most = (last_station(&sweep) + 1 + 2 * count + (size_t)2 * CAP_RINGS) * (size_t)sweep.sides;
    bool ok = skin_reserve(skin, most, most, error) &&
              (sweep.slopes = array_new(count, sizeof(Triple), error)) &&
              (sweep.angles = array_new(count, sizeof(double), error)) &&
              (sweep.scratch = array_new(count, sizeof(double), error)) &&
              (sweep.stations = array_new(last_station(&sweep) + 1, sizeof(Station), error));
    if (ok) {
        lay_out_section(&sweep, DETAILS[look->detail].on_rim, DETAILS[look->detail].on_flat);
        find_slopes(&sweep);
        find_stations(&sweep);
        find_angles(&sweep);
        add_rings(&sweep);
    }
    free(sweep.slopes);
    free(sweep.angles);
    free(sweep.scratch);
    free(sweep.stations);
    return ok;
}
