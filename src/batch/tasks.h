/* The tasks of a running batch, and the queues in which they wait. The tasks lie in a ring buffer. Each stage
 * has a cursor, and its queue is the part of the ring between its own cursor and that of the stage before it.
 */
#ifndef ORBRAY_BATCH_TASKS_H
#define ORBRAY_BATCH_TASKS_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/labels.h"
#include "batch/jobs.h"
#include "batch/movie.h"
#include "render/renderer.h"

enum { RING_SIZE = 16, RENDERERS = 2, MOST_WRITERS = 6 };

typedef enum Stage { STAGE_READ, STAGE_UPLOAD, STAGE_TRACE, STAGE_WRITE, STAGE_REPORT, STAGE_COUNT } Stage;

/* A job at work. It lasts until its last task is reported. */
typedef struct JobRun {
    struct Pipeline *pipeline;
    size_t job;
    orbray_scene *own_scene;
    Movie movie;
    bool is_animated;
    Text movie_path;         /* empty unless it makes a movie */
    atomic_size_t failed_at; /* the number of its first task to fail; later ones are let through undone */
    Labels heard;            /* its notices so far */
} JobRun;

typedef enum TaskKind {
    TASK_PICTURE,
    TASK_EXPOSURE, /* an earlier part of the next picture */
    TASK_KEPT,
    TASK_KEPT_MOVIE,
    TASK_END /* of a run */
} TaskKind;

typedef struct Task {
    TaskKind kind;
    JobRun *run;
    size_t number; /* among all tasks */
    int64_t frame;
    double share_done, share; /* of the batch before it, and its own */
    Text path, record;
    PreparedScene *prepared;
    uint32_t samples;  /* of this exposure; 0 for a picture that has only one */
    bool keeps_film;   /* it follows an exposure */
    bool may_be_begun; /* a killed process may have left files for it */
    orbray_renderer *renderer;
    bool failed, is_written, is_done;
    orbray_error error;
    orbray_stats stats;
    double load_ms, write_ms;
} Task;

typedef struct Pipeline {
    const orbray_batch *batch;
    orbray_renderer_options renderer_options; /* whose notices go into `mail` */
    orbray_batch_options options;
    pthread_t threads[STAGE_WRITE + MOST_WRITERS];
    int thread_count;
    atomic_bool stopping, lacks_memory;
    _Atomic double progress; /* of the batch, by what is traced */
    JobRun *unended;         /* the reader's, until it has passed on its end */

    pthread_mutex_t lock; /* of what follows; a task belongs to the stage that has it */
    pthread_cond_t changed;
    Task ring[RING_SIZE];
    size_t cursors[STAGE_COUNT]; /* the tasks that have left each stage; for writing, that have entered it */
    bool is_all_read;
    orbray_renderer *renderers[RENDERERS];
    bool is_busy[RENDERERS];
    int writing; /* threads that are making a file */
    Text mail;   /* notices for the caller, each ending in a NUL */
} Pipeline;

/* These wait, and give NULL or false once the pipeline is stopping or has no more. The first gives the reader
 * an empty task. */
Task *pipeline_next(Pipeline *pipeline, Stage stage);
bool pipeline_take_renderer(Pipeline *pipeline, int index);

/* The task that is to be reported next, or NULL if it is not done within a twentieth of a second. */
Task *pipeline_poll(Pipeline *pipeline, bool *is_over);

/* The reader passes NULL after its last. */
void pipeline_pass(Pipeline *pipeline, Stage stage, Task *task);

/* Lets go of the task's shot and renderer. */
void pipeline_release(Pipeline *pipeline, Task *task);

/* Around the making of a file. False once the pipeline is stopping. */
bool pipeline_begin_writing(Pipeline *pipeline);
void pipeline_end_writing(Pipeline *pipeline);

/* Returns once no file is being written. */
void pipeline_stop(Pipeline *pipeline);

/* An orbray_notice_fn whose context is the Pipeline. It keeps the notice until pipeline_deliver passes it on.
 */
void post_notice(void *context, const char *message);

/* An orbray_notice_fn whose context is a JobRun. */
void run_notice(void *context, const char *message);

/* Takes the notices so far, and passes them on. */
void pipeline_deliver(Pipeline *pipeline, Notices notices);

/* A shard has only some of the pictures, so it leaves them for a later run to join. */
static inline bool run_joins_movie(const JobRun *run) {
    return run->movie_path.chars &&
           (run->pipeline->options.shard_count == 1 || run->pipeline->batch->job_count > 1);
}

static inline bool task_is_live(const Task *task) {
    return task->prepared && task->number < task->run->failed_at;
}

/* Its error is filled. */
void task_fail(Task *task);

/* Of a TASK_END, its run too. */
void task_free(Task *task);

void run_destroy(JobRun *run);

#endif
