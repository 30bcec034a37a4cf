/* Mends the molecules that the walls of a periodic cell have broken. */
#ifndef ORBRAY_STRUCTURE_MOLECULES_H
#define ORBRAY_STRUCTURE_MOLECULES_H

#include "structure/layer.h"

/* Moves `points`, which are the layer's centres, by whole cells. The chains of a complex come together, with
 * the ligands and ions that touch them. What is whole already does not move, nor does a network that is
 * bonded to its own periodic image.
 *
 * `groups` gets, for each row, a row that stands for all those which have to stay together with it. */
bool molecules_mend(const Layer *layer, Triple *points, uint32_t *groups, orbray_error *error);

/* The mean of each group's points, at the row that stands for the group. The caller frees it. */
Triple *groups_find_centers(const Triple *points, const uint32_t *groups, size_t count, orbray_error *error);

#endif
