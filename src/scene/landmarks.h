/* Spheres that stand for the rest of a geometry when it is framed: the pieces of cells' edges, the ends of
 * stubs, the bounds of bodies, and the corners of triangles as the cuts leave them. Other bonds need none,
 * since they lie among their atoms. */
#ifndef ORBRAY_SCENE_LANDMARKS_H
#define ORBRAY_SCENE_LANDMARKS_H

#include "represent/space.h"

/* It starts zeroed. The caller frees `items`. */
typedef struct Landmarks {
    Sphere *items;
    size_t count, capacity;
    size_t on_meshes; /* how many of them; 0 if the cuts leave no triangle */
    size_t on_bodies; /* how many of them, at the end */
    double reach; /* from the origin. Those beyond it are strays, such as a vertex with a mistyped number */
} Landmarks;

bool landmarks_find(Landmarks *landmarks, const World *world, orbray_error *error);

/* How far a geometry reaches in a unit direction, by its bodies' own shapes and not by their bounds. What
 * lies farther from the origin than the root of `reach_squared` is left out. */
float landmarks_extent(const Landmarks *landmarks, const Geometry *geometry, Vec3 direction,
                       float reach_squared);

#endif
