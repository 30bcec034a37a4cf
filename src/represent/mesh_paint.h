/* The colours and materials of a mesh layer: the file's own, and the user's over them. */
#ifndef ORBRAY_REPRESENT_MESH_PAINT_H
#define ORBRAY_REPRESENT_MESH_PAINT_H

#include "represent/color_scale.h"
#include "represent/materials.h"

/* The colour of a mesh that has none: a light, cool grey, which competes with no palette. */
#define MESH_COLOR "#b4bfcc"

/* It starts zeroed. The caller frees both arrays, even after a failure. */
typedef struct MeshPaints {
    Paint whole;    /* unless there are paints by face */
    Paint *of_face; /* or NULL */
    Paint *of_row;  /* their tints multiply the faces' colours; or NULL */
    bool has_image; /* in some material */
} MeshPaints;

bool mesh_paints_make(MeshPaints *paints, const Layer *layer, const ColorScale *scale, Materials *materials,
                      int threads, orbray_error *error);

/* Whether the file colours its vertices, its faces or its materials, if only by an image. The setting
 * `color_by: rgb` shows those.
 */
bool mesh_has_colors(const Layer *layer);

/* A file may colour both its vertices and its faces, but one of them is then mostly a constant filler. */
bool mesh_prefers_face_colors(const Layer *layer);

#endif
