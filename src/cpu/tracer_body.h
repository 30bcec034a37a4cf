/* The body of a Tracer. Each tracer_*.c includes it under its own compiler flags. */
#ifndef ORBRAY_CPU_TRACER_BODY_H
#define ORBRAY_CPU_TRACER_BODY_H

#include "cpu/tracer.h"
#include "cpu/traverse.h"

#include "kernel/path.h"

typedef struct RayCounts {
    uint64_t rays, shadow_rays;
} RayCounts;

KERNEL void film_add(FilmPixel *pixel, Vec3 light, float coverage, float exposure) {
    pixel->sums[0] += (long long)film_steps(light.x, exposure);
    pixel->sums[1] += (long long)film_steps(light.y, exposure);
    pixel->sums[2] += (long long)film_steps(light.z, exposure);
    pixel->sums[3] += (long long)film_steps(coverage, 1.0f);
}

KERNEL void trace_path(uint32_t features, const TraceJob *job, Path path, RayCounts *counts) {
    for (bool goes_on = true; goes_on;) {
        Query query = query_in(job->world, path.ray, path_bounces(&path) == 0);
        Bounce bounce =
            path_bounce(features, job->world, job->tree, &path, tree_closest_hit(job->tree, &query));
        counts->rays++;
        if (bounce.shadow.distance > 0.0f) {
            query = query_in(job->world, bounce.shadow.ray, false);
            bounce_settle(&bounce, tree_any_hit(job->tree, &query, bounce.shadow.distance));
            counts->shadow_rays++;
        }
        film_add(&job->film[path.pixel], bounce.light, bounce.coverage, job->world->exposure);
        goes_on = bounce.goes_on;
    }
}

KERNEL void trace_tile(uint32_t features, const TraceJob *job, size_t tile, RayCounts *counts) {
    const Camera *camera = &job->world->camera;
    uint32_t left = (uint32_t)(tile % tiles_along(camera->width)) * CPU_TILE;
    uint32_t top = (uint32_t)(tile / tiles_along(camera->width)) * CPU_TILE;
    if (job->stopped[patch_at(camera, left, top)]) {
        return;
    }
    for (uint32_t y = top; y < top + CPU_TILE && y < camera->height; y++) {
        for (uint32_t x = left; x < left + CPU_TILE && x < camera->width; x++) {
            for (uint32_t sample = 0; sample < job->sample_count; sample++) {
                trace_path(features, job, path_start(job->world, x, y, job->first_sample + sample), counts);
            }
        }
    }
}

static void trace_tiles(void *context, size_t begin, size_t end) {
    TraceJob *job = context;
    RayCounts counts = {0, 0};
    for (size_t tile = begin; tile < end && !__atomic_load_n(job->interrupted, __ATOMIC_RELAXED); tile++) {
        if (!(job->world->features & ~FEATURES_MATTE)) {
            trace_tile(FEATURES_MATTE, job, tile, &counts);
        } else if (!(job->world->features & ~FEATURES_FIGURE)) {
            trace_tile(FEATURES_FIGURE, job, tile, &counts);
        } else {
            trace_tile(FEATURES_ALL, job, tile, &counts);
        }
    }
    job->rays += counts.rays;
    job->shadow_rays += counts.shadow_rays;
}

static Hit cast(const WideTree *tree, const World *world, const Ray *ray) {
    Query query = query_in(world, *ray, true);
    return tree_closest_hit(tree, &query);
}

#endif
