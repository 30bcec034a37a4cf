/* Particles by their ids, which come in any order and with gaps. All of it takes linear time. */
#ifndef ORBRAY_FORMATS_PARSING_IDS_H
#define ORBRAY_FORMATS_PARSING_IDS_H

#include "model/particles.h"

/* Puts the rows of a frame that has no bonds in order of its `id` column, if it has one of doubles. Labels
 * keep their numbers. `place` is blamed for an id that is not a whole number. */
bool ids_sort(Particles *particles, Place place, orbray_error *error);

/* Free `slots`. */
typedef struct IdIndex {
    const double *ids;
    size_t count;
    uint32_t *slots; /* open addressing: a row plus 1, or 0 where empty. NULL if the ids have no gap. */
    int slot_bits;
} IdIndex;

/* Indexes ids that ids_sort has ordered. One that repeats is an error. */
bool ids_index(IdIndex *index, const double *ids, size_t count, Place place, orbray_error *error);

bool ids_find(const IdIndex *index, double id, uint32_t *row);

#endif
