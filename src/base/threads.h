/* Parallel loops. Threads live for one loop, so the library holds no global state. */
#ifndef ORBRAY_BASE_THREADS_H
#define ORBRAY_BASE_THREADS_H

#include <pthread.h>

#include "base/error.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { MAX_THREADS = 1024 };

/* `wanted` if positive; otherwise the cores that affinity, the control group and Slurm permit. */
int threads_resolve(int wanted);

/* Calls `work` on [0, count) in pieces of `grain`, in no fixed order, on the calling thread and up to
 * `threads` - 1 others. The pieces do not depend on the thread count. It cannot fail: threads that do
 * not start leave their share to the rest. */
typedef void (*ParallelWork)(void *context, size_t begin, size_t end);
void parallel_for(int threads, size_t count, size_t grain, ParallelWork work, void *context);

bool start_thread(pthread_t *thread, void *(*work)(void *), void *argument, orbray_error *error);

/* Milliseconds on a clock that never steps back. */
double clock_ms(void);

#ifdef __cplusplus
}
#endif

#endif
