/* The viewer's state. Input only records wishes here; viewer.c turns them into jobs when the worker is free.
 */
#ifndef ORBRAY_VIEWER_STATE_H
#define ORBRAY_VIEWER_STATE_H

#include <math.h>
#include <time.h>

#include "viewer/screen.h"
#include "viewer/viewer.h"
#include "viewer/worker.h"

/* What the keys have changed, over the scene as it opens. */
typedef struct Edits {
    char color_by[128];
    int style;                     /* from 1; 0 for the scene's own */
    double radius_scale, exposure; /* NaN for the scene's own */
    bool clips;
    double clip[4];
    long frame; /* negative for the scene's own */
} Edits;

#define NO_EDITS ((Edits){.radius_scale = NAN, .exposure = NAN, .frame = -1})

typedef enum Drag { DRAG_NONE, DRAG_ORBIT, DRAG_PAN, DRAG_TIMELINE } Drag;

typedef struct Pointer {
    Drag drag;
    double x, y;       /* in shares of the window */
    double travelled;  /* since the button went down, in heights */
    double clicked_ms; /* when the last click was */
    int clicks;        /* 1 or 2, waiting to be answered */
} Pointer;

typedef enum Reload { RELOAD_NONE, RELOAD_FRAME, RELOAD_LOOK } Reload;

typedef struct Viewer {
    const ViewerSetup *setup;
    ViewerReport *report;
    GLFWwindow *window;
    Screen screen;
    Worker worker;
    bool has_job;
    orbray_scene *loading; /* the job's scene */
    orbray_scene *good;    /* the last that loaded, with its choices */
    Edits edits, loading_edits, good_edits;
    struct timespec input_time;
    char given_camera[1024], given_look[1024]; /* some settings, as the scene last opened */
    size_t next_column;
    bool is_stale; /* the renderer has no scene, and the last picture stays until one loads */
    bool is_denoised;

    orbray_view view;
    bool view_changed, wants_fit, has_moved;
    double moved_ms;  /* when it last did */
    double reduction; /* of the resolution while moving */
    bool is_reduced, is_interrupted;
    Reload reload;
    size_t frame, frame_count;
    bool plays;
    double stepped_ms;

    Pointer pointer;
    bool wants_color, wants_picture, wants_scene;
    bool shows_help, hides_status, needs_drawing, is_quiet, was_done;
    char message[2600];
    orbray_stats stats;
    double shown_ms, frame_ms;
    int width, height; /* of the framebuffer */
} Viewer;

extern const char HELP_TEXT[];

/* input.c */
void input_attach(Viewer *viewer);
int timeline_height(const Viewer *viewer);
void show_frame(Viewer *viewer, long frame);
void view_moves(Viewer *viewer);

/* actions.c: these need the renderer, so the worker must be free. */
void actions_answer(Viewer *viewer);
void follow_file_edits(Viewer *viewer, const orbray_scene *scene);
bool scene_with_edits(Viewer *viewer, orbray_scene **scene, orbray_error *error);

/* On screen, and on standard error. */
void viewer_say(Viewer *viewer, const char *format, ...) PRINTF_LIKE(2, 3);
void viewer_complain(Viewer *viewer, const orbray_error *error);

#endif
