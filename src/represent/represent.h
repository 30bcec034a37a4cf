/* From one panel's layers to its Geometry, cut and painted. Each style adds its own primitives. */
#ifndef ORBRAY_REPRESENT_REPRESENT_H
#define ORBRAY_REPRESENT_REPRESENT_H

#include "represent/color_scale.h"
#include "represent/materials.h"
#include "represent/space.h"

/* What the styles work from. */
typedef struct Representation {
    const Settings *settings;
    const Layers *layers;
    const ColorScale *scales; /* by layer */
    const Space *space;
    Triple line_color; /* of cells' edges */
    bool wants_rows;   /* for picking or the index pass */
    int threads;
    Notices notices;
} Representation;

typedef struct Counts {
    size_t spheres;     /* that the cuts leave */
    uint64_t triangles; /* that have an area, with instances expanded */
} Counts;

/* Fills the world's geometry and cuts, and adds to the features and the materials what those need. The caller
 * frees the world's arrays, even after a failure. */
bool represent(const Representation *from, World *world, Materials *materials, Counts *counts,
               orbray_error *error);

#endif
