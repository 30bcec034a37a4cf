#include "structure/packing.h"

#include <stdlib.h>

#include "base/memory.h"
#include "model/elements.h"
#include "structure/kinds.h"
#include "structure/molecules.h"

#define ON_FACE 0.002    /* of the file's cell: files round their coordinates, and relaxation moves them */
#define LEAST_VACUUM 7.0 /* angstrom; beyond such a gap, a slab's copy would be a stray layer */
#define MOST_CELLS 1e6   /* a particle farther out than this stays where it is */

enum { MOST_LIGANDS = 8 }; /* an atom with more sits in a cage, which would bury the cell if it were added */

typedef struct Packer {
    const Layer *layer;
    Lattice lattice;
    Partners partners;
    const Element **elements; /* by row */
    bool *is_metal;           /* by row */
    uint32_t *groups;         /* by row: the first row of its molecule */
    RowImage *members;        /* by row: its image that lies beside that first row */
    Packing *packing;
    orbray_error *error;
} Packer;

bool packing_is_wanted(const Layer *layer) {
    return layer->settings->pack_cell == true || layer->settings->complete_bonds == true;
}

/* The partner of that image of a row. Cells are counted modulo 2^32, since they may be anything in a bad
 * file. */
static RowImage beside(RowImage image, RowImage partner) {
    for (int axis = 0; axis < 3; axis++) {
        partner.cells[axis] = (int32_t)((uint32_t)partner.cells[axis] + (uint32_t)image.cells[axis]);
    }
    return partner;
}

static int images_compare(const void *a, const void *b) {
    const RowImage *x = a;
    const RowImage *y = b;
    int order = (x->row > y->row) - (x->row < y->row);
    for (int axis = 0; !order && axis < 3; axis++) {
        order = (x->cells[axis] > y->cells[axis]) - (x->cells[axis] < y->cells[axis]);
    }
    return order;
}

static bool add_image(const Packer *packer, RowImage image) {
    Packing *packing = packer->packing;
    if (packing->count == MAX_PARTICLES) {
        return fail_at(packer->error, layer_place(packer->layer), "a scene can have at most %zu spheres",
                       MAX_PARTICLES);
    }
    if (!array_reserve(&packing->images, &packing->capacity, packing->count + 1, sizeof image,
                       packer->error)) {
        return false;
    }
    packing->images[packing->count++] = image;
    return true;
}

/* Follows the bonds from `first`, and lists the rows that they reach. Returns whether they come to an end,
 * and do not reach a second image of a row. */
static bool walk_molecule(const Packer *packer, uint32_t first, bool skips_metals, uint32_t *rows,
                          size_t *count) {
    bool is_finite = true;
    packer->groups[first] = rows[0] = first;
    packer->members[first] = (RowImage){.row = first};
    *count = 1;
    for (size_t done = 0; done < *count; done++) {
        uint32_t row = rows[done];
        for (size_t i = 0; i < partners_count(&packer->partners, row); i++) {
            RowImage next = beside(packer->members[row], partners_of(&packer->partners, row)[i]);
            if (skips_metals && (packer->is_metal[row] || packer->is_metal[next.row])) {
                continue;
            }
            if (packer->groups[next.row] == UINT32_MAX) {
                packer->groups[next.row] = first;
                packer->members[next.row] = next;
                rows[(*count)++] = next.row;
            }
            is_finite = is_finite && images_compare(&next, &packer->members[next.row]) == 0;
        }
    }
    return is_finite;
}

/* An endless network is tried again without its metals, which frees ions such as sulfate, and the linkers of
 * a framework. What is endless even so falls into single atoms. */
static bool find_molecules(const Packer *packer) {
    size_t total = packer->layer->count;
    uint32_t *rows = array_new(total, sizeof *rows, packer->error);
    bool *is_endless = rows ? array_new(total, sizeof *is_endless, packer->error) : NULL;
    memset(packer->groups, 0xff, total * sizeof *packer->groups);
    for (int attempt = 0; is_endless && attempt < 2; attempt++) {
        memset(is_endless, 0, total * sizeof *is_endless);
        for (uint32_t row = 0; row < total; row++) {
            size_t count;
            if (packer->groups[row] == UINT32_MAX && !walk_molecule(packer, row, attempt, rows, &count)) {
                while (count--) {
                    is_endless[rows[count]] = true;
                }
            }
        }
        for (uint32_t row = 0; row < total; row++) {
            if (is_endless[row]) {
                packer->groups[row] = attempt ? row : UINT32_MAX;
                packer->members[row] = (RowImage){.row = row};
            }
        }
    }
    bool ok = is_endless != NULL;
    free(rows);
    free(is_endless);
    return ok;
}

