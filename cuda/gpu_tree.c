#include "gpu_tree.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"

/* Smaller leaves make more nodes, and loading nodes is what limits large scenes. */
static const TreeCosts COSTS = {.leaf_limit = 4, .group_shift = 0, .group_cost = 0.5f};

static const GpuBox NO_BOX = {{0.0f, 0.0f, 0.0f}, {-FAR_AWAY, -FAR_AWAY, -FAR_AWAY}};

typedef struct Layout {
    BinaryTree *binary;
    GpuNode *nodes;
} Layout;

static GpuBox box_of(const BinaryNode *node) {
    Vec3 low = vec3(node->low[0], node->low[1], node->low[2]);
    Vec3 high = vec3(node->high[0], node->high[1], node->high[2]);
    Vec3 padding =
        vec3(binary_node_padding(node, 0), binary_node_padding(node, 1), binary_node_padding(node, 2));
    return (GpuBox){scale(add(low, high), 0.5f), along(padding, sub(high, low), 0.5f)};
}

/* Binary nodes 2k + 1 and 2k + 2 are siblings, and become node k. */
static int32_t link_to(BinaryTree *binary, const BinaryNode *node) {
    if (!node->count) {
        return (int32_t)(node->first / 2);
    }
    Sphere *last = &binary->spheres[node->first + node->count - 1];
    last->radius = -last->radius;
    return ~(int32_t)node->first;
}

static void lay_out(void *context, size_t begin, size_t end) {
    Layout *layout = context;
    for (size_t k = begin; k < end; k++) {
        const BinaryNode *pair = &layout->binary->nodes[2 * k + 1];
        layout->nodes[k] = (GpuNode){{box_of(&pair[0]), box_of(&pair[1])},
                                     {link_to(layout->binary, &pair[0]), link_to(layout->binary, &pair[1])}};
    }
}

bool gpu_tree_build(TreeBuffers *buffers, const Sphere *spheres, size_t count, int threads,
                    cudaStream_t stream, orbray_error *error) {
    BinaryTree binary;
    if (!binary_tree_build(&binary, spheres, count, COSTS, threads, error)) {
        return false;
    }
    size_t pairs = binary.node_count / 2;
    size_t node_count = pairs ? pairs : 1;
    Layout layout = {&binary, array_new(node_count, sizeof(GpuNode), error)};
    bool ok = layout.nodes != NULL;
    if (ok) {
        layout.nodes[0] = (GpuNode){{NO_BOX, NO_BOX}, {0, 0}};
        if (binary.node_count == 1) {
            layout.nodes[0].boxes[0] = box_of(binary.nodes);
            layout.nodes[0].children[0] = link_to(&binary, binary.nodes);
        }
        parallel_for(threads, pairs, 1 << 14, lay_out, &layout);
        ok = buffer_upload(&buffers->nodes, layout.nodes, node_count * sizeof(GpuNode), stream, error) &&
             buffer_upload(&buffers->spheres, binary.spheres, binary.sphere_count * sizeof(Sphere), stream,
                           error) &&
             buffer_upload(&buffers->indices, binary.indices, binary.sphere_count * sizeof(uint32_t), stream,
                           error);
    }
    free(layout.nodes);
    binary_tree_free(&binary);
    return ok;
}
