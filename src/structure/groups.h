/* Layers that name a `group` show only where `copies` of that group are placed. A layer of one group may hold
 * copies of another, so groups nest. */
#ifndef ORBRAY_STRUCTURE_GROUPS_H
#define ORBRAY_STRUCTURE_GROUPS_H

#include "structure/layer.h"

/* Call it once the layers are bound. It moves each layer of a group to the place of one copy, and gives it
 * the places of all. */
bool groups_place(Layers *layers, orbray_error *error);

#endif
