#include "structure/pocket.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/quantile.h"
#include "structure/marks.h"
#include "structure/point_grid.h"
#include "structure/polymer.h"

#define SAME_PLACE 0.01 /* angstrom */
#define ATOM_RADIUS 1.6 /* angstrom; other particles are taken as atoms of this size */

/* A protein has about 15 atoms within a hydrogen bond's length of each. */
enum { MOST_VISITS_EACH = 500 };

static double angstrom_of(const Layers *layers) {
    double radii[SAMPLE_SIZE];
    size_t count = 0;
    for (const Layer *layer = layers->items; layer < layers->items + layers->count; layer++) {
        if (layer->particles->kind == PARTICLES_MOLECULE) {
            return layer->scale;
        }
        size_t size = count ? 0 : sample_size(layer_sphere_count(layer), SAMPLE_SIZE);
        for (size_t i = 0; i < size; i++) {
            radii[count++] = layer->scale * layer_base_radius(layer, sample_index(i, size, layer->count));
        }
    }
    double median = count ? quantile(radii, count, 0.5) : 0;
    return median > 0 ? median / ATOM_RADIUS : 1;
}

static void mark_chains(Atom *atoms, const Polymer *polymer, bool is_cartoon) {
    for (const Monomer *monomer = polymer->monomers; monomer < polymer->monomers + polymer->count;
         monomer++) {
        for (uint32_t row = monomer->first_row; row < monomer->end_row; row++) {
            atoms[row].part = PART_OF_CHAIN;
            atoms[row].is_stick = !is_cartoon;
            atoms[row].is_in_cartoon = is_cartoon;
            atoms[row].is_peptide = monomer_has_backbone(monomer) &&
                                    (row == monomer->atoms[ATOM_N] || row == monomer->atoms[ATOM_O]);
        }
    }
}

static bool add_layer(Pocket *pocket, Layer *layer, orbray_error *error) {
    Polymer polymer = {0};
    const Sites *sites = &polymer.sites;
    const Column *symbols = layer->particles->are_beads ? NULL : layer_labels(layer, "element");
    const Element **elements = array_new(symbols ? symbols->label_count : 0, sizeof(const Element *), error);
    bool ok = elements && polymer_find(&polymer, layer->particles, error);
    for (size_t i = 0; ok && symbols && i < symbols->label_count; i++) {
        elements[i] = element_or_unknown(symbols->labels[i]);
    }
    Atom *atoms = pocket->atoms + pocket->count;
    uint32_t residue = pocket->count ? atoms[-1].residue : 0;
    for (uint32_t row = 0; ok && row < layer->count; row++) {
        ResidueKind kind = site_kind(sites, row);
        residue += row == 0 || !sites->residues || !sites_share_residue(sites, row - 1, row);
        atoms[row] = (Atom){layer,
                            row,
                            residue,
                            symbols ? elements[column_label_index(symbols, row)] : NULL,
                            kind_is_polymer(kind)   ? PART_OF_CHAIN
                            : kind == RESIDUE_WATER ? PART_OF_WATER
                                                    : PART_OF_LIGAND,
                            .is_stick = true,
                            .is_framed = true};
        pocket->points[pocket->count++] = triple_scale(layer_position(layer, row), 1 / pocket->angstrom);
    }
    if (ok) {
        mark_chains(atoms, &polymer, style_follows_chains(layer->settings->style));
    }
    polymer_free(&polymer);
    free((void *)elements);
    return ok;
}

/* Of the layers that have an atom, the first with sticks speaks for it. Its residue stays that of the very
 * first, so that a side chain and its backbone remain one residue. */
static void merge_twins(Atom *kept, const Atom *twin) {
    kept->is_in_cartoon = kept->is_in_cartoon || twin->is_in_cartoon;
    kept->part = twin->part == PART_OF_CHAIN ? PART_OF_CHAIN : kept->part;
    if (!style_has_sticks(kept->layer->settings->style) && style_has_sticks(twin->layer->settings->style)) {
        kept->layer = twin->layer;
        kept->row = twin->row;
        kept->is_stick = true;
    }
}

