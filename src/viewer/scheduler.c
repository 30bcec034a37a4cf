#include "viewer/scheduler.h"

#include <string.h>

#define REST_MS 150.0 /* the time without input after which the picture is refined */
#define MOST_REDUCTION 12.0

/* How long the first sample of a moving picture may take, and how long a step of refining takes. */
typedef struct Pace {
    double moving_ms, resting_ms;
} Pace;

static Pace pace_of(const Scheduler *scheduler) {
    return strcmp(scheduler->stats.device, "cpu") == 0 ? (Pace){36, 300} : (Pace){14, 30};
}

void scheduler_begin(Scheduler *scheduler) {
    orbray_renderer_stats(scheduler->worker.renderer, &scheduler->stats, sizeof scheduler->stats);
    scheduler->reduction = strcmp(scheduler->stats.device, "cpu") == 0 ? 4 : 1;
}

static bool take_scene(Scheduler *scheduler, const Job *job, orbray_error *error) {
    if (!scheduler->lacks_scene) {
        scheduler->playback->frame = job->frame;
        scheduler->playback->frame_count = job->frame_count;
    }
    if (!job->scene_failed && !scheduler->lacks_scene) {
        return live_scene_accept_load(scheduler->scene, scheduler->worker.renderer, error);
    }
    live_scene_reject_load(scheduler->scene);
    if (scheduler->lacks_scene) {
        scheduler->scene->edits.frame = -1;
    }
    scheduler->playback->plays = false;
    return true;
}

/* Takes the view that the job ended with, unless the user has moved on, and learns from the job's time how
 * far to lower the resolution. */
static void take_view(Scheduler *scheduler, const Job *job) {
    if ((job->fits || job->takes_camera || job->failed) && !scheduler->navigation->is_unsent) {
        scheduler->navigation->view = job->view;
    }
    if (!scheduler->is_interrupted) {
        double full_ms = job->first_sample_ms * scheduler->window->width / fmax(job->view.width, 1) *
                         scheduler->window->height / fmax(job->view.height, 1);
        double reduction = fmin(sqrt(full_ms / pace_of(scheduler).moving_ms), MOST_REDUCTION);
        scheduler->reduction = sqrt(scheduler->reduction * fmax(reduction, 0.8));
    }
}

static void time_frame(Scheduler *scheduler, const Job *job, bool is_dragging) {
    double now = clock_ms();
    scheduler->frame_ms = now - scheduler->shown_ms;
    if (job->sets_view && !job->scene && now - scheduler->navigation->active_ms < REST_MS &&
        scheduler->frame_ms < 4 * REST_MS && is_dragging) {
        scheduler->report->moving_pictures++;
        scheduler->report->moving_ms += scheduler->frame_ms;
        scheduler->report->least_resolution =
            fmin(scheduler->report->least_resolution, (double)job->view.width / scheduler->window->width);
    }
    scheduler->shown_ms = now;
}

bool scheduler_finish_job(Scheduler *scheduler, bool is_dragging, orbray_error *error) {
    if (!scheduler->has_job) {
        return true;
    }
    Job *job = &scheduler->worker.job;
    Screen *screen = &scheduler->window->screen;
    scheduler->has_job = false;
    orbray_renderer_stats(scheduler->worker.renderer, &scheduler->stats, sizeof scheduler->stats);
    scheduler->lacks_scene = scheduler->stats.samples == 0;
    scheduler->is_denoised = job->denoises;
    bool ok = !job->scene || take_scene(scheduler, job, error);
    if (ok && (job->failed || job->scene_failed)) {
        overlay_say_error(scheduler->overlay, &job->error);
    }
    if (ok && job->sets_view && !scheduler->lacks_scene) {
        take_view(scheduler, job);
        ok = screen_set_image(screen, &screen->annotations, job->annotations, error);
    }
    if (ok && !scheduler->is_interrupted && !scheduler->lacks_scene) {
        ok = job->denoised ? screen_set_image(screen, &screen->picture, job->denoised, error) &&
                                 screen_set_image(screen, &screen->annotations, NULL, error)
                           : screen_take_picture(screen, scheduler->worker.renderer,
                                                 scheduler->overlay->notices, error);
        time_frame(scheduler, job, is_dragging);
        scheduler->window->needs_drawing = true;
    }
    orbray_image_destroy(job->annotations);
    orbray_image_destroy(job->denoised);
    return ok;
}

