#include "gpu_tree.h"

#include "tree_build.h"

/* In a large tree nodes get 11.3 bytes a sphere, which with a sphere's 16, its index's 4 and its paint's 8
 * stays under 40. */
#define SPHERES_A_NODE 4.25

/* Freeing waits for the whole GPU, so a back end that builds again and again keeps its scratch, up to this.
 */
#define MOST_KEPT_SCRATCH ((size_t)1 << 29)

/* With eight, even a crystal's spans, which halve evenly, leave more than SPHERES_A_NODE in a leaf. */
static const LeafRule FOR_SIZE = {8, 8};
static const LeafRule FOR_SPEED = {1, SMALL_TREE_LEAF};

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

/* The most that a level can have, so that it can be started without waiting to hear. */
static LevelCounts most_at(uint32_t depth, size_t count) {
    uint32_t spans = (uint32_t)fmin(exp2(depth), (double)count / SMALL_SPAN);
    return (LevelCounts){spans, spans + (uint32_t)(count / PIECE_SPHERES)};
}

/* `scratch` begins with the counts. They are read only from the depth at which a fairly even tree ends. */
static bool run_kernels(const TreeBuild *build, const DeviceBuffer *scratch, size_t count,
                        const Channel *channel, BuildCounts *counts, orbray_error *error) {
    cudaStream_t stream = channel->stream;
    bool ok = buffer_clear(scratch, sizeof *counts, stream, error) &&
              build_start(build, (uint32_t)count, stream, error);
    uint32_t depth = 0;
    for (; ok && count > SMALL_SPAN && depth < log2((double)count / SMALL_SPAN) + 1; depth++) {
        ok = build_level(build, depth, most_at(depth, count), stream, error);
    }
    while ((ok = ok && buffer_download(scratch, counts, sizeof *counts, channel, error)) &&
           counts->levels[depth].spans > 0) {
        ok = build_level(build, depth, counts->levels[depth], stream, error);
        depth++;
    }
    uint32_t warps = counts->small_spans < MOST_BRANCH_WARPS ? counts->small_spans + 1 : MOST_BRANCH_WARPS;
    return ok && build_branches(build, warps, stream, error) &&
           buffer_download(scratch, counts, sizeof *counts, channel, error);
}

/* A small tree always fits, with the nodes that warps claim and leave unused. */
static uint32_t node_capacity(size_t count) {
    return count <= MOST_IN_SMALL_TREE ? 2 * ((uint32_t)count + NODES_A_CLAIM)
                                       : (uint32_t)fmax(MOST_IN_SMALL_TREE, (double)count / SPHERES_A_NODE);
}

bool gpu_tree_send(TreeBuffers *buffers, const Sphere *spheres, size_t count, const Channel *channel,
                   orbray_error *error) {
    return buffers->has_spheres =
               buffer_reserve(&buffers->spheres, (count + LEAF_READ_AHEAD) * sizeof(Sphere), error) &&
               buffer_reserve(&buffers->indices, count * sizeof(uint32_t), error) &&
               buffer_reserve(&buffers->nodes, node_capacity(count) * sizeof(GpuNode), error) &&
               buffer_reserve(&buffers->scratch, lay_out_scratch(&(TreeBuild){0}, NULL, count), error) &&
               buffer_upload(&buffers->spheres, spheres, count * sizeof(Sphere), channel, error);
}

/* Where the nodes do not fit, it starts again with larger leaves. */
bool gpu_tree_build(TreeBuffers *buffers, const Sphere *spheres, size_t count, const Channel *channel,
                    orbray_error *error) {
    TreeBuild build = {.node_capacity = node_capacity(count),
                       .leaves = count <= MOST_IN_SMALL_TREE ? FOR_SPEED : FOR_SIZE};
    bool ok = true;
    for (bool fits = false; ok && !fits; buffers->has_spheres = false) {
        BuildCounts counts = {0};
        ok = buffers->has_spheres || gpu_tree_send(buffers, spheres, count, channel, error);
        lay_out_scratch(&build, buffers->scratch.data, count);
        build.spheres[0] = buffers->spheres.data;
        build.indices[0] = buffers->indices.data;
        build.nodes = buffers->nodes.data;
        ok = ok && run_kernels(&build, &buffers->scratch, count, channel, &counts, error);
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
