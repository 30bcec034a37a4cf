/* The second stage of the pipeline chooses a renderer for each prepared scene, and copies the scene to it. */
#include "backend/geometry_arrays.h"
#include "batch/stages.h"

typedef struct Uploader {
    int last;          /* the renderer that took the last scene */
    uint64_t geometry; /* the digest of that scene's shapes */
    bool has_begun;
} Uploader;

static uint64_t geometry_of(const PreparedScene *prepared) {
    uint64_t geometry = 0;
    for (size_t i = 0; i < prepared->styling.panel_count; i++) {
        geometry = 3 * geometry + prepared->device_scenes[i].shape_digest;
    }
    return geometry;
}

static bool can_alternate(const Backend *backend, const PreparedScene *prepared) {
    size_t bytes = 0;
    for (size_t i = 0; i < prepared->styling.panel_count; i++) {
        bytes += geometry_bytes(&prepared->device_scenes[i].world.geometry, ROLE_SHAPE);
    }
    return !backend->is_host && backend->functions->can_alternate(
                                    backend, bytes, (size_t)prepared->figure.width * prepared->figure.height);
}

/* Alternates between the two renderers. It stays with the last one if that holds the film to add to, or a
 * tree that can be reused. */
static int choose_renderer(Pipeline *pipeline, const Uploader *uploader, const Task *task) {
    if (task->keeps_film || geometry_of(task->prepared) == uploader->geometry) {
        return uploader->last;
    }
    if (!uploader->has_begun || !can_alternate(pipeline->renderers[0]->first_backend, task->prepared)) {
        return 0;
    }
    orbray_renderer *second = pipeline->renderers[1];
    orbray_renderer_options options = pipeline->renderer_options;
    options.device = pipeline->renderers[0]->options.device;
    if (!second && orbray_renderer_create(&options, &second, NULL) == ORBRAY_OK) {
        pthread_mutex_lock(&pipeline->lock);
        pipeline->renderers[1] = second;
        pthread_mutex_unlock(&pipeline->lock);
    }
    return second ? !uploader->last : 0;
}

static bool is_traced(const Task *task) {
    return task->kind == TASK_PICTURE || task->kind == TASK_EXPOSURE;
}

static void upload(Pipeline *pipeline, Uploader *uploader, Task *task) {
    uploader->last = choose_renderer(pipeline, uploader, task);
    uploader->geometry = geometry_of(task->prepared);
    uploader->has_begun = true;
    if (!pipeline_take_renderer(pipeline, uploader->last)) {
        return;
    }
    task->renderer = pipeline->renderers[uploader->last];
    if (task_has_work(task) &&
        !(renderer_open_oidn(task->renderer, &task->prepared->settings, &task->error) &&
          renderer_send(task->renderer, task->prepared, task->keeps_film, &task->error))) {
        task_fail(task);
    }
}

void *upload_tasks(void *argument) {
    Pipeline *pipeline = argument;
    Uploader uploader = {0};
    for (Task *task; (task = pipeline_next(pipeline, STAGE_UPLOAD));
         pipeline_pass_on(pipeline, STAGE_UPLOAD, task)) {
        if (is_traced(task) && task_has_work(task)) {
            upload(pipeline, &uploader, task);
        } else {
            pipeline_release(pipeline, task);
        }
    }
    return NULL;
}
