/* Spheres that stand for the rest of a geometry when it is framed: the pieces of cells' edges, the tips of
 * stubs, and the corners of triangles as the cuts leave them. Other bonds need none, since they lie among
 * their atoms. */
#ifndef ORBRAY_SCENE_LANDMARKS_H
#define ORBRAY_SCENE_LANDMARKS_H

#include "represent/space.h"

/* It starts zeroed. The caller frees `items`. */
typedef struct Landmarks {
    Sphere *items;
    size_t count, capacity;
    size_t on_meshes; /* how many of them; 0 if the cuts leave no triangle */
    double reach; /* from the origin. Those beyond it are strays, such as a vertex with a mistyped number */
} Landmarks;

bool landmarks_find(Landmarks *landmarks, const World *world, orbray_error *error);

#endif
