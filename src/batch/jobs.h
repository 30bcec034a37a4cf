/* What stands behind an orbray_batch: its jobs, and how each gets its scene. */
#ifndef ORBRAY_BATCH_JOBS_H
#define ORBRAY_BATCH_JOBS_H

#include "formats/series.h"
#include "render/scene.h"

enum { MAX_JOBS = 1000000 };

typedef struct Job {
    char *output, *saved_scene; /* either may be NULL */
    const orbray_scene *scene;  /* the caller's, or NULL for a job of the file */
    Place place;
    const Node *entry; /* of the file's jobs */
    const Node *input; /* one name or a list; with `match`, the pattern that found it */
    char *match;
    size_t combination; /* of the entry's swept values, the last key's changing fastest */
} Job;

struct orbray_batch {
    Job *jobs;
    size_t job_count, job_capacity;
    char *path; /* of the job file */
    Node root;
    Series flags;   /* each flag, then its key, since the table of settings is slow to walk */
    Series changes; /* from orbray_batch_set: a key, then its value */
    struct Pipeline *pipeline;
};

void job_free(Job *job);

/* Takes over the job's strings, even on failure. */
bool batch_append(orbray_batch *batch, Job job, orbray_error *error);

static inline bool fail_stopped(orbray_error *error) {
    return fail(error, ORBRAY_STOPPED, "stopped");
}

/* Several jobs are shared out whole, and a single one by its pictures. */
static inline bool shard_has(const orbray_batch_options *options, size_t index) {
    return index % options->shard_count == options->shard;
}

static inline bool shard_has_job(const orbray_batch *batch, const orbray_batch_options *options, size_t job) {
    return batch->job_count == 1 || shard_has(options, job);
}

static inline bool shard_has_picture(const orbray_batch *batch, const orbray_batch_options *options,
                                     size_t picture) {
    return batch->job_count > 1 || shard_has(options, picture);
}

#endif
