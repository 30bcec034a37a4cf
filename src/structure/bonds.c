#include "structure/bonds.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/quantile.h"
#include "model/elements.h"
#include "structure/backbone.h"
#include "structure/neighbors.h"
#include "structure/overlay.h"

/* In angstrom. Atoms bond within their covalent radii plus the tolerance. Nearer than the least, they are two
 * positions of one atom. */
#define BOND_TOLERANCE 0.45
#define LEAST_BOND 0.4

/* The limits are on the mean number of bonds, and of pairs within the longest bond, for each of a layer's
 * particles. */
enum { MOST_BONDS_EACH = 64, MOST_TESTS_EACH = 4096, PROBES = 256 };

typedef struct Species {
    double reach;
    ElementFamily family;
} Species;

typedef struct Search {
    const Layer *layer;
    const Column *elements; /* NULL with a cutoff */
    Species *species;       /* for each of its labels */
    double longest;
    Neighbors neighbors;
    size_t tests_left, bonds_left;
} Search;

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

/* Finds the row's bonds to the rows up to `last`. With no `bonds` it only counts them against the limits. */
static bool bond_row(Search *search, uint32_t row, uint32_t last, Bonds *bonds, orbray_error *error) {
    Neighbor near = neighbors_of(&search->neighbors, search->neighbors.points[row]);
    near.found.last = last;
    while (neighbor_next(&near)) {
        uint32_t other = near.found.index;
        bool bonded = are_bonded(search, row, other, near.found.squared);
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

static bool find_by_distance(Bonds *bonds, const Layer *layer, const Lattice *lattice, orbray_error *error) {
    Search search = {.layer = layer, .longest = layer->settings->bond_cutoff};
    Triple *centers = array_new(layer->count, sizeof *centers, error);
    for (size_t row = 0; centers && row < layer->count; row++) {
        centers[row] = layer_center(layer, row);
    }
    bool ok = centers && (is_set(search.longest) || measure_reaches(&search, error)) &&
              (margins_check(margins_for_all(lattice, search.longest), search.longest, error) ||
               refuse_crowding(&search, error)) &&
              neighbors_make(&search.neighbors, centers, layer->count, search.longest, lattice, error) &&
              probe_crowding(&search, error);
    allow_for(&search, layer->count);
    for (uint32_t row = 0; ok && row < layer->count; row++) {
        ok = bond_row(&search, row, row, bonds, error);
    }
    neighbors_free(&search.neighbors);
    free(search.species);
    free(centers);
    return ok;
}

static bool find_in_frame(Bonds *bonds, const Layer *layer, orbray_error *error) {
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