static double fraction_of(const Lattice *lattice, Triple point, int axis) {
    return triple_dot(triple_sub(point, lattice->origin), lattice->duals[axis]);
}

static bool has_vacuum(const Packer *packer, int axis) {
    double least = INFINITY, most = -INFINITY;
    for (size_t row = 0; row < packer->layer->count; row++) {
        double fraction = fraction_of(&packer->lattice, layer_center(packer->layer, row), axis);
        least = fmin(least, fraction);
        most = fmax(most, fraction);
    }
    return packer->layer->particles->kind == PARTICLES_MOLECULE &&
           1 - (most - least) > LEAST_VACUUM * triple_length(packer->lattice.duals[axis]);
}

static bool add_row_images(const Packer *packer, size_t row, Triple center, const bool repeats[3]) {
    int first[3] = {0}, counts[3] = {1, 1, 1};
    for (int axis = 0; axis < 3; axis++) {
        double fraction = fraction_of(&packer->lattice, center, axis);
        double margin = ON_FACE / packer->layer->settings->replicate[axis];
        if (repeats[axis] && fabs(fraction) < MOST_CELLS) {
            first[axis] = (int)ceil(-margin - fraction);
            counts[axis] += fraction + first[axis] <= margin;
        }
    }
    bool ok = true;
    for (int i = 0; ok && i < counts[0] * counts[1] * counts[2]; i++) {
        RowImage moved = {.cells = {first[0] + i % counts[0], first[1] + i / counts[0] % counts[1],
                                    first[2] + i / (counts[0] * counts[1])}};
        ok = add_image(packer, beside(moved, packer->members[row]));
    }
    return ok;
}

static bool fill_cell(const Packer *packer) {
    const Layer *layer = packer->layer;
    Triple *points = array_new(layer->count, sizeof *points, packer->error);
    bool ok = points && find_molecules(packer);
    for (size_t row = 0; ok && row < layer->count; row++) {
        points[row] = row_image_center(packer->members[row], layer, &packer->lattice);
    }
    Triple *centers = ok ? groups_find_centers(points, packer->groups, layer->count, packer->error) : NULL;
    bool repeats[3];
    for (int axis = 0; axis < 3; axis++) {
        repeats[axis] = packer->lattice.periodic[axis] && !has_vacuum(packer, axis);
    }
    ok = centers != NULL;
    for (size_t row = 0; ok && row < layer->count; row++) {
        ok = add_row_images(packer, row, centers[packer->groups[row]], repeats);
    }
    free(points);
    free(centers);
    return ok;
}

static bool is_hydrogen(const Element *element) {
    return strcmp(element->symbol, "H") == 0;
}

/* Of two bonded atoms, the one of lower rank is the centre, and the other its ligand. */
static double rank_of(const Element *element) {
    static const double ranks[FAMILY_COUNT] = {[FAMILY_METAL] = 0,
                                               [FAMILY_CATION] = 10,
                                               [FAMILY_CARBON] = 20,
                                               [FAMILY_OTHER] = 20,
                                               [FAMILY_ANION] = 30};
    return is_hydrogen(element) ? 40 : ranks[element_family(element)] - (double)element->covalent_radius;
}

/* A ligand brings its hydrogens, so that water and hydroxyl can be told from oxygen. */
static bool add_ligand(const Packer *packer, RowImage ligand) {
    bool ok = add_image(packer, ligand);
    for (size_t i = 0; ok && i < partners_count(&packer->partners, ligand.row); i++) {
        RowImage next = partners_of(&packer->partners, ligand.row)[i];
        ok = !is_hydrogen(packer->elements[next.row]) || packer->is_metal[ligand.row] ||
             add_image(packer, beside(ligand, next));
    }
    return ok;
}

static bool add_ligands(const Packer *packer) {
    const Layer *layer = packer->layer;
    Kinds centres = {0};
    double *ranks = array_new(layer->count, sizeof *ranks, packer->error);
    bool ok = ranks && kinds_bind_centres(&centres, layer, packer->error);
    for (size_t row = 0; ok && row < layer->count; row++) {
        ranks[row] = kinds_include(&centres, row) ? -HUGE_VAL : rank_of(packer->elements[row]);
    }
    for (size_t index = 0, inside = packer->packing->count; ok && index < inside; index++) {
        RowImage atom = packer->packing->images[index];
        size_t count = partners_count(&packer->partners, atom.row);
        if (count > MOST_LIGANDS && !kinds_include(&centres, atom.row) &&
            !layer->settings->bond_cutoff.column) {
            continue;
        }
        for (size_t i = 0; ok && i < count; i++) {
            RowImage partner = partners_of(&packer->partners, atom.row)[i];
            ok = ranks[atom.row] > ranks[partner.row] || add_ligand(packer, beside(atom, partner));
        }
    }
    kinds_free(&centres);
    free(ranks);
    return ok;
}

