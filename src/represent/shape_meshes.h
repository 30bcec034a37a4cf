/* The meshes of the shapes that the kernel has no formula for. Particles share them as instances. */
#ifndef ORBRAY_REPRESENT_SHAPE_MESHES_H
#define ORBRAY_REPRESENT_SHAPE_MESHES_H

#include "model/form.h"
#include "represent/mesh_arrays.h"

/* A form's mesh or, if `form` is NULL, a superquadric's. */
typedef struct MeshRecipe {
    const Form *form;
    double blockiness[2];

    /* These are filled in. A recipe with no triangles gets no mesh. */
    uint32_t mesh, triangle_count;
} MeshRecipe;

/* Fills zeroed `arrays` with all but instances. `smooth` is the layer's setting. */
bool shape_meshes_make(MeshArrays *arrays, MeshRecipe *recipes, size_t count, int smooth, int threads,
                       orbray_error *error);

#endif
