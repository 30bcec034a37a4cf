/* It starts from a large tetrahedron. Each further point that lies outside replaces the faces that it sees by
 * a fan to their rim. */
#include "model/hull.h"

#include <stdlib.h>

#include "base/memory.h"

#define IN_PLANE 1e-9 /* a point this near to a face does not see it */
#define FLAT 1e-5     /* points this near to one plane have no hull; files hold floats */

typedef struct Facet {
    Face face;
    Triple normal;
} Facet;

typedef struct Hull {
    const Triple *points;
    Facet *facets;
    Face *seen; /* from the point that is being added */
    size_t count, capacity;
} Hull;

Triple hull_normal(const Triple *points, Face face) {
    Triple first = points[face.rows[0]];
    return triple_unit(
        triple_cross(triple_sub(points[face.rows[1]], first), triple_sub(points[face.rows[2]], first)));
}

/* Each corner is the point that is farthest from the point, line or plane through those before it. */
static bool find_tetrahedron(const Triple *points, size_t count, uint32_t corners[4]) {
    Triple spanned[3];
    corners[0] = 0;
    for (int found = 1; found < 4; found++) {
        double most = FLAT;
        for (uint32_t i = 0; i < count; i++) {
            Triple rest = triple_sub(points[i], points[0]);
            for (int k = 0; k < found - 1; k++) {
                rest = triple_along(rest, spanned[k], -triple_dot(rest, spanned[k]));
            }
            if (triple_length(rest) > most) {
                most = triple_length(rest);
                spanned[found - 1] = triple_unit(rest);
                corners[found] = i;
            }
        }
        if (!(most > FLAT)) {
            return false;
        }
    }
    if (triple_dot(triple_cross(spanned[0], spanned[1]), spanned[2]) > 0) {
        uint32_t second = corners[1];
        corners[1] = corners[2];
        corners[2] = second;
    }
    return true;
}

static void add_facet(Hull *hull, uint32_t a, uint32_t b, uint32_t c) {
    Face face = {{a, b, c}};
    if (hull->count < hull->capacity) {
        hull->facets[hull->count++] = (Facet){face, hull_normal(hull->points, face)};
    }
}

static void add_point(Hull *hull, uint32_t point) {
    size_t seen = 0;
    size_t kept = 0;
    for (const Facet *facet = hull->facets; facet < hull->facets + hull->count; facet++) {
        Triple step = triple_sub(hull->points[point], hull->points[facet->face.rows[0]]);
        if (triple_dot(facet->normal, step) > IN_PLANE) {
            hull->seen[seen++] = facet->face;
        } else {
            hull->facets[kept++] = *facet;
        }
    }
    hull->count = kept;
    for (size_t edge = 0; edge < 3 * seen; edge++) {
        uint32_t from = hull->seen[edge / 3].rows[edge % 3];
        uint32_t to = hull->seen[edge / 3].rows[(edge + 1) % 3];
        size_t other = 0;
        while (other < seen && !face_has_edge(hull->seen[other], to, from)) {
            other++;
        }
        if (other == seen) {
            add_facet(hull, from, to, point);
        }
    }
}

bool hull_find(const Triple *points, size_t count, Face **faces, size_t *face_count, orbray_error *error) {
    Hull hull = {points, array_new(2 * count, sizeof(Facet), error),
                 array_new(2 * count, sizeof(Face), error), 0, 2 * count};
    bool ok = hull.facets && hull.seen;
    uint32_t corners[4] = {0};
    if (ok && find_tetrahedron(points, count, corners)) {
        add_facet(&hull, corners[0], corners[1], corners[2]);
        for (int k = 0; k < 3; k++) {
            add_facet(&hull, corners[(k + 1) % 3], corners[k], corners[3]);
        }
        for (uint32_t point = 0; point < count; point++) {
            add_point(&hull, point);
        }
    }
    for (size_t i = 0; i < hull.count; i++) {
        hull.seen[i] = hull.facets[i].face;
    }
    *faces = hull.seen;
    *face_count = hull.count;
    free(hull.facets);
    return ok;
}
