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

bool rods_add_cell(Rods *rods, const Layer *layer, Paint paint, orbray_error *error);

static inline Sphere capsule_bound(Capsule capsule) {
    return (Sphere){capsule.center, (capsule.half_length + capsule.radius) * 1.0001f};
}

#endif
