/* The window's loop. Each turn takes the picture of a finished job, hands the worker its next job, and draws
 * while that runs. It then sleeps until there is input, the job ends, or it is time to check the files.
 */
#include "viewer/viewer.h"

#include <stdio.h>

#include "viewer/input.h"
#include "viewer/scheduler.h"

#define WATCH_MS 250.0 /* between checks of the scene's files */
#define PAUSE_MS 10.0  /* the sleep while a job is soon due */

/* Only this file sees the whole. Each of the others is given the parts that it needs. */
typedef struct Viewer {
    const ViewerSetup *setup;
    Window window;
    Navigation navigation;
    LiveScene scene;
    Playback playback;
    Overlay overlay;
    Input input;
    Scheduler scheduler;
    bool is_quiet; /* the renderer's notices are printed for the first load only */
    bool title_says_done;
} Viewer;

/* The renderer calls this on either thread. */
static void pass_notice(void *context, const char *message) {
    const Viewer *viewer = context;
    if (!viewer->is_quiet) {
        viewer->setup->renderer.notice(viewer->setup->renderer.notice_context, message);
    }
}

static bool draw(Viewer *viewer, orbray_error *error) {
    const Scheduler *scheduler = &viewer->scheduler;
    const Playback *playback = &viewer->playback;
    Overlay *overlay = &viewer->overlay;
    bool is_done = scheduler_is_done(scheduler);
    char status[256];
    snprintf(status, sizeof status, "%u samples%s   %.0f ms   %s, %s   frame %zu (0 to %zu)   h: help",
             scheduler->stats.samples, is_done ? ", done" : "", scheduler->frame_ms, scheduler->stats.device,
             viewer->window.screen.uses_interop ? "interop" : "copied", playback->frame,
             playback->frame_count - 1);
    const char *texts[BOX_COUNT] = {[BOX_STATUS] = overlay->hides_status ? "" : status,
                                    [BOX_MESSAGE] = overlay->message,
                                    [BOX_HELP] = overlay->shows_help ? HELP_TEXT : ""};
    bool has_timeline = playback->frame_count > 1 && !overlay->hides_status;
    bool ok =
        window_draw(&viewer->window, texts,
                    has_timeline ? (double)(playback->frame + 1) / (double)playback->frame_count : -1, error);
    if (is_done != viewer->title_says_done) {
        char title[512];
        snprintf(title, sizeof title, "orbray: %s%s", viewer->setup->input, is_done ? "" : " (rendering)");
        glfw.SetWindowTitle(viewer->window.handle, title);
    }
    viewer->title_says_done = is_done;
    overlay->has_changed = false;
    return ok;
}

/* Notes what has changed without any input. It returns whether the window is visible. */
static bool check_for_changes(Viewer *viewer) {
    bool was_resized;
    bool is_visible = window_measure(&viewer->window, &was_resized);
    if (was_resized) {
        viewer->navigation.is_unsent = true;
        viewer->navigation.active_ms = clock_ms();
    }
    if (live_scene_files_changed(&viewer->scene)) {
        viewer->scene.reload = RELOAD_LOOK;
        overlay_clear_message(&viewer->overlay);
    }
    playback_advance(&viewer->playback, &viewer->scene, &viewer->navigation);
    return is_visible;
}

/* Saving waits until the picture has the latest view and edits, at the window's size. */
static void answer_requests(Viewer *viewer) {
    Requests *requests = &viewer->input.requests;
    orbray_renderer *renderer = viewer->scheduler.worker.renderer;
    bool is_current = scheduler_is_current(&viewer->scheduler);
    actions_pick(requests, renderer, &viewer->navigation, &viewer->overlay);
    actions_next_color(requests, renderer, &viewer->scene);
    if (is_current) {
        actions_save(requests, renderer, viewer->setup, &viewer->overlay);
    }
}

static bool loop(Viewer *viewer, orbray_error *error) {
    Scheduler *scheduler = &viewer->scheduler;
    bool ok = true;
    input_attach(&viewer->input);
    while (ok && !glfw.WindowShouldClose(viewer->window.handle)) {
        bool is_visible = check_for_changes(viewer);
        scheduler_drop_outdated_job(scheduler);
        if (!worker_is_busy(&scheduler->worker)) {
            ok = scheduler_finish_job(scheduler, viewer->input.pointer.drag != DRAG_NONE, error);
            if (ok && is_visible) {
                answer_requests(viewer);
                scheduler_start_job(scheduler);
            }
        }
        bool has_changed = viewer->window.needs_drawing || viewer->overlay.has_changed ||
                           (scheduler->has_job && viewer->title_says_done);
        ok = ok && (!is_visible || !has_changed || draw(viewer, error));
        if (scheduler->has_job && !worker_is_busy(&scheduler->worker)) {
            glfw.PollEvents();
        } else {
            glfw.WaitEventsTimeout((is_visible && scheduler_is_pausing(scheduler) ? PAUSE_MS : WATCH_MS) /
                                   1000);
        }
    }
    return ok;
}

static bool load_first(Viewer *viewer, orbray_error *error) {
    orbray_renderer **renderer = &viewer->scheduler.worker.renderer;
    orbray_renderer_options options = viewer->setup->renderer;
    options.keeps_data = true;
    options.notice = pass_notice;
    options.notice_context = viewer;
    if (orbray_renderer_create(&options, renderer, error) ||
        !live_scene_open(&viewer->scene, viewer->setup, *renderer, error) ||
        orbray_renderer_frames(*renderer, &viewer->playback.frame, &viewer->playback.frame_count, error)) {
        return false;
    }
    viewer->is_quiet = true;
    orbray_renderer_view(*renderer, &viewer->navigation.view, sizeof viewer->navigation.view);
    scheduler_begin(&viewer->scheduler);
    return true;
}

bool viewer_run(const ViewerSetup *setup, ViewerReport *report, orbray_error *error) {
    Viewer viewer = {.setup = setup, .overlay.notices = notices_of(&setup->renderer)};
    viewer.input = (Input){.window = &viewer.window,
                           .navigation = &viewer.navigation,
                           .scene = &viewer.scene,
                           .playback = &viewer.playback,
                           .overlay = &viewer.overlay};
    viewer.scheduler = (Scheduler){.window = &viewer.window,
                                   .navigation = &viewer.navigation,
                                   .scene = &viewer.scene,
                                   .playback = &viewer.playback,
                                   .overlay = &viewer.overlay,
                                   .report = report};
    *report = (ViewerReport){.least_resolution = 1};
    if (!glfw_load(error)) {
        return false;
    }
    bool ok = load_first(&viewer, error) &&
              window_open(&viewer.window, &viewer.navigation.view, setup->tries_interop, error) &&
              loop(&viewer, error);
    scheduler_stop(&viewer.scheduler);
    report->used_interop = viewer.window.screen.uses_interop;
    screen_close(&viewer.window.screen, viewer.scheduler.worker.renderer);
    live_scene_close(&viewer.scene);
    orbray_renderer_destroy(viewer.scheduler.worker.renderer);
    glfw.Terminate();
    return ok;
}
