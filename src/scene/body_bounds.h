/* How far bodies reach: ellipsoids, cones, polyhedra, and instances that stand for particles. A bounding
 * sphere serves to frame one, but a floor must touch it. */
#ifndef ORBRAY_SCENE_BODY_BOUNDS_H
#define ORBRAY_SCENE_BODY_BOUNDS_H

#include "represent/space.h"

/* How far a mesh's vertices lie from its origin. */
typedef struct MeshReach {
    float radius;
    Vec3 along_axes;
} MeshReach;

/* By mesh, and filled for the instanced ones. The caller frees it. */
MeshReach *mesh_reaches_find(const Geometry *geometry, orbray_error *error);

Sphere instance_bound(const Instance *instance, const MeshReach *reaches);

/* The greatest dot product of a unit direction with a point of a body. */
float body_extent(const Geometry *geometry, const Solid *solid, Vec3 direction);
float instance_extent(const Geometry *geometry, const Instance *instance, Vec3 direction);

/* Sutherland and Hodgman's step for one plane. Returns the number of corners that are left. */
enum { MOST_POLYGON_CORNERS = 128 };
int polygon_clip(const Halfspace *kept_side, Vec3 corners[MOST_POLYGON_CORNERS], int count);

#endif
