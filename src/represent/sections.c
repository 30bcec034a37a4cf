/* A plane meets a closed surface in closed outlines. A sweep across the plane fills them with trapezoids, by
 * the even-odd rule, so a cavity stays open. The tracer trims the surface itself, and each face by the other
 * cuts. */
#include "represent/sections.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "structure/point_grid.h"

#define SUNK                                                                                                 \
    0.02          /* in steps. A face lies so far under its cut, so that the cut faces of sticks show on it  \
                   */
#define PIECE 1.5 /* in steps: the most that a trapezoid spans, so that colours can vary */
#define FARTHEST_BALL 3.0 /* in radii, from any point inside a surface */

/* A piece of an outline. u runs along the plane's `right`, and v along its `forward`. */
typedef struct Segment {
    double u[2], v[2];       /* v ascends */
    double order;            /* u, in the middle of the strip that the sweep is at */
    double since;            /* the v at which the trapezoid to its right began */
    struct Segment *partner; /* the right side of that trapezoid, or NULL */
} Segment;

typedef struct Section {
    Skin *skin;
    Axes axes; /* `up` points to what is cut away */
    double height, piece;
    Segment *segments;
    size_t count, capacity;
} Section;

static double height_of(const Section *section, uint32_t vertex) {
    return triple_dot(section->skin->vertices[vertex].point, section->axes.up) - section->height;
}

/* An edge is followed from its lower end, so both of its triangles find the very same point. */
static bool add_segment(Section *section, const uint32_t corners[3], orbray_error *error) {
    const SkinVertex *vertices = section->skin->vertices;
    double heights[3];
    Triple ends[2];
    int found = 0;
    for (int i = 0; i < 3; i++) {
        heights[i] = height_of(section, corners[i]);
    }
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3, low = heights[i] > 0 ? next : i, high = i + next - low;
        if ((heights[i] > 0) != (heights[next] > 0) && found < 2) {
            Triple from = vertices[corners[low]].point;
            ends[found++] = triple_along(from, triple_sub(vertices[corners[high]].point, from),
                                         heights[low] / (heights[low] - heights[high]));
        }
    }
    if (found < 2) {
        return true;
    }
    Segment segment = {.partner = NULL};
    bool descends = triple_dot(ends[0], section->axes.forward) > triple_dot(ends[1], section->axes.forward);
    for (int i = 0; i < 2; i++) {
        segment.u[i] = triple_dot(ends[i != descends], section->axes.right);
        segment.v[i] = triple_dot(ends[i != descends], section->axes.forward);
    }
    if (!array_reserve(&section->segments, &section->capacity, section->count + 1, sizeof segment, error)) {
        return false;
    }
    section->segments[section->count] = segment;
    section->count += segment.v[0] < segment.v[1];
    return true;
}

static double u_at(const Segment *segment, double v) {
    return segment->u[0] +
           (segment->u[1] - segment->u[0]) * (v - segment->v[0]) / (segment->v[1] - segment->v[0]);
}

/* Ends the trapezoid to the right of a segment, as a row of quads. */
static bool close_trapezoid(const Section *section, Segment *left, double v, orbray_error *error) {
    const Segment *right = left->partner;
    left->partner = NULL;
    if (!right) {
        return true;
    }
    Skin *skin = section->skin;
    const double levels[2] = {left->since, v};
    size_t pieces = (size_t)(fabs(u_at(right, v) - u_at(left, v)) / section->piece) + 1;
    if (!skin_reserve(skin, 2 * pieces + 2, pieces, error)) {
        return false;
    }
    for (size_t i = 0; i <= pieces; i++) {
        uint32_t next = (uint32_t)skin->vertex_count;
        if (i > 0) {
            skin->quads[skin->quad_count++] = (Quad){{next - 2, next, next + 1, next - 1}};
        }
        for (int k = 0; k < 2; k++) {
            double from = u_at(left, levels[k]);
            double u = from + (u_at(right, levels[k]) - from) * (double)i / (double)pieces;
            Triple point =
                triple_along(triple_scale(section->axes.up, section->height), section->axes.right, u);
            skin->vertices[skin->vertex_count++] = (SkinVertex){
                triple_along(point, section->axes.forward, levels[k]), narrow(section->axes.up), NO_ROW};
        }
    }
    return true;
}

static int by_start(const void *a, const void *b) {
    double first = ((const Segment *)a)->v[0], second = ((const Segment *)b)->v[0];
    return (first > second) - (first < second);
}

/* Puts the segments that cross a strip in order, and begins a trapezoid wherever a pair of them is new. */
static bool pair_up(const Section *section, Segment **open, size_t count, double v, double next,
                    orbray_error *error) {
    for (size_t i = 0; i < count; i++) {
        Segment *segment = open[i];
        segment->order = u_at(segment, (v + next) / 2);
        size_t at = i;
        for (; at > 0 && open[at - 1]->order > segment->order; at--) {
            open[at] = open[at - 1];
        }
        open[at] = segment;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        Segment *partner = i % 2 == 0 && i + 1 < count ? open[i + 1] : NULL;
        if (open[i]->partner != partner) {
            ok = close_trapezoid(section, open[i], v, error);
            open[i]->partner = partner;
            open[i]->since = v;
        }
    }
    return ok;
}

