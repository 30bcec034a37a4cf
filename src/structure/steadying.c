#include "structure/steadying.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/superposition.h"
#include "expression/expression.h"
#include "model/cell.h"
#include "model/orientation.h"
#include "structure/computed_columns.h"
#include "structure/matching.h"
#include "structure/molecules.h"
#include "structure/overlay.h"

/* The length of the mean of a selection's places around a periodic axis, taken as points on a unit circle.
 * Below this it fills the axis, as a membrane does two, and has no centre along it. A ball as wide as four
 * fifths of the cell has 0.5. */
#define LEAST_BUNCHING 0.15

typedef struct Steadying {
    Particles *frame;
    LayerSettings settings;
    Layer layer;
    Triple *points;   /* the centres, as they are being moved */
    uint32_t *groups; /* see molecules.h */
    int threads;
} Steadying;

static bool is_chosen(const Column *truth, size_t row) {
    return fabs(column_value(truth, row)) > 0;
}

static bool store_points(Steadying *steadying, orbray_error *error) {
    bool ok = particles_set_centers(steadying->frame, steadying->points, error);
    layer_use(&steadying->layer, steadying->frame);
    return ok;
}

/* The expression may name a computed column, such as ss. */
static bool choose_rows(const Steadying *steadying, const char *key, char *text, Column *truth,
                        orbray_error *error) {
    LayerSettings settings = steadying->settings;
    settings.style = STYLE_SPACEFILL;
    settings.select = text;
    settings.color_by = settings.type_by = settings.material_by = settings.radius.column = NULL;
    Layer layer = {.settings = &settings};
    layer_use(&layer, steadying->frame);
    bool computes = computed_columns_wanted(&layer);
    bool ok = !computes || particles_copy(&layer.own, steadying->frame, error);
    if (ok && computes) {
        layer_use(&layer, &layer.own);
        ok = computed_columns_add(&layer, steadying->threads, error);
    }
    ok = ok && expression_evaluate((Formula){text, key, layer_place(&layer)}, layer.particles,
                                   steadying->threads, truth, error);
    layer_free(&layer);
    return ok;
}

/* In a tilted cell, the short way along each axis is not always the shortest of all. */
static Triple shortest_way(const Lattice *lattice, Triple step) {
    Triple rounded = lattice_short_way(lattice, step);
    Triple best = rounded;
    for (int image = 0; image < 27; image++) {
        Triple other = rounded;
        for (int axis = 0, rest = image; axis < 3; axis++, rest /= 3) {
            other = triple_along(other, lattice->vectors[axis], lattice->periodic[axis] ? rest % 3 - 1 : 0);
        }
        best = triple_dot(other, other) < triple_dot(best, best) ? other : best;
    }
    return best;
}

/* Moves each group to the image whose centre lies in a cell about `middle`. A molecule's solvent goes to the
 * very nearest image, so that it surrounds the solute in a dodecahedron too. */
static bool gather_around(Steadying *steadying, Triple middle, orbray_error *error) {
    const Particles *frame = steadying->frame;
    Lattice lattice = lattice_of(&frame->cell);
    bool is_compact = !steadying->settings.wrap && particles_labels(frame, "residue");
    Triple *shifts = groups_find_centers(steadying->points, steadying->groups, frame->count, error);
    if (!shifts) {
        return false;
    }
    for (size_t row = 0; row < frame->count; row++) {
        if (steadying->groups[row] == row) {
            Triple step = triple_sub(shifts[row], middle);
            shifts[row] = triple_sub(
                is_compact ? shortest_way(&lattice, step) : lattice_short_way(&lattice, step), step);
        }
    }
    for (size_t row = 0; row < frame->count; row++) {
        steadying->points[row] = triple_along(steadying->points[row], shifts[steadying->groups[row]], 1);
    }
    steadying->frame->is_unwrapped = false;
    free(shifts);
    return true;
}

static Triple middle_of(const Lattice *lattice) {
    return lattice_shift(lattice, lattice->origin, triple(0.5, 0.5, 0.5), 1);
}

/* The point, moved along one of the cell's axes until it is level with `level`. */
static Triple level_with(const Lattice *lattice, int axis, Triple point, Triple level) {
    return triple_along(point, lattice->vectors[axis],
                        triple_dot(triple_sub(level, point), lattice->duals[axis]));
}

