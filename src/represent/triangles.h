/* A surface of triangles on its way into a Geometry, in the tracer's coordinates.
 *
 * A style fills in the points and the faces. Then degenerate faces are dropped, the rest are wound alike
 * (winding.h), the points get normals (normals.h), and the faces are paired into quads (quads.h). A face
 * keeps its index through all of that, and so do the points. */
#ifndef ORBRAY_REPRESENT_TRIANGLES_H
#define ORBRAY_REPRESENT_TRIANGLES_H

#include "model/mesh.h"
#include "represent/space.h"

#define NO_FACE 0xffffffffU

enum { FACES_PER_TASK = 1 << 15 };

/* The faces across a face's three edges. Edge k runs from corner k to the next. An edge has NO_FACE unless
 * exactly two faces share it. */
typedef struct Neighbors {
    uint32_t across[3];
} Neighbors;

/* It starts zeroed but for `threads`, and owns all that it points to. */
typedef struct Triangles {
    int threads;
    Vec3 *points;
    size_t point_count;
    Face *faces; /* their rows are indices of points */
    size_t face_count;
    Paint *face_paints; /* NULL where all faces look alike */
    FaceUvs *face_uvs;  /* NULL where no image needs them; they are set once the faces are wound */
    uint32_t *normals;  /* by point, packed; NULL for flat shading */

    /* A point on a crease is copied for each further side of it. The copies are the last points. */
    uint32_t *originals; /* by copy */
    size_t copy_count;

    /* From triangles_link: */
    Neighbors *neighbors;     /* by face */
    uint32_t *incident;       /* the faces at each point, one point after another. Copies are not listed */
    uint32_t *incident_start; /* where each point's faces begin, and last where they all end */
} Triangles;

static inline bool face_is_dropped(Face face) {
    return face.rows[0] == NO_ROW;
}

static inline int next_corner(int corner) {
    return corner == 2 ? 0 : corner + 1;
}

static inline int previous_corner(int corner) {
    return corner == 0 ? 2 : corner - 1;
}

/* The place of that point among the face's corners, or -1. */
static inline int face_corner(Face face, uint32_t point) {
    return face.rows[0] == point ? 0 : face.rows[1] == point ? 1 : face.rows[2] == point ? 2 : -1;
}

/* The face's normal, with a length of twice its area. */
static inline Triple face_cross(const Vec3 *points, Face face) {
    Triple first = widen(points[face.rows[0]]);
    return triple_cross(triple_sub(widen(points[face.rows[1]]), first),
                        triple_sub(widen(points[face.rows[2]]), first));
}

/* Whether the neighbour across that edge, which must exist, runs along it the other way. */
static inline bool edge_is_consistent(const Triangles *triangles, size_t face, int edge) {
    const uint32_t *rows = triangles->faces[face].rows;
    Face other = triangles->faces[triangles->neighbors[face].across[edge]];
    return other.rows[previous_corner(face_corner(other, rows[edge]))] == rows[next_corner(edge)];
}

/* The point that `point` is a copy of, or else itself. */
static inline size_t triangles_original(const Triangles *triangles, size_t point) {
    size_t first_copy = triangles->point_count - triangles->copy_count;
    return point < first_copy ? point : triangles->originals[point - first_copy];
}

/* Copies in the faces, once the points are there. A face is dropped if it has no area, or a point that is
 * NaN. Such points then move to the origin. */
bool triangles_set_faces(Triangles *triangles, const Face *faces, size_t count, orbray_error *error);

/* Where several points from `first` to `end` are alike, each is mapped in `kept` to the first of them. Points
 * are alike if they have the same place, and the same paint in `paints`, which may be NULL. */
bool triangles_find_twins(const Triangles *triangles, const Paint *paints, size_t first, size_t end,
                          uint32_t *kept, orbray_error *error);

/* Finds the faces' neighbours and the faces at each point, unless that is done already. */
bool triangles_link(Triangles *triangles, orbray_error *error);

void triangles_free(Triangles *triangles);

#endif
