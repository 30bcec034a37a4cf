/* Finding what a wave's rays hit, in one tree after another: by packets where they come from the camera, and
 * otherwise by streams. The rest of the tracer knows only the finder_ functions, so that bench/embree.c can
 * put its own in their place. */
#ifndef ORBRAY_CPU_FINDER_H
#define ORBRAY_CPU_FINDER_H

#include "cpu/packet.h"
#include "cpu/stream.h"

enum { LONGEST_REST = 31 /* packets */ };

/* After a packet has given up on a tree, its neighbours likely would too, so they try ever more rarely. */
typedef struct Rest {
    uint32_t left, next; /* in packets */
} Rest;

typedef struct Finder {
    const Trees *trees;
    const World *world;
    World shadow_world;
    Rest rests[TREE_KINDS];
    Stream stream;
} Finder;

static void finder_start(Finder *finder, const Trees *trees, const World *world) {
    finder->trees = trees;
    finder->world = world;
    finder->shadow_world = world_for_shadows(world);
    memset(finder->rests, 0, sizeof finder->rests);
    memset(finder->stream.queues, 0, sizeof finder->stream.queues);
}

/* ---- Packets ---- */

/* Returns whether the rays are through with that tree. */
KERNEL bool try_packet(Finder *finder, TreeKind kind, const Beam *beam, const Rays *rays, uint32_t begin,
                       uint32_t count, Hits *hits) {
    Rest *rest = &finder->rests[kind];
    if (!finder->trees->of[kind].nodes) {
        return true;
    }
    if (rest->left > 0) {
        rest->left--;
        return false;
    }
    bool traced =
        packet_trace(query_in(finder->trees, kind, finder->world), kind, beam, rays, begin, count, hits);
    *rest = traced ? (Rest){0, 0} : (Rest){rest->next, fewer(2 * rest->next + 1, LONGEST_REST)};
    return traced;
}

/* Takes the camera rays of one beam, from row `begin` on, through as many of the trees as pays. */
static void finder_trace_packet(Finder *finder, const Beam *beam, const Rays *rays, uint32_t begin,
                                uint32_t count, Hits *hits) {
    if (try_packet(finder, TREE_SPHERES, beam, rays, begin, count, hits) &&
        try_packet(finder, TREE_SOLIDS, beam, rays, begin, count, hits)) {
        try_packet(finder, TREE_QUADS, beam, rays, begin, count, hits);
    }
}

/* ---- Streams ---- */

/* Each kind of tree gets functions of its own, so that the registers are shared out for it alone. */
#define STREAM_FUNCTION(name, kind, any)                                                                     \
    static void name(Finder *finder, const Probes *probes) {                                                 \
        const World *world = (any) ? &finder->shadow_world : finder->world;                                  \
        stream_trace(&finder->stream, query_in(finder->trees, kind, world), kind, *probes, any);             \
    }

STREAM_FUNCTION(closest_sphere, TREE_SPHERES, false)
STREAM_FUNCTION(closest_solid, TREE_SOLIDS, false)
STREAM_FUNCTION(closest_quad, TREE_QUADS, false)
STREAM_FUNCTION(closest_instance, TREE_INSTANCES, false)
STREAM_FUNCTION(any_sphere, TREE_SPHERES, true)
STREAM_FUNCTION(any_solid, TREE_SOLIDS, true)
STREAM_FUNCTION(any_quad, TREE_QUADS, true)
STREAM_FUNCTION(any_instance, TREE_INSTANCES, true)

typedef void StreamFunction(Finder *finder, const Probes *probes);

/* Lists those of the first `count` rows that have not been through that tree, and returns their number. */
KERNEL uint32_t rows_yet_to_walk(uint32_t *rows, const Hits *hits, uint32_t count, TreeKind kind) {
    uint32_t listed = 0;
    for (uint32_t i = 0; i < count; i += WIDTH) {
        uint32_t lanes = lanes_where(ints_load(&hits->next_trees[i]) <= (int32_t)kind);
        listed += ints_store_some(&rows[listed], LANE_NUMBERS + (int32_t)i, lanes & first_lanes(count - i));
    }
    return listed;
}

/* Copies the rows whose paths have not bounced, and returns their number. */
KERNEL uint32_t rows_from_camera(uint32_t *to, const Probes *probes) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < probes->count; i++) {
        to[count] = probes->rows[i];
        count += probes->progress[probes->rows[i]] >> SAMPLE_BITS == 0;
    }
    return count;
}

/* Takes the first `count` rays through the trees that they have yet to walk. `progress` is their paths'. */
static void finder_closest_hits(Finder *finder, const Rays *rays, const uint32_t *progress, uint32_t count,
                                Hits *hits) {
    static StreamFunction *const trace[TREE_KINDS] = {closest_sphere, closest_solid, closest_quad,
                                                      closest_instance};
    uint32_t rows[ROWS];
    uint32_t camera_rows[ROWS];
    Probes probes = {.rays = rays, .progress = progress, .rows = rows, .hits = hits};
    for (TreeKind kind = 0; kind < TREE_KINDS; kind++) {
        if (!finder->trees->of[kind].nodes) {
            continue;
        }
        probes.count = rows_yet_to_walk(rows, hits, count, kind);
        if (trees_show(finder->trees, kind, false)) {
            trace[kind](finder, &probes);
        } else {
            Probes some = probes;
            some.rows = camera_rows;
            some.count = rows_from_camera(camera_rows, &probes);
            trace[kind](finder, &some);
        }
    }
}

/* Each of the first `count` blockers is NO_HIT where there is a ray to trace, and stays so if that ray is
 * clear up to its limit. */
static void finder_any_hits(Finder *finder, const Rays *rays, const float *limits, uint32_t count,
                            uint32_t *blockers) {
    static StreamFunction *const trace[TREE_KINDS] = {any_sphere, any_solid, any_quad, any_instance};
    uint32_t rows[ROWS];
    Probes probes = {.rays = rays, .limits = limits, .rows = rows, .blockers = blockers};
    for (TreeKind kind = 0; kind < TREE_KINDS; kind++) {
        if (trees_show(finder->trees, kind, false)) {
            probes.count = rows_list(rows, blockers, count, true, NO_HIT);
            trace[kind](finder, &probes);
        }
    }
}

/* The hit of one row, with its shape. */
KERNEL Hit finder_hit(uint32_t features, const Finder *finder, const Hits *hits, size_t i) {
    const Trees *trees = finder->trees;
    uint32_t primitive = features & FEATURES_BOX_TREE ? hits->primitives[i] : 0;
    if (primitive_is_sphere(primitive)) {
        return hits->slots[i] == NO_HIT ? bare_hit(NO_HIT)
                                        : sphere_at(&trees->of[TREE_SPHERES], hits->slots[i]);
    }
    if (primitive_is(PRIMITIVE_SOLID, primitive)) {
        return bare_hit(primitive);
    }
    uint32_t instance = hits->instances[i];
    const WideTree *tree = instance == NO_INSTANCE
                               ? &trees->of[TREE_QUADS]
                               : &trees->meshes[finder->world->geometry.instances[instance].mesh];
    return triangle_hit(triangle_at(tree, hits->slots[i]), primitive, instance);
}

#endif
