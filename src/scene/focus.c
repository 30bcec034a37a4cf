#include "scene/focus.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/quantile.h"
#include "base/rounding.h"
#include "scene/framing.h"
#include "structure/marks.h"

/* In angstrom. */
#define ATOM_ROOM 1.2 /* the least radius that an atom is framed with */
#define HIDING 1.5    /* two atoms overlap in the picture when they are nearer than this */

/* What an overlap costs a view. Between two atoms of the surroundings it costs 1. */
#define COST_OF_COVERING 6.0  /* another atom in front of a fitted one */
#define COST_WITHIN 3.0       /* two fitted atoms */
#define COST_BEHIND 2.0       /* another atom behind a fitted one */
#define COST_ON_DASHES 10.0   /* an atom in front of dashes or behind them */
#define COST_OF_INTRUDING 3.0 /* a stick from elsewhere that shows in the frame */
#define COST_OF_END_ON 60.0   /* dashes that point at the viewer */

enum {
    VIEWS_TRIED = 600,
    FITTED_SAMPLE = 80,
    SURROUNDING_SAMPLE = 160,
    DASH_SAMPLE = 64,
    OTHER_SAMPLE = 100
};

static bool add_sphere(Focus *focus, const Space *space, Triple center, double radius, orbray_error *error) {
    Triple at = space_enter(space, center);
    if (!(triple_length(at) + radius / space->unit < SPACE_REACH)) {
        return true;
    }
    if (!array_reserve(&focus->spheres, &focus->capacity, focus->count + 1, sizeof(Sphere), error)) {
        return false;
    }
    focus->spheres[focus->count++] = (Sphere){narrow(at), (float)(radius / space->unit)};
    return true;
}

static bool is_fitted(const Atom *atom) {
    return layer_marked(atom->layer, atom->row, MARK_FITTED);
}

bool focus_find(Focus *focus, const Layers *layers, const Pocket *pocket, const Space *space,
                orbray_error *error) {
    double least = ATOM_ROOM * pocket->angstrom;
    bool ok = true;
    for (size_t i = 0; ok && i < pocket->count; i++) {
        const Atom *atom = &pocket->atoms[i];
        ok = !is_fitted(atom) ||
             add_sphere(focus, space, layer_position(atom->layer, atom->row), least, error);
    }
    for (const Layer *layer = layers->items; layer < layers->items + layers->count; layer++) {
        for (size_t row = 0; ok && !pocket_takes(layer) && row < layer->count; row++) {
            ok = !layer_marked(layer, row, MARK_FITTED) ||
                 add_sphere(focus, space, layer_position(layer, row),
                            fmax(layer_radius(layer, row) * layer->scale, least), error);
        }
    }
    focus->fitted = focus->count;
    for (size_t i = 0; ok && focus->fitted && i < pocket->count; i++) {
        const Atom *atom = &pocket->atoms[i];
        ok = !atom->is_framed || !(atom->is_stick || layer_marked(atom->layer, atom->row, MARK_BINDS)) ||
             is_fitted(atom) ||
             add_sphere(focus, space, layer_position(atom->layer, atom->row), least, error);
    }
    return ok;
}

/* A sample of the focus, in angstrom from its first sphere. */
typedef struct Sample {
    Triple points[FITTED_SAMPLE + SURROUNDING_SAMPLE];
    size_t fitted, count;
    Triple dashes[DASH_SAMPLE]; /* the directions of those in the focus */
    Triple middles[DASH_SAMPLE];
    size_t dash_count;
    Triple others[OTHER_SAMPLE]; /* the sticks that are not framed, from the middle of the points */
    size_t other_count;
    double radius; /* of the points about their middle */
} Sample;

static Triple middle_of(const Triple *points, size_t count) {
    Triple middle = triple(0, 0, 0);
    for (size_t i = 0; i < count; i++) {
        middle = triple_along(middle, points[i], 1 / (double)count);
    }
    return middle;
}

static void take_sample(Sample *sample, const Focus *focus, const Pocket *pocket, const Space *space) {
    Triple origin = widen(focus->spheres->center);
    double factor = space->unit / pocket->angstrom;
    size_t around = sample_size(focus->count - focus->fitted, SURROUNDING_SAMPLE);
    sample->fitted = sample_size(focus->fitted, FITTED_SAMPLE);
    sample->count = sample->fitted + around;
    for (size_t i = 0; i < sample->count; i++) {
        size_t index = i < sample->fitted ? sample_index(i, sample->fitted, focus->fitted)
                                          : focus->fitted + sample_index(i - sample->fitted, around,
                                                                         focus->count - focus->fitted);
        sample->points[i] = triple_scale(triple_sub(widen(focus->spheres[index].center), origin), factor);
    }
    sample->dash_count = 0;
    for (size_t i = 0; i < pocket->dash_count && sample->dash_count < DASH_SAMPLE; i++) {
        const Triple *ends = pocket->dashes[i].ends;
        Triple end = triple_scale(triple_sub(space_enter(space, ends[0]), origin), factor);
        bool is_near = false;
        for (size_t k = 0; k < sample->fitted; k++) {
            is_near = is_near || triple_length(triple_sub(end, sample->points[k])) < SURROUNDINGS;
        }
        sample->dashes[sample->dash_count] = triple_unit(triple_sub(ends[1], ends[0]));
        sample->middles[sample->dash_count] =
            triple_along(end, triple_sub(ends[1], ends[0]), 0.5 / pocket->angstrom);
        sample->dash_count += is_near;
    }
}

static bool is_other_stick(const Atom *atom) {
    return atom->is_stick && !atom->is_framed;
}

