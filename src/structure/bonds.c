/* Atoms are chained in a hash grid of cells as wide as the longest bond, so the search takes linear time. To
 * look through periodic walls, the grid holds each atom's image inside the cell, and an atom near a wall also
 * searches from its images just outside. */
#include "structure/bonds.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/quantile.h"
#include "model/elements.h"
#include "structure/backbone.h"

/* In angstrom. Atoms bond within their covalent radii plus the tolerance. Nearer than the least, they are two
 * positions of one atom. */
#define BOND_TOLERANCE 0.45
#define LEAST_BOND 0.4

/* The limits are on the mean number of bonds, and of distances tested, for each of a layer's particles. */
enum { MOST_BONDS_EACH = 64, MOST_TESTS_EACH = 4096, PROBES = 256 };

typedef struct Species {
    double reach;
    ElementFamily family;
} Species;

typedef struct Search {
    const Layer *layer;
    const Lattice *lattice;
    Triple *inside;         /* each row's image in the cell; NULL unless bonds cross walls */
    const Column *elements; /* NULL with a cutoff */
    Species *species;       /* for each of its labels */
    double longest;
    uint32_t *buckets, *next; /* rows from 1 */
    int bucket_bits;
    size_t tests_left, bonds_left;
} Search;

static Triple place_of(const Search *search, size_t row) {
    return search->inside ? search->inside[row] : layer_center(search->layer, row);
}

/* How many cells the row is from its image inside. */
static Triple cells_out(const Search *search, size_t row) {
    Triple from_origin = triple_sub(layer_center(search->layer, row), search->lattice->origin);
    return lattice_cells(search->lattice, from_origin, floor);
}

/* In an ionic crystal a metal is as near to the next cation as their covalent radii suggest, but an anion
 * lies between them. */
static bool are_cations(ElementFamily a, ElementFamily b) {
    return (a == FAMILY_METAL && (b == FAMILY_METAL || b == FAMILY_CATION)) ||
           (b == FAMILY_METAL && a == FAMILY_CATION);
}

static bool are_bonded(const Search *search, size_t row, size_t other, double squared) {
    if (!search->elements) {
        return squared > 0 && squared <= search->longest * search->longest;
    }
    const Species *a = &search->species[column_label_index(search->elements, row)];
    const Species *b = &search->species[column_label_index(search->elements, other)];
    double most = a->reach + b->reach;
    return squared > LEAST_BOND * LEAST_BOND && squared <= most * most &&
           !(search->layer->settings->ionic_bonds == true && are_cations(a->family, b->family));
}

/* The bucket of one of the 27 cells around a point. Cell 13 holds the point. Neighbours along x get distinct,
 * adjacent buckets. */
static uint32_t *bucket_around(const Search *search, Triple point, int neighbour) {
    uint64_t cells[3];
    for (int axis = 0; axis < 3; axis++, neighbour /= 3) {
        double cell = floor(point.at[axis] / search->longest);
        cells[axis] = (uint64_t)((fabs(cell) < 1e18 ? (int64_t)cell : 0) + neighbour % 3);
    }
    uint64_t mixed = (cells[1] * 0x9e3779b97f4a7c15U + cells[2]) * 0xbf58476d1ce4e5b9U;
    return &search->buckets[((mixed >> 32) + cells[0]) & (((size_t)1 << search->bucket_bits) - 1)];
}

static void chain_row(Search *search, uint32_t row) {
    uint32_t *own = bucket_around(search, place_of(search, row), 13);
    search->next[row] = *own;
    *own = row + 1;
}

static void allow_for(Search *search, size_t particles) {
    search->tests_left = MOST_TESTS_EACH * particles;
    search->bonds_left = MOST_BONDS_EACH * particles;
}

static bool refuse_crowding(const Search *search, orbray_error *error) {
    return fail_at(error, layer_place(search->layer),
                   "far too many particles lie within a bond's length, %g: the limit is %d bonds "
                   "and %d near pairs a particle; give a smaller bond_cutoff",
                   search->longest, MOST_BONDS_EACH, MOST_TESTS_EACH);
}

/* Searches from the row's place in the grid, moved by `shift` cells. With no `bonds` it only counts them
 * against the limits. */
static bool bond_image(Search *search, uint32_t row, Triple shift, Bonds *bonds, orbray_error *error) {
    Triple center = lattice_shift(search->lattice, place_of(search, row), shift, 1);
    for (int neighbour = 0; neighbour < 27; neighbour++) {
        for (uint32_t other = *bucket_around(search, center, neighbour); other--;
             other = search->next[other]) {
            Triple apart = triple_sub(place_of(search, other), center);
            bool bonded = are_bonded(search, row, other, triple_dot(apart, apart));
            if (!search->tests_left-- || (bonded && !search->bonds_left--)) {
                return refuse_crowding(search, error);
            }
            if (bonded && bonds &&
                !bonds_add(bonds, other, row,
                           triple_sub(cells_out(search, other), triple_sub(cells_out(search, row), shift)),
                           error)) {
                return false;
            }
        }
    }
    return true;
}

