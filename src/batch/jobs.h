/* The inside of an orbray_batch, and how its jobs are shared among shards. */
#ifndef ORBRAY_BATCH_JOBS_H
#define ORBRAY_BATCH_JOBS_H

#include "formats/series.h"
#include "render/scene.h"

enum { MAX_JOBS = 1000000 };

typedef struct Job {
    char *output, *saved_scene; /* either may be NULL */
    const orbray_scene *scene;  /* the caller's scene, or NULL for a job from a job file */
    Place place;
    const Node *entry; /* its entry in the job file */
    const Node *input; /* one name or a list; with `match`, the pattern that found it */
    char *match;
    size_t combination; /* which combination of the entry's swept values; the last key changes fastest */
} Job;

struct orbray_batch {
    Job *jobs;
    size_t job_count, job_capacity;
    char *path; /* of the job file */
    Node root;
    Series flags;   /* pairs of a flag and its key, kept because the table of settings is slow to walk */
    Series changes; /* pairs of a key and a value, from orbray_batch_set */
    struct Pipeline *pipeline;
};

void job_free(Job *job);

/* Whether the folders of the job's output are made if they are missing. */
bool job_makes_folders(const Job *job);

/* Adds a job. It takes over the job's strings, even on failure. */
bool batch_append(orbray_batch *batch, Job job, orbray_error *error);

static inline bool fail_stopped(orbray_error *error) {
    return fail(error, ORBRAY_STOPPED, "stopped");
}

/* A batch of several jobs is shared among shards job by job. A single job is shared picture by picture. */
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
