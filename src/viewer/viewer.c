/* The window's loop. Each turn takes a finished job's picture, hands the worker its next job, draws while
 * that runs, and sleeps until input, the job's end or the next look at the scene file. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/threads.h"
#include "viewer/state.h"

#define REST_MS 150.0  /* without input, after which the picture is refined */
#define WATCH_MS 250.0 /* between looks at the input file */
#define PLAY_MS 33.0   /* a frame, at the fastest */
#define MOST_REDUCTION 12.0

/* What a first sample may take while moving, and a step of refining. */
typedef struct Pace {
    double moving_ms, resting_ms;
} Pace;

static Pace pace_of(const Viewer *viewer) {
    return strcmp(viewer->stats.device, "cpu") == 0 ? (Pace){36, 300} : (Pace){14, 30};
}

/* Choices and warnings are printed for the first load only. It runs on either thread. */
static void pass_notice(void *context, const char *message) {
    const Viewer *viewer = context;
    if (!viewer->is_quiet) {
        viewer->setup->renderer.notice(viewer->setup->renderer.notice_context, message);
    }
}

static bool setting_is(const Viewer *viewer, const char *key, const char *value) {
    char found[32] = "";
    orbray_scene_get(viewer->good, key, found, sizeof found, NULL);
    return strcmp(found, value) == 0;
}

static bool input_changed(Viewer *viewer) {
    struct stat status;
    if (stat(viewer->setup->input, &status) != 0 || !S_ISREG(status.st_mode) ||
        (status.st_mtim.tv_sec == viewer->input_time.tv_sec &&
         status.st_mtim.tv_nsec == viewer->input_time.tv_nsec)) {
        return false;
    }
    viewer->input_time = status.st_mtim;
    return true;
}

static bool take_scene(Viewer *viewer, const Job *job, orbray_error *error) {
    orbray_scene_destroy(viewer->loading);
    viewer->loading = NULL;
    viewer->frame = viewer->is_stale ? viewer->frame : job->frame;
    viewer->frame_count = viewer->is_stale ? viewer->frame_count : job->frame_count;
    if (job->scene_failed || viewer->is_stale) {
        viewer->edits = viewer->good_edits;
        viewer->edits.frame = viewer->is_stale ? -1 : viewer->edits.frame;
        viewer->plays = false;
        return true;
    }
    orbray_scene_destroy(viewer->good);
    viewer->good_edits = viewer->loading_edits;
    return orbray_renderer_scene(viewer->worker.renderer, &viewer->good, error) == ORBRAY_OK;
}

static void take_view(Viewer *viewer, const Job *job) {
    if ((job->fits || job->takes_camera || job->failed) && !viewer->view_changed) {
        viewer->view = job->view;
    }
    if (!viewer->is_interrupted) {
        double full_ms = job->first_sample_ms * viewer->width / fmax(job->view.width, 1) * viewer->height /
                         fmax(job->view.height, 1);
        double reduction = fmin(sqrt(full_ms / pace_of(viewer).moving_ms), MOST_REDUCTION);
        viewer->reduction = sqrt(viewer->reduction * fmax(reduction, 0.8));
    }
}

static void time_frame(Viewer *viewer, const Job *job) {
    double now = clock_ms();
    viewer->frame_ms = now - viewer->shown_ms;
    if (job->sets_view && !job->scene && now - viewer->moved_ms < REST_MS && viewer->frame_ms < 4 * REST_MS &&
        viewer->pointer.drag != DRAG_NONE) {
        viewer->report->moving_pictures++;
        viewer->report->moving_ms += viewer->frame_ms;
        viewer->report->least_resolution =
            fmin(viewer->report->least_resolution, (double)job->view.width / viewer->width);
    }
    viewer->shown_ms = now;
}

static bool finish_job(Viewer *viewer, orbray_error *error) {
    Job *job = &viewer->worker.job;
    Screen *screen = &viewer->screen;
    const orbray_renderer_options *options = &viewer->setup->renderer;
    viewer->has_job = false;
    orbray_renderer_stats(viewer->worker.renderer, &viewer->stats, sizeof viewer->stats);
    viewer->is_stale = viewer->stats.samples == 0;
    viewer->is_denoised = job->denoises;
    bool ok = !job->scene || take_scene(viewer, job, error);
    if (ok && (job->failed || job->scene_failed)) {
        viewer_complain(viewer, &job->error);
    }
    if (ok && job->sets_view && !viewer->is_stale) {
        take_view(viewer, job);
        ok = screen_set_image(screen, &screen->annotations, job->annotations, error);
    }
    if (ok && !viewer->is_interrupted && !viewer->is_stale) {
        ok = job->denoised ? screen_set_image(screen, &screen->picture, job->denoised, error) &&
                                 screen_set_image(screen, &screen->annotations, NULL, error)
                           : screen_take_picture(screen, viewer->worker.renderer,
                                                 (Notices){options->notice, options->notice_context}, error);
        time_frame(viewer, job);
        viewer->needs_drawing = true;
    }
    orbray_image_destroy(job->annotations);
    orbray_image_destroy(job->denoised);
    return ok;
}

