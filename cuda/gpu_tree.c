#include "gpu_tree.h"

#include <stdlib.h>

#include "base/memory.h"
#include "box_gather.h"

/* In a large tree nodes get 11.3 bytes a sphere, which with a sphere's 16, its index's 4 and its paint's 8
 * stays under 40. */
#define SPHERES_A_NODE 4.25

/* Freeing waits for the whole GPU, so a back end that builds again and again keeps its scratch, up to this.
 */
#define MOST_KEPT_SCRATCH ((size_t)1 << 29)

/* Links below the complement of this are kept for the marks of a walk. */
#define MOST_SLOTS ((size_t)INT32_MAX - 8)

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

/* For `count` items in that many trees. The first array of spheres is the tree's own, and no scratch. */
static size_t lay_out_scratch(TreeBuild *build, char *base, size_t count, size_t roots) {
    Carving carving = {base, 0};
    size_t large = count / SMALL_SPAN + 1;
    build->counts = carve(&carving, 1, sizeof(BuildCounts));
    for (int array = !build->is_of_boxes; array < 2; array++) {
        build->items[array] = carve(&carving, count, build->is_of_boxes ? sizeof(BoxItem) : sizeof(Sphere));
        build->indices[array] = carve(&carving, count, sizeof(uint32_t));
    }
    build->small = carve(&carving, large * GPU_TREE_DEPTH + roots, sizeof(SlotSpan));
    for (int parity = 0; parity < 2; parity++) {
        build->large[parity] = carve(&carving, large, sizeof(LargeSpan));
        build->pieces[parity] = carve(&carving, large + count / PIECE_ITEMS, sizeof(Piece));
    }
    return carving.bytes;
}

/* The most that a level can have, so that it can be started without waiting to hear. */
static LevelCounts most_at(uint32_t depth, size_t count, size_t roots) {
    uint32_t spans = (uint32_t)fmin((double)roots * exp2(depth), (double)count / SMALL_SPAN);
    return (LevelCounts){spans, spans + (uint32_t)(count / PIECE_ITEMS)};
}

/* Finishes a build that has been started. `scratch` begins with the counts, which are read only from the
 * depth at which a fairly even tree ends. */
static bool run_kernels(const TreeBuild *build, const DeviceBuffer *scratch, size_t count, size_t roots,
                        const Channel *channel, BuildCounts *counts, orbray_error *error) {
    cudaStream_t stream = channel->stream;
    bool ok = true;
    uint32_t depth = 0;
    for (; ok && count > SMALL_SPAN && depth < log2((double)count / SMALL_SPAN) + 1; depth++) {
        ok = build_level(build, depth, most_at(depth, count, roots), stream, error);
    }
    while ((ok = ok && buffer_download(scratch, counts, sizeof *counts, channel, error)) &&
           counts->levels[depth].spans > 0) {
        ok = build_level(build, depth, counts->levels[depth], stream, error);
        depth++;
    }
    if (!ok) {
        return false;
    }
    uint32_t warps = counts->small_spans < MOST_BRANCH_WARPS ? counts->small_spans + 1 : MOST_BRANCH_WARPS;
    return build_branches(build, warps, stream, error) &&
           buffer_download(scratch, counts, sizeof *counts, channel, error);
}

/* A small tree always fits, with the nodes that warps claim and leave unused. */
static uint32_t sphere_node_capacity(size_t count) {
    return count <= MOST_IN_SMALL_TREE ? 2 * ((uint32_t)count + NODES_A_CLAIM)
                                       : (uint32_t)fmax(MOST_IN_SMALL_TREE, (double)count / SPHERES_A_NODE);
}

/* A warp leaves nodes unused only after it has split a span, which has at least two boxes. */
static uint32_t box_node_capacity(size_t count) {
    return (uint32_t)(count +
                      NODES_A_CLAIM * (count / 2 < MOST_BRANCH_WARPS ? count / 2 : MOST_BRANCH_WARPS));
}

/* Those whose children are the roots. */
static uint32_t top_nodes(const Geometry *geometry) {
    return (FIRST_MESH_PLACE + geometry->mesh_count + 1) / 2;
}

static size_t boxed_primitives(const Geometry *geometry) {
    return (size_t)geometry->solid_count + geometry->quad_count + geometry->instance_count;
}

static bool reserve_for(TreeBuffers *buffers, const Geometry *geometry, size_t boxes, orbray_error *error) {
    size_t spheres = geometry->sphere_count;
    size_t nodes = (size_t)top_nodes(geometry) + sphere_node_capacity(spheres) + box_node_capacity(boxes);
    size_t for_spheres = lay_out_scratch(&(TreeBuild){0}, NULL, spheres, 1);
    size_t for_boxes =
        lay_out_scratch(&(TreeBuild){.is_of_boxes = true}, NULL, boxes, 1 + geometry->mesh_count);
    return buffer_reserve(&buffers->nodes, nodes * sizeof(GpuNode), error) &&
           buffer_reserve(&buffers->scratch, for_spheres > for_boxes ? for_spheres : for_boxes, error);
}

