/* The rows of mmCIF's atom_site as columns, under the names that the PDB reader gives them. */
#ifndef ORBRAY_FORMATS_MOLECULES_MMCIF_ATOMS_H
#define ORBRAY_FORMATS_MOLECULES_MMCIF_ATOMS_H

#include "formats/molecules/alternates.h"
#include "formats/molecules/cif.h"

/* Starts zeroed, for one frame. Free `alternates`. */
typedef struct CifAtoms {
    int sources[MAX_FIELDS][2]; /* for each field its item, and the one to use where that has no value */
    int alternate;
    Alternates alternates;
} CifAtoms;

/* Adds the fields to the reader's table. `cif` has read the tags of atom_site. */
bool cif_atoms_begin(CifAtoms *atoms, const Cif *cif, orbray_error *error);

/* Adds the present row, unless it is a later location of an atom. */
bool cif_atoms_add(CifAtoms *atoms, const Cif *cif, orbray_error *error);

bool cif_atoms_finish(Table *table, Particles *particles, orbray_error *error);

#endif
