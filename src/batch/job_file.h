/* Reading a job file. Each entry of its `jobs` becomes one job for every combination of the values that it
 * sweeps. */
#ifndef ORBRAY_BATCH_JOB_FILE_H
#define ORBRAY_BATCH_JOB_FILE_H

#include "batch/jobs.h"

bool job_file_read(orbray_batch *batch, const char *path, orbray_error *error);

/* Returns the scene of a job, or NULL on failure. For a job of a file, the scene is made now and is also put
 * in `*own`, which the caller destroys even after a failure. For any other job, `*own` is NULL. */
const orbray_scene *job_scene(const orbray_batch *batch, const Job *job, orbray_scene **own,
                              orbray_error *error);

#endif
