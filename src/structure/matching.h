/* Which particle of one frame is which in another. */
#ifndef ORBRAY_STRUCTURE_MATCHING_H
#define ORBRAY_STRUCTURE_MATCHING_H

#include "model/particles.h"

#define NO_PARTNER UINT32_MAX

/* Starts zeroed. */
typedef struct Matching {
    uint32_t *partners[2]; /* for each row of a frame, its row in the other */
} Matching;

/* By the column `id`, or by row where the frames have none or a molecule's share none. Free it even after a
 * failure. */
bool matching_make(Matching *matching, const Particles *const frames[2], orbray_error *error);

/* The same, for a setting that compares a frame with another. `key` names it in an error. */
bool matching_with(Matching *matching, const Particles *frame, const Particles *other, const char *key,
                   orbray_error *error);

void matching_free(Matching *matching);

#endif