/* Searches from each of the row's images that is within a bond's length of the cell. */
static bool bond_to_chained(Search *search, uint32_t row, Bonds *bonds, orbray_error *error) {
    const Lattice *lattice = search->lattice;
    Triple first = triple(0, 0, 0);
    Triple counts = triple(1, 1, 1);
    for (int axis = 0; axis < 3; axis++) {
        if (lattice->periodic[axis]) {
            double place =
                triple_dot(triple_sub(place_of(search, row), lattice->origin), lattice->duals[axis]);
            double margin = search->longest * triple_length(lattice->duals[axis]);
            first.at[axis] = ceil(-margin - place);
            counts.at[axis] = floor(1 + margin - place) - first.at[axis] + 1;
        }
    }
    double images = counts.x * counts.y * counts.z;
    bool ok = images <= MOST_TESTS_EACH || refuse_crowding(search, error);
    for (int image = 0; ok && image < images; image++) {
        int line = image / (int)counts.x;
        int sheet = line / (int)counts.y;
        Triple shift = triple(image % (int)counts.x, line % (int)counts.y, sheet);
        ok = bond_image(search, row, triple_along(first, shift, 1), bonds, error);
    }
    return ok;
}

/* Tries a sample of the particles, to refuse data that is far past the limits before time and memory are
 * spent on it. Each gets four times the allowance: twice because it finds each pair from both ends, and twice
 * again because the sample is small. */
static bool probe_crowding(Search *search, orbray_error *error) {
    size_t count = search->layer->count;
    size_t size = sample_size(count, PROBES);
    for (uint32_t row = 0; row < count; row++) {
        chain_row(search, row);
    }
    allow_for(search, 4 * size);
    bool ok = true;
    for (size_t i = 0; ok && i < size; i++) {
        ok = bond_to_chained(search, (uint32_t)sample_index(i, size, count), NULL, error);
    }
    memset(search->buckets, 0, sizeof *search->buckets << search->bucket_bits);
    return ok;
}

static bool measure_reaches(Search *search, orbray_error *error) {
    const Column *elements = search->elements = layer_labels(search->layer, "element");
    if (!elements) {
        return fail_at(error, layer_place(search->layer),
                       "bonds by distance need elements, and the data names none; give a bond_cutoff");
    }
    search->longest = BOND_TOLERANCE;
    search->species = array_new(elements->label_count, sizeof(Species), error);
    for (size_t i = 0; search->species && i < elements->label_count; i++) {
        const Element *element = element_or_unknown(elements->labels[i]);
        search->species[i] =
            (Species){(double)element->covalent_radius + BOND_TOLERANCE / 2, element_family(element)};
        search->longest = fmax(search->longest, 2 * search->species[i].reach);
    }
    return search->species != NULL;
}

static bool move_inside(Search *search, orbray_error *error) {
    const Lattice *lattice = search->lattice;
    if (!lattice->periodic[0] && !lattice->periodic[1] && !lattice->periodic[2]) {
        return true;
    }
    search->inside = array_new(search->layer->count, sizeof(Triple), error);
    for (size_t row = 0; search->inside && row < search->layer->count; row++) {
        search->inside[row] =
            lattice_shift(lattice, layer_center(search->layer, row), cells_out(search, row), -1);
    }
    return search->inside != NULL;
}

static bool find_by_distance(Bonds *bonds, const Layer *layer, const Lattice *lattice, orbray_error *error) {
    Search search = {
        .layer = layer, .lattice = lattice, .longest = layer->settings->bond_cutoff, .bucket_bits = 4};
    while ((size_t)1 << search.bucket_bits < 2 * layer->count) {
        search.bucket_bits++;
    }
    search.buckets = array_zeroed((size_t)1 << search.bucket_bits, sizeof(uint32_t), error);
    search.next = array_new(layer->count, sizeof(uint32_t), error);
    bool ok = search.buckets && search.next && (is_set(search.longest) || measure_reaches(&search, error)) &&
              move_inside(&search, error) && probe_crowding(&search, error);
    allow_for(&search, layer->count);
    for (uint32_t row = 0; ok && row < layer->count; row++) {
        chain_row(&search, row);
        ok = bond_to_chained(&search, row, bonds, error);
    }
    free(search.buckets);
    free(search.next);
    free(search.species);
    free(search.inside);
    return ok;
}

bool bonds_find(Bonds *bonds, const Layer *layer, orbray_error *error) {
    const Particles *particles = layer->particles;
    BondSource source = layer->settings->bonds;
    Lattice lattice = lattice_of(&particles->cell);
    /* The file's bonds always take the short way. Those that are found do so only if asked. */
    Lattice walls = layer->settings->periodic_bonds == true ? lattice : (Lattice){0};
    bool lacks_atoms = particles->are_beads || !layer_labels(layer, "element");
    bool by_distance = source == BONDS_BACKBONE ? !lacks_atoms || is_set(layer->settings->bond_cutoff)
                                                : source != BONDS_FROM_FILE;
    bool ok = (!by_distance || find_by_distance(bonds, layer, &walls, error)) &&
              (source != BONDS_BACKBONE || backbone_add_bonds(bonds, layer, &walls, error));
    for (size_t i = 0; ok && (source == BONDS_FROM_FILE || source == BONDS_BOTH) && i < particles->bond_count;
         i++) {
        ok = bonds_add_nearest(bonds, layer, &lattice, particles->bonds[i].rows[0],
                               particles->bonds[i].rows[1], error);
    }
    bonds_sort(bonds); /* two cells of the grid can share a bucket, and two sources a bond */
    return ok;
}
