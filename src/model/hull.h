/* The convex hull of a few points. */
#ifndef ORBRAY_MODEL_HULL_H
#define ORBRAY_MODEL_HULL_H

#include "model/mesh.h"

enum { MAX_HULL_POINTS = 2000 }; /* the time grows as their square */

/* Gives the hull's triangles, anticlockwise as seen from outside, which the caller frees. There are none if
 * the points lie in one plane. They must be finite, and within a few units of the origin. */
bool hull_find(const Triple *points, size_t count, Face **faces, size_t *face_count, orbray_error *error);

/* Of unit length. */
Triple hull_normal(const Triple *points, Face face);

/* Whether the face has an edge that runs from one row to the other. */
static inline bool face_has_edge(Face face, uint32_t from, uint32_t to) {
    const uint32_t *rows = face.rows;
    return (rows[0] == from && rows[1] == to) || (rows[1] == from && rows[2] == to) ||
           (rows[2] == from && rows[0] == to);
}

#endif
