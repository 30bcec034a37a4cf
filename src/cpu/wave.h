/* Paths advance in waves: the hits of some hundreds are found, then all are shaded, then their shadow rays
 * are traced. Those that go on join the next wave, which new camera rays fill up. */
#ifndef ORBRAY_CPU_WAVE_H
#define ORBRAY_CPU_WAVE_H

#include "cpu/plain.h"
#include "cpu/stream.h"
#include "cpu/tracer.h"

typedef struct Wave {
    const TraceJob *job;
    uint64_t rays, shadow_rays;
    uint32_t count;
    Paths paths;
    Hits hits;
    uint32_t rows[ROWS]; /* those that the step at hand works on */
    PlainHits plain;
    Bounces bounces;
} Wave;

/* Copies out the paths whose hits are plain, and marks them. */
static void wave_take_plain(Wave *wave, uint32_t *marks) {
    const World *world = wave->job->world;
    PlainHits *plain = &wave->plain;
    uint32_t *rows = wave->rows;
    uint32_t count =
        has_plain_hits(world) ? rows_list(rows, wave->hits.slots, wave->count, false, NO_HIT) : 0;
    size_t taken = 0;
    memset(marks, 0, (wave->count + WIDTH) * sizeof *marks);
    for (uint32_t i = 0; i < count; i++) {
        Path path = paths_get(&wave->paths, rows[i]);
        if (!primitive_is_sphere(wave->hits.primitives[rows[i]])) {
            continue;
        }
        Hit hit = sphere_at(&wave->job->trees->of[TREE_SPHERES], wave->hits.slots[rows[i]]);
        if (hit_is_plain(world, &path, hit)) {
            vec3s_put(&plain->center, taken, hit.sphere.center);
            vec3s_put(&plain->color, taken, sphere_color(world, hit.primitive));
            plain->radius[taken++] = hit.sphere.radius;
            marks[rows[i]] = ~0U;
        }
    }
    plain->count = taken ? paths_append(&plain->paths, 0, &wave->paths, marks, wave->count) : 0;
}

KERNEL void wave_shade_row(uint32_t features, Wave *wave, uint32_t row, Hit hit, uint32_t *bounce_count) {
    const TraceJob *job = wave->job;
    Path path = paths_get(&wave->paths, row);
    Bounce bounce = path_bounce(features, job->world, job->trees, &path, hit);
    if (bounce.shadow.distance > 0.0f) {
        bounces_put(&wave->bounces, (*bounce_count)++, &bounce, path.pixel);
    } else {
        film_add(&job->film[path.pixel], bounce.light, bounce.coverage, job->world->exposure);
    }
    if (bounce.goes_on) {
        paths_put(&wave->paths, wave->count++, &path);
    }
}

/* One at a time. Paths that go on move to the first rows. Returns the new number of bounces. */
KERNEL uint32_t wave_shade_rows(uint32_t features, Wave *wave, const uint32_t *rows, uint32_t count,
                                uint32_t bounce_count) {
    wave->count = 0;
    for (const uint32_t *row = rows; row < rows + count; row++) {
        /* A copy for misses, which are most of what is left, loads little of the path. */
        if (wave->hits.slots[*row] == NO_HIT && wave->job->world->plane_count == 0) {
            wave_shade_row(features & ~FEATURE_PLANES, wave, *row, bare_hit(NO_HIT), &bounce_count);
        } else {
            wave_shade_row(features, wave, *row,
                           hits_get(features, &wave->hits, *row, wave->job->trees, wave->job->world),
                           &bounce_count);
        }
    }
    return bounce_count;
}

static uint32_t wave_shade_others(Wave *wave, const uint32_t *marks, uint32_t bounce_count) {
    uint32_t features = wave->job->world->features;
    uint32_t *rows = wave->rows;
    uint32_t count = rows_list(rows, marks, wave->count, true, 0);
    if (!(features & ~FEATURES_MATTE)) {
        return wave_shade_rows(FEATURES_MATTE, wave, rows, count, bounce_count);
    }
    if (!(features & ~FEATURES_FIGURE)) {
        return wave_shade_rows(FEATURES_FIGURE, wave, rows, count, bounce_count);
    }
    return wave_shade_rows(FEATURES_ALL, wave, rows, count, bounce_count);
}

/* Traces the shadow rays of the first `count` bounces, and adds those to the film. */
static void wave_settle(Wave *wave, Stream *stream, uint32_t count) {
    const TraceJob *job = wave->job;
    const Bounces *bounces = &wave->bounces;
    uint32_t blockers[ROWS];
    wave->shadow_rays += stream_any_hits(stream, job->trees, job->world, &bounces->shadow_rays,
                                         bounces->shadow_distance, count, blockers);
    for (uint32_t i = 0; i < count; i++) {
        Bounce bounce = bounces_get(bounces, i);
        bounce_settle(&bounce, blockers[i] != NO_HIT);
        film_add(&job->film[bounces->pixel[i]], bounce.light, bounce.coverage, job->world->exposure);
    }
}

/* Takes every path one bounce on. */
static void wave_advance(Wave *wave, Stream *stream) {
    const World *world = wave->job->world;
    PlainHits *plain = &wave->plain;
    uint32_t marks[ROWS];
    stream_closest_hits(stream, wave->job->trees, world, &wave->paths.rays, wave->paths.progress, wave->count,
                        &wave->hits);
    wave->rays += wave->count;
    wave_take_plain(wave, marks);
    if (plain->count > 0) {
        plain_scatter(world, plain, &wave->bounces);
    }
    bool plain_adds_nothing = world->sun_count == 0 && world->sky_is_background;
    wave_settle(wave, stream, wave_shade_others(wave, marks, plain_adds_nothing ? 0 : plain->count));
    wave->count = paths_append(&wave->paths, wave->count, &plain->paths, plain->goes_on, plain->count);
    hits_clear(&wave->hits, 0, wave->count);
}

#endif
