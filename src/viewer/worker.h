/* The thread that loads and traces, so that input never waits. The renderer belongs to it from worker_start
 * until worker_is_busy returns false, and to the main thread at all other times. */
#ifndef ORBRAY_VIEWER_WORKER_H
#define ORBRAY_VIEWER_WORKER_H

#include <pthread.h>
#include <stdatomic.h>

#include "orbray.h"

typedef struct Job {
    const orbray_scene *scene;    /* a scene to load first, or NULL */
    const orbray_scene *fallback; /* the scene to go back to if that fails */
    bool sets_view, fits;
    bool takes_camera; /* use the scene's own camera in place of `view` */
    orbray_view view;
    double ms;     /* how long to trace for */
    bool denoises; /* denoise the picture if this job finishes it */
    /* Results: */
    bool scene_failed, failed;
    orbray_error error;
    size_t frame, frame_count;
    orbray_image *annotations, *denoised; /* the caller's to destroy */
    double first_sample_ms;               /* the time from setting the view to having a picture */
} Job;

/* It starts zeroed, except for the renderer. */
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