static bool drop_twins(Pocket *pocket, orbray_error *error) {
    PointGrid grid = {0};
    size_t visits = 0;
    bool ok = point_grid_make(&grid, pocket->points, pocket->count, SAME_PLACE, error);
    for (size_t i = 0; ok && i < pocket->count; i++) {
        Atom *atom = &pocket->atoms[i];
        for (Nearby near = nearby(&grid, pocket->points[i]); atom->layer && nearby_next(&near); visits++) {
            if (near.index > i && pocket->atoms[near.index].layer) {
                merge_twins(atom, &pocket->atoms[near.index]);
                pocket->atoms[near.index].layer = NULL;
            }
        }
        ok = pocket_check_crowding(pocket, visits, error);
    }
    point_grid_free(&grid);
    size_t kept = 0;
    for (size_t i = 0; i < pocket->count; i++) {
        pocket->atoms[kept] = pocket->atoms[i];
        pocket->points[kept] = pocket->points[i];
        kept += pocket->atoms[i].layer != NULL;
    }
    pocket->count = kept;
    return ok;
}

static bool find_framed(Pocket *pocket, const Layers *layers, orbray_error *error) {
    Triple *fitted = NULL;
    size_t count = 0;
    size_t capacity = 0;
    bool ok = true;
    for (const Layer *layer = layers->items; layer < layers->items + layers->count; layer++) {
        for (size_t row = 0; ok && pocket->count && row < layer->count; row++) {
            if (layer_marked(layer, row, MARK_FITTED) &&
                (ok = array_reserve(&fitted, &capacity, count + 1, sizeof *fitted, error))) {
                fitted[count++] = triple_scale(layer_position(layer, row), 1 / pocket->angstrom);
            }
        }
    }
    PointGrid grid = {0};
    ok = ok && (count == 0 || point_grid_make(&grid, fitted, count, SURROUNDINGS, error));
    for (size_t first = 0, end = 0; ok && count && first < pocket->count; first = end) {
        bool is_near = false;
        for (; end < pocket->count && pocket->atoms[end].residue == pocket->atoms[first].residue; end++) {
            Nearby near = nearby(&grid, pocket->points[end]);
            is_near = is_near || nearby_next(&near);
        }
        for (size_t i = first; i < end; i++) {
            pocket->atoms[i].is_framed = is_near;
        }
    }
    point_grid_free(&grid);
    free(fitted);
    return ok;
}

bool pocket_gather(Pocket *pocket, const Layers *layers, orbray_error *error) {
    size_t count = 0;
    for (size_t i = 0; i < layers->count; i++) {
        count += pocket_takes(&layers->items[i]) ? layers->items[i].count : 0;
    }
    pocket->angstrom = angstrom_of(layers);
    bool ok = (pocket->atoms = array_new(count, sizeof(Atom), error)) &&
              (pocket->points = array_new(count, sizeof(Triple), error));
    /* Cartoons come first, since they have whole residues. */
    for (size_t i = 0; ok && i < 2 * layers->count; i++) {
        Layer *layer = &layers->items[i % layers->count];
        ok = !pocket_takes(layer) || style_follows_chains(layer->settings->style) != (i < layers->count) ||
             add_layer(pocket, layer, error);
    }
    return ok && drop_twins(pocket, error) && find_framed(pocket, layers, error);
}

bool pocket_add_dashes(Pocket *pocket, Dashes dashes, orbray_error *error) {
    if (!array_reserve(&pocket->dashes, &pocket->dash_capacity, pocket->dash_count + 1, sizeof dashes,
                       error)) {
        return false;
    }
    pocket->dashes[pocket->dash_count++] = dashes;
    return true;
}

bool pocket_measure(Pocket *pocket, const Layers *layers, size_t mark, size_t *found, orbray_error *error) {
    Triple places[3];
    *found = 0;
    for (const Layer *layer = layers->items; layer < layers->items + layers->count; layer++) {
        for (size_t row = 0; *found < COUNT_OF(places) && row < layer->count; row++) {
            bool is_new = layer_marked(layer, row, mark);
            for (size_t i = 0; is_new && i < *found; i++) {
                is_new = triple_length(triple_sub(places[i], layer_position(layer, row))) >
                         SAME_PLACE * pocket->angstrom;
            }
            if (is_new) {
                places[(*found)++] = layer_position(layer, row);
            }
        }
    }
    return *found != 2 || pocket_add_dashes(pocket, (Dashes){{places[0], places[1]}, true}, error);
}

bool pocket_check_crowding(const Pocket *pocket, size_t visits, orbray_error *error) {
    return visits <= MOST_VISITS_EACH * pocket->count ||
           fail(error, ORBRAY_ERROR_INPUT,
                "the atoms are too crowded for a molecule: each has over %d neighbours", MOST_VISITS_EACH);
}

void pocket_free(Pocket *pocket) {
    free(pocket->atoms);
    free(pocket->points);
    free(pocket->dashes);
    *pocket = (Pocket){0};
}
