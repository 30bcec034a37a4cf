#include "batch/tasks.h"

#include <stdlib.h>
#include <time.h>

#include "batch/output_name.h"

enum {
    SCENES_AHEAD = 2, /* the most that may be read and not yet uploaded, which bounds memory */
    POLL_NS = 50000000
};

static void lock(Pipeline *pipeline) {
    pthread_mutex_lock(&pipeline->lock);
}

static void unlock(Pipeline *pipeline) {
    pthread_mutex_unlock(&pipeline->lock);
}

static void unlock_changed(Pipeline *pipeline) {
    pthread_cond_broadcast(&pipeline->changed);
    unlock(pipeline);
}

static bool has_work(const Pipeline *pipeline, Stage stage) {
    const size_t *cursors = pipeline->cursors;
    if (stage == STAGE_READ) {
        return cursors[stage] - cursors[STAGE_REPORT] < RING_SIZE &&
               cursors[stage] - cursors[STAGE_UPLOAD] < SCENES_AHEAD;
    }
    return cursors[stage] < cursors[stage - 1] &&
           (stage != STAGE_REPORT || pipeline->ring[cursors[stage] % RING_SIZE].is_done);
}

static bool is_finished(const Pipeline *pipeline, Stage stage) {
    return pipeline->is_all_read && pipeline->cursors[stage] == pipeline->cursors[STAGE_READ];
}

Task *pipeline_next(Pipeline *pipeline, Stage stage) {
    lock(pipeline);
    while (!pipeline->stopping && !is_finished(pipeline, stage) && !has_work(pipeline, stage)) {
        pthread_cond_wait(&pipeline->changed, &pipeline->lock);
    }
    Task *task = pipeline->stopping || is_finished(pipeline, stage)
                     ? NULL
                     : &pipeline->ring[pipeline->cursors[stage] % RING_SIZE];
    if (task && stage == STAGE_READ) {
        *task = (Task){.number = pipeline->cursors[stage]};
    }
    if (task && stage == STAGE_WRITE) {
        pipeline->cursors[stage]++;
    }
    unlock(pipeline);
    return task;
}

Task *pipeline_poll(Pipeline *pipeline, bool *is_over) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += (until.tv_nsec + POLL_NS) / 1000000000;
    until.tv_nsec = (until.tv_nsec + POLL_NS) % 1000000000;
    lock(pipeline);
    while (!is_finished(pipeline, STAGE_REPORT) && !has_work(pipeline, STAGE_REPORT) &&
           !pipeline->pending_notices.length &&
           pthread_cond_clockwait(&pipeline->changed, &pipeline->lock, CLOCK_MONOTONIC, &until) == 0) {
    }
    Task *task = has_work(pipeline, STAGE_REPORT)
                     ? &pipeline->ring[pipeline->cursors[STAGE_REPORT] % RING_SIZE]
                     : NULL;
    *is_over = is_finished(pipeline, STAGE_REPORT);
    unlock(pipeline);
    return task;
}

void pipeline_pass_on(Pipeline *pipeline, Stage stage, Task *task) {
    lock(pipeline);
    if (!task) {
        pipeline->is_all_read = true;
    } else if (stage == STAGE_WRITE) {
        task->is_done = true;
    } else {
        pipeline->cursors[stage]++;
    }
    unlock_changed(pipeline);
}

bool pipeline_take_renderer(Pipeline *pipeline, int index) {
    lock(pipeline);
    while (!pipeline->stopping && pipeline->is_busy[index]) {
        pthread_cond_wait(&pipeline->changed, &pipeline->lock);
    }
    pipeline->is_busy[index] = true;
    unlock(pipeline);
    return !pipeline->stopping;
}

static void prepared_destroy(PreparedScene *prepared) {
    if (prepared) {
        prepared_free(prepared);
        free(prepared);
    }
}

