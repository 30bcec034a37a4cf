/* New meshes from old ones. Each function fills a zeroed mesh, which the caller frees even after a failure.
 */
#ifndef ORBRAY_STRUCTURE_MESH_EDITING_H
#define ORBRAY_STRUCTURE_MESH_EDITING_H

#include "model/mesh.h"

/* The faces whose rows are all kept. `places` holds each row's new number, or -1. `from` has no parts. */
bool mesh_select(Mesh *into, const Mesh *from, const double *places, orbray_error *error);

/* The faces of what is drawn in place and then of each instance, with no parts. Their rows follow in the same
 * order. */
bool mesh_expand(Mesh *into, const Mesh *from, orbray_error *error);

/* Whether two frames have the same faces and instances, so that one can glide into the other. */
bool meshes_match(const Mesh *first, const Mesh *second);

/* A copy of `near` whose instances have moved that share of the way to those of `far`, which matches it. */
bool mesh_blend(Mesh *into, const Mesh *near, const Mesh *far, double weight, orbray_error *error);

#endif
