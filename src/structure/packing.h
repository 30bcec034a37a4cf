/* Chooses the periodic images that show a unit cell as crystallographers draw it.
 *
 * With pack_cell, each molecule is whole and has its centre in the cell, and one whose centre lies on a face
 * is on the opposite face too. An atom of an endless network counts as a molecule. With complete_bonds, the
 * atoms also get their ligands from beyond the walls. */
#ifndef ORBRAY_STRUCTURE_PACKING_H
#define ORBRAY_STRUCTURE_PACKING_H

#include "structure/partners.h"

/* It starts zeroed, and the caller frees both arrays, even after a failure. */
typedef struct Packing {
    RowImage *images; /* in the order of their rows */
    size_t count, capacity;
    Bond *bonds; /* the file's, between those images */
    size_t bond_count, bond_capacity;
} Packing;

bool packing_is_wanted(const Layer *layer);

bool packing_find(Packing *packing, const Layer *layer, orbray_error *error);

#endif
