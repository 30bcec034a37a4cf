/* What stands behind an orbray_renderer. */
#ifndef ORBRAY_RENDER_RENDERER_H
#define ORBRAY_RENDER_RENDERER_H

#include "image/denoise.h"
#include "render/panel.h"
#include "render/shot.h"

struct orbray_renderer {
    orbray_renderer_options options; /* with the device that was chosen, and the thread count */
    Panel panels[MAX_PANELS];        /* the first always has a back end */
    Denoiser *denoiser;
    bool loaded;
    Shot shot;
    double load_ms, build_ms, trace_ms;
};

bool require_scene(const orbray_renderer *renderer, orbray_error *error);

#endif
