/* The camera rays of a few pixels, traced together. One walk takes their beam through a tree, and each
 * primitive in the beam is tested against eight rays at a time. Unlike the GPU's sphere cache, a packet uses
 * primitives as it finds them, so the walk can leave out those that are hidden. */
#ifndef ORBRAY_CPU_PACKET_H
#define ORBRAY_CPU_PACKET_H

#include "cpu/beam.h"

enum { PACKET_VECTORS = PACKET / WIDTH };

/* Past this many primitives in the beam, the rays are better off each on its own. For spheres, dense scenes
 * would do best with half as many and sparse clouds with twice as many. */
static const uint32_t PACKET_BUDGETS[] = {[TREE_SPHERES] = 512, [TREE_SOLIDS] = 256, [TREE_QUADS] = 128};

typedef struct Packet {
    const Rays *rays;
    uint32_t begin; /* its first row */
    uint32_t vectors;
    /* Of each ray's nearest hit. The ids have their top bit flipped, so that they compare as signed. */
    Lanes distances[PACKET_VECTORS];
    Ints slots[PACKET_VECTORS];
    Ints ids[PACKET_VECTORS];
    WideShear shears[PACKET_VECTORS]; /* only for triangles */
} Packet;

#define TOP_BIT (1U << 31)

KERNEL WideVec3 packet_origins(const Packet *packet, uint32_t vector) {
    return vec3s_load(&packet->rays->origin, packet->begin + vector * WIDTH);
}

KERNEL WideVec3 packet_directions(const Packet *packet, uint32_t vector) {
    return vec3s_load(&packet->rays->direction, packet->begin + vector * WIDTH);
}

KERNEL Ray packet_ray(const Packet *packet, uint32_t vector, uint32_t lane) {
    return rays_get(packet->rays, packet->begin + vector * WIDTH + lane);
}

/* `distances` are those of one vector of rays to one primitive. */
KERNEL void packet_take(Packet *packet, uint32_t vector, Lanes distances, uint32_t primitive, uint32_t slot) {
    Ints id = ints_splat(primitive ^ TOP_BIT);
    Lanes nearest = packet->distances[vector];
    Ints wins =
        lanes_below(distances, nearest) | (lanes_at_most(distances, nearest) & (id < packet->ids[vector]));
    packet->distances[vector] = lanes_choose(wins, distances, nearest);
    packet->slots[vector] = (Ints)lanes_choose(wins, (Lanes)ints_splat(slot), (Lanes)packet->slots[vector]);
    packet->ids[vector] = (Ints)lanes_choose(wins, (Lanes)id, (Lanes)packet->ids[vector]);
}

/* One ray at a time, for a sphere or a solid that cuts or opacity may affect. */
static __attribute__((noinline)) Lanes packet_measure_shape(const Packet *packet, const World *world,
                                                            Hit item, uint32_t vector, uint32_t lanes) {
    Lanes distances = lanes_splat(INFINITY);
    while (lanes) {
        uint32_t lane = take_lane(&lanes);
        distances[lane] = shaped_distance(world, item, packet_ray(packet, vector, lane), true);
    }
    return distances;
}

KERNEL void packet_offer_sphere(Packet *packet, const Query *query, uint32_t slot) {
    Hit item = sphere_at(&query->tree, slot);
    WideVec3 center = wide_splat(item.sphere.center);
    SphereLeaf sphere = {center.x, center.y, center.z, lanes_splat(item.sphere.radius)};
    for (uint32_t i = 0; i < packet->vectors; i++) {
        WideChord chord = wide_chord(&sphere, packet_origins(packet, i), packet_directions(packet, i));
        uint32_t lanes = wide_candidates(chord, sphere.radius);
        if (lanes) {
            Lanes distances = query->is_shaped ? packet_measure_shape(packet, query->world, item, i, lanes)
                                               : wide_distance(chord, sphere.radius);
            packet_take(packet, i, distances, item.primitive, slot);
        }
    }
}

KERNEL Lanes packet_measure_solid(const Packet *packet, Solid solid, uint32_t vector) {
    float distances[WIDTH];
    const Rays *rays = packet->rays;
    size_t first = packet->begin + vector * WIDTH;
    EACH_ROW (lane, WIDTH) {
        distances[lane] = whole_solid_distance(solid.capsule, rays_get(rays, first + lane));
    }
    return lanes_load(distances);
}

KERNEL void packet_offer_solid(Packet *packet, const Query *query, const SolidLeaf *leaf, uint32_t lane) {
    uint32_t primitive = leaf->primitives[lane];
    WideVec3 center = wide_splat(wide_lane(&leaf->center, lane));
    WideVec3 to_end = wide_splat(wide_lane(&leaf->to_end, lane));
    for (uint32_t i = 0; i < packet->vectors; i++) {
        uint32_t lanes = lanes_where(wide_capsules_near(center, to_end, lanes_splat(leaf->radius[lane]),
                                                        packet_origins(packet, i),
                                                        packet_directions(packet, i), packet->distances[i]));
        if (lanes) {
            const Solid *solid = &query->world->geometry.solids[primitive_index(primitive)];
            Lanes distances = query->is_shaped || solid->shape != SHAPE_CAPSULE
                                  ? packet_measure_shape(packet, query->world, bare_hit(primitive), i, lanes)
                                  : packet_measure_solid(packet, *solid, i);
            packet_take(packet, i, distances, primitive, 0);
        }
    }
}