static bool send_arrays(TreeBuffers *buffers, const Geometry *geometry, ArrayRole role,
                        const Channel *channel, orbray_error *error) {
    bool ok = true;
    for (int which = 0; ok && which < GEOMETRY_ARRAYS; which++) {
        GeometryArray array = geometry_array(geometry, which);
        ok = array.role != role || array.field == offsetof(Geometry, spheres) ||
             buffer_upload(&buffers->geometry[which], array.data, array.bytes, channel, error);
    }
    return ok;
}

static bool send_spheres(TreeBuffers *buffers, const Geometry *geometry, const Channel *channel,
                         orbray_error *error) {
    size_t count = geometry->sphere_count;
    return buffer_reserve(&buffers->spheres, (count + LEAF_READ_AHEAD) * sizeof(Sphere), error) &&
           buffer_reserve(&buffers->indices, count * sizeof(uint32_t), error) &&
           buffer_upload(&buffers->spheres, geometry->spheres, count * sizeof(Sphere), channel, error);
}

/* It also gets the build's memory, as far as that is known before the quads are sliced. */
bool gpu_tree_send(TreeBuffers *buffers, const Geometry *geometry, const Channel *channel,
                   orbray_error *error) {
    if (geometry->sphere_count + boxed_primitives(geometry) > MOST_SLOTS) {
        return fail(error, ORBRAY_ERROR_INPUT, "a scene on a GPU can have at most %zu primitives",
                    MOST_SLOTS);
    }
    return buffers->has_shapes =
               (geometry->quad_count > 0 ||
                reserve_for(buffers, geometry, boxed_primitives(geometry), error)) &&
               buffer_reserve(&buffers->corners, geometry->quad_count * sizeof(QuadCorners), error) &&
               send_spheres(buffers, geometry, channel, error) &&
               send_arrays(buffers, geometry, ROLE_SHAPE, channel, error);
}

bool gpu_tree_send_looks(TreeBuffers *buffers, const Geometry *geometry, const Channel *channel,
                         orbray_error *error) {
    return send_arrays(buffers, geometry, ROLE_LOOK, channel, error);
}

Geometry gpu_tree_geometry(const TreeBuffers *buffers, const Geometry *geometry) {
    Geometry moved = *geometry;
    for (int which = 0; which < GEOMETRY_ARRAYS; which++) {
        GeometryArray array = geometry_array(geometry, which);
        void *data = array.data ? buffers->geometry[which].data : NULL;
        memcpy((char *)&moved + array.field, &data, sizeof data);
    }
    return moved;
}

/* Gives the number of boxes, and leaves each group on the GPU empty, at the place where its boxes go. Quads
 * get fewer slices until they fit the budget. */
static bool count_boxes(TreeBuffers *buffers, BoxGather *gather, const Channel *channel, size_t *boxes,
                        orbray_error *error) {
    size_t count = 1 + (size_t)gather->geometry.mesh_count;
    size_t primitives = boxed_primitives(&gather->geometry);
    Group *groups = array_new(count, sizeof *groups, error);
    bool ok = groups != NULL;
    gather->most_slices =
        2 * (uint32_t)fmin(MOST_SLICES, floor(UINT32_MAX / (double)primitives)); /* no count overflows */
    for (*boxes = SIZE_MAX; ok && *boxes > box_budget(primitives);) {
        gather->most_slices /= 2;
        for (size_t i = 0; i < count; i++) {
            groups[i] = (Group){0, 0, {INT32_MIN, INT32_MIN, INT32_MIN, INT32_MIN, INT32_MIN, INT32_MIN}};
        }
        ok = buffer_upload(&buffers->groups, groups, count * sizeof *groups, channel, error);
        gather->groups = buffers->groups.data;
        ok = ok && boxes_count(gather, channel->stream, error) &&
             buffer_download(&buffers->groups, groups, count * sizeof *groups, channel, error);
        *boxes = 0;
        for (size_t i = 0; i < count; i++) {
            groups[i].begin = (uint32_t)*boxes;
            *boxes += groups[i].end;
            groups[i].end = groups[i].begin;
        }
    }
    ok = ok && buffer_upload(&buffers->groups, groups, count * sizeof *groups, channel, error);
    free(groups);
    return ok;
}

/* Where the nodes do not fit, it starts again with larger leaves. `next_node` moves past those that it uses.
 */