/* The centre of points that may lie on both sides of a wall. Their mean on a circle (Bai and Breen 2008,
 * "Calculating center of mass in an unbounded 2D environment") tells which images belong together. */
static Triple periodic_center(const Lattice *lattice, const Triple *points, size_t count, Triple mean) {
    for (int axis = 0; axis < 3; axis++) {
        if (!lattice->periodic[axis]) {
            continue;
        }
        double cosines = 0;
        double sines = 0;
        for (size_t i = 0; i < count; i++) {
            double angle = 2 * M_PI * triple_dot(triple_sub(points[i], mean), lattice->duals[axis]);
            cosines += cos(angle);
            sines += sin(angle);
        }
        if (hypot(cosines, sines) < LEAST_BUNCHING * (double)count) {
            mean = level_with(lattice, axis, mean, middle_of(lattice));
            continue;
        }
        double rough = atan2(sines, cosines) / (2 * M_PI);
        double rest = 0;
        for (size_t i = 0; i < count; i++) {
            rest += remainder(triple_dot(triple_sub(points[i], mean), lattice->duals[axis]) - rough, 1);
        }
        mean = triple_along(mean, lattice->vectors[axis], rough + rest / (double)count);
    }
    return mean;
}

/* A selection that is empty in a later frame has its centre in the middle of the cell. */
static bool find_center(const Steadying *steadying, const Reference *reference, Triple *center,
                        orbray_error *error) {
    const Particles *frame = steadying->frame;
    Lattice lattice = lattice_of(&frame->cell);
    Column truth = {0};
    Triple *chosen = array_new(frame->count, sizeof *chosen, error);
    bool ok = chosen && choose_rows(steadying, "center", steadying->settings.center, &truth, error);
    size_t count = 0;
    uint32_t group = 0;
    bool is_one_group = true;
    *center = frame->cell.present ? middle_of(&lattice) : reference->middle;
    for (size_t row = 0; ok && row < frame->count; row++) {
        if (is_chosen(&truth, row)) {
            is_one_group = is_one_group && (count == 0 || steadying->groups[row] == group);
            group = steadying->groups[row];
            chosen[count++] = steadying->points[row];
            *center = triple_along(*center, triple_sub(steadying->points[row], *center), 1 / (double)count);
        }
    }
    if (ok && !is_one_group) {
        *center = periodic_center(&lattice, chosen, count, *center);
    }
    column_free(&truth);
    free(chosen);
    return ok &&
           (count > 0 || reference->has_first ||
            fail_at(error, layer_place(&steadying->layer), "center matches none of the %zu particles: %s",
                    frame->count, steadying->settings.center));
}

static void move_rigidly(Steadying *steadying, const Affine *map) {
    Cell *cell = &steadying->frame->cell;
    for (size_t row = 0; row < steadying->frame->count; row++) {
        steadying->points[row] = affine_point(map, steadying->points[row]);
    }
    memcpy(cell->origin, affine_point(map, triple_from(cell->origin)).at, sizeof cell->origin);
    for (int axis = 0; axis < 3; axis++) {
        memcpy(cell->vectors[axis], affine_vector(map, triple_from(cell->vectors[axis])).at, sizeof(Triple));
    }
}

/* The cell slides along its periodic axes until the selection is in its middle. Then the two move together to
 * where that middle is in the first frame, so a cell that breathes does not shake the picture. */
static bool center_frame(Steadying *steadying, Reference *reference, orbray_error *error) {
    Cell *cell = &steadying->frame->cell;
    Lattice lattice = lattice_of(cell);
    Triple center;
    if (!find_center(steadying, reference, &center, error) || !gather_around(steadying, center, error)) {
        return false;
    }
    Triple middle = center;
    for (int axis = 0; axis < 3; axis++) {
        middle = lattice.periodic[axis] ? level_with(&lattice, axis, middle, middle_of(&lattice)) : middle;
    }
    memcpy(cell->origin, triple_along(lattice.origin, triple_sub(center, middle), 1).at, sizeof cell->origin);
    reference->middle = reference->has_first ? reference->middle : middle;
    Affine map = affine_identity();
    map.shift = triple_sub(reference->middle, center);
    move_rigidly(steadying, &map);
    return true;
}

