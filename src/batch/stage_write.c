/* The fourth stage of the pipeline fetches each traced picture from its renderer, and writes its files. */
#include "base/threads.h"
#include "batch/checkpoint.h"
#include "batch/resume.h"
#include "batch/stages.h"
#include "image/image.h"

/* A single picture outside a job file gets a sidecar file only with --resume, so that an ordinary render
 * leaves no hidden file behind. */
static bool write_image(const Pipeline *pipeline, Task *task, const orbray_image *image) {
    const char *path = task->path.chars;
    bool keeps_record =
        needs_sidecar(path, image->passes) &&
        (pipeline->options.resume || task->run->is_animated || pipeline->batch->jobs[task->run->job].entry);
    task->is_written =
        !orbray_image_write(image, path, &task->error) &&
        (!keeps_record || sidecar_write(path, image->passes, task->record.chars, &task->error));
    if (task->is_written && (pipeline->options.resume || pipeline->options.checkpoint_seconds > 0)) {
        checkpoint_remove(path);
    }
    return task->is_written;
}

void *write_tasks(void *argument) {
    Pipeline *pipeline = argument;
    for (Task *task; (task = pipeline_next(pipeline, STAGE_WRITE));
         pipeline_pass_on(pipeline, STAGE_WRITE, task)) {
        double started = clock_ms();
        orbray_image *image = NULL;
        if (task_has_work(task) && orbray_renderer_image(task->renderer, &image, &task->error)) {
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
