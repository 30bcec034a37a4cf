/* The CPU back end's peer: the same renderer and integrator, with Embree's tree and native spheres.
 *
 *     embree SCENE OUT WxH SPP THREADS
 *
 * It takes over `set_spheres` and `trace` in a CPU back end, so reading, batches of samples, the film and the
 * clocks are the very ones that orbray uses. It renders diffuse spheres under an even sky and no more. */
#include <embree3/rtcore.h>
#include <pmmintrin.h>
#include <stdio.h>
#include <stdlib.h>

#include "cpu/state.h"
#include "render/renderer.h"

typedef struct Tree {
    RTCDevice device;
    RTCScene scene;
    const Sphere *spheres;
} Tree;

static bool tree_in_glass(const Tree *tree, const World *world, Vec3 point) {
    (void)tree, (void)world, (void)point;
    return false;
}

#include "kernel/path.h"

/* Paths advance a wave at a time, which is faster than following each to its end. */
enum { TILE = 8, WAVE = 256 };

/* A back end has no room for a caller's own state. */
static Tree embree;

/* Low and high quality build and trace points in the same times as the default. */
static bool build_tree(Backend *backend, const Sphere *spheres, size_t count, orbray_error *error) {
    (void)backend;
    RTCGeometry points = rtcNewGeometry(embree.device, RTC_GEOMETRY_TYPE_SPHERE_POINT);
    rtcSetSharedGeometryBuffer(points, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT4, spheres, 0,
                               sizeof *spheres, count);
    rtcCommitGeometry(points);
    embree.spheres = spheres;
    embree.scene = rtcNewScene(embree.device);
    rtcSetSceneBuildQuality(embree.scene, RTC_BUILD_QUALITY_MEDIUM);
    rtcAttachGeometry(embree.scene, points);
    rtcReleaseGeometry(points);
    rtcCommitScene(embree.scene);
    enum RTCError status = rtcGetDeviceError(embree.device);
    return status == RTC_ERROR_NONE || fail(error, ORBRAY_ERROR_DEVICE, "Embree gave error %d", status);
}

typedef struct Job {
    const World *world;
    FilmPixel *film;
    uint32_t first_sample, sample_count;
    atomic_uint_fast64_t rays;
} Job;

static uint32_t tiles_in(uint32_t pixels) {
    return (pixels + TILE - 1) / TILE;
}

static void find_hits(const Path *paths, uint32_t count, bool from_camera, struct RTCRayHit *hits) {
    for (uint32_t i = 0; i < count; i++) {
        Vec3 from = paths[i].ray.origin;
        Vec3 toward = paths[i].ray.direction;
        hits[i].ray = (struct RTCRay){from.x,   from.y, from.z,   0.0f, toward.x, toward.y,
                                      toward.z, 0.0f,   INFINITY, ~0U,  0,        0};
        hits[i].hit.geomID = RTC_INVALID_GEOMETRY_ID;
    }
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    context.flags = from_camera ? RTC_INTERSECT_CONTEXT_FLAG_COHERENT : RTC_INTERSECT_CONTEXT_FLAG_INCOHERENT;
    rtcIntersect1M(embree.scene, &context, hits, count, sizeof *hits);
}

/* Returns how many paths go on, which it moves to the front. */
static uint32_t shade(const Job *job, Path *paths, uint32_t count, const struct RTCRayHit *hits) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        Hit hit = {.index = NO_HIT};
        if (hits[i].hit.geomID != RTC_INVALID_GEOMETRY_ID) {
            hit = (Hit){embree.spheres[hits[i].hit.primID], hits[i].hit.primID};
        }
        Path path = paths[i];
        Bounce bounce = path_bounce(FEATURES_MATTE, job->world, &embree, &path, hit);
        unsigned long long *sums = job->film[path.pixel].sums;
        sums[0] += (long long)film_steps(bounce.light.x, job->world->exposure);
        sums[1] += (long long)film_steps(bounce.light.y, job->world->exposure);
        sums[2] += (long long)film_steps(bounce.light.z, job->world->exposure);
        sums[3] += (long long)film_steps(bounce.coverage, 1.0f);
        paths[kept] = path;
        kept += bounce.goes_on;
    }
    return kept;
}

/* Takes camera paths to their ends, and returns the number of rays. */
static uint64_t trace_wave(const Job *job, Path *paths, uint32_t count) {
    struct RTCRayHit hits[WAVE];
    uint64_t rays = 0;
    while (count > 0) {
        find_hits(paths, count, rays == 0, hits);
        rays += count;
        count = shade(job, paths, count, hits);
    }
    return rays;
}

