/* The parts of a mesh that a file places more than once. */
#ifndef ORBRAY_REPRESENT_INSTANCES_H
#define ORBRAY_REPRESENT_INSTANCES_H

#include "represent/space.h"

/* Chooses the coordinates in which each part's vertices are stored: around 0, and of the size that its
 * largest instance has in the scene. `spaces` has room for each part. */
void parts_choose_spaces(const Layer *layer, const Space *space, Space *spaces);

/* Fills in all but the mesh. It fails if the placement leaves the part no area, or puts it out of reach. */
bool instance_place(Instance *instance, const Affine *placement, const Space *of_part, const Space *space);

#endif