static void drop_repeats(Packing *packing) {
    size_t kept = 0;
    qsort(packing->images, packing->count, sizeof(RowImage), images_compare);
    for (size_t i = 0; i < packing->count; i++) {
        packing->images[kept] = packing->images[i];
        kept += kept == 0 || images_compare(&packing->images[kept], &packing->images[kept - 1]) != 0;
    }
    packing->count = kept;
}

/* The place of the first image of a row. Each row has one. */
static size_t first_image(const Packing *packing, uint32_t row) {
    size_t low = 0;
    for (size_t high = packing->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (packing->images[middle].row < row) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool copy_bond(const Packer *packer, Bond bond) {
    Packing *packing = packer->packing;
    Triple back =
        triple_sub(layer_center(packer->layer, bond.rows[0]), layer_center(packer->layer, bond.rows[1]));
    Triple cells = lattice_cells(&packer->lattice, back, round);
    if (!(triple_length(cells) < MOST_CELLS)) {
        return true;
    }
    RowImage partner = {bond.rows[1], {(int32_t)cells.x, (int32_t)cells.y, (int32_t)cells.z}};
    for (size_t i = first_image(packing, bond.rows[0]);
         i < packing->count && packing->images[i].row == bond.rows[0]; i++) {
        RowImage wanted = beside(packing->images[i], partner);
        const RowImage *found =
            bsearch(&wanted, packing->images, packing->count, sizeof wanted, images_compare);
        if (found && !array_reserve(&packing->bonds, &packing->bond_capacity, packing->bond_count + 1,
                                    sizeof bond, packer->error)) {
            return false;
        }
        if (found) {
            packing->bonds[packing->bond_count++] =
                (Bond){{(uint32_t)i, (uint32_t)(found - packing->images)}, bond.order};
        }
    }
    return true;
}

static void find_elements(const Packer *packer) {
    const Column *column = layer_labels(packer->layer, "element");
    for (size_t row = 0; row < packer->layer->count; row++) {
        packer->elements[row] = element_or_unknown(column ? column_label(column, row) : "X");
        packer->is_metal[row] = element_family(packer->elements[row]) == FAMILY_METAL;
    }
}

static bool choose_images(const Packer *packer) {
    const LayerSettings *settings = packer->layer->settings;
    bool ok = settings->pack_cell != true || fill_cell(packer);
    for (uint32_t row = 0; ok && settings->pack_cell != true && row < packer->layer->count; row++) {
        ok = add_image(packer, (RowImage){.row = row});
    }
    return ok && (settings->complete_bonds != true || add_ligands(packer));
}

bool packing_find(Packing *packing, const Layer *layer, orbray_error *error) {
    const Particles *particles = layer->particles;
    Packer packer = {
        .layer = layer, .lattice = lattice_of(&particles->cell), .packing = packing, .error = error};
    const char *key = layer->settings->pack_cell == true ? "pack_cell" : "complete_bonds";
    if (particles->is_overlay) {
        return fail_at(error, layer_place(layer), "%s does not apply to an overlay", key);
    }
    if (!packer.lattice.periodic[0] && !packer.lattice.periodic[1] && !packer.lattice.periodic[2]) {
        return fail_at(error, layer_place(layer), "%s needs a periodic cell, and the data has none", key);
    }
    bool ok = (packer.elements = array_new(layer->count, sizeof(const Element *), error)) &&
              (packer.is_metal = array_new(layer->count, sizeof(bool), error)) &&
              (packer.groups = array_new(layer->count, sizeof(uint32_t), error)) &&
              (packer.members = array_new(layer->count, sizeof(RowImage), error)) &&
              partners_find(&packer.partners, layer, error);
    if (ok) {
        find_elements(&packer);
    }
    ok = ok && choose_images(&packer);
    if (ok && packing->count) {
        drop_repeats(packing);
    }
    for (size_t i = 0; ok && i < particles->bond_count; i++) {
        ok = copy_bond(&packer, particles->bonds[i]);
    }
    partners_free(&packer.partners);
    free(packer.elements);
    free(packer.is_metal);
    free(packer.groups);
    free(packer.members);
    return ok;
}