/* Velocities, forces, dipoles and normals turn with the frame. */
static bool turn_vectors(Particles *frame, const Affine *map, orbray_error *error) {
    static const char *const STEMS[] = {"v", "f", "mu", "n", "omega", "velocity_", "force_", "forces_"};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(STEMS); i++) {
        const Column *columns[3];
        if (!particles_find_vector(frame, STEMS[i], "", columns)) {
            continue;
        }
        Triple *vectors = array_new(frame->count, sizeof *vectors, error);
        for (size_t row = 0; vectors && row < frame->count; row++) {
            vectors[row] = affine_vector(map, columns_triple(columns, row));
        }
        ok = vectors && particles_set_vector(frame, STEMS[i], vectors, COLUMN_F64, error);
        free(vectors);
    }
    return ok;
}

static bool refuse_few(const Steadying *steadying, size_t count, const char *where, orbray_error *error) {
    return count >= 3 || fail_at(error, layer_place(&steadying->layer),
                                 "align needs three particles, and %s has %zu of: %s", where, count,
                                 steadying->settings.align);
}

static bool choose_fitted(const Steadying *steadying, Reference *reference, orbray_error *error) {
    column_free(&reference->fitted);
    bool ok = choose_rows(steadying, "align", steadying->settings.align, &reference->fitted, error);
    size_t count = 0;
    for (size_t row = 0; ok && row < steadying->frame->count; row++) {
        count += is_chosen(&reference->fitted, row);
    }
    return ok && refuse_few(steadying, count, "the first frame", error);
}

static bool align_frame(Steadying *steadying, const Reference *reference, orbray_error *error) {
    const Particles *first = &reference->first;
    const Column *axes[3];
    particles_find_vector(first, "", "", axes);
    Matching matching = {0};
    Triple *from = array_new(first->count, sizeof *from, error);
    Triple *onto = array_new(first->count, sizeof *onto, error);
    bool ok = from && onto && matching_with(&matching, steadying->frame, first, "align", error);
    size_t count = 0;
    for (size_t row = 0; ok && row < first->count; row++) {
        if (is_chosen(&reference->fitted, row) && matching.partners[1][row] != NO_PARTNER) {
            from[count] = steadying->points[matching.partners[1][row]];
            onto[count++] = columns_triple(axes, row);
        }
    }
    ok = ok && refuse_few(steadying, count, "a later frame", error);
    if (ok) {
        Affine map = superposition(from, onto, count);
        move_rigidly(steadying, &map);
        ok = turn_vectors(steadying->frame, &map, error) &&
             orientation_turn(steadying->frame, steadying->settings.orientation, &map, error);
    }
    matching_free(&matching);
    free(from);
    free(onto);
    return ok;
}

static bool make_whole(Steadying *steadying, orbray_error *error) {
    Lattice lattice = lattice_of(&steadying->frame->cell);
    if (!lattice.periodic[0] && !lattice.periodic[1] && !lattice.periodic[2]) {
        return fail_at(error, layer_place(&steadying->layer),
                       "whole needs a periodic cell, and the data has none");
    }
    return molecules_mend(&steadying->layer, steadying->points, steadying->groups, error) &&
           (!steadying->settings.wrap || gather_around(steadying, middle_of(&lattice), error));
}

bool frame_steady(Particles *frame, const LayerSettings *settings, Reference *reference, int threads,
                  orbray_error *error) {
    if (!settings->whole && !settings->center && !settings->align) {
        return true;
    }
    Steadying steadying = {frame, *settings, .points = array_new(frame->count, sizeof(Triple), error),
                           .groups = array_new(frame->count, sizeof(uint32_t), error), .threads = threads};
    steadying.layer.settings = &steadying.settings;
    layer_use(&steadying.layer, frame);
    bool ok = steadying.points && steadying.groups;
    for (uint32_t row = 0; ok && row < frame->count; row++) {
        steadying.points[row] = layer_center(&steadying.layer, row);
        steadying.groups[row] = row;
    }
    ok = ok && (!settings->whole || (make_whole(&steadying, error) && store_points(&steadying, error))) &&
         (!settings->center ||
          (center_frame(&steadying, reference, error) && store_points(&steadying, error)));
    if (ok && settings->align) {
        ok = reference->has_first
                 ? align_frame(&steadying, reference, error) && store_points(&steadying, error)
                 : choose_fitted(&steadying, reference, error);
    }
    free(steadying.points);
    free(steadying.groups);
    return ok;
}
