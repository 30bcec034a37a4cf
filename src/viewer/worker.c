#include "viewer/worker.h"

#include "base/threads.h"
#include "viewer/libraries.h"

static bool load(orbray_renderer *renderer, Job *job) {
    job->scene_failed = orbray_renderer_load(renderer, job->scene, &job->error) != ORBRAY_OK;
    if ((job->scene_failed && (!job->fallback || orbray_renderer_load(renderer, job->fallback, NULL))) ||
        orbray_renderer_frames(renderer, &job->frame, &job->frame_count, &job->error)) {
        return false;
    }
    if (job->takes_camera && !job->scene_failed) {
        orbray_view wanted = job->view;
        orbray_renderer_view(renderer, &job->view, sizeof job->view);
        job->view.width = wanted.width;
        job->view.height = wanted.height;
    }
    return true;
}

static bool run(orbray_renderer *renderer, Job *job) {
    if (job->scene && !load(renderer, job)) {
        return false;
    }
    double started = clock_ms();
    if (job->sets_view) {
        /* A view that is refused leaves the last one, which is traced all the same. */
        job->failed = orbray_renderer_set_view(renderer, &job->view, job->fits, &job->error) != ORBRAY_OK;
        orbray_renderer_view(renderer, &job->view, sizeof job->view);
        if (orbray_renderer_annotations(renderer, &job->annotations, &job->error)) {
            return false;
        }
    }
    orbray_stats stats;
    if (orbray_renderer_add_time(renderer, job->ms, &job->error)) {
        return false;
    }
    job->first_sample_ms = clock_ms() - started;
    orbray_renderer_stats(renderer, &stats, sizeof stats);
    return !(stats.finished && job->denoises) ||
           orbray_renderer_image(renderer, &job->denoised, &job->error) == ORBRAY_OK;
}

static void *work(void *argument) {
    Worker *worker = argument;
    if (!run(worker->renderer, &worker->job)) {
        worker->job.failed = true;
    }
    worker->busy = false;
    glfw.PostEmptyEvent();
    return NULL;
}

void worker_start(Worker *worker) {
    worker_wait(worker);
    worker->busy = true;
    worker->has_thread = pthread_create(&worker->thread, NULL, work, worker) == 0;
    if (!worker->has_thread) {
        work(worker);
    }
}

bool worker_is_busy(Worker *worker) {
    return worker->busy;
}

void worker_wait(Worker *worker) {
    if (worker->has_thread) {
        pthread_join(worker->thread, NULL);
        worker->has_thread = false;
    }
}
