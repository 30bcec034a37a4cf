/* A smooth surface that a style makes around particles, such as a ribbon or a molecular surface. Each vertex
 * belongs to a row of the layer, whose colour it takes and which picking reports. */
#ifndef ORBRAY_REPRESENT_SKIN_H
#define ORBRAY_REPRESENT_SKIN_H

#include "represent/drawing.h"

/* In the layer's own coordinates. */
typedef struct SkinVertex {
    Triple point;
    Vec3 normal; /* outward, of any length */
    uint32_t row;
} SkinVertex;

/* It starts zeroed. If it is see-through, a ray passes all of it or none. */
typedef struct Skin {
    SkinVertex *vertices;
    Quad *quads;
    Paint *paints; /* by vertex, in place of their rows', if it `has_paints` */
    bool has_paints;
    size_t vertex_count, vertex_capacity, quad_count, quad_capacity;
} Skin;

/* Makes room for so many more. The caller then appends to the arrays. */
bool skin_reserve(Skin *skin, size_t vertices, size_t quads, orbray_error *error);

/* Adds the skin to the geometry, and frees it even after a failure. Quads that have no area, or a corner that
 * is not finite, are dropped. With a `paint`, the skin takes that in place of its rows', and a row may be
 * NO_ROW. */
bool skin_draw(Skin *skin, const Drawing *drawing, const Paint *paint, orbray_error *error);

void skin_free(Skin *skin);

#endif
