/* A colour for each row of a layer, as its `color` or `color_by` says. */
#ifndef ORBRAY_SCENE_COLORING_H
#define ORBRAY_SCENE_COLORING_H

#include "scene/layer.h"

typedef enum ColorRule { COLOR_ONE, COLOR_BY_LABEL, COLOR_BY_RGB, COLOR_BY_POSITION } ColorRule;

typedef struct Coloring {
    const Layer *layer;
    ColorRule rule;
    const Column *columns[3];
    Triple *of_label;
    double of_byte[256];
    Triple low, size; /* of the box that positions are coloured across */
} Coloring;

/* Free it even after a failure. */
bool coloring_bind(Coloring *coloring, const Layer *layer, orbray_error *error);

Triple coloring_at(const Coloring *coloring, size_t row);

void coloring_free(Coloring *coloring);

#endif
