/* Made-up geometry for the tests of the back ends. Random shapes lie within `reach` of 0 on each axis. */
#ifndef ORBRAY_TESTS_SHAPES_H
#define ORBRAY_TESTS_SHAPES_H

#include "backend/backend.h"
#include "backend/geometry_arrays.h"
#include "kernel/triangle.h"

/* `device` may also be "baseline", for the CPU without AVX2. */
Backend *backend_on(const char *device);

#define ON_ALL(name) ON_BOTH(name), ON_DEVICE(name, "baseline")

Vec3 random_point(uint64_t *seed, double reach);

/* Empty, with room for so many of each kind. All that is added is of the first material. */
Geometry geometry_with_room(size_t room);

/* Later quads go into this mesh. */
void begin_mesh(Geometry *geometry, uint32_t flags);

void add_quad(Geometry *geometry, QuadCorners corners);

/* Bent quads and lone triangles, of about that length and width. */
void add_soup(Geometry *geometry, int count, double reach, double length, double width, uint64_t *seed);

/* A closed and convex surface: a cube with `steps` squares to a side, blown up into an ellipsoid. */
void add_ball(Geometry *geometry, Vec3 center, Vec3 radii, int steps);

void add_spheres_and_solids(Geometry *geometry, int count, double reach, uint64_t *seed);

/* Of the last mesh, each turned, sheared and scaled unevenly. Half are mirrored. */
void add_instances(Geometry *geometry, int count, Vec3 center, double reach, uint64_t *seed);

#endif
