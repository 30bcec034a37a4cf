/* What each particle is bonded to in the endless crystal, whatever the picture shows of it. */
#ifndef ORBRAY_STRUCTURE_PARTNERS_H
#define ORBRAY_STRUCTURE_PARTNERS_H

#include "structure/links.h"

/* A row, moved by so many cells. */
typedef struct RowImage {
    uint32_t row;
    int32_t cells[3];
} RowImage;

/* It starts zeroed. A row's partners are the items from its start to the next row's. */
typedef struct Partners {
    size_t *starts;
    RowImage *items;
} Partners;

/* It follows the layer's rules for bonds, but looks through periodic walls in any style. Particles with
 * nothing to tell their bonds by have no partners. Free it even after a failure. */
bool partners_find(Partners *partners, const Layer *layer, orbray_error *error);

void partners_free(Partners *partners);

static inline size_t partners_count(const Partners *partners, size_t row) {
    return partners->starts[row + 1] - partners->starts[row];
}

static inline const RowImage *partners_of(const Partners *partners, size_t row) {
    return partners->items + partners->starts[row];
}

static inline Triple row_image_center(RowImage image, const Layer *layer, const Lattice *lattice) {
    return lattice_shift(lattice, layer_center(layer, image.row),
                         triple(image.cells[0], image.cells[1], image.cells[2]), 1);
}

#endif
