/* The check, made before anything is rendered, that the jobs of a batch do not overwrite each other's files.
 */
#ifndef ORBRAY_BATCH_NAME_CLASHES_H
#define ORBRAY_BATCH_NAME_CLASHES_H

#include "batch/jobs.h"

/* Fails if two jobs would write the same file, or if one would write a file that another reads. */
bool batch_check_names(const orbray_batch *batch, int threads, orbray_error *error);

#endif
