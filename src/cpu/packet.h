/* The camera rays of a few pixels, traced together. One walk takes their beam through the tree, near to far,
 * and each sphere in the beam is tested against eight rays at a time. Unlike the GPU's sphere cache, it uses
 * spheres as it finds them, so the walk can leave out those that are hidden. */
#ifndef ORBRAY_CPU_PACKET_H
#define ORBRAY_CPU_PACKET_H

#include "cpu/columns.h"

/* Past this many spheres, the rays are better off each on its own. Solid scenes would choose half of it, and
 * sparse clouds twice. */
enum { PACKET_BUDGET = 512 };

typedef struct Packet {
    const Rays *rays;
    uint32_t begin; /* its first row */
    uint32_t vectors;
    /* Of each ray's nearest hit: */
    Lanes distances[PACKET / WIDTH];
    Ints slots[PACKET / WIDTH];
    Ints indices[PACKET / WIDTH];
} Packet;

/* ---- The beam ---- */

/* The beam's walk goes by depth before the camera, which unlike distance is the same for all its rays. */
KERNEL float depth_before(const Camera *camera, const Beam *beam, Vec3 center, float half_depth) {
    return greater(dot(sub(center, beam->axis.origin), camera->frame.z) - half_depth * 1.0001f - beam->width,
                   0.0f);
}

/* The depth of a child's box, or -1 if the beam passes it by. */
KERNEL float beam_box_depth(const Camera *camera, const Beam *beam, const Slabs *slabs, const WideNode *node,
                            size_t lane) {
    Vec3 low = vec3(node->sides[0][0][lane], node->sides[1][0][lane], node->sides[2][0][lane]);
    Vec3 high = vec3(node->sides[0][1][lane], node->sides[1][1][lane], node->sides[2][1][lane]);
    Vec3 center = scale(add(low, high), 0.5f);
    Vec3 half = scale(sub(high, low), 0.5f);
    float half_depth = dot(half, absolute(camera->frame.z));
    Vec3 reach =
        mul(add(half, splat(beam_radius_beside(camera, beam, center, half_depth))), absolute(slabs->inverse));
    Vec3 middle = mul(sub(center, beam->axis.origin), slabs->inverse);
    float enter = greater(largest(sub(middle, reach)), 0.0f);
    float leave = -largest(negate(add(middle, reach)));
    float depth = enter <= leave * BOX_FAR_SLACK ? depth_before(camera, beam, center, half_depth) : -1.0f;
    return half.x >= 0.0f ? depth : -1.0f;
}

KERNEL float beam_sphere_depth(const Camera *camera, const Beam *beam, const SphereLeaf *leaf, size_t lane) {
    Sphere sphere = leaf_sphere(leaf, lane);
    float depth = depth_before(camera, beam, sphere.center, sphere.radius);
    return beam_meets_sphere(camera, beam, sphere) && sphere.radius > 0.0f ? depth : -1.0f;
}

/* Walks on to the next leaf with spheres in the beam, and returns their lanes; or 0 at the end, when the last
 * pop has emptied the stack. The copies let the compiler keep camera and beam in registers. */
static uint32_t beam_next_spheres(Walk *walk, const Query *query, TreeKind kind, const Camera *from,
                                  const Beam *given) {
    Camera camera = *from;
    Beam beam = *given;
    Slabs slabs = slabs_of(beam.axis);
    for (; walk->size > 0; walk_pop(walk)) {
        float depths[WIDTH];
        if ((walk->at & LINK_LEAF) && kind != TREE_SPHERES) {
            return 1;
        }
        if (walk->at & LINK_LEAF) {
            const SphereLeaf *leaf = leaf_at(query->tree.nodes, walk->at);
            EACH_ROW (lane, WIDTH) {
                depths[lane] = beam_sphere_depth(&camera, &beam, leaf, lane);
            }
        } else {
            const WideNode *node = node_at(query->tree.nodes, walk->at);
            EACH_ROW (lane, WIDTH) {
                depths[lane] = beam_box_depth(&camera, &beam, &slabs, node, lane);
            }
        }
        Lanes found = lanes_load(depths);
        Ints met = lanes_at_most(lanes_splat(0.0f), found) & lanes_at_most(found, lanes_splat(walk->limit));
        walk->distances = (Lanes)((Ints)found | ~met);
        if (!(walk->at & LINK_LEAF)) {
            walk_push(walk, query->tree.nodes, false);
        } else if (lanes_where(met)) {
            return lanes_where(met);
        }
    }
    return 0;
}

