/* The tree as the GPU walks it: binary, with both children's boxes in their parent. */
#ifndef ORBRAY_CUDA_GPU_TREE_H
#define ORBRAY_CUDA_GPU_TREE_H

#include "kernel/world.h"
#include "runtime.h"

/* No leaf lies more than this many nodes below the root, whatever the spheres. */
enum { GPU_TREE_DEPTH = 60 };

/* Up to so many spheres a tree's size does not matter, and no leaf has more than two. */
enum { MOST_IN_SMALL_TREE = 65536, SMALL_TREE_LEAF = 2 };

/* A walk can load so many spheres past the end of a leaf, and ignores them. */
enum { LEAF_READ_AHEAD = 3 };

typedef struct ALIGNED(16) GpuChild {
    Vec3 center;
    int32_t link; /* a node, or the complement of a leaf's first slot */
} GpuChild;

/* Three loads of 16 bytes, since loading nodes is what limits large scenes. A box is a centre and a half
 * extent, so that a slab test is multiply-adds with no sorting of sides. */
typedef struct GpuNode {
    GpuChild children[2];
    uint16_t half_x[2], half_y[2]; /* the upper halves of floats, rounded up; the second child's come first */
    float half_z[2];               /* negative where there is no child */
} GpuNode;

typedef struct Tree {
    const GpuNode *nodes;    /* the root first */
    const Sphere *spheres;   /* by slot; the last of a leaf has the sign of its radius set */
    const uint32_t *indices; /* by slot: the sphere's index in the scene */
} Tree;

/* Starts zeroed. */
typedef struct TreeBuffers {
    DeviceBuffer nodes, spheres, indices, scratch;
    bool has_spheres; /* as the host gave them, ready to be built on */
    bool was_built;
} TreeBuffers;

/* Gets the memory, and uploads the spheres. */
bool gpu_tree_send(TreeBuffers *buffers, const Sphere *spheres, size_t count, const Channel *channel,
                   orbray_error *error);

/* Builds the tree on the GPU, sending the spheres unless that is done. Those of radius 0 are left out. */
bool gpu_tree_build(TreeBuffers *buffers, const Sphere *spheres, size_t count, const Channel *channel,
                    orbray_error *error);

size_t gpu_tree_bytes(const TreeBuffers *buffers);

void gpu_tree_free(TreeBuffers *buffers);

#endif
