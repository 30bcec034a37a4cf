/* The thread that loads and traces, so that input never waits. The renderer belongs to it from worker_start
 * until worker_is_busy says otherwise, and to the main thread between those times. */
#ifndef ORBRAY_VIEWER_WORKER_H
#define ORBRAY_VIEWER_WORKER_H

#include <pthread.h>
#include <stdatomic.h>

#include "orbray.h"

typedef struct Job {
    const orbray_scene *scene;    /* to load first, or NULL */
    const orbray_scene *fallback; /* if that fails */
    bool sets_view, fits;
    bool takes_camera; /* of the scene, in place of the view's */
    orbray_view view;
    double ms;     /* to trace for */
    bool denoises; /* once it is finished */
    /* Results: */
    bool scene_failed, failed;
    orbray_error error;
    size_t frame, frame_count;
    orbray_image *annotations, *denoised; /* the caller's to destroy */
    double first_sample_ms;               /* after a new view */
} Job;

/* Starts zeroed, but for the renderer. */
typedef struct Worker {
    orbray_renderer *renderer;
    Job job;
    pthread_t thread;
    bool has_thread;
    atomic_bool busy;
} Worker;

/* Runs `worker->job`, and wakes the main thread when it ends. */
void worker_start(Worker *worker);

bool worker_is_busy(Worker *worker);

void worker_wait(Worker *worker);

#endif
