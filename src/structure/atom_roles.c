#include "structure/atom_roles.h"

#include <stdlib.h>

#include "base/memory.h"
#include "structure/polymer.h"

#define LONGEST_LINK 2.0 /* in angstrom, of a bond between two residues */

static uint8_t role_in_amino_acid(Span name) {
    if (span_among(name, "N CA C O BB BAS")) {
        return ROLE_BACKBONE;
    }
    return span_among(name, "H HN H1 H2 H3 1H 2H 3H HN1 HN2 HT1 HT2 HT3 D DA HA HA1 HA2 HA3 1HA 2HA "
                            "OXT HXT O1 O2 OT OT1 OT2 OC1 OC2")
               ? 0
               : ROLE_SIDE_CHAIN;
}

/* The atoms of the sugar have a prime in their names, or a star in old files. */
static uint8_t role_in_nucleotide(Span name) {
    if (span_among(name, "P OP1 OP2 OP3 O1P O2P O3P BB1 BB2 BB3")) {
        return ROLE_BACKBONE;
    }
    if (!strpbrk(name.begin, "'*")) {
        return span_among(name, "H3T H5T HOP2 HOP3") ? 0 : ROLE_SIDE_CHAIN;
    }
    return span_starts(name, "C") || span_starts(name, "O") ? ROLE_BACKBONE : 0;
}

static bool touches(const Polymer *polymer, uint32_t atom, uint32_t first_row, uint32_t end_row) {
    for (uint32_t row = first_row; atom != NO_ATOM && row < end_row; row++) {
        if (triple_length(triple_sub(polymer_point(polymer, row), polymer_point(polymer, atom))) <=
            LONGEST_LINK) {
            return true;
        }
    }
    return false;
}

/* Whether one residue lies between two monomers and is bonded to both. The chromophore of a fluorescent
 * protein is such a residue: it is no monomer, since its atoms have other names. */
static bool are_bridged(const Polymer *polymer, const Monomer *before, const Monomer *after) {
    uint32_t first = before->end_row;
    uint32_t end = after->first_row;
    return first < end && sites_share_residue(&polymer->sites, first, end - 1) &&
           touches(polymer, before->atoms[before->is_nucleotide ? ATOM_O3_SUGAR : ATOM_C], first, end) &&
           touches(polymer, after->atoms[after->is_nucleotide ? ATOM_P : ATOM_N], first, end);
}

static void mark_ligands(const Sites *sites, uint8_t *roles) {
    size_t lipids = 0;
    for (size_t row = 0; row < sites->particles->count; row++) {
        lipids += site_kind(sites, row) == RESIDUE_LIPID;
    }
    bool has_membrane = lipids_make_membrane(sites->particles, lipids);
    for (size_t row = 0; row < sites->particles->count; row++) {
        ResidueKind kind = site_kind(sites, row);
        bool is_medium = kind == RESIDUE_WATER || kind == RESIDUE_ION || kind == RESIDUE_MARKER ||
                         (kind == RESIDUE_LIPID && has_membrane);
        /* Without atom names there are no monomers, so a residue's name has to decide. */
        roles[row] = is_medium ? 0 : !sites->names && kind_is_polymer(kind) ? ROLE_POLYMER : ROLE_LIGAND;
    }
}

static bool mark_chains(const Polymer *polymer, uint8_t *roles, orbray_error *error) {
    const Column *names = polymer->sites.names;
    uint8_t(*of_name)[2] = array_new(names->label_count, sizeof *of_name, error);
    if (!of_name) {
        return false;
    }
    for (size_t i = 0; i < names->label_count; i++) {
        of_name[i][0] = role_in_amino_acid(span_of(names->labels[i]));
        of_name[i][1] = role_in_nucleotide(span_of(names->labels[i]));
    }
    for (size_t i = 0; i < polymer->count; i++) {
        const Monomer *monomer = &polymer->monomers[i];
        bool is_cap =
            monomer->guide == NO_ATOM && !monomer->is_nucleotide && monomer->atoms[ATOM_CB] == NO_ATOM;
        for (uint32_t row = monomer->first_row; row < monomer->end_row; row++) {
            unsigned role = of_name[column_label_index(names, row)][monomer->is_nucleotide];
            roles[row] = (uint8_t)(ROLE_POLYMER | (is_cap ? role & ROLE_BACKBONE : role));
        }
        if (i > 0 && are_bridged(polymer, monomer - 1, monomer)) {
            memset(roles + monomer[-1].end_row, ROLE_POLYMER | ROLE_SIDE_CHAIN,
                   monomer->first_row - monomer[-1].end_row);
        }
    }
    free(of_name);
    return true;
}

uint8_t *atom_roles_find(const Particles *particles, orbray_error *error) {
    Polymer polymer;
    uint8_t *roles = polymer_find(&polymer, particles, error) ? array_new(particles->count, 1, error) : NULL;
    if (roles) {
        mark_ligands(&polymer.sites, roles);
    }
    if (roles && polymer.count > 0 && !mark_chains(&polymer, roles, error)) {
        free(roles);
        roles = NULL;
    }
    polymer_free(&polymer);
    return roles;
}