static bool sweep(Section *section, orbray_error *error) {
    Segment *waiting = section->segments, *end = waiting + section->count;
    Segment **open = (Segment **)array_new(section->count, sizeof(Segment *), error);
    size_t count = 0;
    bool ok = open != NULL;
    qsort(waiting, section->count, sizeof(Segment), by_start);
    for (double v = waiting->v[0]; ok && (count > 0 || waiting < end);) {
        while (waiting < end && waiting->v[0] <= v) {
            open[count++] = waiting++;
        }
        double next = waiting < end ? waiting->v[0] : HUGE_VAL;
        size_t kept = 0;
        for (size_t i = 0; ok && i < count; i++) {
            if (open[i]->v[1] <= v) {
                ok = close_trapezoid(section, open[i], v, error);
            } else {
                next = fmin(next, open[i]->v[1]);
                open[kept++] = open[i];
            }
        }
        count = kept;
        ok = ok && pair_up(section, open, count, v, next, error);
        v = next;
    }
    free((void *)open);
    return ok;
}

/* The balls near a plane, which paint the vertices from `first` on. */
typedef struct Painting {
    Skin *skin;
    size_t first;
    const Balls *balls;
    uint32_t *near;
    PointGrid grid;
} Painting;

static void paint_vertices(void *context, size_t begin, size_t end) {
    const Painting *painting = context;
    const Balls *balls = painting->balls;
    for (size_t i = painting->first + begin; i < painting->first + end; i++) {
        SkinVertex *vertex = &painting->skin->vertices[i];
        Triple point = triple_scale(vertex->point, 1 / balls->step);
        uint32_t candidates[MOST_CANDIDATES] = {0};
        double distances[MOST_CANDIDATES];
        size_t count = 0;
        for (Nearby near = nearby(&painting->grid, point); nearby_next(&near);) {
            count -= count == MOST_CANDIDATES;
            size_t at = count++;
            for (; at > 0 && distances[at - 1] > near.squared; at--) {
                distances[at] = distances[at - 1];
                candidates[at] = candidates[at - 1];
            }
            distances[at] = near.squared;
            candidates[at] = painting->near[near.index];
        }
        painting->skin->paints[i] = balls_paint(balls, point, candidates, count ? count : 1, &vertex->row);
    }
}

static bool paint_section(const Section *section, size_t first, Balls balls, orbray_error *error) {
    balls.blur = fmax(balls.blur, 1.5 * PIECE);
    Painting painting = {section->skin, first, &balls, array_new(balls.count, sizeof(uint32_t), error), {0}};
    Triple *centers = painting.near ? array_new(balls.count, sizeof(Triple), error) : NULL;
    double reach = FARTHEST_BALL * balls.largest;
    size_t count = 0;
    for (size_t i = 0; centers && i < balls.count; i++) {
        if (fabs(triple_dot(balls.centers[i], section->axes.up) - section->height / balls.step) < reach) {
            centers[count] = balls.centers[i];
            painting.near[count++] = (uint32_t)i;
        }
    }
    bool ok = centers && point_grid_make(&painting.grid, centers, count, reach, error);
    if (ok) {
        parallel_for(balls.drawing->from->threads, section->skin->vertex_count - first, 4096, paint_vertices,
                     &painting);
    }
    point_grid_free(&painting.grid);
    free(painting.near);
    free(centers);
    return ok;
}

static Section section_of(Skin *skin, const Drawing *drawing, const Cut *cut, double step) {
    const Affine *placement = &drawing->layer->placement;
    const Space *space = drawing->from->space;
    Triple normal = widen(cut->normal), own = triple(0, 0, 0);
    for (int axis = 0; axis < 3; axis++) {
        own = triple_along(own, placement->rows[axis], normal.at[axis]);
    }
    double height =
        (double)cut->distance * space->unit + triple_dot(normal, triple_sub(space->origin, placement->shift));
    return (Section){.skin = skin,
                     .axes = axes_around(own),
                     .height = height / triple_length(own) - SUNK * step,
                     .piece = PIECE * step};
}

bool sections_add(Skin *skin, const Drawing *drawing, double step, const Balls *balls, orbray_error *error) {
    size_t closed = skin->quad_count;
    bool ok = true;
    for (uint32_t k = 0; ok && k < drawing->world->cut_count; k++) {
        Section section = section_of(skin, drawing, &drawing->world->cuts[k], step);
        size_t first = skin->vertex_count;
        for (size_t i = 0; ok && i < closed; i++) {
            const uint32_t *at = skin->quads[i].corners;
            ok = add_segment(&section, at, error) &&
                 add_segment(&section, (uint32_t[]){at[0], at[2], at[3]}, error);
        }
        ok = ok && (section.count == 0 ||
                    (sweep(&section, error) && (!balls || paint_section(&section, first, *balls, error))));
        free(section.segments);
    }
    return ok;
}
