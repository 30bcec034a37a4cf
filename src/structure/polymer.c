#include "structure/polymer.h"

#include <stdlib.h>

#include "base/memory.h"

/* In angstrom. The first is for two bonded atoms, and the rest for the guides of residues that lack those. */
#define LONGEST_BOND 2.5
#define LONGEST_AMINO_ACID_STEP 4.5
#define LONGEST_BEAD_STEP 5.5
#define LONGEST_NUCLEOTIDE_STEP 8.5

static const char *const ATOM_NAMES[NAMED_ATOMS] = {
    "N",  "CA", "C",  "O O1 OT1 OC1", "CB", "P",  "C4' C4*", "O3' O3*", "C1' C1*",
    "N1", "C2", "N3", "C4",           "C5", "C6", "N7",      "C8",      "N9"};

/* For each label of the column of names, its NamedAtom, or NAMED_ATOMS. */
static uint8_t *look_up_names(const Column *names, orbray_error *error) {
    uint8_t *atoms = array_zeroed(names->label_count, 1, error);
    for (size_t i = 0; atoms && i < names->label_count; i++) {
        while (atoms[i] < NAMED_ATOMS && !span_among(span_of(names->labels[i]), ATOM_NAMES[atoms[i]])) {
            atoms[i]++;
        }
    }
    return atoms;
}

/* A residue ends where its number changes, or where its leading atom comes again, as it does when two
 * residues differ only in an insertion code that the file has lost. */
static Monomer read_residue(const Sites *sites, const uint8_t *atom_of_name, uint32_t row) {
    Monomer monomer = {.first_row = row, .guide = NO_ATOM};
    for (int atom = 0; atom < NAMED_ATOMS; atom++) {
        monomer.atoms[atom] = NO_ATOM;
    }
    for (; row < sites->particles->count && sites_share_residue(sites, monomer.first_row, row); row++) {
        int atom = atom_of_name[column_label_index(sites->names, row)];
        bool leads = site_leads_residue(sites, row);
        if (monomer.guide != NO_ATOM && (leads || (atom == ATOM_N && monomer.atoms[ATOM_N] != NO_ATOM))) {
            break;
        }
        monomer.guide = leads ? row : monomer.guide;
        if (atom < NAMED_ATOMS && monomer.atoms[atom] == NO_ATOM) {
            monomer.atoms[atom] = row;
        }
    }
    monomer.end_row = row;
    return monomer;
}

/* Sets its kind and its guide. It is false for a residue that cannot be part of a chain. */
static bool classify(const Sites *sites, Monomer *monomer) {
    const uint32_t *atoms = monomer->atoms;
    ResidueKind kind = site_kind(sites, monomer->first_row);
    bool has_sugar = atoms[ATOM_C4_SUGAR] != NO_ATOM;
    monomer->is_nucleotide =
        kind == RESIDUE_NUCLEIC || (kind == RESIDUE_OTHER && has_sugar && atoms[ATOM_O3_SUGAR] != NO_ATOM);
    if (monomer->is_nucleotide && has_sugar) {
        monomer->guide = atoms[ATOM_C4_SUGAR];
    } else if (kind == RESIDUE_OTHER && atoms[ATOM_N] != NO_ATOM && atoms[ATOM_C] != NO_ATOM) {
        monomer->guide = atoms[ATOM_CA];
    }
    return kind_is_polymer(kind) || (kind == RESIDUE_OTHER && monomer->guide != NO_ATOM);
}

static bool are_within(const Polymer *polymer, uint32_t row, uint32_t other, double distance) {
    Triple apart = triple_sub(polymer_point(polymer, row), polymer_point(polymer, other));
    return triple_dot(apart, apart) <= distance * distance;
}

static bool are_linked(const Polymer *polymer, const Monomer *before, const Monomer *after) {
    if (before->guide == NO_ATOM || after->guide == NO_ATOM ||
        before->is_nucleotide != after->is_nucleotide ||
        !sites_share_chain(&polymer->sites, before->guide, after->guide)) {
        return false;
    }
    uint32_t tail = before->atoms[after->is_nucleotide ? ATOM_O3_SUGAR : ATOM_C];
    uint32_t head = after->atoms[after->is_nucleotide ? ATOM_P : ATOM_N];
    if (tail != NO_ATOM && head != NO_ATOM) {
        return are_within(polymer, tail, head, LONGEST_BOND);
    }
    return are_within(polymer, before->guide, after->guide,
                      after->is_nucleotide                  ? LONGEST_NUCLEOTIDE_STEP
                      : polymer->sites.particles->are_beads ? LONGEST_BEAD_STEP
                                                            : LONGEST_AMINO_ACID_STEP);
}

/* A residue that is linked to no other is a ligand, such as ATP or a free amino acid, unless it is a standard
 * one that the file does not mark as a hetero group. */
static void drop_ligands(Polymer *polymer) {
    const Column *hetero = particles_find(polymer->sites.particles, "hetero");
    size_t kept = 0;
    for (size_t i = 0; i < polymer->count; i++) {
        const Monomer *monomer = &polymer->monomers[i];
        bool is_standard =
            kind_is_polymer(site_kind(&polymer->sites, monomer->first_row)) &&
            !(hetero && monomer->guide != NO_ATOM && column_value(hetero, monomer->first_row) != 0);
        if (is_standard || monomer->is_linked || (i + 1 < polymer->count && monomer[1].is_linked)) {
            polymer->monomers[kept++] = *monomer;
        }
    }
    polymer->count = kept;
}

bool polymer_find(Polymer *polymer, const Particles *particles, orbray_error *error) {
    *polymer = (Polymer){.axes = {particles_find(particles, "x"), particles_find(particles, "y"),
                                  particles_find(particles, "z")}};
    const Sites *sites = &polymer->sites;
    if (!sites_bind(&polymer->sites, particles, error)) {
        return false;
    }
    if (!sites->names || !sites->residues) {
        return true;
    }
    uint8_t *atom_of_name = look_up_names(sites->names, error);
    bool ok = atom_of_name != NULL;
    for (uint32_t row = 0; ok && row < particles->count;) {
        Monomer monomer = read_residue(sites, atom_of_name, row);
        row = monomer.end_row;
        if (classify(sites, &monomer) && (ok = array_reserve(&polymer->monomers, &polymer->capacity,
                                                             polymer->count + 1, sizeof monomer, error))) {
            monomer.is_linked =
                polymer->count && are_linked(polymer, &polymer->monomers[polymer->count - 1], &monomer);
            polymer->monomers[polymer->count++] = monomer;
        }
    }
    free(atom_of_name);
    drop_ligands(polymer);
    return ok;
}

void polymer_free(Polymer *polymer) {
    sites_free(&polymer->sites);
    free(polymer->monomers);
    *polymer = (Polymer){0};
}
