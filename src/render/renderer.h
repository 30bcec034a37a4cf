/* What stands behind an orbray_renderer. */
#ifndef ORBRAY_RENDER_RENDERER_H
#define ORBRAY_RENDER_RENDERER_H

#include "image/denoise.h"
#include "render/panel.h"
#include "render/prepared_scene.h"

struct orbray_renderer {
    orbray_renderer_options options; /* with the device that was chosen, and the thread count */
    Panel panels[MAX_PANELS];        /* the first always has a back end */
    Backend *first_backend;
    Denoiser *denoiser;
    bool loaded;
    SceneData data;
    PreparedScene own_prepared;
    PreparedScene *prepared; /* that, or one that a batch lends */
    SharedBuffer shared;
    bool reused_tree;
    double load_ms, upload_ms, build_ms, trace_ms;
};

/* Loading a shot, which must last until the last call that needs a scene: its copies, and then its kernels.
 * With `keeps_film`, its samples are added to those of the shot before, which has the same size. */
bool renderer_send(orbray_renderer *renderer, PreparedScene *prepared, bool keeps_film, orbray_error *error);
bool renderer_start(orbray_renderer *renderer, bool keeps_film, orbray_error *error);

/* Runs the kernels of orbray_renderer_image now, before another renderer has the GPU. */
bool renderer_settle(orbray_renderer *renderer, orbray_error *error);

/* Opens the denoiser, if the settings ask for it. */
bool renderer_prepare(orbray_renderer *renderer, const Settings *settings, orbray_error *error);

/* Whole batches of samples for a fraction of a second. */
bool renderer_add_step(orbray_renderer *renderer, uint32_t batch, orbray_error *error);

/* The colour between the panels of a grid, before the background is laid under it. */
Rgba between_panels(const PreparedScene *prepared);

Triple outline_ink(const Settings *settings);

bool has_no_arrays(const Settings *settings, orbray_error *error);

bool require_scene(const orbray_renderer *renderer, orbray_error *error);

#endif
