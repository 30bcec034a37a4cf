/* A colour for each row of a layer, from its scale. */
#ifndef ORBRAY_REPRESENT_COLORING_H
#define ORBRAY_REPRESENT_COLORING_H

#include "model/sites.h"
#include "represent/color_scale.h"

typedef struct Coloring {
    const Layer *layer;
    const ColorScale *scale;
    const Column *channels[3];
    Triple *of_label;
    Sites sites; /* bound only where chains give the colours */
    bool has_polymer;
    Triple lipid;
    bool *is_in_chain; /* by row, for a style that does not show single atoms */
    Triple *of_element;
    double white; /* in the channels */
    bool is_srgb;
    double of_byte[256];
} Coloring;

/* Free it even after a failure. */
bool coloring_bind(Coloring *coloring, const Layer *layer, const ColorScale *scale, orbray_error *error);

Triple coloring_at(const Coloring *coloring, size_t row);

void coloring_free(Coloring *coloring);

#endif