static bool beam_is_empty(const Trees *trees, const World *world, const Beam *beam) {
    for (TreeKind kind = 0; kind < TREE_KINDS; kind++) {
        Query query = query_in(trees, kind, world);
        Walk walk;
        walk_start(&walk, beam->axis, FAR_AWAY, true);
        if (query.tree.nodes && beam_next_spheres(&walk, &query, kind, &world->camera, beam)) {
            return false;
        }
    }
    return true;
}

/* ---- The rays ---- */

static __attribute__((noinline)) Lanes packet_measure_shape(const Packet *packet, const Query *query,
                                                            Hit item, uint32_t row, uint32_t lanes) {
    Lanes distances = lanes_splat(INFINITY);
    while (lanes) {
        uint32_t lane = take_lane(&lanes);
        distances[lane] = shaped_distance(query->world, item, rays_get(packet->rays, row + lane), true);
    }
    return distances;
}

KERNEL void packet_offer(Packet *packet, const Query *query, uint32_t slot) {
    Hit item = sphere_at(&query->tree, slot);
    WideVec3 center = wide_splat(item.sphere.center);
    SphereLeaf sphere = {center.x, center.y, center.z, lanes_splat(item.sphere.radius)};
    for (uint32_t i = 0; i < packet->vectors; i++) {
        uint32_t row = packet->begin + i * WIDTH;
        WideChord chord = wide_chord(&sphere, vec3s_load(&packet->rays->origin, row),
                                     vec3s_load(&packet->rays->direction, row));
        uint32_t lanes = wide_candidates(chord, sphere.radius);
        if (!lanes) {
            continue;
        }
        Lanes distances = query->is_shaped ? packet_measure_shape(packet, query, item, row, lanes)
                                           : wide_distance(chord, sphere.radius);
        Ints index = ints_splat(item.primitive ^ 1U << 31); /* so that it compares as signed */
        Ints wins = lanes_below(distances, packet->distances[i]) |
                    (lanes_at_most(distances, packet->distances[i]) & (index < packet->indices[i]));
        packet->distances[i] = lanes_choose(wins, distances, packet->distances[i]);
        packet->slots[i] = (Ints)lanes_choose(wins, (Lanes)ints_splat(slot), (Lanes)packet->slots[i]);
        packet->indices[i] = (Ints)lanes_choose(wins, (Lanes)index, (Lanes)packet->indices[i]);
    }
}

/* The depth that hides nothing from any ray, with room for rounding. */
KERNEL float packet_depth(const Packet *packet, const Camera *camera) {
    Lanes deepest = lanes_splat(0.0f);
    for (uint32_t i = 0; i < packet->vectors; i++) {
        Lanes cosines = wide_dot(vec3s_load(&packet->rays->direction, packet->begin + i * WIDTH),
                                 wide_splat(camera->frame.z));
        deepest = lanes_greater(deepest, packet->distances[i] * (cosines + 1e-4f));
    }
    return lanes_most(deepest);
}

/* Fills the rows of `slots`, or gives up and returns false. Spare lanes start at a distance that nothing
 * beats. */
static bool packet_trace(const Query *query, const Camera *camera, const Beam *beam, const Rays *rays,
                         uint32_t begin, uint32_t count, Hits *hits) {
    Packet packet;
    packet.rays = rays;
    packet.begin = begin;
    packet.vectors = (count + WIDTH - 1) / WIDTH;
    for (uint32_t i = 0; i < packet.vectors; i++) {
        packet.distances[i] = lanes_choose(LANE_NUMBERS < (int32_t)(count - i * WIDTH), lanes_splat(FAR_AWAY),
                                           lanes_splat(0.0f));
        packet.slots[i] = packet.indices[i] = ints_splat(NO_HIT);
    }
    Walk walk;
    walk_start(&walk, beam->axis, FAR_AWAY, true);
    uint32_t offered = 0;
    for (uint32_t lanes; (lanes = beam_next_spheres(&walk, query, TREE_SPHERES, camera, beam));
         walk_pop(&walk)) {
        for (; lanes; offered++) {
            packet_offer(&packet, query, slot_at(&query->tree, walk.at, take_lane(&lanes)));
        }
        if (offered > PACKET_BUDGET) {
            return false;
        }
        walk.limit = packet_depth(&packet, camera);
        walk_prune(&walk);
    }
    for (uint32_t i = 0, row = begin; i < packet.vectors; i++, row += WIDTH) {
        ints_store((uint32_t *)&hits->distances[row], (Ints)packet.distances[i]);
        ints_store(&hits->slots[row], packet.slots[i]);
        ints_store(&hits->next_trees[row], ints_splat(TREE_SOLIDS));
    }
    return true;
}

#endif
