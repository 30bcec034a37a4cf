/* Around each point, the faces between two creases form a fan, and share one normal. It is the mean of
 * theirs, weighted by their angles at the point (Thurmer and Wuthrich, 1998). A face counts for much less if
 * it belongs to a far smaller flat region than another, so a wall stays flat up to the fillet at its edge. */
#include "represent/normals.h"

#include <float.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"

#define CREASE_COSINE 0.77f     /* just under 40 degrees */
#define FLAT_DIFFERENCE 1e-6f   /* between the unit normals of one flat region, squared: 0.06 degrees */
#define FULL_WEIGHT_SHARE 0.33f /* of the fan's largest region. Below it, the weight falls as the cube */

enum { SMOOTH_EDGE = 1, FLAT_EDGE = 8, IN_REGION = 64 }; /* the first two are shifted by the edge's number */
enum { COMPARED_COPIES = 8 };

typedef struct Facet {
    Vec3 normal;
    float area; /* of its flat region, once those are found */
} Facet;

typedef struct Smoothing {
    Triangles *triangles;
    float least_cosine;
    Facet *facets; /* by face, as are the next two */
    uint8_t *flags;
    uint32_t (*corner_normals)[3]; /* NO_NORMAL until the corner's fan is done */
    bool *is_creased;              /* by point */
} Smoothing;

static void measure_facets(void *context, size_t begin, size_t end) {
    const Smoothing *smoothing = context;
    const Triangles *triangles = smoothing->triangles;
    for (size_t i = begin; i < end; i++) {
        if (!face_is_dropped(triangles->faces[i])) {
            Triple normal = face_cross(triangles->points, triangles->faces[i]);
            double length = sqrt(triple_dot(normal, normal));
            smoothing->facets[i] = (Facet){narrow(triple_scale(normal, 1 / length)), (float)length + FLT_MIN};
        }
    }
}

static void classify_edges(void *context, size_t begin, size_t end) {
    const Smoothing *smoothing = context;
    for (size_t i = begin; i < end; i++) {
        int flags = 0;
        for (int k = 0; k < 3; k++) {
            uint32_t other = smoothing->triangles->neighbors[i].across[k];
            if (other != NO_FACE && edge_is_consistent(smoothing->triangles, i, k)) {
                Vec3 difference = sub(smoothing->facets[i].normal, smoothing->facets[other].normal);
                float apart = dot(difference, difference);
                flags |= (1.0f - 0.5f * apart > smoothing->least_cosine ? SMOOTH_EDGE << k : 0) |
                         (apart < FLAT_DIFFERENCE ? FLAT_EDGE << k : 0);
            }
        }
        smoothing->flags[i] = (uint8_t)flags;
    }
}

/* `region` has room for all the faces. */
static void measure_regions(const Smoothing *smoothing, uint32_t *region) {
    uint8_t *flags = smoothing->flags;
    for (uint32_t seed = 0; seed < smoothing->triangles->face_count; seed++) {
        if (flags[seed] < FLAT_EDGE || (flags[seed] & IN_REGION)) {
            continue;
        }
        size_t count = 1;
        double area = 0;
        region[0] = seed;
        flags[seed] |= IN_REGION;
        for (size_t i = 0; i < count; i++) {
            area += (double)smoothing->facets[region[i]].area;
            for (int k = 0; k < 3; k++) {
                uint32_t other = smoothing->triangles->neighbors[region[i]].across[k];
                if ((flags[region[i]] & FLAT_EDGE << k) && !(flags[other] & IN_REGION)) {
                    flags[other] |= IN_REGION;
                    region[count++] = other;
                }
            }
        }
        for (size_t i = 0; i < count; i++) {
            smoothing->facets[region[i]].area = (float)fmin(area, FLT_MAX);
        }
    }
}

/* A face of a fan, and the place of the fan's point in it. */
typedef struct Corner {
    uint32_t face;
    int place;
} Corner;

/* Steps to the next face around the point, or the one before. It fails at a crease, and on coming to `stop`.
 */
static bool step_around(const Smoothing *smoothing, Corner *corner, bool is_forward, uint32_t stop) {
    const Triangles *triangles = smoothing->triangles;
    int edge = is_forward ? corner->place : previous_corner(corner->place);
    uint32_t other = triangles->neighbors[corner->face].across[edge];
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): a fan's faces all hold its point.
    if (!(smoothing->flags[corner->face] & SMOOTH_EDGE << edge) || other == stop) {
        return false;
    }
    uint32_t point = triangles->faces[corner->face].rows[corner->place];
    *corner = (Corner){other, face_corner(triangles->faces[other], point)};
    return true;
}

static float corner_angle(const Triangles *triangles, Corner corner) {
    const uint32_t *rows = triangles->faces[corner.face].rows;
    Triple point = widen(triangles->points[rows[corner.place]]);
    Triple a = triple_sub(widen(triangles->points[rows[next_corner(corner.place)]]), point);
    Triple b = triple_sub(widen(triangles->points[rows[previous_corner(corner.place)]]), point);
    float cosine = (float)(triple_dot(a, b) / sqrt(triple_dot(a, a) * triple_dot(b, b)));
    return acosf(lesser(greater(cosine, -1.0f), 1.0f)) + 1e-4f;
}

/* The faces at the tip of a cone lean far from their mean, and keep their own normals. Returns whether any
 * did. */
