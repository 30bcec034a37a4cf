/* A running batch. Each picture is a task that passes through five stages, which work side by side:
 *
 *   stage_read.c     one thread reads a frame and prepares its scene
 *   stage_upload.c   one thread copies the scene to a free renderer
 *   stage_trace.c    one thread builds the trees and traces, so all GPU kernels are launched from it
 *   stage_write.c    a few threads fetch the pictures, encode them and write them
 *   stage_report.c   the caller's thread sends the events and feeds ffmpeg
 *
 * tasks.h has the queues between the stages. A GPU has two renderers, so that one is filled and emptied while
 * the other traces. */
#ifndef ORBRAY_BATCH_PIPELINE_H
#define ORBRAY_BATCH_PIPELINE_H

#include "batch/jobs.h"

/* Returns when every job is done, or when the caller has asked to stop and no file is being written. The
 * threads may still be ending then, and pipeline_destroy waits for them. */
bool pipeline_run(orbray_batch *batch, const orbray_renderer_options *renderer_options,
                  const orbray_batch_options *options, orbray_error *error);

void pipeline_destroy(struct Pipeline *pipeline);

#endif