static uint64_t trace_tile(const Job *job, uint32_t left, uint32_t top) {
    const Camera *camera = &job->world->camera;
    Path paths[WAVE];
    uint32_t count = 0;
    uint64_t rays = 0;
    for (uint32_t y = top; y < top + TILE && y < camera->height; y++) {
        for (uint32_t x = left; x < left + TILE && x < camera->width; x++) {
            for (uint32_t sample = 0; sample < job->sample_count; sample++) {
                paths[count++] = path_start(job->world, x, y, job->first_sample + sample);
                if (count == WAVE) {
                    rays += trace_wave(job, paths, count);
                    count = 0;
                }
            }
        }
    }
    return rays + trace_wave(job, paths, count);
}

static void trace_tiles(void *context, size_t begin, size_t end) {
    Job *job = context;
    /* As Embree's manual asks. */
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
    uint32_t columns = tiles_in(job->world->camera.width);
    uint64_t rays = 0;
    for (uint32_t tile = (uint32_t)begin; tile < end; tile++) {
        rays += trace_tile(job, tile % columns * TILE, tile / columns * TILE);
    }
    job->rays += rays;
}

static bool trace(Backend *backend, uint32_t first, uint32_t count, orbray_error *error) {
    Cpu *cpu = (Cpu *)backend;
    if (cpu->world.features != FEATURES_MATTE) {
        return fail(error, ORBRAY_ERROR_INPUT, "the peer renders only diffuse spheres under an even sky");
    }
    Job job = {&cpu->world, cpu->film, first, count, 0};
    size_t tiles = (size_t)tiles_in(cpu->world.camera.width) * tiles_in(cpu->world.camera.height);
    parallel_for(cpu->threads, tiles, count < 8 ? 4 : 1, trace_tiles, &job);
    backend->rays += job.rays;
    return true;
}

static bool open_renderer(int threads, orbray_renderer **renderer, orbray_error *error) {
    static BackendFunctions functions;
    orbray_renderer_options options = {.size = sizeof options, .device = "cpu", .threads = threads};
    if (orbray_renderer_create(&options, renderer, error)) {
        return false;
    }
    Backend *backend = (*renderer)->first_backend;
    functions = *backend->functions;
    functions.set_spheres = build_tree;
    functions.trace = trace;
    backend->functions = &functions;

    /* Its threads start here, before the build is timed. */
    char settings[64];
    snprintf(settings, sizeof settings, "threads=%d,start_threads=1,hugepages=1",
             (*renderer)->options.threads);
    embree.device = rtcNewDevice(settings);
    return embree.device || fail(error, ORBRAY_ERROR_DEVICE, "cannot start Embree");
}

static bool render(orbray_renderer *renderer, const orbray_scene *scene, const char *path,
                   orbray_error *error) {
    orbray_stats stats = {0};
    orbray_image *image = NULL;
    bool ok = !orbray_renderer_load(renderer, scene, error);
    while (ok && !stats.finished) {
        ok = !orbray_renderer_add_samples(renderer, 0, error);
        orbray_renderer_stats(renderer, &stats, sizeof stats);
    }
    ok = ok && !orbray_renderer_image(renderer, &image, error) && !orbray_image_write(image, path, error);
    if (ok) {
        printf("{\"rays\": %llu, \"build_ms\": %.3f, \"trace_ms\": %.3f}\n", (unsigned long long)stats.rays,
               stats.build_ms, stats.trace_ms);
    }
    orbray_image_destroy(image);
    return ok;
}

int main(int count, char **arguments) {
    if (count != 6) {
        fputs("usage: embree SCENE OUT WxH SPP THREADS\n", stderr);
        return 2;
    }
    orbray_error error;
    orbray_scene *scene = NULL;
    orbray_renderer *renderer = NULL;
    bool ok = !orbray_scene_open(arguments[1], &scene, &error) &&
              !orbray_scene_set(scene, "render.size", arguments[3], &error) &&
              !orbray_scene_set(scene, "render.spp", arguments[4], &error) &&
              open_renderer((int)strtol(arguments[5], NULL, 10), &renderer, &error) &&
              render(renderer, scene, arguments[2], &error);
    if (!ok) {
        char text[sizeof error];
        fprintf(stderr, "%s\n", orbray_error_format(&error, text, sizeof text));
    }
    orbray_renderer_destroy(renderer);
    orbray_scene_destroy(scene);
    return !ok;
}
