/* The capsules of a scene: two halves for each bond, and the edges of cells. */
#ifndef ORBRAY_REPRESENT_RODS_H
#define ORBRAY_REPRESENT_RODS_H

#include "kernel/sphere.h"
#include "represent/space.h"

/* Starts zeroed. */
typedef struct Rods {
    Capsule *capsules;
    uint32_t *atoms; /* for half a bond: the sphere that it starts from and looks like */
    size_t count, capacity, atom_capacity;
} Rods;

/* For bonds whose atoms are both `kept`, or all if that is NULL. */
bool rods_add_bonds(Rods *rods, const Layer *layer, const Space *space, const Sphere *kept,
                    orbray_error *error);

bool rods_add_cell(Rods *rods, const Cell *cell, const Space *space, orbray_error *error);

static inline Sphere capsule_bound(Capsule capsule) {
    return (Sphere){capsule.center, (capsule.half_length + capsule.radius) * 1.0001f};
}

#endif
