/* Polar contacts: hydrogen bonds, and the bonds of a metal to nitrogen, oxygen and sulfur. docs/molecules.md
 * has the rules. */
#ifndef ORBRAY_STRUCTURE_CONTACTS_H
#define ORBRAY_STRUCTURE_CONTACTS_H

#include "structure/pocket.h"

/* Adds dashes for each to the pocket, and their number to `count`. An atom of a cartoon's backbone that has
 * one gets MARK_BINDS. */
bool contacts_find(Pocket *pocket, size_t *count, orbray_error *error);

#endif
