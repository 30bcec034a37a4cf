/* The body of a Tracer. Each tracer_*.c includes it under its own compiler flags.
 *
 * Tiles (tiles.h) give packets of camera rays (packet.h), which join a wave of paths (wave.h). Its other rays
 * go through the tree as a stream (stream.h) of walks (walk.h), and most hits are shaded in vectors
 * (plain.h). */
#ifndef ORBRAY_CPU_TRACER_BODY_H
#define ORBRAY_CPU_TRACER_BODY_H

#include "cpu/tiles.h"

static Worker *worker_start(const TraceJob *job, size_t thread) {
    Worker *worker = (Worker *)job->workers + thread;
    memset(worker->stream.queues, 0, sizeof worker->stream.queues);
    memset(&worker->wave, 0, sizeof worker->wave);
    worker->wave.job = job;
    worker->rest = worker->next_rest = 0;
    return worker;
}

static void trace_run(Worker *worker, size_t first, size_t count) {
    const TraceJob *job = worker->wave.job;
    const Camera *camera = &job->world->camera;
    for (size_t tile = first; tile < first + count && tile < job->tile_count; tile++) {
        uint32_t x = (uint32_t)(tile % tiles_along(camera->width)) * CPU_TILE;
        uint32_t y = (uint32_t)(tile / tiles_along(camera->width)) * CPU_TILE;
        if (!job->stopped[patch_at(camera, x, y)]) {
            trace_tile(worker, block_at(camera, x, y, CPU_TILE, CPU_TILE));
        }
    }
}

/* A tile's paths all stay with the thread that took it, so no two threads add to one pixel. */
static void trace_tiles(void *context, size_t thread, size_t end) {
    (void)end;
    TraceJob *job = context;
    Worker *worker = worker_start(job, thread);
    size_t run = job->sample_count < 16 ? 4 : 1; /* so that threads seldom meet at the counter */
    for (size_t first; !__atomic_load_n(job->interrupted, __ATOMIC_RELAXED) &&
                       (first = atomic_fetch_add(&job->next_tile, run)) < job->tile_count;) {
        trace_run(worker, first, run);
    }
    while (worker->wave.count > 0) {
        wave_advance(&worker->wave, &worker->stream);
    }
    job->rays += worker->wave.rays;
    job->shadow_rays += worker->wave.shadow_rays;
}

static void cast(const Trees *trees, const World *world, const Ray *rays, uint32_t count, Hit *hits) {
    static const uint32_t from_camera[CAST_RAYS] = {0};
    _Static_assert((int)CAST_RAYS <= (int)WAVE, "the rays must fit the columns");
    Stream stream;
    Rays columns = {0};
    Hits found = {0};
    memset(stream.queues, 0, sizeof stream.queues);
    for (uint32_t i = 0; i < count; i++) {
        rays_put(&columns, i, rays[i]);
    }
    hits_clear(&found, 0, count);
    stream_closest_hits(&stream, trees, world, &columns, from_camera, count, &found);
    for (uint32_t i = 0; i < count; i++) {
        hits[i] = hits_get(FEATURES_ALL, &found, i, trees, world);
    }
}

#endif
