/* Finds the pictures that a batch would write, and what would stop it, without rendering or writing. */
#ifndef ORBRAY_BATCH_DRY_RUN_H
#define ORBRAY_BATCH_DRY_RUN_H

#include "batch/jobs.h"
#include "batch/timeline.h"

#define ONE_PICTURE ((Timeline){.pictures = 1, .spacing = 1})

/* Finds which pictures a job has. It reads only as much of the data as it takes to count the frames. A movie
 * is one file, so it counts as one picture. */
bool job_timeline(const orbray_batch *batch, const Job *job, int threads, SceneData *data, Timeline *timeline,
                  orbray_error *error);

/* Sends the caller an event for each picture that the batch would write, or for a job that would fail. */
bool batch_dry_run(const orbray_batch *batch, const orbray_renderer_options *renderer_options,
                   const orbray_batch_options *options, orbray_error *error);

#endif
