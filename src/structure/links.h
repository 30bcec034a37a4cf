/* A list of bonds, each of which may pass through periodic walls. */
#ifndef ORBRAY_STRUCTURE_LINKS_H
#define ORBRAY_STRUCTURE_LINKS_H

#include "model/cell.h"
#include "structure/layer.h"

/* A bond from the first row to a periodic image of the second. In a small cell two rows can have several, and
 * a row can have one with itself. */
typedef struct Link {
    uint32_t rows[2];
    int32_t cells[3]; /* how far that image is from the row itself */
} Link;

/* Starts zeroed. */
typedef struct Bonds {
    Link *items;
    size_t count, capacity;
} Bonds;

/* From the first end to the second, in the layer's own coordinates. */
static inline Triple link_step(const Link *link, const Layer *layer, const Lattice *lattice) {
    Triple step = triple_sub(layer_center(layer, link->rows[1]), layer_center(layer, link->rows[0]));
    return lattice_shift(lattice, step, triple(link->cells[0], link->cells[1], link->cells[2]), 1);
}

/* A bond across more cells than a Link can count is left out. */
bool bonds_add(Bonds *bonds, uint32_t from, uint32_t to, Triple cells, orbray_error *error);

/* Adds a bond to the image of `to` that is nearest to `from`. */
bool bonds_add_nearest(Bonds *bonds, const Layer *layer, const Lattice *lattice, uint32_t from, uint32_t to,
                       orbray_error *error);

/* Orders two links by their rows and then their cells, for qsort. */
int links_compare(const void *a, const void *b);

/* Sorts them by their rows, and drops repeats. */
void bonds_sort(Bonds *bonds);

#endif