static void prepare_load(Viewer *viewer, Job *job) {
    orbray_error error;
    if (scene_with_edits(viewer, &viewer->loading, &error)) {
        job->scene = viewer->loading;
        job->fallback = viewer->good;
        job->takes_camera = viewer->reload == RELOAD_LOOK && !viewer->has_moved;
        viewer->loading_edits = viewer->edits;
    } else {
        viewer_complain(viewer, &error);
        orbray_scene_destroy(viewer->loading);
        viewer->loading = NULL;
        viewer->edits = viewer->good_edits;
    }
    viewer->reload = RELOAD_NONE;
}

static void start_job(Viewer *viewer) {
    bool moves = clock_ms() - viewer->moved_ms < REST_MS || viewer->plays;
    Job job = {.view = viewer->view, .fits = viewer->wants_fit};
    if (viewer->reload) {
        prepare_load(viewer, &job);
    }
    job.sets_view =
        job.scene || viewer->view_changed || viewer->is_interrupted || (viewer->is_reduced && !moves);
    job.denoises = !moves && setting_is(viewer, "render.denoise", "true");
    bool is_done = viewer->stats.finished && (viewer->is_denoised || !job.denoises);
    if ((viewer->is_stale && !job.scene) || (!job.sets_view && (is_done || viewer->is_reduced))) {
        return;
    }
    if (job.sets_view) {
        double reduction = moves && viewer->reduction > 1.1 && !job.fits ? viewer->reduction : 1;
        job.view.width = (uint32_t)fmax(round(viewer->width / reduction), fmin(viewer->width, 160));
        job.view.height = (uint32_t)fmax(round((double)viewer->height * job.view.width / viewer->width), 1);
        viewer->is_reduced = job.view.width != (uint32_t)viewer->width;
    }
    job.ms = moves ? pace_of(viewer).moving_ms / 3 : pace_of(viewer).resting_ms;
    viewer->view_changed = viewer->wants_fit = viewer->is_interrupted = false;
    viewer->shown_ms = clock_ms() - viewer->shown_ms > REST_MS ? clock_ms() : viewer->shown_ms;
    viewer->worker.job = job;
    viewer->has_job = true;
    worker_start(&viewer->worker);
}

static bool draw(Viewer *viewer, orbray_error *error) {
    const orbray_stats *stats = &viewer->stats;
    bool is_done =
        !viewer->has_job && (viewer->is_stale || (stats->finished && !viewer->is_reduced && !viewer->plays));
    char status[256];
    char title[512];
    float scale;
    glfw.GetWindowContentScale(viewer->window, &scale, NULL);
    snprintf(status, sizeof status, "%u samples%s   %.0f ms   %s, %s   frame %zu (0 to %zu)   h: help",
             stats->samples, is_done ? ", done" : "", viewer->frame_ms, stats->device,
             viewer->screen.uses_interop ? "interop" : "copied", viewer->frame, viewer->frame_count - 1);
    snprintf(title, sizeof title, "orbray: %s%s", viewer->setup->input, is_done ? "" : " (rendering)");
    double size = 14 * fmax((double)scale, 1);
    bool ok = screen_set_text(&viewer->screen, BOX_STATUS, viewer->hides_status ? "" : status, size, error) &&
              screen_set_text(&viewer->screen, BOX_MESSAGE, viewer->message, size, error) &&
              screen_set_text(&viewer->screen, BOX_HELP, viewer->shows_help ? HELP_TEXT : "", size, error);
    bool has_timeline = viewer->frame_count > 1 && !viewer->hides_status;
    screen_draw(&viewer->screen, viewer->width, viewer->height,
                has_timeline ? (double)(viewer->frame + 1) / (double)viewer->frame_count : -1,
                timeline_height(viewer));
    glfw.SwapBuffers(viewer->window);
    if (is_done != viewer->was_done) {
        glfw.SetWindowTitle(viewer->window, title);
    }
    viewer->was_done = is_done;
    viewer->needs_drawing = false;
    return ok;
}

/* False while there is nothing to draw on. */
static bool measure_window(Viewer *viewer) {
    int width;
    int height;
    glfw.GetFramebufferSize(viewer->window, &width, &height);
    if (width == 0 || height == 0 || glfw.GetWindowAttrib(viewer->window, GLFW_ICONIFIED)) {
        return false;
    }
    if (width != viewer->width || height != viewer->height) {
        viewer->width = width;
        viewer->height = height;
        viewer->view_changed = viewer->needs_drawing = true;
        viewer->moved_ms = clock_ms();
    }
    return true;
}

