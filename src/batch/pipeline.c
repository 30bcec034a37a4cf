#include "batch/pipeline.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "batch/stages.h"

static bool add_thread(Pipeline *pipeline, void *(*work)(void *), orbray_error *error) {
    bool ok = start_thread(&pipeline->threads[pipeline->thread_count], work, pipeline, error);
    pipeline->thread_count += ok;
    return ok;
}

/* Reading begins before the device is opened, because opening a GPU takes as long as reading a large file. */
bool pipeline_run(orbray_batch *batch, const orbray_renderer_options *renderer_options,
                  const orbray_batch_options *options, orbray_error *error) {
    Pipeline *pipeline = batch->pipeline = array_zeroed(1, sizeof *pipeline, error);
    if (!pipeline) {
        return false;
    }
    pipeline->batch = batch;
    pipeline->renderer_options = *renderer_options;
    pipeline->renderer_options.notice = post_notice;
    pipeline->renderer_options.notice_context = pipeline;
    pipeline->renderer_options.keeps_data = false;
    pipeline->options = *options;
    pthread_mutex_init(&pipeline->lock, NULL);
    pthread_cond_init(&pipeline->changed, NULL);
    bool ok = add_thread(pipeline, read_jobs, error) &&
              !orbray_renderer_create(renderer_options, &pipeline->renderers[0], error) &&
              add_thread(pipeline, upload_tasks, error) && add_thread(pipeline, trace_tasks, error);
    for (int i = 0; ok && i < MOST_WRITERS && i <= renderer_options->threads / 3; i++) {
        ok = add_thread(pipeline, write_tasks, error);
    }
    ok = ok && report_tasks(pipeline, notices_of(renderer_options), error);
    pipeline_stop(pipeline);
    return ok;
}

void pipeline_destroy(Pipeline *pipeline) {
    if (!pipeline) {
        return;
    }
    while (pipeline->thread_count > 0) {
        pthread_join(pipeline->threads[--pipeline->thread_count], NULL);
    }
    for (size_t i = pipeline->cursors[STAGE_REPORT]; i < pipeline->cursors[STAGE_READ]; i++) {
        task_free(&pipeline->ring[i % RING_SIZE]);
    }
    if (pipeline->unqueued_run) {
        run_destroy(pipeline->unqueued_run);
    }
    for (int i = 0; i < RENDERERS; i++) {
        orbray_renderer_destroy(pipeline->renderers[i]);
    }
    text_free(&pipeline->pending_notices);
    pthread_mutex_destroy(&pipeline->lock);
    pthread_cond_destroy(&pipeline->changed);
    free(pipeline);
}