void pipeline_release(Pipeline *pipeline, Task *task) {
    if (task->renderer) {
        task->renderer->prepared = &task->renderer->own_prepared;
        task->renderer->loaded = false;
        lock(pipeline);
        pipeline->is_busy[task->renderer != pipeline->renderers[0]] = false;
        unlock_changed(pipeline);
    }
    prepared_destroy(task->prepared);
    task->prepared = NULL;
    task->renderer = NULL;
}

bool pipeline_begin_writing(Pipeline *pipeline) {
    lock(pipeline);
    bool may = !pipeline->stopping;
    pipeline->writing += may;
    unlock(pipeline);
    return may;
}

void pipeline_end_writing(Pipeline *pipeline) {
    lock(pipeline);
    pipeline->writing--;
    unlock_changed(pipeline);
}

/* With checkpoints the renderers are not interrupted, because an interrupted film has a partial sample and
 * cannot be saved. */
void pipeline_stop(Pipeline *pipeline) {
    lock(pipeline);
    pipeline->stopping = true;
    for (int i = 0; i < RENDERERS && pipeline->options.checkpoint_seconds == 0; i++) {
        if (pipeline->renderers[i]) {
            orbray_renderer_interrupt(pipeline->renderers[i]);
        }
    }
    pthread_cond_broadcast(&pipeline->changed);
    while (pipeline->writing > 0) {
        pthread_cond_wait(&pipeline->changed, &pipeline->lock);
    }
    unlock(pipeline);
}

void post_notice(void *context, const char *message) {
    Pipeline *pipeline = context;
    lock(pipeline);
    text_append(&pipeline->pending_notices, "%s%c", message, 0);
    unlock_changed(pipeline);
}

/* The frames of a movie often repeat a notice with other numbers in it. It is given only once. */
void run_notice(void *context, const char *message) {
    JobRun *run = context;
    const orbray_batch *batch = run->pipeline->batch;
    const char *output = batch->jobs[run->job].output;
    orbray_error unused;
    Text words = {0};
    uint32_t index = UINT32_MAX;
    for (const char *at = message; *at; at++) {
        text_append(&words, "%.*s", !is_digit(*at), at);
    }
    lock(run->pipeline);
    size_t known = run->given_notices.count;
    bool is_new = !run->is_animated ||
                  !labels_intern(&run->given_notices, span_of(text_chars(&words)), &index, &unused) ||
                  index >= known;
    unlock(run->pipeline);
    if (is_new) {
        Text name = batch->job_count > 1 && output ? name_to_show(output) : (Text){0};
        notify((Notices){post_notice, run->pipeline}, "%s%s%s", text_chars(&name), name.length ? ": " : "",
               message);
        text_free(&name);
    }
    text_free(&words);
}

void pipeline_deliver_notices(Pipeline *pipeline, Notices notices) {
    lock(pipeline);
    Text pending_notices = pipeline->pending_notices;
    pipeline->pending_notices = (Text){0};
    unlock(pipeline);
    for (size_t at = 0; notices.function && at < pending_notices.length;
         at += strlen(pending_notices.chars + at) + 1) {
        notices.function(notices.context, pending_notices.chars + at);
    }
    text_free(&pending_notices);
}

void task_fail(Task *task) {
    task->failed = true;
    size_t first = task->run->failed_at;
    while (task->number < first &&
           !atomic_compare_exchange_weak(&task->run->failed_at, &first, task->number)) {
    }
}

void run_destroy(JobRun *run) {
    movie_folder_unlock(&run->folder_lock);
    movie_free(&run->movie);
    orbray_scene_destroy(run->own_scene);
    text_free(&run->movie_path);
    labels_free(&run->given_notices);
    free(run);
}

void task_free(Task *task) {
    prepared_destroy(task->prepared);
    task->prepared = NULL;
    text_free(&task->path);
    text_free(&task->record);
    if (task->kind == TASK_END) {
        run_destroy(task->run);
    }
}
