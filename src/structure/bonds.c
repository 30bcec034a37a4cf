/* Atoms are chained in a hash grid of cells as wide as the longest bond, so the search takes linear time. It
 * does not look across periodic walls. */
#include "structure/bonds.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/quantile.h"
#include "model/elements.h"

/* In angstrom. Atoms bond within their covalent radii plus the tolerance. Nearer than the least, they are two
 * positions of one atom. */
#define BOND_TOLERANCE 0.45
#define LEAST_BOND 0.4

/* The limits are on the mean number of bonds, and of distances tested, for each of a layer's particles. */
enum { MOST_BONDS_EACH = 64, MOST_TESTS_EACH = 4096, PROBES = 256 };

typedef struct Search {
    const Layer *layer;
    const Column *elements; /* NULL with a cutoff */
    double *reach_of_label;
    double longest;
    uint32_t *buckets, *next; /* rows from 1 */
    int bucket_bits;
    size_t tests_left, bonds_left;
} Search;

static bool add_bond(Bonds *bonds, Bond bond, orbray_error *error) {
    if (!array_reserve(&bonds->items, &bonds->capacity, bonds->count + 1, sizeof bond, error)) {
        return false;
    }
    bonds->items[bonds->count++] = bond;
    return true;
}

static double reach_of(const Search *search, size_t row) {
    return search->elements ? search->reach_of_label[(size_t)column_value(search->elements, row)]
                            : search->longest / 2;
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
    uint32_t *own = bucket_around(search, layer_center(search->layer, row), 13);
    search->next[row] = *own;
    *own = row + 1;
}

static void allow_for(Search *search, size_t particles) {
    search->tests_left = MOST_TESTS_EACH * particles;
    search->bonds_left = MOST_BONDS_EACH * particles;
}

/* With no `bonds` it only counts them against the limits. */
static bool bond_to_chained(Search *search, uint32_t row, Bonds *bonds, orbray_error *error) {
    Triple center = layer_center(search->layer, row);
    double least = search->elements ? LEAST_BOND : 0;
    for (int neighbour = 0; neighbour < 27; neighbour++) {
        for (uint32_t other = *bucket_around(search, center, neighbour); other--;
             other = search->next[other]) {
            Triple apart = triple_sub(layer_center(search->layer, other), center);
            double squared = triple_dot(apart, apart);
            double most = reach_of(search, row) + reach_of(search, other);
            bool bonded = squared > least * least && squared <= most * most;
            if (!search->tests_left-- || (bonded && !search->bonds_left--)) {
                return fail_at(error, layer_place(search->layer),
                               "far too many particles lie within a bond's length, %g: the limit is %d bonds "
                               "and %d near pairs a particle; give a smaller bond_cutoff",
                               search->longest, MOST_BONDS_EACH, MOST_TESTS_EACH);
            }
            if (bonded && bonds && !add_bond(bonds, (Bond){{other, row}}, error)) {
                return false;
            }
        }
    }
    return true;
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
    search->reach_of_label = array_new(elements->label_count, sizeof(double), error);
    for (size_t i = 0; search->reach_of_label && i < elements->label_count; i++) {
        search->reach_of_label[i] =
            (double)element_or_unknown(elements->labels[i])->covalent_radius + BOND_TOLERANCE / 2;
        search->longest = fmax(search->longest, 2 * search->reach_of_label[i]);
    }
    return search->reach_of_label != NULL;
}

static bool find_by_distance(Bonds *bonds, const Layer *layer, orbray_error *error) {
    Search search = {.layer = layer, .longest = layer->settings->bond_cutoff, .bucket_bits = 4};
    while ((size_t)1 << search.bucket_bits < 2 * layer->count) {
        search.bucket_bits++;
    }
    search.buckets = array_zeroed((size_t)1 << search.bucket_bits, sizeof(uint32_t), error);
    search.next = array_new(layer->count, sizeof(uint32_t), error);
    bool ok = search.buckets && search.next && (is_set(search.longest) || measure_reaches(&search, error)) &&
              probe_crowding(&search, error);
    allow_for(&search, layer->count);
    for (uint32_t row = 0; ok && row < layer->count; row++) {
        ok = bond_to_chained(&search, row, bonds, error);
        chain_row(&search, row);
    }
    free(search.buckets);
    free(search.next);
    free(search.reach_of_label);
    return ok;
}

static int by_rows(const void *a, const void *b) {
    const uint32_t *x = ((const Bond *)a)->rows;
    const uint32_t *y = ((const Bond *)b)->rows;
    return x[0] != y[0] ? (x[0] > y[0]) - (x[0] < y[0]) : (x[1] > y[1]) - (x[1] < y[1]);
}

bool bonds_find(Bonds *bonds, const Layer *layer, orbray_error *error) {
    const Particles *particles = layer->particles;
    BondSource source = layer->settings->bonds;
    size_t first = bonds->count;
    bool ok = source == BONDS_FROM_FILE || find_by_distance(bonds, layer, error);
    for (size_t i = 0; ok && source != BONDS_BY_DISTANCE && i < particles->bond_count; i++) {
        const uint32_t *rows = particles->bonds[i].rows;
        ok = add_bond(bonds, rows[0] < rows[1] ? particles->bonds[i] : (Bond){{rows[1], rows[0]}}, error);
    }
    if (ok && bonds->count > first) { /* two cells can share a bucket, and the two sources a bond */
        qsort(bonds->items + first, bonds->count - first, sizeof(Bond), by_rows);
        size_t kept = first + 1;
        for (size_t i = kept; i < bonds->count; i++) {
            bonds->items[kept] = bonds->items[i];
            kept += by_rows(&bonds->items[i], &bonds->items[kept - 1]) != 0;
        }
        bonds->count = kept;
    }
    return ok;
}
