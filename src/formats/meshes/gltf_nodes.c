/* The specification gives a node one parent, but some writers share nodes, and a few of those can stand for
 * billions. So a first pass reads each node once and totals what lies below it, and only then are they
 * expanded. */
#include <stdlib.h>

#include "base/memory.h"
#include "formats/meshes/gltf.h"

enum { MAX_DEPTH = 1000 };
#define MAX_VISITS (4 * MAX_INSTANCES)

typedef enum Progress { NODE_UNREAD, NODE_READING, NODE_READ } Progress;

typedef struct SceneNode {
    Progress progress;
    bool is_child;
    Affine transform;
    size_t mesh; /* or GLTF_ABSENT */
    const cJSON *children;
    size_t copies; /* of its mesh: 0, 1, or as many as EXT_mesh_gpu_instancing gives */
    const GltfAccessor
        *instances[3]; /* that extension's translations, rotations and scales; each may be NULL */
    size_t visits, placements, depth; /* of the node with all below it */
} SceneNode;

typedef struct Tree {
    Gltf *gltf;
    SceneNode *nodes;
} Tree;

/* A translation, a quaternion as x, y, z and w, and a scale. */
typedef struct Pose {
    double parts[3][4];
} Pose;

static const Pose rest_pose = {{{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}};

static Affine affine_of(const Pose *pose) {
    const double *q = pose->parts[1];
    const double x = q[0], y = q[1], z = q[2], w = q[3], norm = x * x + y * y + z * z + w * w;
    const double s = norm > 0 ? 2 / norm : 0;
    Affine map = {{triple(1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)),
                   triple(s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)),
                   triple(s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y))},
                  triple_from(pose->parts[0])};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            map.rows[row].at[column] *= pose->parts[2][column];
        }
    }
    return map;
}

static bool read_transform(GltfItem item, Affine *transform, orbray_error *error) {
    Pose pose = rest_pose;
    double m[16] = {0}; /* column by column */
    if (!gltf_numbers(item, "translation", 3, pose.parts[0], error) ||
        !gltf_numbers(item, "rotation", 4, pose.parts[1], error) ||
        !gltf_numbers(item, "scale", 3, pose.parts[2], error) ||
        !gltf_numbers(item, "matrix", 16, m, error)) {
        return false;
    }
    *transform =
        gltf_member(item, "matrix").json
            ? (Affine){{triple(m[0], m[4], m[8]), triple(m[1], m[5], m[9]), triple(m[2], m[6], m[10])},
                       triple_from(m + 12)}
            : affine_of(&pose);
    return true;
}

static bool read_instancing(Gltf *gltf, GltfItem item, SceneNode *node, orbray_error *error) {
    static const char *const keys[] = {"TRANSLATION", "ROTATION", "SCALE"};
    const GltfItem attributes =
        gltf_member(gltf_member(gltf_member(item, "extensions"), "EXT_mesh_gpu_instancing"), "attributes");
    const GltfAccessor *last = NULL;
    for (int i = 0; i < 3; i++) {
        const size_t width = i == 1 ? 4 : 3;
        if (!gltf_accessor(gltf, attributes, keys[i], width, width, &node->instances[i], error)) {
            return false;
        }
        if (last && node->instances[i] && node->instances[i]->dense.count != last->dense.count) {
            return fail_item(error, item, "the attributes of its instances differ in count");
        }
        last = node->instances[i] ? node->instances[i] : last;
    }
    node->copies = node->mesh == GLTF_ABSENT ? 0 : last ? last->dense.count : 1;
    return true;
}

static bool check_totals(const SceneNode *node, GltfItem item, orbray_error *error) {
    if (node->placements > MAX_INSTANCES) {
        return fail_item(error, item, "it places more instances than the limit of %zu", MAX_INSTANCES);
    }
    return node->visits <= MAX_VISITS ||
           fail_item(error, item, "it expands to more nodes than the limit of %zu", MAX_VISITS);
}

static bool read_children(Tree *tree, GltfItem item, SceneNode *parent, size_t depth, orbray_error *error);

/* Reads a node and all below it. A root's `depth` is 1. */
static bool read_node(Tree *tree, size_t index, size_t depth, orbray_error *error) {
    const GltfItem item = gltf_item(tree->gltf, "nodes", index);
    SceneNode *node = &tree->nodes[index];
    if (node->progress == NODE_READING) {
        return fail_item(error, item, "it lies below itself, in a cycle of nodes");
    }
    if (depth + node->depth > MAX_DEPTH) {
        return fail_item(error, item, "nodes are nested deeper than the limit of %d", MAX_DEPTH);
    }
    if (node->progress == NODE_READ) {
        return true;
    }
    node->progress = NODE_READING;
    node->children = gltf_member(item, "children").json;
    if (!read_transform(item, &node->transform, error) ||
        !gltf_index(tree->gltf, gltf_member(item, "mesh"), "meshes", &node->mesh, error) ||
        !read_instancing(tree->gltf, item, node, error)) {
        return false;
    }
    node->visits = 1;
    node->placements = node->copies;
    bool ok = check_totals(node, item, error) && read_children(tree, item, node, depth + 1, error);
    node->progress = NODE_READ;
    return ok;
}

