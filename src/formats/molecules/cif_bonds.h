/* mmCIF's chem_comp_bond: the bonds within each kind of residue, by the names of their atoms. */
#ifndef ORBRAY_FORMATS_MOLECULES_CIF_BONDS_H
#define ORBRAY_FORMATS_MOLECULES_CIF_BONDS_H

#include "formats/molecules/cif.h"

typedef struct NamedBond {
    uint32_t residue, atoms[2]; /* as `names` numbers them */
    BondOrder order;
} NamedBond;

/* Starts zeroed. */
typedef struct CifBonds {
    Labels names;
    NamedBond *items;
    size_t count, capacity;
} CifBonds;

/* Takes the rows of the present category if it is chem_comp_bond. */
bool cif_bonds_read(CifBonds *bonds, Cif *cif, orbray_error *error);

/* Gives every residue the bonds of its kind, wherever it has both atoms. */
bool cif_bonds_apply(CifBonds *bonds, Particles *particles, orbray_error *error);

void cif_bonds_free(CifBonds *bonds);

#endif
