/* Decides what the worker does next, and puts its results on the screen. While the user moves, it asks for
 * quick pictures, at a lower resolution if it must. At rest it refines the picture until that is finished. */
#ifndef ORBRAY_VIEWER_SCHEDULER_H
#define ORBRAY_VIEWER_SCHEDULER_H

#include "viewer/overlay.h"
#include "viewer/playback.h"
#include "viewer/window.h"
#include "viewer/worker.h"

typedef struct Scheduler {
    Window *window;
    Navigation *navigation;
    LiveScene *scene;
    Playback *playback;
    Overlay *overlay;
    ViewerReport *report;

    Worker worker;
    bool has_job;        /* one was started, and its results have not been taken */
    bool is_interrupted; /* the last job was cut short, so its picture is not shown */
    orbray_stats stats;  /* after the last job */
    bool lacks_scene;    /* the renderer has no scene, and the last picture stays until one loads */
    bool is_denoised;
    double reduction; /* how many times smaller a moving picture must be, along each side, to keep up */
    bool is_reduced;
    double shown_ms; /* when the last picture was shown */
    double frame_ms; /* how long it took */
} Scheduler;

/* Call it once the worker's renderer has loaded the first scene. */
void scheduler_begin(Scheduler *scheduler);

/* These two need the worker to be free. The first does nothing without a job, and the second does nothing if
 * there is no work left. */
bool scheduler_finish_job(Scheduler *scheduler, bool is_dragging, orbray_error *error);
void scheduler_start_job(Scheduler *scheduler);

/* Interrupts a job whose picture the user no longer wants. */
void scheduler_drop_outdated_job(Scheduler *scheduler);

/* Whether the renderer's picture has the latest view and edits, at the window's size. */
bool scheduler_is_current(const Scheduler *scheduler);

/* Whether the picture will stay as it is until the user does something. */
bool scheduler_is_done(const Scheduler *scheduler);

/* Whether there is no job now, but one will be due shortly without any input. */
bool scheduler_is_pausing(const Scheduler *scheduler);

/* Ends any job, and waits for the worker. */
void scheduler_stop(Scheduler *scheduler);

#endif
