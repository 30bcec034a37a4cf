/* The part that each atom plays in a biomolecule, for the words `backbone`, `sidechain` and `ligand`. */
#ifndef ORBRAY_STRUCTURE_ATOM_ROLES_H
#define ORBRAY_STRUCTURE_ATOM_ROLES_H

#include "model/particles.h"

/* The backbone's hydrogens and a chain's last oxygens are only ROLE_POLYMER. */
typedef enum AtomRole {
    ROLE_POLYMER = 1,    /* in a residue of a chain, standard or not */
    ROLE_BACKBONE = 2,   /* N, CA, C and O, or a nucleotide's sugar and phosphate */
    ROLE_SIDE_CHAIN = 4, /* or a nucleotide's base */
    ROLE_LIGAND = 8      /* in no chain, and not water, an ion, a membrane or a marker */
} AtomRole;

/* Returns AtomRole bits for each row, which the caller frees, or NULL after a failure. */
uint8_t *atom_roles_find(const Particles *particles, orbray_error *error);

#endif
