/* The amino acids and nucleotides of a frame, in order, with the atoms that cartoons and secondary structure
 * need. A residue that the table of names lacks counts too, if it is bonded into a chain. */
#ifndef ORBRAY_STRUCTURE_POLYMER_H
#define ORBRAY_STRUCTURE_POLYMER_H

#include "model/sites.h"

#define NO_ATOM UINT32_MAX

/* The atoms that are looked up by name. Those from ATOM_N1 on are in the rings of a base. */
typedef enum NamedAtom {
    ATOM_N,
    ATOM_CA,
    ATOM_C,
    ATOM_O,
    ATOM_CB,
    ATOM_P,
    ATOM_C4_SUGAR,
    ATOM_O3_SUGAR,
    ATOM_C1_SUGAR,
    ATOM_N1,
    ATOM_C2,
    ATOM_N3,
    ATOM_C4,
    ATOM_C5,
    ATOM_C6,
    ATOM_N7,
    ATOM_C8,
    ATOM_N9,
    NAMED_ATOMS
} NamedAtom;

typedef struct Monomer {
    uint32_t first_row, end_row;
    uint32_t atoms[NAMED_ATOMS]; /* rows, or NO_ATOM */
    uint32_t guide;              /* the row that a cartoon passes through. A cap has NO_ATOM */
    bool is_nucleotide;
    bool is_linked; /* to the monomer before it */
} Monomer;

typedef struct Polymer {
    Sites sites;
    const Column *axes[3];
    Monomer *monomers;
    size_t count, capacity;
} Polymer;

/* Data that does not name its atoms and residues has no monomers. Free it even after a failure. */
bool polymer_find(Polymer *polymer, const Particles *particles, orbray_error *error);

static inline Triple polymer_point(const Polymer *polymer, uint32_t row) {
    return columns_triple(polymer->axes, row);
}

static inline bool monomer_has_backbone(const Monomer *monomer) {
    const uint32_t *atoms = monomer->atoms;
    return atoms[ATOM_N] != NO_ATOM && atoms[ATOM_CA] != NO_ATOM && atoms[ATOM_C] != NO_ATOM &&
           atoms[ATOM_O] != NO_ATOM;
}

void polymer_free(Polymer *polymer);

#endif
