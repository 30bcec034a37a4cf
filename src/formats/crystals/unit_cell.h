/* Fills a crystal's cell from its asymmetric unit. */
#ifndef ORBRAY_FORMATS_CRYSTALS_UNIT_CELL_H
#define ORBRAY_FORMATS_CRYSTALS_UNIT_CELL_H

#include "base/affine.h"
#include "model/cell.h"

typedef struct CrystalSite {
    Triple place; /* in fractions of the cell */
    double occupancy;
    uint32_t group; /* of disorder, or 0. Near sites of two groups are not occupied at once. */
} CrystalSite;

typedef struct CrystalAtom {
    Triple center;
    uint32_t site;
} CrystalAtom;

typedef struct Crystal {
    Cell cell;
    CrystalSite *sites;
    Affine *operations;
    size_t site_count, operation_count;
} Crystal;

/* The atoms in the cell, site by site, which the caller frees. Of several in one place, and of the
 * alternatives in a disordered part, only the most occupied is kept. `place` is for errors. */
CrystalAtom *unit_cell_fill(const Crystal *crystal, size_t *count, Place place, orbray_error *error);

#endif