static void prepare_load(Scheduler *scheduler, Job *job) {
    LiveScene *scene = scheduler->scene;
    bool is_new_look = scene->reload == RELOAD_LOOK;
    orbray_error error;
    if (live_scene_begin_load(scene, scheduler->navigation,
                              scheduler->lacks_scene ? NULL : scheduler->worker.renderer, &error)) {
        job->scene = scene->loading;
        job->fallback = scene->shown;
        job->takes_camera = is_new_look && !scheduler->navigation->has_moved;
    } else {
        overlay_say_error(scheduler->overlay, &error);
    }
}

void scheduler_start_job(Scheduler *scheduler) {
    Navigation *navigation = scheduler->navigation;
    const Window *window = scheduler->window;
    bool moves = clock_ms() - navigation->active_ms < REST_MS || scheduler->playback->plays;
    Job job = {.view = navigation->view, .fits = navigation->wants_fit};
    if (scheduler->scene->reload) {
        prepare_load(scheduler, &job);
    }
    job.sets_view =
        job.scene || navigation->is_unsent || scheduler->is_interrupted || (scheduler->is_reduced && !moves);
    job.denoises = !moves && live_scene_has(scheduler->scene, "render.denoise", "true") &&
                   live_scene_has(scheduler->scene, "render.denoiser", "oidn");
    bool is_done = scheduler->stats.finished && (scheduler->is_denoised || !job.denoises);
    if ((scheduler->lacks_scene && !job.scene) || (!job.sets_view && (is_done || scheduler->is_reduced))) {
        return;
    }
    if (job.sets_view) {
        double reduction = moves && scheduler->reduction > 1.1 && !job.fits ? scheduler->reduction : 1;
        job.view.width = (uint32_t)fmax(round(window->width / reduction), fmin(window->width, 160));
        job.view.height = (uint32_t)fmax(round((double)window->height * job.view.width / window->width), 1);
        scheduler->is_reduced = job.view.width != (uint32_t)window->width;
    }
    job.ms = moves ? pace_of(scheduler).moving_ms / 3 : pace_of(scheduler).resting_ms;
    navigation->is_unsent = navigation->wants_fit = scheduler->is_interrupted = false;
    scheduler->shown_ms = clock_ms() - scheduler->shown_ms > REST_MS ? clock_ms() : scheduler->shown_ms;
    scheduler->worker.job = job;
    scheduler->has_job = true;
    worker_start(&scheduler->worker);
}

/* Refining gives way at once. The first sample of a moving view is left to finish, or no picture would show
 * until the movement ended. */
void scheduler_drop_outdated_job(Scheduler *scheduler) {
    const Job *job = &scheduler->worker.job;
    if (scheduler->has_job && (scheduler->navigation->is_unsent || scheduler->scene->reload) && !job->scene &&
        !scheduler->is_reduced && (!job->sets_view || scheduler->reduction > 1.1)) {
        orbray_renderer_interrupt(scheduler->worker.renderer);
        scheduler->is_interrupted = true;
    }
}

bool scheduler_is_current(const Scheduler *scheduler) {
    return !scheduler->is_reduced && !scheduler->navigation->is_unsent && !scheduler->scene->reload &&
           !scheduler->is_interrupted;
}

bool scheduler_is_done(const Scheduler *scheduler) {
    return !scheduler->has_job &&
           (scheduler->lacks_scene ||
            (scheduler->stats.finished && !scheduler->is_reduced && !scheduler->playback->plays));
}

bool scheduler_is_pausing(const Scheduler *scheduler) {
    return !scheduler->has_job && !scheduler->lacks_scene &&
           (scheduler->is_reduced || scheduler->playback->plays);
}

void scheduler_stop(Scheduler *scheduler) {
    if (scheduler->has_job) {
        orbray_renderer_interrupt(scheduler->worker.renderer);
    }
    worker_wait(&scheduler->worker);
    if (scheduler->has_job) {
        orbray_image_destroy(scheduler->worker.job.annotations);
        orbray_image_destroy(scheduler->worker.job.denoised);
    }
}
