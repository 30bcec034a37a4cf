#include "structure/links.h"

#include <stdlib.h>

#include "base/memory.h"

/* Each bond is kept one way round: from the lower row or, from a row to itself, toward the higher image. */
bool bonds_add(Bonds *bonds, uint32_t from, uint32_t to, Triple cells, orbray_error *error) {
    double leading = cells.x != 0 ? cells.x : cells.y != 0 ? cells.y : cells.z;
    bool is_reversed = from > to || (from == to && leading < 0);
    Link link = {.rows = {is_reversed ? to : from, is_reversed ? from : to}};
    for (int axis = 0; axis < 3; axis++) {
        if (!(fabs(cells.at[axis]) < INT32_MAX)) {
            return true;
        }
        link.cells[axis] = (int32_t)(is_reversed ? -cells.at[axis] : cells.at[axis]);
    }
    if (!array_reserve(&bonds->items, &bonds->capacity, bonds->count + 1, sizeof link, error)) {
        return false;
    }
    bonds->items[bonds->count++] = link;
    return true;
}

bool bonds_add_nearest(Bonds *bonds, const Layer *layer, const Lattice *lattice, uint32_t from, uint32_t to,
                       orbray_error *error) {
    Triple back = triple_sub(layer_center(layer, from), layer_center(layer, to));
    return bonds_add(bonds, from, to, lattice_cells(lattice, back, round), error);
}

int links_compare(const void *a, const void *b) {
    const Link *x = a;
    const Link *y = b;
    for (int i = 0; i < 5; i++) {
        int64_t apart = i < 2 ? (int64_t)x->rows[i] - y->rows[i] : (int64_t)x->cells[i - 2] - y->cells[i - 2];
        if (apart != 0) {
            return apart < 0 ? -1 : 1;
        }
    }
    return 0;
}

void bonds_sort(Bonds *bonds) {
    if (bonds->count == 0) {
        return;
    }
    qsort(bonds->items, bonds->count, sizeof(Link), links_compare);
    size_t kept = 1;
    for (size_t i = 1; i < bonds->count; i++) {
        bonds->items[kept] = bonds->items[i];
        kept += links_compare(&bonds->items[i], &bonds->items[kept - 1]) != 0;
    }
    bonds->count = kept;
}
