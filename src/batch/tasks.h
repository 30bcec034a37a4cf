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
#include "batch/movie_folder.h"
#include "render/renderer.h"

enum { RING_SIZE = 16, RENDERERS = 2, MOST_WRITERS = 6 };

typedef enum Stage { STAGE_READ, STAGE_UPLOAD, STAGE_TRACE, STAGE_WRITE, STAGE_REPORT, STAGE_COUNT } Stage;

/* A job while it runs. It lasts until its last task has been reported. */
typedef struct JobRun {
    struct Pipeline *pipeline;
    size_t job;
    orbray_scene *own_scene;
    Movie movie;
    bool is_animated;
    Text movie_path; /* empty unless the job makes a movie file */
    FolderLock folder_lock;
    atomic_size_t failed_at; /* the number of its first task to fail; later tasks pass through undone */
    Labels given_notices;    /* the notices that it has given, without their digits */
} JobRun;

typedef enum TaskKind {
    TASK_PICTURE,
    TASK_EXPOSURE,     /* one of the earlier moments of a picture with motion blur */
    TASK_ALREADY_DONE, /* a picture that --resume found finished */
    TASK_MOVIE_ALREADY_DONE,
    TASK_END /* follows the last picture of a job */
} TaskKind;

typedef struct Task {
    TaskKind kind;
    JobRun *run;
    size_t number; /* its place among all tasks of the batch */
    int64_t frame;
    double share_done, share; /* the part of the batch that comes before it, and its own part */
    Text path, record;
    PreparedScene *prepared;
    uint32_t samples; /* of this exposure; 0 for a picture without motion blur */
    bool keeps_film;  /* its samples are added to those of the exposure before it */
    orbray_renderer *renderer;
    bool failed, is_written, is_done;
    orbray_error error;
    orbray_stats stats;
    double load_ms, write_ms;
} Task;

typedef struct Pipeline {
    const orbray_batch *batch;
    orbray_renderer_options renderer_options; /* their notices go into `pending_notices` */
    orbray_batch_options options;
    pthread_t threads[STAGE_WRITE + MOST_WRITERS];
    int thread_count;
    atomic_bool stopping, lacks_memory;
    _Atomic double progress; /* from 0 to 1, by how much of the batch has been traced */
    JobRun *unqueued_run;    /* the run being read, until its TASK_END is queued and owns it */

    pthread_mutex_t lock; /* guards the rest, but a task belongs to the stage that has it */
    pthread_cond_t changed;
    Task ring[RING_SIZE];
    size_t cursors[STAGE_COUNT]; /* how many tasks have left each stage, or entered writing */
    bool is_all_read;
    orbray_renderer *renderers[RENDERERS];
    bool is_busy[RENDERERS];
    int writing;          /* how many threads are making a file */
    Text pending_notices; /* notices for the caller, each ending in a NUL */
} Pipeline;

/* Waits for the next task of a stage. The reading stage gets an empty task to fill in. It returns NULL once
 * the pipeline is stopping or has no more tasks. */
Task *pipeline_next(Pipeline *pipeline, Stage stage);

/* Waits until that renderer is free, and takes it. It returns false once the pipeline is stopping. */
bool pipeline_take_renderer(Pipeline *pipeline, int index);

/* Returns the task that is to be reported next, or NULL if it is not done within a twentieth of a second. */
Task *pipeline_poll(Pipeline *pipeline, bool *is_over);

/* Hands a task to the next stage. The reading stage passes NULL after its last task. */
void pipeline_pass_on(Pipeline *pipeline, Stage stage, Task *task);

/* Frees the task's prepared scene, and makes its renderer available again. */
void pipeline_release(Pipeline *pipeline, Task *task);

/* A thread calls these around the making of a file, so that stopping can wait for it. The first returns false
 * once the pipeline is stopping, and the file must then not be begun. */
bool pipeline_begin_writing(Pipeline *pipeline);
void pipeline_end_writing(Pipeline *pipeline);

/* Tells every stage to stop, and returns once no file is being written. */
void pipeline_stop(Pipeline *pipeline);

/* An orbray_notice_fn whose context is the Pipeline. It adds the notice to `pending_notices`. */
void post_notice(void *context, const char *message);

/* An orbray_notice_fn whose context is a JobRun. */
void run_notice(void *context, const char *message);

/* Passes the pending notices to the caller of the batch, on whose thread it must run. */
void pipeline_deliver_notices(Pipeline *pipeline, Notices notices);

/* Whether this run makes the movie file. A shard that has only some of its pictures leaves them for a later
 * run to join. */
static inline bool run_joins_movie(const JobRun *run) {
    return run->movie_path.chars &&
           (run->pipeline->options.shard_count == 1 || run->pipeline->batch->job_count > 1);
}

/* Whether the task has a scene to render, and its job has not failed. */
static inline bool task_has_work(const Task *task) {
    return task->prepared && task->number < task->run->failed_at;
}

/* Marks the task as failed, so that the later tasks of its job are skipped. The caller has filled in its
 * error. */
void task_fail(Task *task);

/* Frees what the task owns. A TASK_END owns its run. */
void task_free(Task *task);

void run_destroy(JobRun *run);

#endif
