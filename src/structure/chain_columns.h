/* Two of the computed columns (computed_columns.h), both for colouring proteins and nucleic acids. */
#ifndef ORBRAY_STRUCTURE_CHAIN_COLUMNS_H
#define ORBRAY_STRUCTURE_CHAIN_COLUMNS_H

#include "structure/layer.h"

/* `plddt` is a prediction's confidence, from 0 to 100. Files keep it in place of the B-factor. */
bool chain_columns_add_plddt(Layer *layer, int threads, orbray_error *error);

/* `rainbow` runs from 0 at each chain's first residue to 1 at its last, and is NaN outside the chains. */
bool chain_columns_add_rainbow(Layer *layer, int threads, orbray_error *error);

#endif
