#include "formats/molecules/cif_bonds.h"

#include <stdlib.h>

#include "base/memory.h"
#include "formats/parsing/bond_list.h"
#include "model/sites.h"

#define NO_NAME UINT32_MAX

/* Of one atom. No real atom has so many, and the limit keeps the time in proportion to the atoms. */
enum { MOST_PARTNERS = 64 };

/* The archive writes DOUB as value_order, and libraries of restraints write double as type. */
static BondOrder order_of(const Cif *cif) {
    Span order = cif_named(cif, "value_order");
    order = span_length(order) ? order : cif_named(cif, "type");
    return span_starts(order, "doub")                                 ? BOND_DOUBLE
           : span_starts(order, "trip")                               ? BOND_TRIPLE
           : span_starts(order, "arom") || span_starts(order, "delo") ? BOND_AROMATIC
                                                                      : BOND_SINGLE;
}

static uint64_t key_of(const NamedBond *bond) {
    return (uint64_t)bond->residue << 32 | bond->atoms[0];
}

static int by_key(const void *a, const void *b) {
    return (key_of(a) > key_of(b)) - (key_of(a) < key_of(b));
}

static bool add_row(CifBonds *bonds, const Cif *cif, orbray_error *error) {
    NamedBond bond = {.order = order_of(cif)};
    bool ok = labels_intern(&bonds->names, cif_named(cif, "comp_id"), &bond.residue, error) &&
              labels_intern(&bonds->names, cif_named(cif, "atom_id_1"), &bond.atoms[0], error) &&
              labels_intern(&bonds->names, cif_named(cif, "atom_id_2"), &bond.atoms[1], error) &&
              array_reserve(&bonds->items, &bonds->capacity, bonds->count + 1, sizeof bond, error);
    if (ok) {
        bonds->items[bonds->count++] = bond;
    }
    return ok;
}

bool cif_bonds_read(CifBonds *bonds, Cif *cif, orbray_error *error) {
    for (bool found = span_is(span_of(cif->category), "chem_comp_bond"); found;) {
        if (!cif_next_row(cif, &found, error) || (found && !add_row(bonds, cif, error))) {
            return false;
        }
    }
    return true;
}

/* For each label of the column, its number among the names, or NO_NAME. */
static uint32_t *look_up(const CifBonds *bonds, const Column *column, orbray_error *error) {
    uint32_t *numbers = array_new(column->label_count, sizeof *numbers, error);
    for (size_t i = 0; numbers && i < column->label_count; i++) {
        if (!labels_find(&bonds->names, column->labels[i], &numbers[i])) {
            numbers[i] = NO_NAME;
        }
    }
    return numbers;
}

typedef struct Bonding {
    const CifBonds *bonds;
    Particles *particles;
    size_t capacity; /* of its bonds */
    Sites sites;
    uint32_t *of_residue, *of_name; /* from look_up() */
    uint32_t *ends;                 /* by name, 1 more than the latest row that has it */
} Bonding;

static size_t first_with_key(const CifBonds *bonds, uint64_t key) {
    size_t low = 0;
    for (size_t high = bonds->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (key_of(&bonds->items[middle]) < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool bond_residue(Bonding *bonding, uint32_t first, uint32_t end, orbray_error *error) {
    const CifBonds *bonds = bonding->bonds;
    uint64_t residue = bonding->of_residue[column_label_index(bonding->sites.residues, first)];
    bool ok = true;
    for (uint32_t row = first; ok && row < end; row++) {
        uint64_t key = residue << 32 | bonding->of_name[column_label_index(bonding->sites.names, row)];
        size_t start = first_with_key(bonds, key);
        for (size_t i = start;
             ok && i < bonds->count && i < start + MOST_PARTNERS && key_of(&bonds->items[i]) == key; i++) {
            uint32_t other = bonding->ends[bonds->items[i].atoms[1]];
            ok = other <= first || bonds_append(bonding->particles, &bonding->capacity,
                                                (Bond){{row, other - 1}, bonds->items[i].order}, error);
        }
    }
    return ok;
}

/* A name that comes again starts another residue, whatever the numbers say. */
static bool bond_residues(Bonding *bonding, orbray_error *error) {
    const Sites *sites = &bonding->sites;
    const Column *insertions = particles_labels(sites->particles, "insertion");
    uint32_t first = 0;
    for (uint32_t row = 0; row < sites->particles->count; row++) {
        uint32_t name = bonding->of_name[column_label_index(sites->names, row)];
        if (!sites_share_residue(sites, first, row) || (name != NO_NAME && bonding->ends[name] > first) ||
            (insertions && column_label_index(insertions, first) != column_label_index(insertions, row))) {
            if (!bond_residue(bonding, first, row, error)) {
                return false;
            }
            first = row;
        }
        if (name != NO_NAME) {
            bonding->ends[name] = row + 1;
        }
    }
    return bond_residue(bonding, first, (uint32_t)sites->particles->count, error);
}

bool cif_bonds_apply(CifBonds *bonds, Particles *particles, orbray_error *error) {
    if (bonds->count == 0 || particles->count == 0) {
        return true;
    }
    qsort(bonds->items, bonds->count, sizeof(NamedBond), by_key);
    Bonding bonding = {.bonds = bonds, .particles = particles};
    bool ok = sites_bind(&bonding.sites, particles, error) &&
              (bonding.of_residue = look_up(bonds, bonding.sites.residues, error)) &&
              (bonding.of_name = look_up(bonds, bonding.sites.names, error)) &&
              (bonding.ends = array_zeroed(bonds->names.count, sizeof(uint32_t), error)) &&
              bond_residues(&bonding, error);
    sites_free(&bonding.sites);
    free(bonding.of_residue);
    free(bonding.of_name);
    free(bonding.ends);
    bonds_tidy(particles);
    return ok;
}

void cif_bonds_free(CifBonds *bonds) {
    labels_free(&bonds->names);
    free(bonds->items);
    *bonds = (CifBonds){0};
}
