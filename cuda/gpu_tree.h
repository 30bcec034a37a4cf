/* The tree as the GPU walks it: binary, with both children's boxes in their parent. */
#ifndef ORBRAY_CUDA_GPU_TREE_H
#define ORBRAY_CUDA_GPU_TREE_H

#include "backend/binary_tree.h"
#include "runtime.h"

/* As centre and half extent, a slab test is multiply-adds with no sorting of sides. */
typedef struct GpuBox {
    Vec3 center;
    Vec3 half;
} GpuBox;

typedef struct ALIGNED(64) GpuNode {
    GpuBox boxes[2];
    int32_t children[2]; /* a node, or the complement of a leaf's first slot */
} GpuNode;

typedef struct Tree {
    const GpuNode *nodes;    /* the root first */
    const Sphere *spheres;   /* by slot; the last of a leaf has the sign of its radius set */
    const uint32_t *indices; /* by slot: the sphere's index in the scene */
} Tree;

typedef struct TreeBuffers {
    DeviceBuffer nodes, spheres, indices;
} TreeBuffers;

bool gpu_tree_build(TreeBuffers *buffers, const Sphere *spheres, size_t count, int threads,
                    cudaStream_t stream, orbray_error *error);

#endif
