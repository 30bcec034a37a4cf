/* What stands behind an orbray_renderer. */
#ifndef ORBRAY_RENDER_RENDERER_H
#define ORBRAY_RENDER_RENDERER_H

#include "image/denoise.h"
#include "render/panel.h"
#include "render/shot.h"

struct orbray_renderer {
    orbray_renderer_options options; /* with the device that was chosen, and the thread count */
    Panel panels[MAX_PANELS];        /* the first always has a back end */
    Backend *first_backend;
    Denoiser *denoiser;
    bool loaded;
    Loaded data;
    Shot shot;
    SharedBuffer shared;
    double load_ms, build_ms, trace_ms;
};

/* The colour between the panels of a grid, before the background is laid under it. */
Rgba between_panels(const Shot *shot);

Triple outline_ink(const Settings *settings);

bool has_no_arrays(const Settings *settings, orbray_error *error);

bool require_scene(const orbray_renderer *renderer, orbray_error *error);

#endif
