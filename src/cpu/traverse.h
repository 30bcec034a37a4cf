/* One ray against the wide tree. Vector tests pick the candidates, and the kernel's own sphere test has the
 * last word, so the tree finds exactly what testing every sphere would. */
#ifndef ORBRAY_CPU_TRAVERSE_H
#define ORBRAY_CPU_TRAVERSE_H

#include "backend/slabs.h"
#include "cpu/lanes.h"
#include "kernel/shape.h"

typedef WideTree Tree;

enum { STACK_SIZE = (WIDTH - 1) * MAX_TREE_DEPTH + WIDTH + 1 };

/* A ray, in every lane. */
typedef struct WideRay {
    Lanes inverse[3];
    Lanes offset[3];
    size_t entry_side[3];
} WideRay;

KERNEL WideRay wide_ray(Ray ray) {
    Slabs slabs = slabs_of(ray);
    return (WideRay){
        {lanes_splat(slabs.inverse.x), lanes_splat(slabs.inverse.y), lanes_splat(slabs.inverse.z)},
        {lanes_splat(slabs.offset.x), lanes_splat(slabs.offset.y), lanes_splat(slabs.offset.z)},
        {slabs.inverse.x < 0.0f, slabs.inverse.y < 0.0f, slabs.inverse.z < 0.0f}};
}

KERNEL Lanes side_distance(const WideNode *node, const WideRay *ray, int axis, size_t leaving) {
    return lanes_mad(node->sides[axis][ray->entry_side[axis] ^ leaving], ray->inverse[axis],
                     ray->offset[axis]);
}

/* The children that the ray enters before `limit`, and where. */
KERNEL uint32_t node_entered(const WideNode *node, const WideRay *ray, float limit, Lanes *entry) {
    *entry = lanes_greater(lanes_greater(side_distance(node, ray, 0, 0), side_distance(node, ray, 1, 0)),
                           lanes_greater(side_distance(node, ray, 2, 0), lanes_splat(0.0f)));
    Lanes leave = lanes_lesser(lanes_lesser(side_distance(node, ray, 0, 1), side_distance(node, ray, 1, 1)),
                               lanes_lesser(side_distance(node, ray, 2, 1), lanes_splat(limit)));
    return lanes_at_most(*entry, leave * BOX_FAR_SLACK);
}

/* sphere_chord() for a whole leaf: the lanes that the ray's line passes through, not wholly behind it. */
KERNEL uint32_t leaf_candidates(const WideLeaf *leaf, Ray ray) {
    Lanes dx = lanes_splat(ray.direction.x);
    Lanes dy = lanes_splat(ray.direction.y);
    Lanes dz = lanes_splat(ray.direction.z);
    Lanes x = leaf->x - ray.origin.x;
    Lanes y = leaf->y - ray.origin.y;
    Lanes z = leaf->z - ray.origin.z;
    Lanes back = -lanes_mad(z, dz, lanes_mad(y, dy, x * dx));
    x = lanes_mad(dx, back, x);
    y = lanes_mad(dy, back, y);
    z = lanes_mad(dz, back, z);
    Lanes half_squared = lanes_mad(leaf->radius, leaf->radius, -lanes_mad(z, z, lanes_mad(y, y, x * x)));
    return ~lanes_at_most(half_squared, lanes_splat(0.0f)) & lanes_at_most(back, leaf->radius);
}

KERNEL Sphere leaf_sphere(const WideLeaf *leaf, uint32_t lane) {
    return (Sphere){{leaf->x[lane], leaf->y[lane], leaf->z[lane]}, leaf->radius[lane]};
}

KERNEL uint32_t take_lane(uint32_t *lanes) {
    uint32_t lane = (uint32_t)__builtin_ctz(*lanes);
    *lanes &= *lanes - 1;
    return lane;
}

typedef struct Nearest {
    float distance;
    size_t slot; /* leaf * WIDTH + lane */
} Nearest;

/* A ray, and what it can hit. */
typedef struct Query {
    Ray ray;
    const World *shapes; /* NULL where all items are whole, opaque spheres */
    bool from_camera;
} Query;

KERNEL Query query_in(const World *world, Ray ray, bool from_camera) {
    return (Query){ray, world->features & FEATURES_SHAPED ? world : NULL, from_camera};
}

/* Out of line, so that it costs the walk no registers. */
static __attribute__((noinline)) float shaped_distance(const Query *query, Hit item) {
    return shape_distance(FEATURES_ALL, query->shapes, item, query->ray, query->from_camera);
}

