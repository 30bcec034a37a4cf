#include "base/threads.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* A container's CPU quota in whole cores, or 0. The file holds "QUOTA PERIOD" or "max PERIOD". */
static long quota_cores(void) {
    char line[64] = "";
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (!file) {
        return 0;
    }
    char *rest = fgets(line, sizeof line, file);
    fclose(file);
    long quota = rest ? strtol(line, &rest, 10) : 0;
    long period = quota > 0 ? strtol(rest, NULL, 10) : 0;
    return period > 0 ? (quota + period - 1) / period : 0;
}

static long at_most(long cores, long limit) {
    return limit > 0 && limit < cores ? limit : cores;
}

int threads_resolve(int wanted) {
    long cores = wanted;
    if (wanted <= 0) {
        cpu_set_t set;
        /* Slurm sets the first only where the job asks for a number of CPUs a task. */
        const char *slurm = getenv("SLURM_CPUS_PER_TASK");
        slurm = slurm ? slurm : getenv("SLURM_CPUS_ON_NODE");
        cores = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : sysconf(_SC_NPROCESSORS_ONLN);
        cores = at_most(at_most(cores, quota_cores()), slurm ? strtol(slurm, NULL, 10) : 0);
    }
    return cores < 1 ? 1 : (int)at_most(cores, MAX_THREADS);
}

typedef struct Loop {
    atomic_size_t next;
    size_t count;
    size_t grain;
    ParallelWork work;
    void *context;
} Loop;

static void *take_pieces(void *argument) {
    Loop *loop = argument;
    for (size_t begin; (begin = atomic_fetch_add(&loop->next, loop->grain)) < loop->count;) {
        size_t left = loop->count - begin;
        loop->work(loop->context, begin, begin + (left < loop->grain ? left : loop->grain));
    }
    return NULL;
}

void parallel_for(int threads, size_t count, size_t grain, ParallelWork work, void *context) {
    Loop loop = {.count = count, .grain = grain, .work = work, .context = context};
    pthread_t others[MAX_THREADS];
    size_t pieces = (count + grain - 1) / grain;
    int started = 0;
    while (started + 1 < threads && started < MAX_THREADS && (size_t)started + 1 < pieces &&
           pthread_create(&others[started], NULL, take_pieces, &loop) == 0) {
        started++;
    }
    take_pieces(&loop);
    while (started > 0) {
        pthread_join(others[--started], NULL);
    }
}

bool start_thread(pthread_t *thread, void *(*work)(void *), void *argument, orbray_error *error) {
    return pthread_create(thread, NULL, work, argument) == 0 ||
           fail(error, ORBRAY_ERROR_MEMORY,
                "cannot start a thread: memory or the limit on processes ran out");
}

double clock_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}
