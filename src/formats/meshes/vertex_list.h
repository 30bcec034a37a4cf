/* The vertices of a mesh while it is being read, in a format where only some may have a normal or a colour.
 */
#ifndef ORBRAY_FORMATS_MESHES_VERTEX_LIST_H
#define ORBRAY_FORMATS_MESHES_VERTEX_LIST_H

#include "model/particles.h"

typedef enum VertexAttribute { VERTEX_NORMAL, VERTEX_COLOR, VERTEX_ATTRIBUTES } VertexAttribute;

/* Starts zeroed. */
typedef struct VertexList {
    size_t count, capacity;
    double *axes[3];
    float *attributes[VERTEX_ATTRIBUTES][3]; /* NULL until a vertex has that attribute */
} VertexList;

/* Appends a vertex whose normal and colour are NaN. */
bool vertex_list_add(VertexList *list, Triple point, orbray_error *error);

/* A colour is linear, and from 0 to 1. */
bool vertex_list_set(VertexList *list, VertexAttribute attribute, size_t row, Triple value,
                     orbray_error *error);

/* Moves the vertices into `particles`, as its rows. Those with no colour become white. */
bool vertex_list_finish(VertexList *list, Particles *particles, orbray_error *error);

void vertex_list_free(VertexList *list);

#endif
