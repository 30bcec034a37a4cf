/* The kernels that turn solids, quads and instances into boxes for the tree's builder, as the host sees them.
 * The boxes are counted first, so that each tree's can then be written side by side. */
#ifndef ORBRAY_CUDA_BOX_GATHER_H
#define ORBRAY_CUDA_BOX_GATHER_H

#include "tree_build.h"

#ifdef __cplusplus
extern "C" {
#endif

/* With device pointers. */
typedef struct BoxGather {
    Geometry geometry;
    Tree tree;            /* for its slots */
    QuadCorners *corners; /* filled by the count */
    Group *groups;        /* by place, from BOX_TREE_PLACE on */
    uint32_t most_slices;
} BoxGather;

bool gather_load_kernels(orbray_error *error);

/* Adds the number of each group's boxes to its `end`, and joins an instanced mesh's to its `box`. */
bool boxes_count(const BoxGather *gather, cudaStream_t stream, orbray_error *error);

/* Writes each group's boxes to the build's second array, from its `end` on, which it advances. */
bool boxes_write(const BoxGather *gather, const TreeBuild *build, cudaStream_t stream, orbray_error *error);

#ifdef __cplusplus
}
#endif

#endif
