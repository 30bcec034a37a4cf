/* The tree as the GPU walks it: binary, with both children's boxes in their parent.
 *
 * Node 0 has two children: the sphere tree, and the box tree, which holds everything else. The nodes after it
 * have a child for each mesh, which is that mesh's own tree if it is instanced. A leaf of the sphere tree
 * holds a few spheres, and any other leaf holds one solid, quad or instance. */
#ifndef ORBRAY_CUDA_GPU_TREE_H
#define ORBRAY_CUDA_GPU_TREE_H

#include "backend/geometry_arrays.h"
#include "kernel/triangle.h"
#include "runtime.h"

/* No leaf lies more than this many nodes below the root of its own tree, whatever the geometry. */
enum { GPU_TREE_DEPTH = 60 };

/* Up to so many primitives a tree's size does not matter, and no leaf has more than two spheres. */
enum { MOST_IN_SMALL_TREE = 65536, SMALL_TREE_LEAF = 2 };

/* A walk can load so many spheres past the end of a leaf, and ignores them. */
enum { LEAF_READ_AHEAD = 3 };

/* A child's place is twice its parent node, plus its side. Mesh m has the place FIRST_MESH_PLACE + m. */
enum { SPHERE_TREE_PLACE, BOX_TREE_PLACE, FIRST_MESH_PLACE };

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

/* Slots number what the leaves hold: first the spheres, in the tree's order, and then the solids, the quads
 * and the instances, each in the geometry's order. So a link alone says what a leaf is. */
typedef struct Tree {
    const GpuNode *nodes;
    const Sphere *spheres;      /* by slot; the last of a leaf has the sign of its radius set */
    const uint32_t *indices;    /* by slot: the sphere's index in the scene */
    const QuadCorners *corners; /* by quad, so that a test need not wait for the indices of its vertices */
    int32_t root;               /* the node at which walks start; it is 0 unless that has a single child */
    uint32_t first_solid, first_quad, first_instance; /* slots */
} Tree;

/* Starts zeroed. */
typedef struct TreeBuffers {
    DeviceBuffer geometry[GEOMETRY_ARRAYS]; /* but for the spheres, and what only the host reads */
    DeviceBuffer nodes, spheres, indices, corners, groups, scratch;
    Tree tree;
    bool has_shapes; /* as the host gave them, ready to be built on */
    bool was_built;
} TreeBuffers;

/* Uploads the arrays that the tree is built from. */
bool gpu_tree_send(TreeBuffers *buffers, const Geometry *geometry, const Channel *channel,
                   orbray_error *error);

/* Uploads the arrays that only shading reads. */
bool gpu_tree_send_looks(TreeBuffers *buffers, const Geometry *geometry, const Channel *channel,
                         orbray_error *error);

/* The same geometry, pointing to what was uploaded. */
Geometry gpu_tree_geometry(const TreeBuffers *buffers, const Geometry *geometry);

/* Builds the tree on the GPU, sending the shapes unless that is done. */
bool gpu_tree_build(TreeBuffers *buffers, const Geometry *geometry, const Channel *channel,
                    orbray_error *error);

size_t gpu_tree_bytes(const TreeBuffers *buffers);

void gpu_tree_free(TreeBuffers *buffers);

#endif
