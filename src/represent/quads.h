/* Pairs triangles into quads, which halves the tree. */
#ifndef ORBRAY_REPRESENT_QUADS_H
#define ORBRAY_REPRESENT_QUADS_H

#include "represent/triangles.h"

/* The faces in pairs. It starts zeroed. */
typedef struct Quads {
    Quad *items;   /* in the order of their first faces */
    QuadUvs *uvs;  /* NULL unless the faces have texture coordinates */
    Paint *paints; /* NULL unless the faces have paints */
    size_t count;
} Quads;

/* Two faces can pair if they share an edge, are wound alike and have the same paint. The time is linear in
 * the faces, whatever their order, and the result does not depend on the threads.
 *
 * Each of the ascending `marks` is the index of a face that no pair straddles. It becomes the number of quads
 * before that face. The caller frees the quads' arrays, even after a failure. */
bool quads_make(Quads *quads, Triangles *triangles, size_t *marks, size_t mark_count, orbray_error *error);

#endif