static void keep_up(Viewer *viewer) {
    if (input_changed(viewer)) {
        viewer->reload = RELOAD_LOOK;
        viewer->message[0] = '\0';
    }
    if (viewer->plays && !viewer->reload && !viewer->loading && clock_ms() - viewer->stepped_ms >= PLAY_MS) {
        show_frame(viewer, (long)viewer->frame + 1);
    }
    /* Refining gives way at once. A first sample is left to finish, or a moving picture would never show. */
    const Job *job = &viewer->worker.job;
    if (viewer->has_job && (viewer->view_changed || viewer->reload) && !job->scene && !viewer->is_reduced &&
        (!job->sets_view || viewer->reduction > 1.1)) {
        orbray_renderer_interrupt(viewer->worker.renderer);
        viewer->is_interrupted = true;
    }
}

static bool loop(Viewer *viewer, orbray_error *error) {
    bool ok = true;
    while (ok && !glfw.WindowShouldClose(viewer->window)) {
        bool is_visible = measure_window(viewer);
        keep_up(viewer);
        if (!worker_is_busy(&viewer->worker)) {
            ok = !viewer->has_job || finish_job(viewer, error);
            if (ok && is_visible) {
                actions_answer(viewer);
                start_job(viewer);
            }
        }
        ok = ok && (!is_visible || !(viewer->needs_drawing || (viewer->has_job && viewer->was_done)) ||
                    draw(viewer, error));
        bool awaits_time =
            is_visible && !viewer->has_job && !viewer->is_stale && (viewer->is_reduced || viewer->plays);
        if (viewer->has_job && !worker_is_busy(&viewer->worker)) {
            glfw.PollEvents();
        } else {
            glfw.WaitEventsTimeout((awaits_time ? 10 : WATCH_MS) / 1000);
        }
    }
    return ok;
}

/* The picture's size, or as much of it as the screen has room for. */
static bool open_window(Viewer *viewer, orbray_error *error) {
    int room[2] = {(int)viewer->view.width, (int)viewer->view.height};
    if (glfw.GetPrimaryMonitor()) {
        glfw.GetMonitorWorkarea(glfw.GetPrimaryMonitor(), NULL, NULL, &room[0], &room[1]);
    }
    double share = fmin(room[0] / (double)viewer->view.width, room[1] / (double)viewer->view.height);
    share = share < 1 ? 0.9 * share : 1;
    glfw.WindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfw.WindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfw.WindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfw.WindowHint(GLFW_DEPTH_BITS, 0);
    glfw.WindowHint(GLFW_STENCIL_BITS, 0);
    viewer->window =
        glfw.CreateWindow((int)ceil(share * viewer->view.width), (int)ceil(share * viewer->view.height),
                          "orbray (rendering)", NULL, NULL);
    if (!viewer->window) {
        return glfw_refuse("open a window", error);
    }
    glfw.MakeContextCurrent(viewer->window);
    glfw.SwapInterval(1);
    input_attach(viewer);
    return gl_load(error) && screen_open(&viewer->screen, viewer->setup->tries_interop, error);
}

static bool load_first(Viewer *viewer, orbray_error *error) {
    const ViewerSetup *setup = viewer->setup;
    orbray_renderer **renderer = &viewer->worker.renderer;
    orbray_renderer_options options = setup->renderer;
    options.keeps_data = true;
    options.notice = pass_notice;
    options.notice_context = viewer;
    input_changed(viewer);
    if (!setup->open_scene(setup->context, &viewer->loading, error) ||
        orbray_renderer_create(&options, renderer, error) ||
        orbray_renderer_load(*renderer, viewer->loading, error) ||
        orbray_renderer_scene(*renderer, &viewer->good, error) ||
        orbray_renderer_frames(*renderer, &viewer->frame, &viewer->frame_count, error)) {
        return false;
    }
    follow_file_edits(viewer, viewer->loading);
    orbray_scene_destroy(viewer->loading);
    viewer->loading = NULL;
    viewer->is_quiet = true;
    orbray_renderer_view(*renderer, &viewer->view, sizeof viewer->view);
    orbray_renderer_stats(*renderer, &viewer->stats, sizeof viewer->stats);
    viewer->reduction = strcmp(viewer->stats.device, "cpu") == 0 ? 4 : 1;
    return true;
}

bool viewer_run(const ViewerSetup *setup, ViewerReport *report, orbray_error *error) {
    Viewer viewer = {.setup = setup, .report = report, .edits = NO_EDITS};
    viewer.good_edits = viewer.edits;
    *report = (ViewerReport){.least_resolution = 1};
    if (!glfw_load(error)) {
        return false;
    }
    bool ok = load_first(&viewer, error) && open_window(&viewer, error) && loop(&viewer, error);
    if (viewer.has_job) {
        orbray_renderer_interrupt(viewer.worker.renderer);
    }
    worker_wait(&viewer.worker);
    if (viewer.has_job) {
        orbray_image_destroy(viewer.worker.job.annotations);
        orbray_image_destroy(viewer.worker.job.denoised);
    }
    report->used_interop = viewer.screen.uses_interop;
    screen_close(&viewer.screen, viewer.worker.renderer);
    orbray_scene_destroy(viewer.loading);
    orbray_scene_destroy(viewer.good);
    orbray_renderer_destroy(viewer.worker.renderer);
    glfw.Terminate();
    return ok;
}