/* `item` is the parent, for messages. */
static bool add_totals(SceneNode *parent, const SceneNode *child, GltfItem item, orbray_error *error) {
    parent->visits += child->visits;
    parent->placements += child->placements;
    parent->depth = child->depth < parent->depth ? parent->depth : child->depth + 1;
    return check_totals(parent, item, error);
}

static bool read_children(Tree *tree, GltfItem item, SceneNode *parent, size_t depth, orbray_error *error) {
    if (parent->children && !cJSON_IsArray(parent->children)) {
        return fail_item(error, item, "the nodes below it must be a list");
    }
    cJSON_ArrayForEach (item.json, parent->children) {
        size_t index;
        if (!gltf_index(tree->gltf, item, "nodes", &index, error) || !read_node(tree, index, depth, error) ||
            !add_totals(parent, &tree->nodes[index], item, error)) {
            return false;
        }
        tree->nodes[index].is_child = true;
    }
    return true;
}

static bool place_copy(Tree *tree, const SceneNode *node, size_t copy, const Affine *world,
                       orbray_error *error) {
    Gltf *gltf = tree->gltf;
    Pose pose = rest_pose;
    for (int i = 0; i < 3; i++) {
        if (node->instances[i]) {
            gltf_element(node->instances[i], copy, pose.parts[i]);
        }
    }
    const Affine local = affine_of(&pose), placement = affine_compose(world, &local);
    double size = 0;
    for (int row = 0; row < 3; row++) {
        size += fabs(placement.rows[row].x) + fabs(placement.rows[row].y) + fabs(placement.rows[row].z);
    }
    if (!isfinite(size + placement.shift.x + placement.shift.y + placement.shift.z)) {
        return fail_item(error, gltf_item(gltf, "nodes", (size_t)(node - tree->nodes)),
                         "its transform is not finite");
    }
    /* A scale of 0 is how a file hides a node. */
    if (size > 0) {
        gltf->placements[gltf->placement_count++] = (MeshInstance){placement, (uint32_t)node->mesh};
    }
    return true;
}

static bool place_node(Tree *tree, const SceneNode *node, const Affine *above, orbray_error *error) {
    const Affine world = affine_compose(above, &node->transform);
    bool ok = true;
    for (size_t copy = 0; ok && copy < node->copies; copy++) {
        ok = place_copy(tree, node, copy, &world, error);
    }
    const cJSON *child;
    cJSON_ArrayForEach (child, node->children) {
        const SceneNode *below = &tree->nodes[(size_t)child->valuedouble];
        ok = ok && (below->placements == 0 || place_node(tree, below, &world, error));
    }
    return ok;
}

/* A file with no scene is a library of parts. It shows each node that has no parent. */
static bool place_roots(Tree *tree, orbray_error *error) {
    Gltf *gltf = tree->gltf;
    const size_t count = gltf_count(gltf, "nodes");
    const Affine identity = affine_identity();
    SceneNode all = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = read_node(tree, i, 1, error);
    }
    for (size_t i = 0; ok && i < count; i++) {
        ok = tree->nodes[i].is_child || add_totals(&all, &tree->nodes[i], gltf_item(gltf, "nodes", i), error);
    }
    ok = ok && array_resize(&gltf->placements, all.placements, sizeof(MeshInstance), error);
    for (size_t i = 0; ok && i < count; i++) {
        ok = tree->nodes[i].is_child || place_node(tree, &tree->nodes[i], &identity, error);
    }
    return ok;
}

static bool place_scene(Tree *tree, orbray_error *error) {
    Gltf *gltf = tree->gltf;
    const cJSON *given = gltf_member(gltf_root(gltf), "scene").json;
    const double chosen = given ? cJSON_GetNumberValue(given) : 0;
    const size_t count = gltf_count(gltf, "scenes");
    if (!(chosen >= 0 && chosen < (double)count)) {
        return fail_binary(gltf->reader, error, "scene must be an index into scenes, whose length is %zu",
                           count);
    }
    const GltfItem item = gltf_item(gltf, "scenes", (size_t)chosen);
    const Affine identity = affine_identity();
    SceneNode scene = {.transform = identity, .children = gltf_member(item, "nodes").json};
    return read_children(tree, item, &scene, 1, error) &&
           array_resize(&gltf->placements, scene.placements, sizeof(MeshInstance), error) &&
           place_node(tree, &scene, &identity, error);
}

bool gltf_place_meshes(Gltf *gltf, orbray_error *error) {
    Tree tree = {gltf, array_zeroed(gltf_count(gltf, "nodes"), sizeof(SceneNode), error)};
    bool ok = tree.nodes &&
              (gltf_count(gltf, "scenes") > 0 ? place_scene(&tree, error) : place_roots(&tree, error));
    free(tree.nodes);
    return ok;
}
