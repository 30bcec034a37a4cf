#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "image/image.h"
#include "render/devices.h"
#include "render/loading.h"

/* What adding samples without a count aims to take: often enough for a progress bar and for cancelling. */
#define STEP_MS 250.0

struct orbray_renderer {
    Backend *backend;
    int threads;
    Notices notices;
    bool loaded;
    Stage stage;
    uint32_t samples, wanted_samples;
    double load_ms, build_ms, trace_ms;
};

void orbray_renderer_options_init(orbray_renderer_options *options, size_t size) {
    sized_fill(options, size, &(orbray_renderer_options){0}, sizeof *options);
}

orbray_status orbray_renderer_create(const orbray_renderer_options *options, orbray_renderer **renderer,
                                     orbray_error *error) {
    orbray_error failure;
    orbray_renderer_options full = {0};
    sized_copy(&full, sizeof full, options);
    full.threads = threads_resolve(full.threads);
    Backend *backend = device_open(&full, &failure);
    *renderer = backend ? array_zeroed(1, sizeof **renderer, &failure) : NULL;
    if (*renderer) {
        **renderer = (orbray_renderer){
            .backend = backend, .threads = full.threads, .notices = {full.notice, full.notice_context}};
    } else if (backend) {
        backend->functions->destroy(backend);
    }
    return error_return(*renderer != NULL, &failure, error);
}

void orbray_renderer_destroy(orbray_renderer *renderer) {
    if (renderer) {
        renderer->backend->functions->destroy(renderer->backend);
        stage_free(&renderer->stage);
        free(renderer);
    }
}

orbray_status orbray_renderer_load(orbray_renderer *renderer, const orbray_scene *scene,
                                   orbray_error *error) {
    orbray_error failure;
    Backend *backend = renderer->backend;
    Stage *stage = &renderer->stage;
    Settings settings;
    double started = clock_ms();
    stage_free(stage);
    bool ok = settings_copy(&settings, &scene->settings, &failure) &&
              stage_load(stage, &settings, scene, renderer->threads, renderer->notices, &failure);
    double read = clock_ms();
    ok = ok &&
         backend->functions->set_spheres(backend, stage->spheres, stage->world.sphere_count, &failure) &&
         backend->functions->set_world(backend, &stage->world, &failure);
    renderer->loaded = ok;
    renderer->samples = 0;
    renderer->wanted_samples = (uint32_t)scene->settings.render.spp;
    renderer->load_ms = read - started;
    renderer->build_ms = clock_ms() - read;
    renderer->trace_ms = 0;
    settings_free(&settings);
    return error_return(ok, &failure, error);
}

static uint32_t next_step(const orbray_renderer *renderer) {
    double batch = renderer->backend->batch;
    double batches = renderer->samples ? floor(STEP_MS / renderer->trace_ms * renderer->samples / batch) : 1;
    return (uint32_t)fmin(fmax(batches, 1) * batch,
                          fmax((double)renderer->wanted_samples - renderer->samples, 0));
}

orbray_status orbray_renderer_add_samples(orbray_renderer *renderer, uint32_t count, orbray_error *error) {
    orbray_error failure;
    Backend *backend = renderer->backend;
    double started = clock_ms();
    count = count ? count : next_step(renderer);
    bool ok = (renderer->loaded || fail(&failure, ORBRAY_ERROR_ARGUMENT, "the renderer has no scene")) &&
              (count <= MAX_SAMPLES - renderer->samples ||
               fail(&failure, ORBRAY_ERROR_ARGUMENT, "a pixel can have at most %d samples", MAX_SAMPLES));
    if (ok && count > 0) {
        ok = renderer->loaded = backend->functions->trace(backend, renderer->samples, count, &failure);
        renderer->samples += count;
        renderer->trace_ms += clock_ms() - started;
    }
    return error_return(ok, &failure, error);
}

void orbray_renderer_stats(const orbray_renderer *renderer, orbray_stats *stats, size_t size) {
    const Backend *backend = renderer->backend;
    const World *world = &renderer->stage.world;
    double progress = renderer->loaded ? fmin((double)renderer->samples / renderer->wanted_samples, 1) : 0;
    orbray_stats full = {.device = backend->name,
                         .width = world->camera.width,
                         .height = world->camera.height,
                         .samples = renderer->samples,
                         .finished = progress == 1,
                         .progress = progress,
                         .spheres = world->sphere_count,
                         .rays = backend->rays,
                         .shadow_rays = backend->shadow_rays,
                         .device_bytes = backend->bytes,
                         .load_ms = renderer->load_ms,
                         .build_ms = renderer->build_ms,
                         .trace_ms = renderer->trace_ms};
    sized_fill(stats, size, &full, sizeof full);
}

orbray_status orbray_renderer_image(orbray_renderer *renderer, orbray_image **image, orbray_error *error) {
    orbray_error failure;
    Backend *backend = renderer->backend;
    const Stage *stage = &renderer->stage;
    bool ok = (renderer->loaded && renderer->samples > 0) ||
              fail(&failure, ORBRAY_ERROR_ARGUMENT, "the renderer has no samples");
    *image =
        ok ? image_create(stage->world.camera.width, stage->world.camera.height, renderer->threads, &failure)
           : NULL;
    if (*image && !backend->functions->resolve(backend, renderer->samples, stage->backdrop, (*image)->pixels,
                                               &failure)) {
        orbray_image_destroy(*image);
        *image = NULL;
    }
    return error_return(*image != NULL, &failure, error);
}