static bool smooth_fan(const Smoothing *smoothing, Corner any) {
    const Facet *facets = smoothing->facets;
    Corner first = any;
    float largest_area = facets[any.face].area;
    while (step_around(smoothing, &first, false, any.face)) {
        largest_area = greater(facets[first.face].area, largest_area);
    }
    for (Corner at = any; step_around(smoothing, &at, true, first.face);) {
        largest_area = greater(facets[at.face].area, largest_area);
    }
    Vec3 sum = splat(0.0f);
    Corner at = first;
    do {
        float share = lesser(facets[at.face].area / largest_area / FULL_WEIGHT_SHARE, 1.0f);
        sum = along(sum, facets[at.face].normal,
                    share * share * share * corner_angle(smoothing->triangles, at));
    } while (step_around(smoothing, &at, true, first.face));

    uint32_t mean = normal_pack(widen(sum));
    float least = smoothing->least_cosine * sqrtf(dot(sum, sum));
    bool any_leans = false;
    at = first;
    do {
        bool leans = mean == NO_NORMAL || dot(facets[at.face].normal, sum) < least;
        smoothing->corner_normals[at.face][at.place] =
            leans ? normal_pack(widen(facets[at.face].normal)) : mean;
        any_leans = any_leans || leans;
    } while (step_around(smoothing, &at, true, first.face));
    return any_leans;
}

/* The point itself takes the normal of its first face. */
static void smooth_points(void *context, size_t begin, size_t end) {
    const Smoothing *smoothing = context;
    const Triangles *triangles = smoothing->triangles;
    for (uint32_t point = (uint32_t)begin; point < end; point++) {
        uint32_t *normal = &triangles->normals[point];
        uint32_t stop = *normal == NO_NORMAL ? triangles->incident_start[point + 1] : 0;
        for (uint32_t i = triangles->incident_start[point]; i < stop; i++) {
            Corner corner = {triangles->incident[i],
                             face_corner(triangles->faces[triangles->incident[i]], point)};
            if (smoothing->corner_normals[corner.face][corner.place] == NO_NORMAL) {
                smoothing->is_creased[point] = smooth_fan(smoothing, corner) || *normal != NO_NORMAL;
                *normal =
                    *normal != NO_NORMAL ? *normal : smoothing->corner_normals[corner.face][corner.place];
            }
        }
    }
}

/* Gives each face at a creased point a copy of it that has the face's normal. The arrays have room. */
static void copy_point(const Smoothing *smoothing, uint32_t point) {
    Triangles *triangles = smoothing->triangles;
    size_t first_copy = triangles->point_count;
    for (uint32_t i = triangles->incident_start[point]; i < triangles->incident_start[point + 1]; i++) {
        Face *face = &triangles->faces[triangles->incident[i]];
        int place = face_corner(*face, point);
        uint32_t normal = smoothing->corner_normals[triangles->incident[i]][place];
        if (normal == triangles->normals[point]) {
            continue;
        }
        size_t count = triangles->point_count;
        size_t copy = count - first_copy > COMPARED_COPIES ? count - COMPARED_COPIES : first_copy;
        while (copy < count && triangles->normals[copy] != normal) {
            copy++;
        }
        if (copy == count) {
            triangles->points[copy] = triangles->points[point];
            triangles->normals[copy] = normal;
            triangles->originals[triangles->copy_count++] = point;
            triangles->point_count++;
        }
        face->rows[place] = (uint32_t)copy;
    }
}

static bool split_creases(const Smoothing *smoothing, orbray_error *error) {
    Triangles *triangles = smoothing->triangles;
    size_t count = triangles->point_count;
    size_t most_copies = 0;
    for (size_t point = 0; point < count; point++) {
        most_copies += smoothing->is_creased[point]
                           ? triangles->incident_start[point + 1] - triangles->incident_start[point] - 1
                           : 0;
    }
    size_t capacities[2] = {count, count};
    if (!array_reserve(&triangles->points, &capacities[0], count + most_copies, sizeof(Vec3), error) ||
        !array_reserve(&triangles->normals, &capacities[1], count + most_copies, sizeof(uint32_t), error) ||
        !(triangles->originals = array_new(most_copies, sizeof(uint32_t), error))) {
        return false;
    }
    for (uint32_t point = 0; point < count; point++) {
        if (smoothing->is_creased[point]) {
            copy_point(smoothing, point);
        }
    }
    return true;
}

bool normals_complete(Triangles *triangles, bool keeps_creases, orbray_error *error) {
    size_t count = triangles->face_count;
    Smoothing smoothing = {.triangles = triangles, .least_cosine = keeps_creases ? CREASE_COSINE : -2.0f};
    uint32_t *region = NULL;
    bool ok = triangles_link(triangles, error) &&
              (smoothing.facets = array_new(count, sizeof(Facet), error)) &&
              (smoothing.flags = array_new(count, 1, error)) &&
              (smoothing.corner_normals = array_zeroed(count, sizeof *smoothing.corner_normals, error)) &&
              (smoothing.is_creased = array_zeroed(triangles->point_count, sizeof(bool), error)) &&
              (region = array_new(count, sizeof *region, error));
    if (ok) {
        parallel_for(triangles->threads, count, FACES_PER_TASK, measure_facets, &smoothing);
        parallel_for(triangles->threads, count, FACES_PER_TASK, classify_edges, &smoothing);
        measure_regions(&smoothing, region);
        parallel_for(triangles->threads, triangles->point_count, 1 << 14, smooth_points, &smoothing);
        ok = split_creases(&smoothing, error);
    }
    free(region);
    free(smoothing.facets);
    free(smoothing.flags);
    free(smoothing.corner_normals);
    free(smoothing.is_creased);
    return ok;
}
