/* The third stage of the pipeline builds the trees and traces each picture, saving checkpoints on the way. */
#include "base/threads.h"
#include "batch/checkpoint.h"
#include "batch/resume.h"
#include "batch/stages.h"

/* A checkpoint only saves time, so the picture goes on without it. Only its first failure is told. */
static void save_checkpoint(Task *task, bool *has_failed) {
    orbray_error error;
    if (!checkpoint_save(task->renderer, task->path.chars, task->record.chars, &error) && !*has_failed) {
        *has_failed = true;
        notify((Notices){run_notice, task->run}, "no checkpoint of %s is saved: %s", task->path.chars,
               error.message);
    }
}

/* With checkpoints, stopping has to wait for the current step to end. So the CPU then takes steps as small as
 * one sample. */
static bool trace_to_the_end(Pipeline *pipeline, Task *task, double checkpoint_ms) {
    orbray_renderer *renderer = task->renderer;
    const Backend *backend = renderer->first_backend;
    uint32_t batch = checkpoint_ms > 0 && backend->is_host ? 1 : backend->batch;
    double saved = clock_ms();
    bool has_failed_to_save = false;
    bool ok = !pipeline->options.resume ||
              checkpoint_restore(renderer, task->path.chars, task->record.chars, &task->error);
    for (bool goes_on = true; ok && goes_on;) {
        ok = renderer_add_step(renderer, batch, &task->error);
        orbray_renderer_stats(renderer, &task->stats, sizeof task->stats);
        pipeline->progress = task->share_done + task->share * task->stats.progress;
        bool stops = pipeline->stopping;
        goes_on = !task->stats.finished && !stops;
        if (ok && checkpoint_ms > 0 && (stops || (goes_on && clock_ms() - saved >= checkpoint_ms))) {
            save_checkpoint(task, &has_failed_to_save);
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
    Leftovers leftovers = {0};
    for (Task *task; (task = pipeline_next(pipeline, STAGE_TRACE));
         pipeline_pass_on(pipeline, STAGE_TRACE, task)) {
        if (task_has_work(task) && task->kind == TASK_PICTURE && pipeline->options.resume) {
            leftovers_remove(&leftovers, task->path.chars);
        }
        if (task_has_work(task) &&
            !(renderer_start(task->renderer, task->keeps_film, &task->error) && trace(pipeline, task) &&
              (task->kind == TASK_EXPOSURE || renderer_settle(task->renderer, &task->error)))) {
            task_fail(task);
        }
        if (task->kind == TASK_EXPOSURE) {
            pipeline_release(pipeline, task);
        }
    }
    leftovers_free(&leftovers);
    return NULL;
}
