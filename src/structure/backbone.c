#include "structure/backbone.h"

#include "model/sites.h"

/* In angstrom. A longer step is a gap in the chain. Alpha carbons are 3.8 apart, and phosphorus atoms up
 * to 7. */
#define LONGEST_PROTEIN_STEP 5.0
#define LONGEST_NUCLEIC_STEP 8.0
#define LONGEST_BEAD_BOND 7.0

enum { MOST_BEADS_IN_RESIDUE = 32 };

static double distance(const Layer *layer, const Lattice *lattice, size_t row, size_t other) {
    return triple_length(
        lattice_short_way(lattice, triple_sub(layer_center(layer, row), layer_center(layer, other))));
}

static void drop_polymer_bonds(Bonds *bonds, const Sites *sites) {
    size_t kept = 0;
    for (size_t i = 0; i < bonds->count; i++) {
        const Link link = bonds->items[i];
        bonds->items[kept] = link;
        kept += !kind_is_polymer(site_kind(sites, link.rows[0])) &&
                !kind_is_polymer(site_kind(sites, link.rows[1]));
    }
    bonds->count = kept;
}

/* The row itself, if no earlier bead of its residue is near enough. */
static uint32_t nearest_bead_before(const Layer *layer, const Lattice *lattice, const Sites *sites,
                                    uint32_t row) {
    uint32_t nearest = row;
    double least = LONGEST_BEAD_BOND;
    for (uint32_t other = row;
         other-- > 0 && row - other < MOST_BEADS_IN_RESIDUE && sites_share_residue(sites, row, other);) {
        double apart = distance(layer, lattice, row, other);
        nearest = apart < least ? other : nearest;
        least = fmin(least, apart);
    }
    return nearest;
}

bool backbone_add_bonds(Bonds *bonds, const Layer *layer, const Lattice *lattice, orbray_error *error) {
    Sites sites;
    bool ok = sites_bind(&sites, layer->particles, error);
    if (ok) {
        drop_polymer_bonds(bonds, &sites);
    }
    uint32_t last = UINT32_MAX; /* the latest row that led its residue */
    for (uint32_t row = 0; ok && row < layer->count; row++) {
        uint32_t partner = row;
        if (site_leads_residue(&sites, row)) {
            double longest =
                site_kind(&sites, row) == RESIDUE_PROTEIN ? LONGEST_PROTEIN_STEP : LONGEST_NUCLEIC_STEP;
            bool follows = last < row && sites_share_chain(&sites, last, row) &&
                           distance(layer, lattice, last, row) <= longest;
            partner = follows ? last : row;
            last = row;
        } else if (layer->particles->are_beads) {
            partner = nearest_bead_before(layer, lattice, &sites, row);
        }
        ok = partner == row || bonds_add_nearest(bonds, layer, lattice, partner, row, error);
    }
    sites_free(&sites);
    return ok;
}
