/* For each kind of tree: the items that it is built over, and how they are written into its leaves. */
#include "cpu/trees.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"

/* The context of a box tree's source and format. */
typedef struct Boxes {
    const Geometry *geometry;
    const Trees *trees;
    const TriangleMesh *mesh; /* whose tree this is, or NULL for that of all which are not instanced */
    uint32_t most_slices;
} Boxes;

/* Does nothing while the items are only counted. */
static void put_box(BinaryTree *tree, uint32_t slot, Box box, uint32_t index) {
    if (tree) {
        Vec3 center = scale(add(box.low, box.high), 0.5f);
        Vec3 reach = scale(sub(box.high, box.low), 0.5f);
        tree->centers[slot] = (Float4){center.x, center.y, center.z};
        tree->reaches[slot] = (Float4){reach.x, reach.y, reach.z};
        tree->indices[slot] = index;
    }
}

static void put_lane(WideVec3 *wide, uint32_t lane, Vec3 v) {
    wide->x[lane] = v.x;
    wide->y[lane] = v.y;
    wide->z[lane] = v.z;
}

/* ---- Spheres ---- */

static Link write_spheres(const void *context, const BinaryTree *binary, const BinaryNode *from, void *to,
                          Link link) {
    (void)context;
    SphereLeaf *leaf = to;
    for (uint32_t lane = 0; lane < WIDTH; lane++) {
        Float4 sphere = binary->centers[from->first + (lane < from->count ? lane : 0)];
        leaf->x[lane] = sphere[0];
        leaf->y[lane] = sphere[1];
        leaf->z[lane] = sphere[2];
        leaf->radius[lane] = lane < from->count ? sphere[3] : 0.0f;
    }
    return link;
}

/* ---- Solids ---- */

static uint32_t take_solids(const void *context, size_t begin, size_t end, BinaryTree *tree, uint32_t slot) {
    const Boxes *boxes = context;
    for (size_t i = begin; i < end; i++) {
        put_box(tree, slot++, solid_box(&boxes->geometry->solids[i]), (uint32_t)i);
    }
    return (uint32_t)(end - begin);
}

/* For a body it lies along the longest axis, or is the body's sphere if that is smaller. */
static Capsule capsule_around(const Solid *solid) {
    if (solid->shape == SHAPE_CAPSULE) {
        return solid->capsule;
    }
    Frame axes = body_axes(solid->body);
    Vec3 size = body_half_size(solid->body);
    float longest = largest(size);
    Vec3 axis = size.x == longest ? axes.x : size.y == longest ? axes.y : axes.z;
    float first = size.x == longest ? size.y : size.x;
    float second = size.x == longest || size.y == longest ? size.z : size.y;
    bool is_round = solid_shape(solid) == SHAPE_ELLIPSOID;
    float radius = is_round ? greater(first, second) : hypotf(first, second);
    return is_round || radius < 0.6f * solid->body.radius
               ? (Capsule){solid->body.center, radius + 1e-5f * longest, axis,
                           is_round ? longest - radius : longest}
               : (Capsule){solid->body.center, solid->body.radius, axis, 0.0f};
}

static Link write_solids(const void *context, const BinaryTree *binary, const BinaryNode *from, void *to,
                         Link link) {
    const Boxes *boxes = context;
    SolidLeaf *leaf = to;
    for (uint32_t lane = 0; lane < WIDTH; lane++) {
        uint32_t index = binary->indices[from->first + (lane < from->count ? lane : 0)];
        Capsule capsule = capsule_around(&boxes->geometry->solids[index]);
        float rounding = 0x1p-20f * (largest(absolute(capsule.center)) + capsule.half_length);
        put_lane(&leaf->center, lane, capsule.center);
        put_lane(&leaf->to_end, lane, scale(capsule.axis, capsule.half_length));
        leaf->radius[lane] = lane < from->count ? capsule.radius * 1.001f + rounding : -FAR_AWAY;
        leaf->primitives[lane] = primitive_id(PRIMITIVE_SOLID, index);
    }
    return link;
}

static bool all_are_lines(const Solid *solids, size_t count) {
    size_t lines = 0;
    while (lines < count && (solids[lines].flags & FLAG_LINE)) {
        lines++;
    }
    return lines == count;
}

/* ---- Quads ---- */

typedef struct SliceCount {
    const Boxes *boxes;
    atomic_size_t total;
} SliceCount;

static void count_slices(void *context, size_t begin, size_t end) {
    SliceCount *count = context;
    size_t slices = 0;
    for (size_t i = begin; i < end; i++) {
        slices += quad_slices(quad_corners(count->boxes->geometry, (uint32_t)i), count->boxes->most_slices);
    }
    count->total += slices;
}

/* All meshes share one budget. */
static void choose_most_slices(Boxes *boxes, int threads) {
    size_t quads = boxes->geometry->quad_count;
    for (boxes->most_slices = MOST_SLICES; boxes->most_slices > 1; boxes->most_slices /= 2) {
        SliceCount count = {boxes, 0};
        parallel_for(threads, quads, 1 << 14, count_slices, &count);
        if (count.total <= box_budget(quads)) {
            break;
        }
    }
}

