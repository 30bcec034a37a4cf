/* The names that a batch will write, found without rendering. */
#ifndef ORBRAY_BATCH_LISTING_H
#define ORBRAY_BATCH_LISTING_H

#include "batch/jobs.h"

/* Fails if two jobs would write one file, or one would write what another reads. */
bool batch_check_names(const orbray_batch *batch, int threads, orbray_error *error);

/* The dry run. */
bool batch_list(const orbray_batch *batch, const orbray_renderer_options *renderer_options,
                const orbray_batch_options *options, orbray_error *error);

#endif
