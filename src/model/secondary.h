/* The column `ss`: a protein's secondary structure, for each atom. */
#ifndef ORBRAY_MODEL_SECONDARY_H
#define ORBRAY_MODEL_SECONDARY_H

#include "model/particles.h"

/* These are also the indices of the column's labels, in every column that secondary_add() makes. */
typedef enum Secondary { SECONDARY_COIL, SECONDARY_HELIX, SECONDARY_STRAND, SECONDARY_KINDS } Secondary;

/* Where `ss` is from a file's records, this numbers them from 1, and is 0 in a coil. It tells apart two
 * helices that abut. */
#define SECONDARY_RECORD_COLUMN "ss_record"

/* Appends the column, with every row a coil. It returns the values, or NULL with an error. */
uint32_t *secondary_add(Particles *particles, orbray_error *error);

/* By the row's label, so it serves a column that a file or a program gave too. `ss` may be NULL. */
Secondary secondary_at(const Column *ss, size_t row);

#endif
