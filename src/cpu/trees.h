/* The CPU's trees: one for each kind of primitive, and one for each mesh that instances place. A ray walks
 * them in the order of their kinds, each to the distance that the earlier ones left. All leaves of a tree are
 * therefore alike, and the loops that test them do not branch on the kind. */
#ifndef ORBRAY_CPU_TREES_H
#define ORBRAY_CPU_TREES_H

#include "cpu/wide_tree.h"

/* All but the first are box trees. TREE_QUADS holds the meshes that are not instanced. */
typedef enum TreeKind { TREE_SPHERES, TREE_SOLIDS, TREE_QUADS, TREE_INSTANCES, TREE_KINDS } TreeKind;

typedef struct WideVec3 {
    Lanes x, y, z;
} WideVec3;

/* Spare lanes have a radius of 0, which nothing hits. */
typedef struct SphereLeaf {
    Lanes x, y, z, radius;
} SphereLeaf;

/* A capsule around each solid, which rules out most rays before the solid itself is read. Spare lanes have a
 * negative radius. */
typedef struct SolidLeaf {
    WideVec3 center, to_end;
    Lanes radius;
    uint32_t primitives[WIDTH];
} SolidLeaf;

/* Four quads, with a triangle to a lane. A quad abcd has a and b in an even lane, and c and d in the next, so
 * a triangle's third corner is its neighbour's first. Spare lanes have all their corners at 0. */
typedef struct ALIGNED(LINE_BYTES) QuadLeaf {
    WideVec3 corners[2];
    uint32_t primitives[WIDTH];
} QuadLeaf;

/* The tree of instances has no leaves. A link to an instance is its index times four, plus this. No link into
 * a tree of quads ends in these two bits, since nodes and quad leaves take four lines each. */
enum { LINK_INSTANCE = 3 };

typedef struct Trees {
    WideTree of[TREE_KINDS];
    WideTree *meshes; /* by mesh, and empty unless it is instanced; NULL without instances */
    uint32_t mesh_count;
    bool solids_are_lines; /* such as the edges of a cell, which only the camera sees */
} Trees;

/* Whether such a ray can hit anything in that tree. */
static inline bool trees_show(const Trees *trees, TreeKind kind, bool from_camera) {
    return trees->of[kind].nodes && (from_camera || kind != TREE_SOLIDS || !trees->solids_are_lines);
}

bool trees_build(Trees *trees, const Geometry *geometry, int threads, orbray_error *error);

size_t trees_bytes(const Trees *trees);

void trees_free(Trees *trees);

#endif
