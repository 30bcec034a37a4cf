#include "gpu_tree.h"

#include <stdio.h>
#include <stdlib.h>

#include "tree_build.h"

/* Up to here a tree's size does not matter. Past it, nodes get 11.3 bytes a sphere, which with a sphere's 16,
 * its index's 4 and its paint's 8 stays under 40. */
#define FREE_NODES 65536.0
#define SPHERES_A_NODE 4.25

/* Freeing waits for the whole GPU, so a back end that builds again and again keeps its scratch, up to this.
 */
#define MOST_KEPT_SCRATCH ((size_t)1 << 29)

static const LeafRule FOR_SPEED = {1, 4, 2.0f};
static const LeafRule FOR_SIZE = {7, 7, 0.0f};

/* Hands out parts of one allocation. With no base it only measures. */
typedef struct Carving {
    char *base;
    size_t bytes;
} Carving;

static void *carve(Carving *carving, size_t count, size_t size) {
    size_t offset = carving->bytes;
    carving->bytes += (count * size + 255) / 256 * 256;
    return carving->base ? carving->base + offset : NULL;
}

static size_t lay_out_scratch(TreeBuild *build, char *base, size_t count) {
    Carving carving = {base, 0};
    size_t large = count / SMALL_SPAN + 1;
    build->counts = carve(&carving, 1, sizeof(BuildCounts));
    build->spheres[1] = carve(&carving, count, sizeof(Sphere));
    build->indices[1] = carve(&carving, count, sizeof(uint32_t));
    build->small = carve(&carving, large * GPU_TREE_DEPTH, sizeof(SlotSpan));
    for (int parity = 0; parity < 2; parity++) {
        build->large[parity] = carve(&carving, large, sizeof(LargeSpan));
        build->pieces[parity] = carve(&carving, large + count / PIECE_SPHERES, sizeof(Piece));
    }
    return carving.bytes;
}

/* `scratch` begins with the counts. */
static bool run_kernels(const TreeBuild *build, const DeviceBuffer *scratch, size_t count,
                        cudaStream_t stream, BuildCounts *counts, orbray_error *error) {
    bool ok = buffer_clear(scratch, sizeof *counts, stream, error) &&
              build_start(build, (uint32_t)count, stream, error);
    for (uint32_t depth = 0; (ok = ok && buffer_download(scratch, counts, sizeof *counts, stream, error)) &&
                             counts->levels[depth].spans > 0;
         depth++) {
        ok = build_level(build, depth, counts->levels[depth], stream, error);
    }
    uint32_t warps = counts->small_spans < MOST_BRANCH_WARPS ? counts->small_spans + 1 : MOST_BRANCH_WARPS;
    return ok && build_branches(build, warps, stream, error) &&
           buffer_download(scratch, counts, sizeof *counts, stream, error);
}

static uint32_t node_capacity(size_t count) {
    if (getenv("LEAF"))
        return count + 100000; // TUNE
    return (uint32_t)fmax(fmin((double)count + 2 * NODES_A_CLAIM, FREE_NODES),
                          (double)count / SPHERES_A_NODE);
}

bool gpu_tree_send(TreeBuffers *buffers, const Sphere *spheres, size_t count, cudaStream_t stream,
                   orbray_error *error) {
    return buffers->has_spheres =
               buffer_reserve(&buffers->spheres, (count + LEAF_READ_AHEAD) * sizeof(Sphere), error) &&
               buffer_reserve(&buffers->indices, count * sizeof(uint32_t), error) &&
               buffer_reserve(&buffers->nodes, node_capacity(count) * sizeof(GpuNode), error) &&
               buffer_reserve(&buffers->scratch, lay_out_scratch(&(TreeBuild){0}, NULL, count), error) &&
               buffer_upload(&buffers->spheres, spheres, count * sizeof(Sphere), stream, error);
}

/* Where the nodes do not fit, it starts again with larger leaves. */
bool gpu_tree_build(TreeBuffers *buffers, const Sphere *spheres, size_t count, cudaStream_t stream,
                    orbray_error *error) {
    TreeBuild build = {.node_capacity = node_capacity(count),
                       .leaves = (double)count <= FREE_NODES ? FOR_SPEED : FOR_SIZE};
    if (getenv("LEAF"))
        sscanf(getenv("LEAF"), "%u,%u,%f", &build.leaves.always, &build.leaves.most,
               &build.leaves.node_cost); // TUNE
    bool ok = true;
    for (bool fits = false; ok && !fits; buffers->has_spheres = false) {
        BuildCounts counts = {0};
        ok = buffers->has_spheres || gpu_tree_send(buffers, spheres, count, stream, error);
        lay_out_scratch(&build, buffers->scratch.data, count);
        build.spheres[0] = buffers->spheres.data;
        build.indices[0] = buffers->indices.data;
        build.nodes = buffers->nodes.data;
        ok = ok && run_kernels(&build, &buffers->scratch, count, stream, &counts, error);
        if (getenv("SHOW"))
            fprintf(stderr, "spheres a node %.2f\n", (double)count / counts.nodes); // TUNE
        fits = counts.nodes <= build.node_capacity;
        build.leaves.always = build.leaves.most += build.leaves.most / 4 + 1;
    }
    if (!buffers->was_built || buffers->scratch.bytes > MOST_KEPT_SCRATCH) {
        buffer_free(&buffers->scratch);
    }
    buffers->was_built = true;
    return ok;
}

size_t gpu_tree_bytes(const TreeBuffers *buffers) {
    return buffers->nodes.bytes + buffers->spheres.bytes + buffers->indices.bytes + buffers->scratch.bytes;
}

void gpu_tree_free(TreeBuffers *buffers) {
    buffer_free(&buffers->nodes);
    buffer_free(&buffers->spheres);
    buffer_free(&buffers->indices);
    buffer_free(&buffers->scratch);
}