/* Makes a miss of each hit where a cut or opacity lets the ray pass. */
static __attribute__((noinline)) Lanes packet_shape_triangle(const Packet *packet, const World *world,
                                                             uint32_t primitive, uint32_t vector,
                                                             Lanes distances) {
    for (uint32_t lanes = lanes_where(lanes_at_most(distances, packet->distances[vector])); lanes;) {
        uint32_t lane = take_lane(&lanes);
        bool is_there = triangle_is_there(FEATURES_ALL, world, primitive, NO_INSTANCE,
                                          packet_ray(packet, vector, lane), distances[lane]);
        distances[lane] = is_there ? distances[lane] : INFINITY;
    }
    return distances;
}

KERNEL void packet_offer_triangle(Packet *packet, const Query *query, Link link, uint32_t lane) {
    const QuadLeaf *leaf = leaf_at(query->tree.nodes, link);
    uint32_t primitive = leaf->primitives[lane];
    Triangle triangle = leaf_triangle(leaf, lane);
    WideVec3 a = wide_splat(triangle.a);
    WideVec3 b = wide_splat(triangle.b);
    WideVec3 c = wide_splat(triangle.c);
    for (uint32_t i = 0; i < packet->vectors; i++) {
        WideVec3 origins = packet_origins(packet, i);
        WideVec2 first = wide_project(packet->shears[i], origins, a);
        WideVec2 second = wide_project(packet->shears[i], origins, b);
        WideVec2 third = wide_project(packet->shears[i], origins, c);
        Ints crossed =
            wide_sides_agree(wide_side(first, second), wide_side(second, third), wide_side(third, first));
        if (lanes_where(crossed)) {
            Lanes distances = wide_plane_distance(a, b, c, origins, packet_directions(packet, i), crossed);
            distances = query->is_shaped
                            ? packet_shape_triangle(packet, query->world, primitive, i, distances)
                            : distances;
            packet_take(packet, i, distances, primitive, quad_slot(link, lane));
        }
    }
}

/* The depth beyond which no ray can find a nearer hit, with room for rounding. */
KERNEL float packet_depth(const Packet *packet, const Camera *camera) {
    Lanes deepest = lanes_splat(0.0f);
    for (uint32_t i = 0; i < packet->vectors; i++) {
        Lanes cosines = wide_dot(packet_directions(packet, i), wide_splat(camera->frame.z));
        deepest = lanes_greater(deepest, packet->distances[i] * (cosines + 1e-4f));
    }
    return lanes_most(deepest);
}

/* Spare lanes start at a distance that nothing beats. */
KERNEL void packet_load(Packet *packet, TreeKind kind, const Hits *hits, uint32_t count) {
    for (uint32_t i = 0, row = packet->begin; i < packet->vectors; i++, row += WIDTH) {
        Ints is_used = LANE_NUMBERS < (int32_t)(count - i * WIDTH);
        packet->distances[i] = lanes_choose(is_used, lanes_load(&hits->distances[row]), lanes_splat(0.0f));
        packet->slots[i] = ints_load(&hits->slots[row]);
        packet->ids[i] = ints_load(&hits->primitives[row]) ^ ints_splat(TOP_BIT);
        if (kind == TREE_QUADS) {
            packet->shears[i] = wide_shear(packet_directions(packet, i));
        }
    }
}

KERNEL void packet_store(const Packet *packet, TreeKind kind, Hits *hits) {
    for (uint32_t i = 0, row = packet->begin; i < packet->vectors; i++, row += WIDTH) {
        ints_store((uint32_t *)&hits->distances[row], (Ints)packet->distances[i]);
        ints_store(&hits->slots[row], packet->slots[i]);
        ints_store(&hits->next_trees[row], ints_splat(kind + 1));
        if (kind != TREE_SPHERES) {
            ints_store(&hits->primitives[row], packet->ids[i] ^ ints_splat(TOP_BIT));
        }
    }
}

/* Takes `count` rays, from row `begin` on, through one tree other than that of the instances. If it runs over
 * its budget, then it leaves their hits as they were and returns false. */
KERNEL bool packet_trace(Query query, TreeKind kind, const Beam *beam, const Rays *rays, uint32_t begin,
                         uint32_t count, Hits *hits) {
    const Camera *camera = &query.world->camera;
    Packet packet;
    packet.rays = rays;
    packet.begin = begin;
    packet.vectors = (count + WIDTH - 1) / WIDTH;
    packet_load(&packet, kind, hits, count);
    Walk walk;
    walk_start(&walk, beam->axis, kind == TREE_SPHERES ? FAR_AWAY : packet_depth(&packet, camera), true);
    uint32_t offered = 0;
    for (uint32_t lanes; (lanes = beam_next_leaf(&walk, query.tree.nodes, kind, *camera, *beam));
         walk_pop(&walk)) {
        for (; lanes; offered++) {
            uint32_t lane = take_lane(&lanes);
            if (kind == TREE_SPHERES) {
                packet_offer_sphere(&packet, &query, slot_at(&query.tree, walk.at, lane));
            } else if (kind == TREE_SOLIDS) {
                packet_offer_solid(&packet, &query, leaf_at(query.tree.nodes, walk.at), lane);
            } else {
                packet_offer_triangle(&packet, &query, walk.at, lane);
            }
        }
        if (offered > PACKET_BUDGETS[kind]) {
            return false;
        }
        walk.limit = packet_depth(&packet, camera);
        walk_prune(&walk);
    }
    packet_store(&packet, kind, hits);
    return true;
}

#endif
