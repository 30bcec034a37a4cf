/* What a frame takes from other frames of its trajectory: smoother centres, displacements and trails.
 * Particles are matched as in matching.h. */
#ifndef ORBRAY_STRUCTURE_MOTION_H
#define ORBRAY_STRUCTURE_MOTION_H

#include "model/cell.h"

#define DISPLACEMENT_COLUMN "displacement"

/* The walls that a particle may have been wrapped through between two frames. */
static inline Lattice walls_between(const Particles *frame, const Particles *other) {
    return lattice_of(frame->is_unwrapped && other->is_unwrapped ? &(Cell){0} : &frame->cell);
}

/* Moves each centre to its mean over those of `frames` that have the particle. They include its own. */
bool motion_average(Particles *frame, const Particles *frames, size_t count, orbray_error *error);

/* Adds the distance of each particle from its place in `first`, or NaN if it is not there. With
 * `trusts_images` it follows image flags or unwrapped coordinates. Without those it takes the short way. */
bool motion_add_displacement(Particles *frame, const Particles *first, bool trusts_images,
                             orbray_error *error);

/* Adds `length` points to each particle's trail, from the frames in `past`, of which the last is the latest.
 * Where the past runs out, or lacks the particle, the trail's last point is repeated. */
bool motion_add_trails(Particles *frame, const Particles *past, size_t count, int length,
                       orbray_error *error);

/* Finds the internal columns that lead from each centre to where the particle was `age` frames before. */
bool trail_find(const Particles *frame, int age, const Column *columns[3]);

int trail_length(const Particles *frame);

#endif
