/* The three stages that hold a renderer: uploading, tracing and writing. */
#include "base/threads.h"
#include "batch/checkpoint.h"
#include "batch/finished.h"
#include "batch/pipeline.h"

typedef struct Uploader {
    int last;          /* the renderer that took the last shot */
    uint64_t geometry; /* of that shot */
    bool has_begun;
} Uploader;

static uint64_t geometry_of(const PreparedScene *prepared) {
    uint64_t geometry = 0;
    for (size_t i = 0; i < prepared->styling.panel_count; i++) {
        geometry = 3 * geometry + prepared->device_scenes[i].geometry;
    }
    return geometry;
}

static bool can_alternate(const Backend *backend, const PreparedScene *prepared) {
    size_t items = 0;
    for (size_t i = 0; i < prepared->styling.panel_count; i++) {
        items += prepared->device_scenes[i].world.item_count;
    }
    return !backend->is_host && backend->functions->can_alternate(
                                    backend, items, (size_t)prepared->figure.width * prepared->figure.height);
}

/* The other renderer, unless the last has the film or the tree. */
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
    if (task_is_live(task) &&
        !(renderer_open_denoiser(task->renderer, &task->prepared->settings, &task->error) &&
          renderer_send(task->renderer, task->prepared, task->keeps_film, &task->error))) {
        task_fail(task);
    }
}

void *upload_tasks(void *argument) {
    Pipeline *pipeline = argument;
    Uploader uploader = {0};
    for (Task *task; (task = pipeline_next(pipeline, STEP_UPLOAD));
         pipeline_pass(pipeline, STEP_UPLOAD, task)) {
        if (is_traced(task) && task_is_live(task)) {
            upload(pipeline, &uploader, task);
        } else {
            pipeline_release(pipeline, task);
        }
    }
    return NULL;
}

/* While it saves checkpoints, stopping waits for a step. So that is a single sample on the CPU. */
static bool trace_to_the_end(Pipeline *pipeline, Task *task, double checkpoint_ms) {
    orbray_renderer *renderer = task->renderer;
    const Backend *backend = renderer->first_backend;
    uint32_t batch = checkpoint_ms > 0 && backend->is_host ? 1 : backend->batch;
    double saved = clock_ms();
    bool ok = !pipeline->options.resume ||
              checkpoint_restore(renderer, task->path.chars, task->record.chars, &task->error);
    for (bool goes_on = true; ok && goes_on;) {
        ok = renderer_add_step(renderer, batch, &task->error);
        orbray_renderer_stats(renderer, &task->stats, sizeof task->stats);
        pipeline->progress = task->share_done + task->share * task->stats.progress;
        bool stops = pipeline->stopping;
        goes_on = !task->stats.finished && !stops;
        if (ok && checkpoint_ms > 0 && (stops || (goes_on && clock_ms() - saved >= checkpoint_ms))) {
            ok = checkpoint_save(renderer, task->path.chars, task->record.chars, &task->error);
            saved = clock_ms();
        }
    }
    return ok;
}

static bool trace(Pipeline *pipeline, Task *task) {
    double checkpoint_ms = 1000 * pipeline->options.checkpoint_seconds;
    if (task->samples) {
        bool ok = !orbray_renderer_add_samples(task->renderer, task->samples, &task->error);
        orbray_renderer_stats(task->renderer, &task->stats, sizeof task->stats);
        pipeline->progress = task->share_done + task->share;
        return ok;
    }
    if (checkpoint_ms == 0 || !pipeline_begin_writing(pipeline)) {
        return trace_to_the_end(pipeline, task, 0);
    }
    bool ok = trace_to_the_end(pipeline, task, checkpoint_ms);
    pipeline_end_writing(pipeline);
    return ok;
}

void *trace_tasks(void *argument) {
    Pipeline *pipeline = argument;
    for (Task *task; (task = pipeline_next(pipeline, STEP_TRACE));
         pipeline_pass(pipeline, STEP_TRACE, task)) {
        if (task_is_live(task) && task->may_be_begun) {
            leftovers_sweep(task->path.chars);
        }
        if (task_is_live(task) &&
            !(renderer_start(task->renderer, task->keeps_film, &task->error) && trace(pipeline, task) &&
              (task->kind == TASK_EXPOSURE || renderer_settle(task->renderer, &task->error)))) {
            task_fail(task);
        }
        if (task->kind == TASK_EXPOSURE) {
            pipeline_release(pipeline, task);
        }
    }
    return NULL;
}

/* A lone picture gets no hidden file unless it is resumed. */
static bool write_image(const Pipeline *pipeline, Task *task, const orbray_image *image) {
    const char *path = task->path.chars;
    bool keeps_record = needs_sidecar(path) && (pipeline->options.resume || task->run->is_animated ||
                                                pipeline->batch->jobs[task->run->job].entry);
    task->is_written = !orbray_image_write(image, path, &task->error) &&
                       (!keeps_record || sidecar_write(path, task->record.chars, &task->error));
    if (task->is_written && (pipeline->options.resume || pipeline->options.checkpoint_seconds > 0)) {
        checkpoint_remove(path);
    }
    return task->is_written;
}

void *write_tasks(void *argument) {
    Pipeline *pipeline = argument;
    for (Task *task; (task = pipeline_next(pipeline, STEP_WRITE));
         pipeline_pass(pipeline, STEP_WRITE, task)) {
        double started = clock_ms();
        orbray_image *image = NULL;
        if (task_is_live(task) && orbray_renderer_image(task->renderer, &image, &task->error)) {
            task_fail(task);
        }
        pipeline_release(pipeline, task);
        if (image && pipeline_begin_writing(pipeline)) {
            if (!write_image(pipeline, task, image)) {
                task_fail(task);
            }
            task->write_ms = clock_ms() - started;
            pipeline_end_writing(pipeline);
        }
        orbray_image_destroy(image);
    }
    return NULL;
}
