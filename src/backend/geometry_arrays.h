/* The arrays of a Geometry, listed once, so that copying, freeing and digesting cannot disagree about them.
 */
#ifndef ORBRAY_BACKEND_GEOMETRY_ARRAYS_H
#define ORBRAY_BACKEND_GEOMETRY_ARRAYS_H

#include "kernel/world.h"

typedef enum ArrayRole {
    ROLE_SHAPE, /* the trees are built from it */
    ROLE_LOOK,  /* only shading reads it */
    ROLE_ROWS   /* only the host reads it, and the picture does not depend on it */
} ArrayRole;

typedef struct GeometryArray {
    size_t field; /* the offset of its pointer in a Geometry */
    void *data;
    size_t bytes; /* 0 where `data` is NULL */
    ArrayRole role;
} GeometryArray;

enum { GEOMETRY_ARRAYS = 13 };

/* `which` is below GEOMETRY_ARRAYS, and counts the pointers of a Geometry in their order. */
GeometryArray geometry_array(const Geometry *geometry, int which);

/* The bytes of all the arrays of one role. */
size_t geometry_bytes(const Geometry *geometry, ArrayRole role);

/* Two geometries whose shapes have the same digest can share their trees. */
uint64_t geometry_digest(const Geometry *geometry, ArrayRole role, int threads);

/* The FEATURE_ bits for the kinds of primitive that it has. */
uint32_t geometry_features(const Geometry *geometry);

/* The row of the user's data that a primitive stands for, or NO_ROW. A triangle gives its first corner's. */
uint32_t geometry_row(const Geometry *geometry, uint32_t primitive);

void geometry_free(Geometry *geometry);

#endif