KERNEL void leaf_nearest(const Tree *tree, size_t leaf, const Query *query, Nearest *nearest) {
    Ray ray = query->ray;
    for (uint32_t lanes = leaf_candidates(&tree->leaves[leaf], ray); lanes;) {
        uint32_t lane = take_lane(&lanes);
        size_t slot = leaf * WIDTH + lane;
        Sphere sphere = leaf_sphere(&tree->leaves[leaf], lane);
        float distance = query->shapes ? shaped_distance(query, (Hit){sphere, tree->indices[slot]})
                                       : sphere_distance(sphere, ray);
        if (distance < nearest->distance ||
            (distance == nearest->distance && tree->indices[slot] < tree->indices[nearest->slot])) {
            *nearest = (Nearest){distance, slot};
        }
    }
}

/* A stack entry holds the distance above the child, so entries compare as their distances do. */
KERNEL uint64_t stack_entry(const WideNode *node, const Lanes *entry, uint32_t lane) {
    return (uint64_t)float_bits((*entry)[lane]) << 32 | node->children[lane];
}

/* Pushes the entered children but the nearest, farthest first, and returns that one. */
KERNEL uint32_t push_farther(const WideNode *node, const Lanes *entry, uint32_t lanes, uint64_t **top) {
    uint64_t nearest = stack_entry(node, entry, take_lane(&lanes));
    uint64_t *bottom = *top;
    while (lanes) {
        uint64_t other = stack_entry(node, entry, take_lane(&lanes));
        uint64_t farther = other > nearest ? other : nearest;
        nearest = other > nearest ? nearest : other;
        uint64_t *place = (*top)++;
        for (; place > bottom && place[-1] < farther; place--) {
            *place = place[-1];
        }
        *place = farther;
    }
    return (uint32_t)nearest;
}

/* The nearest sphere before `limit` or, if `any`, the first found. Its distance is `limit` if there is none.
 */
KERNEL Nearest tree_walk(const Tree *tree, const Query *query, float limit, bool any) {
    WideRay wide = wide_ray(query->ray);
    Nearest nearest = {limit, 0};
    uint64_t stack[STACK_SIZE];
    uint64_t *top = stack;
    for (uint32_t child = 0;;) {
        if (child & WIDE_LEAF) {
            leaf_nearest(tree, child & ~WIDE_LEAF, query, &nearest);
            if (any && nearest.distance < limit) {
                return nearest;
            }
        } else {
            Lanes entry;
            uint32_t lanes = node_entered(&tree->nodes[child], &wide, nearest.distance, &entry);
            if (lanes) {
                child = push_farther(&tree->nodes[child], &entry, lanes, &top);
                continue;
            }
        }
        do {
            if (top == stack) {
                return nearest;
            }
        } while (bits_float((uint32_t)(*--top >> 32)) > nearest.distance * BOX_FAR_SLACK);
        child = (uint32_t)*top;
    }
}

static Hit tree_closest_hit(const Tree *tree, const Query *query) {
    Nearest nearest = tree_walk(tree, query, FAR_AWAY, false);
    if (nearest.distance == FAR_AWAY) {
        return (Hit){.index = NO_SPHERE};
    }
    return (Hit){leaf_sphere(&tree->leaves[nearest.slot / WIDTH], nearest.slot % WIDTH),
                 tree->indices[nearest.slot]};
}

static bool tree_any_hit(const Tree *tree, const Query *query, float limit) {
    return tree_walk(tree, query, limit, true).distance < limit;
}

KERNEL uint32_t node_around(const WideNode *node, Vec3 point) {
    float coordinates[3] = {point.x, point.y, point.z};
    uint32_t lanes = ~0U;
    for (int axis = 0; axis < 3; axis++) {
        Lanes at = lanes_splat(coordinates[axis]);
        lanes &= lanes_at_most(node->sides[axis][0], at) & lanes_at_most(at, node->sides[axis][1]);
    }
    return lanes;
}

static bool tree_in_glass(const Tree *tree, const World *world, Vec3 point) {
    uint32_t stack[STACK_SIZE];
    stack[0] = 0;
    for (int size = 1; size > 0;) {
        uint32_t child = stack[--size];
        for (uint32_t lanes = child & WIDE_LEAF ? 0 : node_around(&tree->nodes[child], point); lanes;) {
            stack[size++] = tree->nodes[child].children[take_lane(&lanes)];
        }
        for (uint32_t lane = 0; (child & WIDE_LEAF) && lane < WIDTH; lane++) {
            size_t leaf = child & ~WIDE_LEAF;
            Hit item = {leaf_sphere(&tree->leaves[leaf], lane), tree->indices[leaf * WIDTH + lane]};
            if (sphere_contains(item.sphere, point) && is_glass_at(world, item, point)) {
                return true;
            }
        }
    }
    return false;
}

#endif
