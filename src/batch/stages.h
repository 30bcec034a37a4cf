/* The five stages that pipeline.h describes. The first four are thread functions, and their argument is the
 * Pipeline. */
#ifndef ORBRAY_BATCH_STAGES_H
#define ORBRAY_BATCH_STAGES_H

#include "batch/tasks.h"

void *read_jobs(void *argument);
void *upload_tasks(void *argument);
void *trace_tasks(void *argument);
void *write_tasks(void *argument);
bool report_tasks(Pipeline *pipeline, Notices notices, orbray_error *error);

#endif
