#include "structure/partners.h"

#include <stdlib.h>

#include "base/memory.h"
#include "structure/bonds.h"

static bool find_through_walls(Bonds *bonds, const Layer *layer, orbray_error *error) {
    LayerSettings settings = *layer->settings;
    if (settings.bonds == UNSET) {
        bool has_atoms = layer_labels(layer, "element") && layer->particles->kind == PARTICLES_MOLECULE;
        settings.bonds = has_bond_cutoff(&settings) || has_atoms ? BONDS_BOTH : BONDS_FROM_FILE;
    }
    settings.periodic_bonds = !layer->particles->cell.is_experimental;
    Layer searched = {.settings = &settings};
    layer_use(&searched, layer->particles);
    return bonds_find(bonds, &searched, error);
}

bool partners_find(Partners *partners, const Layer *layer, orbray_error *error) {
    Bonds bonds = {0};
    bool ok = find_through_walls(&bonds, layer, error) &&
              (partners->starts = array_zeroed(layer->count + 2, sizeof(size_t), error)) &&
              (partners->items = array_new(2 * bonds.count, sizeof(RowImage), error));
    /* The counts stand two places on, so that filling the items leaves each row's start in its own place. */
    for (size_t i = 0; ok && i < 2 * bonds.count; i++) {
        partners->starts[bonds.items[i / 2].rows[i % 2] + 2]++;
    }
    for (size_t row = 0; ok && row < layer->count; row++) {
        partners->starts[row + 2] += partners->starts[row + 1];
    }
    for (size_t i = 0; ok && i < 2 * bonds.count; i++) {
        const Link *link = &bonds.items[i / 2];
        int sign = i % 2 ? -1 : 1;
        partners->items[partners->starts[link->rows[i % 2] + 1]++] = (RowImage){
            link->rows[1 - i % 2], {sign * link->cells[0], sign * link->cells[1], sign * link->cells[2]}};
    }
    free(bonds.items);
    return ok;
}

void partners_free(Partners *partners) {
    free(partners->starts);
    free(partners->items);
}
