/* Moves finished vertices, quads, meshes and instances to the ends of a Geometry's arrays. */
#ifndef ORBRAY_REPRESENT_MESH_ARRAYS_H
#define ORBRAY_REPRESENT_MESH_ARRAYS_H

#include "base/error.h"
#include "kernel/geometry.h"

/* Indices count from the start of these arrays. An array that is not needed is NULL. It starts zeroed, and
 * owns all that it points to. */
typedef struct MeshArrays {
    Vec3 *vertices;
    uint32_t *vertex_normals;
    Paint *vertex_paints;
    uint32_t *vertex_rows;
    Quad *quads;
    Paint *quad_paints;
    QuadUvs *quad_uvs;
    TriangleMesh *meshes; /* the flags for normals, paints and texture coordinates are added to them */
    Instance *instances;
    uint32_t *instance_rows;
    size_t vertex_count, quad_count, mesh_count, instance_count;
} MeshArrays;

static inline uint32_t quad_triangle_count(Quad quad) {
    return 1 + (quad.corners[2] != quad.corners[3]);
}

/* It leaves the arrays empty, even after a failure. `place` is blamed if a limit is passed. */
bool mesh_arrays_move(MeshArrays *arrays, Geometry *geometry, Place place, orbray_error *error);

void mesh_arrays_free(MeshArrays *arrays);

#endif
