/* The capsules of a scene: two halves for each bond, and the edges of cells. */
#ifndef ORBRAY_REPRESENT_RODS_H
#define ORBRAY_REPRESENT_RODS_H

#include "represent/space.h"

/* Where solids are added. */
typedef struct Rods {
    Geometry *geometry;
    const Space *space;
    size_t capacity, row_capacity; /* of its solids and their rows */
} Rods;

/* Each half takes its paint and its row from its atom's sphere, so those must be in the geometry already. If
 * spheres are cut whole, then so are bonds: those of an atom that was dropped are left out. */
bool rods_add_bonds(Rods *rods, const Layer *layer, orbray_error *error);

/* The same for the atoms whose spheres show. Those that get a bond are marked in `is_bonded`. */
bool rods_add_bonds_among_spheres(Rods *rods, const Layer *layer, bool *is_bonded, orbray_error *error);

/* One capsule, in the tracer's coordinates. `like` gives all but its shape, and `row` is for picking. */
bool rods_add(Rods *rods, Triple from, Triple step, double radius, Solid like, uint32_t row,
              orbray_error *error);

/* Any other solid, which is ready. */
bool rods_add_solid(Rods *rods, Solid solid, uint32_t row, orbray_error *error);

/* A solid with a sphere's paint and flags. */
Solid solid_like_sphere(const Geometry *geometry, size_t sphere);

bool rods_add_cell(Rods *rods, const Layer *layer, Paint paint, orbray_error *error);

#endif
