/* The public functions of orbray_batch. */
#include <stdlib.h>
#include <string.h>

#include "base/arguments.h"
#include "base/lines.h"
#include "base/memory.h"
#include "base/threads.h"
#include "batch/dry_run.h"
#include "batch/job_file.h"
#include "batch/name_clashes.h"
#include "batch/pipeline.h"

orbray_status orbray_batch_create(orbray_batch **batch, orbray_error *error) {
    REFUSE_NULL(batch, error);
    orbray_error failure;
    *batch = array_zeroed(1, sizeof **batch, &failure);
    return error_return(*batch != NULL, &failure, error);
}

orbray_status orbray_batch_open(const char *path, orbray_batch **batch, orbray_error *error) {
    REFUSE_NULL(batch, error);
    *batch = NULL;
    REFUSE_NULL(path, error);
    orbray_error failure;
    bool ok = !orbray_batch_create(batch, &failure) && job_file_read(*batch, path, &failure);
    if (!ok) {
        orbray_batch_destroy(*batch);
        *batch = NULL;
    }
    return error_return(ok, &failure, error);
}

static bool is_unused(const orbray_batch *batch, orbray_error *error) {
    return !batch->pipeline || fail(error, ORBRAY_ERROR_ARGUMENT, "the batch has been run");
}

orbray_status orbray_batch_add(orbray_batch *batch, const orbray_scene *scene, const char *output,
                               const char *saved_scene, orbray_error *error) {
    REFUSE_NULL(batch, error);
    REFUSE_NULL(scene, error);
    orbray_error failure;
    Job job = {.output = output ? strdup(output) : NULL,
               .saved_scene = saved_scene ? strdup(saved_scene) : NULL,
               .scene = scene};
    if (!is_unused(batch, &failure) ||
        !((!job.output == !output && !job.saved_scene == !saved_scene) || fail_memory(&failure))) {
        job_free(&job);
        return error_return(false, &failure, error);
    }
    return error_return(batch_append(batch, job, &failure), &failure, error);
}

/* Tries a change on a scene of one layer. The jobs' lists are not known yet, so each index becomes "+". */
static bool check_change(const char *key, const char *value, orbray_error *error) {
    Text path = {0};
    for (const char *at = key; *at;) {
        Span part = {at, at + strcspn(at, ".")};
        uint64_t index;
        bool is_index =
            at > key && (span_is(part, "*") || span_is(part, "current") || span_count(part, &index));
        text_append(&path, "%.*s%s", is_index ? 1 : (int)span_length(part), is_index ? "+" : at,
                    *part.end ? "." : "");
        at = part.end + (*part.end != '\0');
    }
    Settings trial = {0};
    bool ok = text_check(&path, error) && settings_init(&trial, error) &&
              settings_set(&trial, "layers.+.file", "data", error) &&
              settings_set(&trial, text_chars(&path), value, error);
    settings_free(&trial);
    text_free(&path);
    return ok;
}

orbray_status orbray_batch_set(orbray_batch *batch, const char *key, const char *value, orbray_error *error) {
    REFUSE_NULL(batch, error);
    REFUSE_NULL(key, error);
    REFUSE_NULL(value, error);
    orbray_error failure;
    size_t count = batch->changes.count;
    bool ok = is_unused(batch, &failure) && check_change(key, value, &failure) &&
              series_add(&batch->changes, key, &failure) && series_add(&batch->changes, value, &failure);
    while (!ok && batch->changes.count > count) {
        free(batch->changes.paths[--batch->changes.count]);
    }
    return error_return(ok, &failure, error);
}

void orbray_batch_options_init(orbray_batch_options *options, size_t size) {
    sized_fill(options, size, &(orbray_batch_options){0}, sizeof *options);
}

static bool ignore_event(void *context, const orbray_event *event) {
    (void)context;
    (void)event;
    return true;
}

static bool announce_start(const orbray_batch_options *options, orbray_error *error) {
    orbray_event event = {.size = sizeof event, .kind = ORBRAY_EVENT_PROGRESS};
    return options->event(options->event_context, &event) || fail_stopped(error);
}

orbray_status orbray_batch_run(orbray_batch *batch, const orbray_renderer_options *renderer_options,
                               const orbray_batch_options *options, orbray_error *error) {
    REFUSE_NULL(batch, error);
    orbray_error failure;
    orbray_renderer_options renderer = {0};
    orbray_batch_options full = {0};
    if (!take_renderer_options(&renderer, renderer_options, &failure) ||
        !take_batch_options(&full, options, &failure)) {
        return error_return(false, &failure, error);
    }
    renderer.size = sizeof renderer;
    renderer.threads = threads_resolve(renderer.threads);
    full.shard_count += full.shard_count == 0;
    full.event = full.event ? full.event : ignore_event;
    bool ok =
        is_unused(batch, &failure) &&
        ((full.shard < full.shard_count && full.checkpoint_seconds >= 0) ||
         fail(&failure, ORBRAY_ERROR_ARGUMENT,
              "the shard must be below their count, and seconds not negative")) &&
        batch_check_names(batch, renderer.threads, &failure) &&
        (full.dry_run ? batch_dry_run(batch, &renderer, &full, &failure)
                      : announce_start(&full, &failure) && pipeline_run(batch, &renderer, &full, &failure));
    return error_return(ok, &failure, error);
}

void orbray_batch_destroy(orbray_batch *batch) {
    if (batch) {
        pipeline_destroy(batch->pipeline);
        for (size_t i = 0; i < batch->job_count; i++) {
            job_free(&batch->jobs[i]);
        }
        document_free(&batch->root);
        series_free(&batch->flags);
        series_free(&batch->changes);
        free(batch->jobs);
        free(batch->path);
        free(batch);
    }
}
