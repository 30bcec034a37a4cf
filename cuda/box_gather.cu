// A thread to each solid, quad and instance.
#include "box_gather.h"
#include "launch.cuh"
#include "tree_split.cuh"

constexpr uint32_t THREADS = 256;

struct Source {
    uint32_t slot;
    uint32_t group;
    uint32_t boxes; // 0 for a spare thread
    bool is_quad;
    QuadCorners corners;
};

KERNEL Source own_source(const BoxGather &gather) {
    const Geometry &geometry = gather.geometry;
    const Tree &tree = gather.tree;
    Source source = {tree.first_solid + blockIdx.x * THREADS + threadIdx.x, 0, 0, false, {}};
    source.boxes = source.slot < tree.first_instance + geometry.instance_count;
    source.is_quad = source.slot >= tree.first_quad && source.slot < tree.first_instance;
    if (source.is_quad) {
        uint32_t mesh = mesh_of_quad(&geometry, source.slot - tree.first_quad);
        source.corners = quad_corners(&geometry, source.slot - tree.first_quad);
        source.group = geometry.meshes[mesh].flags & FLAG_INSTANCED ? 1 + mesh : 0;
        source.boxes = quad_slices(source.corners, gather.most_slices);
    }
    return source;
}

// Returns the first of the source's places. Most lanes want one in the same group, and share an atomic.
KERNEL uint32_t claim_boxes(const BoxGather &gather, const Source &source) {
    uint32_t common = from_first_of(1, source.group);
    bool shares = source.group == common && source.boxes == 1;
    uint32_t sharing = lanes_where(shares);
    uint32_t first = claim_for_warp(&gather.groups[common].end, __popc(sharing)) + rank_among(sharing);
    return shares || source.boxes == 0 ? first : atomicAdd(&gather.groups[source.group].end, source.boxes);
}

static __global__ void count_boxes(const __grid_constant__ BoxGather gather) {
    Source source = own_source(gather);
    claim_boxes(gather, source);
    if (source.is_quad) {
        gather.corners[source.slot - gather.tree.first_quad] = source.corners;
    }
    for (int side = 0; source.group > 0 && side < 6; side++) {
        int32_t *most = &gather.groups[source.group].box[side];
        int32_t key = ordered(item_side(BoxItem{quad_box(source.corners)}, side));
        if (key > __ldcg(most)) {
            atomicMax(most, key);
        }
    }
}

KERNEL Box source_box(const BoxGather &gather, const Source &source, uint32_t slice) {
    const Tree &tree = gather.tree;
    if (source.is_quad) {
        return quad_slice_box(source.corners, slice, source.boxes);
    }
    if (source.slot < tree.first_quad) {
        return solid_box(&gather.geometry.solids[source.slot - tree.first_solid]);
    }
    const Instance *instance = &gather.geometry.instances[source.slot - tree.first_instance];
    return instance_box(instance, box_of_sides(gather.groups[1 + instance->mesh].box));
}

static __global__ void write_boxes(const __grid_constant__ BoxGather gather, BoxItem *items,
                                   uint32_t *slots) {
    Source source = own_source(gather);
    uint32_t first = claim_boxes(gather, source);
    for (uint32_t slice = 0; slice < source.boxes; slice++) {
        items[first + slice] = {source_box(gather, source, slice)};
        slots[first + slice] = source.slot;
    }
}

static LaunchShape over_sources(const BoxGather *gather) {
    const Geometry &geometry = gather->geometry;
    return {(geometry.solid_count + geometry.quad_count + geometry.instance_count) / THREADS + 1, THREADS, 0};
}

bool gather_load_kernels(orbray_error *error) {
    return kernel_load(count_boxes, error) && kernel_load(write_boxes, error);
}

bool boxes_count(const BoxGather *gather, cudaStream_t stream, orbray_error *error) {
    return launch(over_sources(gather), stream, error, count_boxes, *gather);
}

bool boxes_write(const BoxGather *gather, const TreeBuild *build, cudaStream_t stream, orbray_error *error) {
    return launch(over_sources(gather), stream, error, write_boxes, *gather, (BoxItem *)build->items[1],
                  build->indices[1]);
}
