/* The settings whole, center and align, which are applied to one frame in that order. */
#ifndef ORBRAY_STRUCTURE_STEADYING_H
#define ORBRAY_STRUCTURE_STEADYING_H

#include "structure/layer.h"

/* What the first frame decides for all the others. It starts zeroed. */
typedef struct Reference {
    bool has_first;
    Particles first; /* the caller puts it here once it is steadied */
    Triple middle;   /* where the centre of the selection `center` is held */
    Column fitted;   /* by row of the first frame, 0 unless `align` selects it */
} Reference;

/* Moves the frame's centres and its cell. While `reference` has no first frame, this is taken to be it. */
bool frame_steady(Particles *frame, const LayerSettings *settings, Reference *reference, int threads,
                  orbray_error *error);

#endif
