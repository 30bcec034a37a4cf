/* The one mesher behind molecular surfaces, liquids and isosurfaces. It finds where a field on a lattice is
 * 0. Time and memory follow the blocks that the field's items reach, and not the box around them all. */
#ifndef ORBRAY_REPRESENT_CONTOUR_H
#define ORBRAY_REPRESENT_CONTOUR_H

#include "represent/balls.h"
#include "represent/blocks.h"
#include "represent/lanes.h"
#include "represent/skin.h"

/* The arrays of one block, by block_index(). */
typedef struct Samples {
    float values[BLOCK_POINTS];    /* above 0 inside the surface */
    uint32_t owners[BLOCK_POINTS]; /* the nearest ball, which every point inside has, or NO_BALL */
    float spare[BLOCK_POINTS];     /* for the field's own use */
} Samples;

/* Gives every point those two numbers, and no owner. */
void samples_clear(Samples *samples, float value, float spare);

/* A field is made of items, such as atoms, and is not above 0 outside their extents. */
typedef struct Field {
    const void *context;
    size_t item_count;
    Extent (*extent_of)(const void *context, size_t item);

    /* It is called on several threads. Blocks must give a point that they share the very same value. */
    void (*fill)(const void *context, const Block *block, Samples *samples);

    Affine placement;   /* from the lattice to the layer's coordinates */
    const Balls *balls; /* that give the colours; if it is NULL, the owners are not read */
} Field;

/* Fills an empty skin with a closed surface. It has `paints` if the field has balls. */
bool contour_find(const Field *field, int threads, Skin *skin, orbray_error *error);

static inline Affine lattice_of_step(double step) {
    return (Affine){{triple(step, 0, 0), triple(0, step, 0), triple(0, 0, step)}, triple(0, 0, 0)};
}

#endif