static uint32_t take_quads(const void *context, size_t begin, size_t end, BinaryTree *tree, uint32_t slot) {
    const Boxes *boxes = context;
    const Geometry *geometry = boxes->geometry;
    uint32_t first = boxes->mesh ? boxes->mesh->first_quad : 0;
    const TriangleMesh *mesh = &geometry->meshes[mesh_of_quad(geometry, first + (uint32_t)begin)];
    uint32_t count = 0;
    for (uint32_t index = first + (uint32_t)begin; index < first + end; index++) {
        mesh += index == mesh->first_quad + mesh->quad_count;
        if (!boxes->mesh && (mesh->flags & FLAG_INSTANCED)) {
            continue;
        }
        QuadCorners quad = quad_corners(geometry, index);
        uint32_t slices = quad_slices(quad, boxes->most_slices);
        for (uint32_t slice = 0; tree && slice < slices; slice++) {
            put_box(tree, slot + count + slice, quad_slice_box(quad, slice, slices), index);
        }
        count += slices;
    }
    return count;
}

static Link write_quads(const void *context, const BinaryTree *binary, const BinaryNode *from, void *to,
                        Link link) {
    const Boxes *boxes = context;
    QuadLeaf *leaf = to;
    memset(leaf, 0, sizeof *leaf);
    for (size_t i = 0; i < from->count; i++) {
        uint32_t index = binary->indices[from->first + i];
        QuadCorners quad = quad_corners(boxes->geometry, index);
        put_lane(&leaf->corners[0], 2 * i, quad.a);
        put_lane(&leaf->corners[1], 2 * i, quad.b);
        put_lane(&leaf->corners[0], 2 * i + 1, quad.c);
        put_lane(&leaf->corners[1], 2 * i + 1, quad.d);
        leaf->primitives[2 * i] = primitive_id(PRIMITIVE_QUAD, index);
        leaf->primitives[2 * i + 1] = primitive_id(PRIMITIVE_QUAD, index) + 1;
    }
    return link;
}

/* ---- Instances ---- */

static uint32_t take_instances(const void *context, size_t begin, size_t end, BinaryTree *tree,
                               uint32_t slot) {
    const Boxes *boxes = context;
    for (size_t i = begin; i < end; i++) {
        const Instance *instance = &boxes->geometry->instances[i];
        put_box(tree, slot++, instance_box(instance, boxes->trees->meshes[instance->mesh].bounds),
                (uint32_t)i);
    }
    return (uint32_t)(end - begin);
}

static Link write_instance(const void *context, const BinaryTree *binary, const BinaryNode *from, void *to,
                           Link link) {
    (void)context, (void)to, (void)link;
    return binary->indices[from->first] << 2 | LINK_INSTANCE;
}

/* ---- All kinds ---- */

static const LeafFormat FORMATS[TREE_KINDS] = {
    [TREE_SPHERES] = {{WIDTH, 3, 1.0f}, sizeof(SphereLeaf), true, write_spheres},
    [TREE_SOLIDS] = {{WIDTH, 3, 1.0f}, sizeof(SolidLeaf), false, write_solids},
    [TREE_QUADS] = {{WIDTH / 2, 2, 1.0f}, sizeof(QuadLeaf), false, write_quads},
    [TREE_INSTANCES] = {{1, 0, 1.0f}, 0, false, write_instance}};

static bool build_meshes(Trees *trees, Boxes boxes, int threads, orbray_error *error) {
    const Geometry *geometry = boxes.geometry;
    trees->meshes = array_zeroed(geometry->mesh_count, sizeof *trees->meshes, error);
    trees->mesh_count = trees->meshes ? geometry->mesh_count : 0;
    bool ok = trees->meshes != NULL;
    for (uint32_t i = 0; ok && i < geometry->mesh_count; i++) {
        boxes.mesh = &geometry->meshes[i];
        ItemSource source = {take_quads, &boxes, boxes.mesh->quad_count, true};
        ok = !(boxes.mesh->flags & FLAG_INSTANCED) ||
             wide_tree_build(&trees->meshes[i], source, &FORMATS[TREE_QUADS], threads, error);
    }
    return ok;
}

bool trees_build(Trees *trees, const Geometry *geometry, int threads, orbray_error *error) {
    *trees = (Trees){.solids_are_lines = all_are_lines(geometry->solids, geometry->solid_count)};
    Boxes boxes = {.geometry = geometry, .trees = trees};
    choose_most_slices(&boxes, threads);
    const ItemSource sources[TREE_KINDS] = {
        [TREE_SPHERES] = sphere_items(geometry->spheres, geometry->sphere_count),
        [TREE_SOLIDS] = {take_solids, &boxes, geometry->solid_count, true},
        [TREE_QUADS] = {take_quads, &boxes, geometry->quad_count, true},
        [TREE_INSTANCES] = {take_instances, &boxes, geometry->instance_count, true}};
    bool ok = geometry->instance_count == 0 || build_meshes(trees, boxes, threads, error);
    for (TreeKind kind = 0; ok && kind < TREE_KINDS; kind++) {
        ok = sources[kind].count == 0 ||
             wide_tree_build(&trees->of[kind], sources[kind], &FORMATS[kind], threads, error);
    }
    if (!ok) {
        trees_free(trees);
    }
    return ok;
}

size_t trees_bytes(const Trees *trees) {
    size_t bytes = 0;
    for (TreeKind kind = 0; kind < TREE_KINDS; kind++) {
        bytes += trees->of[kind].bytes;
    }
    for (uint32_t i = 0; i < trees->mesh_count; i++) {
        bytes += trees->meshes[i].bytes;
    }
    return bytes;
}

void trees_free(Trees *trees) {
    for (TreeKind kind = 0; kind < TREE_KINDS; kind++) {
        wide_tree_free(&trees->of[kind]);
    }
    for (uint32_t i = 0; i < trees->mesh_count; i++) {
        wide_tree_free(&trees->meshes[i]);
    }
    free(trees->meshes);
    *trees = (Trees){0};
}
