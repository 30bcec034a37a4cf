#include "formats/parsing/bond_list.h"

#include <stdlib.h>

#include "base/memory.h"

bool bonds_append(Particles *particles, size_t *capacity, Bond bond, orbray_error *error) {
    if (!array_reserve(&particles->bonds, capacity, particles->bond_count + 1, sizeof bond, error)) {
        return false;
    }
    particles->bonds[particles->bond_count++] = bond;
    return true;
}

static int compare_bonds(const void *a, const void *b) {
    const uint32_t *left = ((const Bond *)a)->rows;
    const uint32_t *right = ((const Bond *)b)->rows;
    int i = left[0] == right[0];
    return (left[i] > right[i]) - (left[i] < right[i]);
}

void bonds_tidy(Particles *particles) {
    Bond *bonds = particles->bonds;
    if (particles->bond_count == 0) {
        return;
    }
    for (size_t i = 0; i < particles->bond_count; i++) {
        if (bonds[i].rows[0] > bonds[i].rows[1]) {
            bonds[i] = (Bond){{bonds[i].rows[1], bonds[i].rows[0]}, bonds[i].order};
        }
    }
    qsort(bonds, particles->bond_count, sizeof *bonds, compare_bonds);
    size_t kept = 0;
    for (size_t i = 0; i < particles->bond_count; i++) {
        if (kept > 0 && compare_bonds(&bonds[kept - 1], &bonds[i]) == 0) {
            bonds[kept - 1] = bonds[i].order < bonds[kept - 1].order ? bonds[i] : bonds[kept - 1];
        } else if (bonds[i].rows[0] != bonds[i].rows[1]) {
            bonds[kept++] = bonds[i];
        }
    }
    particles->bond_count = kept;
}