static bool build_sphere_tree(TreeBuffers *buffers, const Geometry *geometry, const Channel *channel,
                              uint32_t *next_node, orbray_error *error) {
    uint32_t count = geometry->sphere_count;
    TreeBuild build = {.items = {buffers->spheres.data},
                       .indices = {buffers->indices.data},
                       .nodes = buffers->nodes.data,
                       .first_node = *next_node,
                       .node_capacity = *next_node + sphere_node_capacity(count),
                       .leaves = count <= MOST_IN_SMALL_TREE ? FOR_SPEED : FOR_SIZE};
    lay_out_scratch(&build, buffers->scratch.data, count, 1);
    for (;;) {
        BuildCounts counts;
        if (!buffer_clear(&buffers->scratch, sizeof counts, channel->stream, error) ||
            !build_start_spheres(&build, count, channel->stream, error) ||
            !run_kernels(&build, &buffers->scratch, count, 1, channel, &counts, error)) {
            return false;
        }
        if (counts.nodes <= build.node_capacity) {
            *next_node = counts.nodes;
            return true;
        }
        build.leaves.always = build.leaves.most += build.leaves.most / 4 + 1;
        if (!send_spheres(buffers, geometry, channel, error)) {
            return false;
        }
    }
}

static bool build_box_trees(TreeBuffers *buffers, const BoxGather *gather, size_t boxes, uint32_t first_node,
                            const Channel *channel, orbray_error *error) {
    uint32_t roots = 1 + gather->geometry.mesh_count;
    TreeBuild build = {.is_of_boxes = true,
                       .nodes = buffers->nodes.data,
                       .first_node = first_node,
                       .node_capacity = first_node + box_node_capacity(boxes)};
    BuildCounts counts;
    lay_out_scratch(&build, buffers->scratch.data, boxes, roots);
    return buffer_clear(&buffers->scratch, sizeof counts, channel->stream, error) &&
           boxes_write(gather, &build, channel->stream, error) &&
           build_start_boxes(&build, gather->groups, roots, channel->stream, error) &&
           run_kernels(&build, &buffers->scratch, boxes, roots, channel, &counts, error);
}

/* Walks skip node 0 where it has one child, and that is a node. */
static bool choose_root(TreeBuffers *buffers, const Channel *channel, orbray_error *error) {
    GpuNode top;
    if (!buffer_download(&buffers->nodes, &top, sizeof top, channel, error)) {
        return false;
    }
    bool has_spheres = top.half_z[SPHERE_TREE_PLACE] >= 0.0f;
    bool has_boxes = top.half_z[BOX_TREE_PLACE] >= 0.0f;
    int32_t only = top.children[has_spheres ? SPHERE_TREE_PLACE : BOX_TREE_PLACE].link;
    buffers->tree.root = has_spheres != has_boxes && only >= 0 ? only : 0;
    return true;
}

bool gpu_tree_build(TreeBuffers *buffers, const Geometry *geometry, const Channel *channel,
                    orbray_error *error) {
    bool ok = buffers->has_shapes || gpu_tree_send(buffers, geometry, channel, error);
    Tree *tree = &buffers->tree;
    *tree = (Tree){.spheres = buffers->spheres.data,
                   .indices = buffers->indices.data,
                   .corners = buffers->corners.data,
                   .first_solid = geometry->sphere_count};
    tree->first_quad = tree->first_solid + geometry->solid_count;
    tree->first_instance = tree->first_quad + geometry->quad_count;
    BoxGather gather = {gpu_tree_geometry(buffers, geometry), *tree, buffers->corners.data, NULL, 0};
    size_t boxes = 0;
    uint32_t next_node = top_nodes(geometry);
    ok = ok && (boxed_primitives(geometry) == 0 || count_boxes(buffers, &gather, channel, &boxes, error)) &&
         reserve_for(buffers, geometry, boxes, error) &&
         build_clear_nodes(buffers->nodes.data, next_node, channel->stream, error) &&
         (geometry->sphere_count == 0 || build_sphere_tree(buffers, geometry, channel, &next_node, error)) &&
         (boxes == 0 || build_box_trees(buffers, &gather, boxes, next_node, channel, error)) &&
         choose_root(buffers, channel, error);
    tree->nodes = buffers->nodes.data;
    if (!buffers->was_built || buffers->scratch.bytes > MOST_KEPT_SCRATCH) {
        buffer_free(&buffers->scratch);
        buffer_free(&buffers->geometry[offsetof(Geometry, vertices) / sizeof(void *)]); /* see Tree.corners */
    }
    buffers->has_shapes = false;
    buffers->was_built = true;
    return ok;
}

size_t gpu_tree_bytes(const TreeBuffers *buffers) {
    size_t bytes = buffers->nodes.bytes + buffers->spheres.bytes + buffers->indices.bytes +
                   buffers->corners.bytes + buffers->groups.bytes + buffers->scratch.bytes;
    for (int which = 0; which < GEOMETRY_ARRAYS; which++) {
        bytes += buffers->geometry[which].bytes;
    }
    return bytes;
}

void gpu_tree_free(TreeBuffers *buffers) {
    DeviceBuffer *own[] = {&buffers->nodes,   &buffers->spheres, &buffers->indices,
                           &buffers->corners, &buffers->groups,  &buffers->scratch};
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        buffer_free(own[i]);
    }
    for (int which = 0; which < GEOMETRY_ARRAYS; which++) {
        buffer_free(&buffers->geometry[which]);
    }
}
