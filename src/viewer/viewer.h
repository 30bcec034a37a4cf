/* The preview window. */
#ifndef ORBRAY_VIEWER_VIEWER_H
#define ORBRAY_VIEWER_VIEWER_H

#include "base/error.h"

typedef struct ViewerSetup {
    orbray_renderer_options renderer;
    /* Opens the scene anew, with the command line's changes. */
    bool (*open_scene)(const void *context, orbray_scene **scene, orbray_error *error);
    const void *context;
    const char *input;        /* the file that is named in the title */
    const char *picture_name; /* what saved pictures are named after, or NULL */
    const char *scene_name;
    bool tries_interop;
} ViewerSetup;

typedef struct ViewerReport {
    bool used_interop;
    uint64_t moving_pictures;
    double moving_ms;
    double least_resolution; /* as a share of the window's side, while moving */
} ViewerReport;

/* Returns when the window is closed. */
bool viewer_run(const ViewerSetup *setup, ViewerReport *report, orbray_error *error);

#endif
