/* Paths advance in waves: the hits of some hundreds are found, then all are shaded, then their shadow rays
 * are traced. Those that go on join the next wave, which new camera rays fill up.
 *
 * A Finder and its functions must be defined first, as finder.h does. */
#ifndef ORBRAY_CPU_WAVE_H
#define ORBRAY_CPU_WAVE_H

#include "cpu/plain.h"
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

/* Appends to the plain hits those of one class, whole spheres or the others, and adds them to the marks. */
KERNEL void wave_take_class(Wave *wave, const Finder *finder, bool spheres, uint32_t *marks) {
    const World *world = wave->job->world;
    PlainHits *plain = &wave->plain;
    uint32_t taken[ROWS];
    uint32_t count = 0;
    bool has_whole_spheres = !(world->features & FEATURE_CUTS);
    for (uint32_t i = 0; i < wave->count; i += WIDTH) {
        Ints is_whole =
            (ints_load(&wave->hits.primitives[i]) == 0) & ints_splat(-(uint32_t)has_whole_spheres);
        Ints bounces = ints_load(&wave->paths.progress[i]) >> SAMPLE_BITS & (int32_t)(~0U >> SAMPLE_BITS);
        Ints scatters = (ints_load(&wave->hits.slots[i]) != ints_splat(NO_HIT)) &
                        (bounces < ints_splat(world->max_bounces));
        count += ints_store_some(&wave->rows[count], LANE_NUMBERS + (int32_t)i,
                                 lanes_where(scatters & (spheres ? is_whole : ~is_whole)) &
                                     first_lanes(wave->count - i));
        ints_store(&taken[i], ints_splat(0));
    }
    size_t end = plain->count;
    for (const uint32_t *row = wave->rows; row < wave->rows + count; row++) {
        Hit hit = finder_hit(spheres ? FEATURES_MATTE : FEATURES_ALL, finder, &wave->hits, *row);
        if (spheres ? plain_take_sphere(world, &wave->paths, *row, hit, plain, end)
                    : plain_take_other(world, &wave->paths, *row, hit, plain, end)) {
            marks[*row] = taken[*row] = ~0U;
            end++;
        }
    }
    if (end > plain->count) {
        plain->count = paths_append(&plain->paths, plain->count, &wave->paths, taken, wave->count);
    }
}

/* Copies out the paths whose hits are plain, and marks them. */
static void wave_take_plain(Wave *wave, const Finder *finder, uint32_t *marks) {
    const World *world = wave->job->world;
    memset(marks, 0, (wave->count + WIDTH) * sizeof *marks);
    wave->plain.count = 0;
    if (has_plain_hits(world)) {
        wave_take_class(wave, finder, true, marks);
        plain_touch_spheres(&wave->plain);
        if (world->features & (FEATURES_BOX_TREE | FEATURE_CUTS)) {
            wave_take_class(wave, finder, false, marks);
        }
    }
}

KERNEL void wave_shade_row(uint32_t features, Wave *wave, uint32_t row, Hit hit, uint32_t *bounce_count) {
    const TraceJob *job = wave->job;
    Path path = paths_get(&wave->paths, row);
    Bounce bounce = features & FEATURE_PHONG ? phong_bounce(features, job->world, &path, hit)
                                             : path_bounce(features, job->world, job->trees, &path, hit);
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
KERNEL uint32_t wave_shade_rows(uint32_t features, Wave *wave, const Finder *finder, const uint32_t *rows,
                                uint32_t count, uint32_t bounce_count) {
    wave->count = 0;
    for (const uint32_t *row = rows; row < rows + count; row++) {
        /* A copy for misses, which are most of what is left, loads little of the path. */
        if (wave->hits.slots[*row] == NO_HIT && wave->job->world->plane_count == 0) {
            wave_shade_row(features & ~FEATURE_PLANES, wave, *row, bare_hit(NO_HIT), &bounce_count);
        } else {
            wave_shade_row(features, wave, *row, finder_hit(features, finder, &wave->hits, *row),
                           &bounce_count);
        }
    }
    return bounce_count;
}

static uint32_t wave_shade_others(Wave *wave, const Finder *finder, const uint32_t *marks,
                                  uint32_t bounce_count) {
    uint32_t features = wave->job->world->features;
    uint32_t *rows = wave->rows;
    uint32_t count = rows_list(rows, marks, wave->count, true, 0);
    if (!(features & ~FEATURES_MATTE)) {
        return wave_shade_rows(FEATURES_MATTE, wave, finder, rows, count, bounce_count);
    }
    if (!(features & ~FEATURES_FIGURE)) {
        return wave_shade_rows(FEATURES_FIGURE, wave, finder, rows, count, bounce_count);
    }
    if (features & FEATURE_PHONG) {
        return wave_shade_rows(FEATURES_PHONG, wave, finder, rows, count, bounce_count);
    }
    return wave_shade_rows(FEATURES_ALL, wave, finder, rows, count, bounce_count);
}

/* Traces the shadow rays of the first `count` bounces, and adds those to the film. */
static void wave_settle(Wave *wave, Finder *finder, uint32_t count) {
    const TraceJob *job = wave->job;
    const Bounces *bounces = &wave->bounces;
    uint32_t blockers[ROWS];
    uint32_t ray_count = 0;
    for (uint32_t i = 0; i < count; i += WIDTH) {
        Ints has_ray = lanes_below(lanes_splat(0.0f), lanes_load(&bounces->shadow_distance[i]));
        ints_store(&blockers[i], has_ray); /* without a ray, the light counts as blocked */
        ray_count += (uint32_t)__builtin_popcount(lanes_where(has_ray) & first_lanes(count - i));
    }
    if (ray_count > 0) {
        finder_any_hits(finder, &bounces->shadow_rays, bounces->shadow_distance, count, blockers);
    }
    wave->shadow_rays += ray_count;
    for (uint32_t i = 0; i < count; i++) {
        Bounce bounce = bounces_get(bounces, i);
        bounce_settle(&bounce, blockers[i] != NO_HIT);
        film_add(&job->film[bounces->pixel[i]], bounce.light, bounce.coverage, job->world->exposure);
    }
}

/* Takes every path one bounce on. */
static void wave_advance(Wave *wave, Finder *finder) {
    const World *world = wave->job->world;
    PlainHits *plain = &wave->plain;
    uint32_t marks[ROWS];
    finder_closest_hits(finder, &wave->paths.rays, wave->paths.progress, wave->count, &wave->hits);
    wave->rays += wave->count;
    wave_take_plain(wave, finder, marks);
    if (plain->count > 0) {
        plain_scatter(world, plain, &wave->bounces);
    }
    bool plain_adds_nothing = world->sun_count == 0 && world->sky_is_background;
    wave_settle(wave, finder, wave_shade_others(wave, finder, marks, plain_adds_nothing ? 0 : plain->count));
    wave->count = paths_append(&wave->paths, wave->count, &plain->paths, plain->goes_on, plain->count);
    hits_clear(&wave->hits, 0, wave->count);
}

#endif
