#include "batch/jobs.h"

#include <stdlib.h>

#include "base/memory.h"
#include "batch/output_name.h"

void job_free(Job *job) {
    free(job->output);
    free(job->saved_scene);
    free(job->match);
}

bool job_makes_folders(const Job *job) {
    return job->entry || name_takes_many(job->output);
}

bool batch_append(orbray_batch *batch, Job job, orbray_error *error) {
    bool ok = (batch->job_count < MAX_JOBS ||
               fail_at(error, job.place, "a batch can have at most %d jobs", MAX_JOBS)) &&
              array_reserve(&batch->jobs, &batch->job_capacity, batch->job_count + 1, sizeof job, error);
    if (ok) {
        batch->jobs[batch->job_count++] = job;
    } else {
        job_free(&job);
    }
    return ok;
}