static void sample_others(Sample *sample, const Focus *focus, const Pocket *pocket, const Space *space) {
    Triple middle = middle_of(sample->points, sample->count);
    sample->radius = 0;
    for (size_t i = 0; i < sample->count; i++) {
        sample->radius = fmax(sample->radius, triple_length(triple_sub(sample->points[i], middle)));
    }
    middle = triple_along(middle, space_leave(space, widen(focus->spheres->center)), 1 / pocket->angstrom);
    size_t count = 0;
    for (size_t i = 0; i < pocket->count; i++) {
        count += is_other_stick(&pocket->atoms[i]);
    }
    sample->other_count = 0;
    for (size_t i = 0, seen = 0; i < pocket->count; i++) {
        if (is_other_stick(&pocket->atoms[i]) && seen++ % (count / OTHER_SAMPLE + 1) == 0) {
            sample->others[sample->other_count++] = triple_sub(pocket->points[i], middle);
        }
    }
}

/* Fills in the points as they are seen: across, up and into the picture. */
static void project(const Sample *sample, Axes axes, Triple *seen) {
    for (size_t i = 0; i < sample->count; i++) {
        seen[i] = triple(triple_dot(sample->points[i], axes.right),
                         triple_dot(sample->points[i], axes.forward), triple_dot(sample->points[i], axes.up));
    }
}

static double cost_of_view(const Sample *sample, Triple forward) {
    Triple seen[COUNT_OF(sample->points)];
    double cost = 0;
    project(sample, axes_around(forward), seen);
    for (size_t i = 0; i < sample->count; i++) {
        for (size_t k = i + 1; k < sample->count; k++) {
            double across = seen[k].x - seen[i].x;
            double up = seen[k].y - seen[i].y;
            double overlap = 1 - (across * across + up * up) / (HIDING * HIDING);
            if (overlap > 0) {
                cost += overlap * (k < sample->fitted      ? COST_WITHIN
                                   : i >= sample->fitted   ? 1
                                   : seen[k].z < seen[i].z ? COST_OF_COVERING
                                                           : COST_BEHIND);
            }
        }
    }
    for (size_t i = 0; i < sample->dash_count; i++) {
        cost += COST_OF_END_ON * pow(triple_dot(sample->dashes[i], forward), 4);
        for (size_t k = 0; k < sample->count; k++) {
            Triple out = triple_sub(sample->points[k], sample->middles[i]);
            double depth = triple_dot(out, forward);
            cost += COST_ON_DASHES * fmax(1 - (triple_dot(out, out) - depth * depth) / (HIDING * HIDING), 0);
        }
    }
    for (size_t i = 0; i < sample->other_count; i++) {
        double aside = triple_length(triple_cross(sample->others[i], forward));
        cost += COST_OF_INTRUDING * fmin(fmax(1.5 - aside / (sample->radius + ATOM_ROOM), 0), 1);
    }
    return cost;
}

/* The views are spread evenly, along a Fibonacci spiral. */
static Triple clearest_view(const Sample *sample) {
    Triple best = triple(0, 1, 0);
    double least = INFINITY;
    for (int i = 0; i < VIEWS_TRIED; i++) {
        double height = 1 - (2.0 * i + 1) / VIEWS_TRIED;
        double angle = i * M_PI * (3 - sqrt(5));
        double radius = sqrt(1 - height * height);
        Triple forward = triple(radius * cos(angle), height, radius * sin(angle));
        double cost = cost_of_view(sample, forward);
        best = cost < least ? forward : best;
        least = fmin(cost, least);
    }
    return best;
}

/* The direction in the picture along which the sample spreads least. */
static Triple narrowest_way(const Sample *sample, Triple forward) {
    Axes axes = axes_around(forward);
    Triple seen[COUNT_OF(sample->points)];
    double wider = 0;
    double skew = 0;
    project(sample, axes, seen);
    Triple mean = middle_of(seen, sample->count);
    for (size_t i = 0; i < sample->count; i++) {
        Triple out = triple_sub(seen[i], mean);
        wider += out.x * out.x - out.y * out.y;
        skew += 2 * out.x * out.y;
    }
    double angle = 0.5 * atan2(skew, wider);
    return triple_along(triple_scale(axes.right, -sin(angle)), axes.forward, cos(angle));
}

void focus_choose_view(const Focus *focus, const Pocket *pocket, const Space *space, Settings *settings) {
    CameraSettings *camera = &settings->camera;
    if (is_set(camera->view[0]) || is_set(camera->position.x) || !pocket->count) {
        return;
    }
    Sample sample;
    take_sample(&sample, focus, pocket, space);
    sample_others(&sample, focus, pocket, space);
    Triple forward = clearest_view(&sample);
    if (!is_set(settings->up.x)) {
        Triple up = narrowest_way(&sample, forward);
        for (int axis = 0; axis < 3; axis++) {
            settings->up.at[axis] = round_at(up.at[axis], 0.01, round);
        }
    }
    view_toward(forward, settings->up, camera->view);
    camera->view[0] = round(camera->view[0]) + 0.0;
    camera->view[1] = round(camera->view[1]) + 0.0;
}

Triple focus_forward(const Focus *focus, const Space *space, const Settings *settings) {
    const CameraSettings *camera = &settings->camera;
    Triple picture_up;
    if (!is_set(camera->position.x)) {
        return view_forward(camera->view, settings->up, &picture_up);
    }
    Triple middle = triple(0, 0, 0);
    for (size_t i = 0; i < focus->count; i++) {
        middle = triple_along(middle, widen(focus->spheres[i].center), 1 / (double)focus->count);
    }
    Triple forward = triple_sub(is_set(camera->look_at.x) ? camera->look_at : space_leave(space, middle),
                                camera->position);
    return triple_length(forward) > 0 ? triple_unit(forward) : triple(0, 1, 0);
}
