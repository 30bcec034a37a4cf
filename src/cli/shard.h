/* The value of --shard. */
#ifndef ORBRAY_CLI_SHARD_H
#define ORBRAY_CLI_SHARD_H

#include "cli/options.h"

/* "I/N", or "slurm" for this task's place in its job array. It prints its own error messages. */
ExitStatus shard_parse(const char *text, size_t *shard, size_t *count);

#endif
