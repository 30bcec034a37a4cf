#include "formats/crystals/unit_cell.h"

#include <stdlib.h>

#include "base/memory.h"
#include "structure/neighbors.h"

/* In angstrom. Atoms nearer than the first are in one place. Alternatives are nearer than the second, which
 * atoms of two molecules are not. */
#define SAME_PLACE 0.4
#define ALTERNATIVE_REACH 2.2

enum { MOST_COPIES = 10000000, MOST_TESTS_EACH = 1024 };

/* Whether the copy `other` takes the place of `copy`, from that far away. */
static bool displaces(const Crystal *crystal, size_t other, size_t copy, double squared) {
    const CrystalSite *a = &crystal->sites[other / crystal->operation_count];
    const CrystalSite *b = &crystal->sites[copy / crystal->operation_count];
    bool are_alternatives = a->group && b->group && a->group != b->group;
    if (!are_alternatives && squared > SAME_PLACE * SAME_PLACE) {
        return false;
    }
    return a->occupancy != b->occupancy ? a->occupancy > b->occupancy
           : are_alternatives           ? a->group < b->group
                                        : other < copy;
}

static bool keep_distinct(const Crystal *crystal, const Triple *copies, size_t total, CrystalAtom *atoms,
                          size_t *count, Place place, orbray_error *error) {
    double reach = SAME_PLACE;
    for (size_t i = 0; i < crystal->site_count; i++) {
        reach = crystal->sites[i].group ? ALTERNATIVE_REACH : reach;
    }
    Lattice lattice = lattice_of(&crystal->cell);
    Neighbors neighbors = {0};
    size_t tests_left = MOST_TESTS_EACH * total;
    bool is_crowded = !margins_check(margins_for_all(&lattice, reach), reach, error);
    bool ok = !is_crowded && neighbors_make(&neighbors, copies, total, reach, &lattice, error);
    for (size_t copy = 0; ok && !is_crowded && copy < total; copy++) {
        bool is_kept = true;
        for (Neighbor near = neighbors_of(&neighbors, copies[copy]);
             is_kept && !is_crowded && neighbor_next(&near);) {
            is_kept = !displaces(crystal, near.found.index, copy, near.found.squared);
            is_crowded = --tests_left == 0;
        }
        atoms[*count] = (CrystalAtom){copies[copy], (uint32_t)(copy / crystal->operation_count)};
        *count += is_kept;
    }
    neighbors_free(&neighbors);
    return is_crowded ? fail_at(error, place, "the cell is far too small for its atoms") : ok;
}

CrystalAtom *unit_cell_fill(const Crystal *crystal, size_t *count, Place place, orbray_error *error) {
    size_t total = crystal->site_count * crystal->operation_count;
    if (total > MOST_COPIES) {
        error_set_at(error, place, "%zu sites under %zu symmetry operations pass the limit of %d atoms",
                     crystal->site_count, crystal->operation_count, MOST_COPIES);
        return NULL;
    }
    Triple *copies = array_new(total, sizeof *copies, error);
    CrystalAtom *atoms = copies ? array_new(total, sizeof *atoms, error) : NULL;
    Lattice lattice = lattice_of(&crystal->cell);
    for (size_t i = 0; atoms && i < total; i++) {
        Triple at = affine_point(&crystal->operations[i % crystal->operation_count],
                                 crystal->sites[i / crystal->operation_count].place);
        for (int axis = 0; axis < 3; axis++) {
            at.at[axis] -= floor(at.at[axis] + 1e-9); /* so that rounding does not turn 0 into 1 */
        }
        copies[i] = crystal->cell.present ? lattice_shift(&lattice, lattice.origin, at, 1)
                                          : crystal->sites[i / crystal->operation_count].place;
    }
    *count = 0;
    if (atoms && !keep_distinct(crystal, copies, total, atoms, count, place, error)) {
        free(atoms);
        atoms = NULL;
    }
    free(copies);
    return atoms;
}
