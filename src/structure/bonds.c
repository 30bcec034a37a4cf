#include "structure/bonds.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/quantile.h"
#include "base/threads.h"
#include "structure/backbone.h"
#include "structure/bond_rule.h"
#include "structure/neighbors.h"
#include "structure/overlay.h"

/* The limits are on the mean number of bonds, and of pairs within the longest bond, for each of a layer's
 * particles. */
enum { MOST_BONDS_EACH = 64, MOST_TESTS_EACH = 4096, PROBES = 256 };

enum { COUNTING_GRAIN = 4096 }; /* rows */

typedef struct Search {
    const Layer *layer;
    BondRule rule;
    Triple *centers;
    Neighbors neighbors;
    size_t tests_left, bonds_left;
} Search;

static void allow_for(Search *search, size_t particles) {
    search->tests_left = MOST_TESTS_EACH * particles;
    search->bonds_left = MOST_BONDS_EACH * particles;
}

static bool refuse_crowding(const Search *search, orbray_error *error) {
    return fail_at(error, layer_place(search->layer),
                   "far too many particles lie within a bond's length, %g: the limit is %d bonds "
                   "and %d near pairs a particle; give a smaller bond_cutoff",
                   search->rule.longest, MOST_BONDS_EACH, MOST_TESTS_EACH);
}

/* Finds the row's bonds to the rows up to `last`. With no `bonds` it only counts them against the limits. */
static bool bond_row(Search *search, uint32_t row, uint32_t last, Bonds *bonds, orbray_error *error) {
    Neighbor near = neighbors_of(&search->neighbors, search->neighbors.points[row]);
    near.found.last = last;
    while (neighbor_next(&near)) {
        uint32_t other = near.found.index;
        bool bonded = bond_rule_joins(&search->rule, row, other, near.found.squared);
        if (!search->tests_left-- || (bonded && !search->bonds_left--)) {
            return refuse_crowding(search, error);
        }
        if (bonded && bonds &&
            !bonds_add(bonds, other, row, triple_scale(neighbor_cells(&near), -1), error)) {
            return false;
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
    allow_for(search, 4 * size);
    bool ok = true;
    for (size_t i = 0; ok && i < size; i++) {
        ok = bond_row(search, (uint32_t)sample_index(i, size, count), UINT32_MAX, NULL, error);
    }
    return ok;
}

/* End the search even after a failure. */
static bool search_begin(Search *search, const Lattice *lattice, orbray_error *error) {
    const Layer *layer = search->layer;
    search->centers = array_new(layer->count, sizeof(Triple), error);
    for (size_t row = 0; search->centers && row < layer->count; row++) {
        search->centers[row] = layer_center(layer, row);
    }
    if (!search->centers || !bond_rule_make(&search->rule, layer, error)) {
        return false;
    }
    double longest = search->rule.longest;
    return (margins_check(margins_for_all(lattice, longest), longest, error) ||
            refuse_crowding(search, error)) &&
           neighbors_make(&search->neighbors, search->centers, layer->count, longest, lattice, error);
}

static void search_end(Search *search) {
    neighbors_free(&search->neighbors);
    bond_rule_free(&search->rule);
    free(search->centers);
}

static bool find_by_distance(Bonds *bonds, const Layer *layer, const Lattice *lattice, orbray_error *error) {
    Search search = {.layer = layer};
    bool ok = search_begin(&search, lattice, error) && probe_crowding(&search, error);
    allow_for(&search, layer->count);
    for (uint32_t row = 0; ok && row < layer->count; row++) {
        ok = bond_row(&search, row, row, bonds, error);
    }
    search_end(&search);
    return ok;
}

typedef struct Counting {
    Search search;
    float *counts;
    atomic_bool is_crowded;
} Counting;

static void count_rows(void *context, size_t begin, size_t end) {
    Counting *counting = context;
    const Search *search = &counting->search;
    size_t tests = 0;
    for (size_t row = begin; row < end && !counting->is_crowded; row++) {
        size_t count = 0;
        for (Neighbor near = neighbors_of(&search->neighbors, search->centers[row]); neighbor_next(&near);
             tests++) {
            count += bond_rule_joins(&search->rule, row, near.found.index, near.found.squared);
        }
        counting->counts[row] = (float)count;
        if (tests > MOST_TESTS_EACH * (end - begin)) {
            counting->is_crowded = true;
        }
    }
}

bool bonds_count_neighbors(const Layer *layer, float *counts, int threads, orbray_error *error) {
    Counting counting = {.search = {.layer = layer}, .counts = counts};
    Lattice lattice = lattice_for_contacts(&layer->particles->cell);
    bool ok = search_begin(&counting.search, &lattice, error);
    if (ok) {
        kinds_free(&counting.search.rule.centres); /* polyhedra hide some bonds, but not from this count */
        counting.search.rule.centres = (Kinds){0};
        parallel_for(threads, layer->count, COUNTING_GRAIN, count_rows, &counting);
    }
    ok = ok && (!counting.is_crowded || refuse_crowding(&counting.search, error));
    search_end(&counting.search);
    return ok;
}

static bool find_in_frame(Bonds *bonds, const Layer *layer, orbray_error *error) {
    const Particles *particles = layer->particles;
    BondSource source = layer->settings->bonds;
    Lattice lattice = lattice_of(&particles->cell);
    /* The file's bonds always take the short way. Those that are found do so only if asked. */
    Lattice walls = layer->settings->periodic_bonds == true ? lattice : (Lattice){0};
    bool lacks_atoms = particles->are_beads || !layer_labels(layer, "element");
    bool by_distance = source == BONDS_BACKBONE ? !lacks_atoms || has_bond_cutoff(layer->settings)
                                                : source != BONDS_FROM_FILE;
    bool ok = (!by_distance || find_by_distance(bonds, layer, &walls, error)) &&
              (source != BONDS_BACKBONE || backbone_add_bonds(bonds, layer, &walls, error));
    for (size_t i = 0; ok && (source == BONDS_FROM_FILE || source == BONDS_BOTH) && i < particles->bond_count;
         i++) {
        ok = bonds_add_nearest(bonds, layer, &lattice, particles->bonds[i].rows[0],
                               particles->bonds[i].rows[1], error);
    }
    bonds_sort(bonds); /* two sources can give one bond */
    return ok;
}

static bool append_frame(void *context, const Layer *frame, size_t first_row, orbray_error *error) {
    Bonds *all = context;
    Bonds own = {0};
    bool ok = find_in_frame(&own, frame, error) &&
              array_reserve(&all->items, &all->capacity, all->count + own.count, sizeof(Link), error);
    for (size_t i = 0; ok && i < own.count; i++) {
        own.items[i].rows[0] += (uint32_t)first_row;
        own.items[i].rows[1] += (uint32_t)first_row;
        all->items[all->count++] = own.items[i];
    }
    free(own.items);
    return ok;
}

bool bonds_find(Bonds *bonds, const Layer *layer, orbray_error *error) {
    return layer->particles->is_overlay ? layer_visit_frames(layer, append_frame, bonds, error)
                                        : find_in_frame(bonds, layer, error);
}
