/* Many rays through the tree at once. A lone walk spends most of its time on mispredicted branches and on
 * waiting for memory. Here walks queue up by the kind of their next step, and each queue is run in a loop
 * that branches on nothing else. A walk's next node is fetched while the others take their turns. */
#ifndef ORBRAY_CPU_STREAM_H
#define ORBRAY_CPU_STREAM_H

#include "cpu/columns.h"

/* Enough to hide the wait for memory, and few enough for the first-level cache. */
enum { WALKS = 48 };

typedef enum Step { STEP_NODE, STEP_LEAF, STEP_HIT, STEP_DONE, STEP_COUNT } Step;

typedef struct Queue {
    uint32_t count;
    uint32_t walks[WALKS + WIDTH]; /* in bytes from the first */
} Queue;

typedef struct Stream {
    Walk walks[WALKS];
    Queue queues[STEP_COUNT];
    Link next[WALKS + WIDTH]; /* of the queue that was last run */
} Stream;

/* Some rows of rays to trace. */
typedef struct Probes {
    const Rays *rays;
    const uint32_t *progress; /* of their paths, for closest hits */
    const float *limits;      /* for any hit */
    const uint32_t *rows;
    uint32_t count;
    uint32_t *slots; /* the answers. Any hit gives 0 */
} Probes;

KERNEL void fetch_ahead(const Tree *tree, Link link) {
    const char *first = (const char *)node_at(tree, link & ~LINK_LEAF);
    const char *rest = first + (link & LINK_LEAF ? 0 : 2 * LINE_BYTES);
    __builtin_prefetch(first);
    __builtin_prefetch(first + LINE_BYTES);
    __builtin_prefetch(rest);
    __builtin_prefetch(rest + LINE_BYTES);
}

/* Moves the walks of one queue to those of their next steps, eight at a time. */
KERNEL void stream_route(Stream *stream, Step from, bool any) {
    Queue *queues = stream->queues;
    uint32_t count = queues[from].count;
    queues[from].count = 0;
    for (uint32_t i = 0; i < count; i += WIDTH) {
        Ints walks = ints_load(&queues[from].walks[i]);
        Ints next = ints_load(&stream->next[i]);
        uint32_t lanes[STEP_COUNT];
        lanes[STEP_LEAF] = lanes_where(-(next & LINK_LEAF));
        lanes[STEP_HIT] = from == STEP_LEAF && !any ? lanes_where(next == LINK_HIT) : 0;
        lanes[STEP_DONE] = lanes_where(next == LINK_DONE);
        lanes[STEP_NODE] = ~(lanes[STEP_LEAF] | lanes[STEP_HIT] | lanes[STEP_DONE]);
#pragma GCC unroll 4
        for (Step to = 0; to < STEP_COUNT; to++) {
            if (to != STEP_HIT || (from == STEP_LEAF && !any)) {
                queues[to].count += ints_store_some(&queues[to].walks[queues[to].count], walks,
                                                    lanes[to] & first_lanes(count - i));
            }
        }
    }
}

KERNEL Walk *queued(Stream *stream, Step step, uint32_t i) {
    return (Walk *)((char *)stream->walks + stream->queues[step].walks[i]);
}

#define EACH_WALK(i, stream, step)                                                                           \
    for (uint32_t i = 0, count = (stream)->queues[step].count; (i) < count; (i)++)

KERNEL void stream_advance(Stream *stream, const Query *query, Step step, bool any) {
    EACH_WALK (i, stream, step) {
        Walk *walk = queued(stream, step, i);
        Link next = step == STEP_LEAF ? walk_pop_unless_hit(walk, any) : walk_pop(walk);
        stream->next[i] = next;
        fetch_ahead(&query->tree, next);
    }
    stream_route(stream, step, any);
}

/* The loops are short, so that the processor can overlap several walks in each. */
KERNEL void stream_round(Stream *stream, const Query *query, bool any) {
    EACH_WALK (i, stream, STEP_NODE) {
        walk_measure_boxes(queued(stream, STEP_NODE, i), query);
    }
    EACH_WALK (i, stream, STEP_NODE) {
        walk_push(queued(stream, STEP_NODE, i), query, any);
    }
    stream_advance(stream, query, STEP_NODE, any);
    EACH_WALK (i, stream, STEP_LEAF) {
        walk_measure_spheres(queued(stream, STEP_LEAF, i), query);
    }
    stream_advance(stream, query, STEP_LEAF, any);
    if (!any) {
        EACH_WALK (i, stream, STEP_HIT) {
            walk_take_hit(queued(stream, STEP_HIT, i), query);
        }
        EACH_WALK (i, stream, STEP_HIT) {
            walk_prune(queued(stream, STEP_HIT, i));
        }
        stream_advance(stream, query, STEP_HIT, any);
    }
}

KERNEL void stream_start(Stream *stream, Walk *walk, const Probes *probes, uint32_t row, bool any) {
    Queue *queue = &stream->queues[STEP_NODE];
    walk_start(walk, rays_get(probes->rays, row), any ? probes->limits[row] : FAR_AWAY,
               !any && probes->progress[row] >> SAMPLE_BITS == 0);
    walk->row = row;
    queue->walks[queue->count++] = (uint32_t)((char *)walk - (char *)stream->walks);
}

KERNEL void stream_trace(Stream *stream, const Query *query, const Probes *probes, bool any) {
    uint32_t started = 0;
    for (; started < probes->count && started < WALKS; started++) {
        stream_start(stream, &stream->walks[started], probes, probes->rows[started], any);
    }
    for (uint32_t left = probes->count; left > 0;) {
        stream_round(stream, query, any);
        EACH_WALK (i, stream, STEP_DONE) {
            Walk *walk = queued(stream, STEP_DONE, i);
            probes->slots[walk->row] = any ? -(uint32_t)(walk->at == LINK_DONE) : walk->nearest;
            if (started < probes->count) {
                stream_start(stream, walk, probes, probes->rows[started++], any);
            }
        }
        left -= stream->queues[STEP_DONE].count;
        stream->queues[STEP_DONE].count = 0;
    }
}

/* The stream's queues start empty, and are left so. */
static void stream_closest_hits(Stream *stream, Query query, Probes probes) {
    stream_trace(stream, &query, &probes, false);
}

static void stream_any_hits(Stream *stream, Query query, Probes probes) {
    stream_trace(stream, &query, &probes, true);
}

#endif
