/* Starts another program, which cannot outlive this one. */
#ifndef ORBRAY_BATCH_CHILD_H
#define ORBRAY_BATCH_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

/* Runs `arguments`, which end with NULL, with `input` as its standard input and `log` as both its outputs.
 * The system kills it if the calling thread ends first, even by SIGKILL. On failure it sets errno. Whenever
 * `*child` is not 0, the caller must wait for it. */
bool child_start(pid_t *child, char *const *arguments, int input, int log);

#endif
