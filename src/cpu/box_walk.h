/* A walk's steps at the leaves of the box trees, and into and out of instances. A leaf takes two steps. The
 * first is a quick test in vectors, and only a ray that passes it goes on to the second, which finds hits. */
#ifndef ORBRAY_CPU_BOX_WALK_H
#define ORBRAY_CPU_BOX_WALK_H

#include "cpu/walk.h"

/* It waits on the stack below the nodes of an instance's mesh, and leads back out. */
#define LINK_LEAVE 0xffffffffU

/* `primitive` is what an earlier tree found at the walk's limit. It is 0 where a tie must not win. */
KERNEL void box_walk_start(Walk *walk, const Query *query, TreeKind kind, uint32_t primitive) {
    walk->nearest_primitive = primitive;
    walk->nearest_instance = walk->instance = NO_INSTANCE;
    if (kind == TREE_QUADS) {
        walk->shear = shear_of(walk->ray.direction);
    } else if (kind == TREE_INSTANCES) {
        walk->root = query->tree.nodes;
        walk->outer = walk->ray;
    }
}

/* A triangle's slot is its leaf's distance from the root, in leaves, times WIDTH, plus its lane. */
KERNEL uint32_t quad_slot(Link link, uint32_t lane) {
    return link / (sizeof(QuadLeaf) / LINE_BYTES) * WIDTH + lane;
}

KERNEL Triangle triangle_at(const WideTree *tree, uint32_t slot) {
    return leaf_triangle((const QuadLeaf *)tree->nodes + slot / WIDTH, slot % WIDTH);
}

KERNEL void walk_sift_leaf(Walk *walk, const Query *query, TreeKind kind) {
    if (kind == TREE_SOLIDS) {
        const SolidLeaf *leaf = leaf_at(query->tree.nodes, walk->at);
        walk->distances =
            (Lanes)wide_capsules_near(leaf->center, leaf->to_end, leaf->radius, wide_splat(walk->ray.origin),
                                      wide_splat(walk->ray.direction), lanes_splat(walk->limit));
    } else {
        const QuadLeaf *leaf = leaf_at(walk_root(walk, query, kind), walk->at);
        walk->distances = (Lanes)leaf_triangles_crossed(leaf, walk->ray.origin, walk->shear);
    }
}

KERNEL bool walk_would_take(const Walk *walk, float distance, uint32_t primitive) {
    if (distance != walk->limit) {
        return distance < walk->limit;
    }
    return primitive != walk->nearest_primitive ? primitive < walk->nearest_primitive
                                                : walk->instance < walk->nearest_instance;
}

KERNEL void walk_take(Walk *walk, float distance, uint32_t primitive, uint32_t slot) {
    walk->limit = distance;
    walk->nearest = slot;
    walk->nearest_primitive = primitive;
    walk->nearest_instance = walk->instance;
}

/* For a solid that no cut or opacity affects. The compiler can run it in vectors. */
KERNEL float whole_solid_distance(Capsule capsule, Ray ray) {
    Solid solid = {.capsule = capsule};
    return convex_distance(FEATURE_SOLIDS, NULL, convex_solid(&solid, 0), ray, true);
}

KERNEL float solid_distance(const World *world, uint32_t primitive, Ray ray, bool from_camera) {
    const Solid *solid = &world->geometry.solids[primitive_index(primitive)];
    uint32_t features = world->features;
    return convex_distance(features, world, convex_solid(solid, primitive), ray, from_camera);
}

KERNEL void walk_take_solids(Walk *walk, const Query *query) {
    const SolidLeaf *leaf = leaf_at(query->tree.nodes, walk->at);
    for (uint32_t lanes = lanes_where((Ints)walk->distances); lanes;) {
        uint32_t primitive = leaf->primitives[take_lane(&lanes)];
        float distance = solid_distance(query->world, primitive, walk->ray, walk->from_camera);
        if (walk_would_take(walk, distance, primitive)) {
            walk_take(walk, distance, primitive, 0);
        }
    }
}

KERNEL void walk_measure_triangles(Walk *walk, const WideNode *root) {
    walk->distances = leaf_triangle_distances(leaf_at(root, walk->at), walk->ray, (Ints)walk->distances);
}

KERNEL void walk_take_triangles(Walk *walk, const Query *query, TreeKind kind) {
    const QuadLeaf *leaf = leaf_at(walk_root(walk, query, kind), walk->at);
    for (uint32_t lanes = lanes_where(lanes_at_most(walk->distances, lanes_splat(walk->limit))); lanes;) {
        uint32_t lane = take_lane(&lanes);
        uint32_t primitive = leaf->primitives[lane];
        float distance = walk->distances[lane];
        if (walk_would_take(walk, distance, primitive) &&
            (!query->is_shaped ||
             triangle_is_there(FEATURES_ALL, query->world, primitive, walk->instance,
                               kind == TREE_INSTANCES ? walk->outer : walk->ray, distance))) {
            walk_take(walk, distance, primitive, quad_slot(walk->at, lane));
        }
    }
}

/* Enters the instance that the walk is at, or leaves the one that it is in. Returns its next link. */
KERNEL Link walk_cross(Walk *walk, const Query *query) {
    if (walk->at == LINK_LEAVE) {
        walk_aim(walk, walk->outer);
        walk->root = query->tree.nodes;
        return walk_pop(walk);
    }
    walk->instance = walk->at >> 2;
    const Instance *instance = &query->world->geometry.instances[walk->instance];
    walk_aim(walk, instance_ray(instance, walk->outer));
    walk->shear = shear_of(walk->ray.direction);
    walk->root = query->meshes[instance->mesh].nodes;
    walk->links[walk->size] = LINK_LEAVE;
    walk->entries[walk->size++] = 0;
    walk->at = LINK_ROOT;
    return LINK_ROOT + sizeof(WideNode) / LINE_BYTES; /* any node's link will do, and the root's means done */
}

#endif
