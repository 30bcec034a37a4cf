#include "render/panel.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"

bool panel_send(Panel *panel, const DeviceScene *device_scene, orbray_error *error) {
    Backend *backend = panel->backend;
    const BackendFunctions *functions = backend->functions;
    panel->has_tree = panel_has_tree_for(panel, device_scene);
    return (panel->has_tree || !functions->send_geometry ||
            functions->send_geometry(backend, &device_scene->world.geometry, error)) &&
           functions->set_world(backend, &device_scene->world, error);
}

bool panel_build(Panel *panel, const DeviceScene *device_scene, orbray_error *error) {
    panel->shape_digest = device_scene->shape_digest;
    return panel->has_tree = panel->has_tree || panel->backend->functions->set_geometry(
                                                    panel->backend, &device_scene->world.geometry, error);
}

void panel_start(Panel *panel, const Settings *settings, const World *world) {
    const RenderSettings *render = &settings->render;
    const Background *background = &settings->background;
    bool is_fixed = render->spp != UNSET;
    size_t patches = (size_t)patches_along(world->camera.width) * patches_along(world->camera.height);
    *panel =
        (Panel){.backend = panel->backend,
                .has_tree = panel->has_tree,
                .shape_digest = panel->shape_digest,
                .target = is_fixed ? (NoiseTarget){0.0f, (uint32_t)render->spp, world->is_denoised}
                                   : noise_target(render->noise, world->is_denoised),
                .opaque = world->sky_is_background,
                .is_clear = background->kind == BACKGROUND_TRANSPARENT,
                .behind = background->kind == BACKGROUND_COLOR ? luminance(narrow(background->color)) : 0.0f,
                .patch_count = patches,
                .progress.patches = (double)patches};
    panel->progress.work_left = (double)patches * (is_fixed ? render->spp : world->is_denoised ? 16 : 64);
}

/* With a fixed count of samples, the denoiser still needs the checks, for the variance. */
static bool checks_noise(const Panel *panel) {
    return panel->target.noise > 0.0f ? !panel_is_finished(panel) : panel->target.is_denoised;
}

static uint32_t until_check(const Panel *panel) {
    return checks_noise(panel) ? next_check(&panel->target, panel->progress.checked) - panel->progress.samples
                               : MAX_SAMPLES;
}

uint32_t panel_step(const Panel *panel, double ms, double batch) {
    double batches =
        panel->progress.samples ? fmax(floor(ms / (panel->progress.ms_per_sample * batch)), 1) : 1;
    return panel_is_finished(panel)
               ? 0
               : (uint32_t)fmin(fmin(batches * batch, panel->target.most_samples - panel->progress.samples),
                                until_check(panel));
}

static bool check_noise(Panel *panel, orbray_error *error) {
    PanelProgress *progress = &panel->progress;
    Backend *backend = panel->backend;
    NoiseCheck check = {progress->samples, progress->checked,
                        check_only_notes(&panel->target, progress->samples), panel->is_clear, panel->behind};
    NoiseSum *sums = array_new(panel->patch_count, sizeof *sums, error);
    uint32_t *stopped = array_new(panel->patch_count, sizeof *stopped, error);
    bool ok = sums && stopped && backend->functions->measure_noise(backend, check, sums, stopped, error);
    progress->checked = progress->samples;
    if (ok && !check.only_notes) {
        NoiseLeft left =
            stop_patches(&panel->target, check, sums, stopped, panel->patch_count, &progress->settled);
        progress->patches = left.patches;
        progress->work_left =
            fmax(left.samples, left.patches * (next_check(&panel->target, check.samples) - check.samples));
        ok = backend->functions->set_stopped(backend, stopped, error);
    }
    free(sums);
    free(stopped);
    return ok;
}

bool panel_add_samples(Panel *panel, uint32_t count, orbray_error *error) {
    while (count > 0 && panel->progress.patches > 0) {
        bool reaches_check = count >= until_check(panel);
        uint32_t step = reaches_check ? until_check(panel) : count;
        double started = clock_ms();
        if (!panel->backend->functions->trace(panel->backend, panel->progress.samples, step, error)) {
            return false;
        }
        count -= step;
        panel->progress.samples += step;
        panel->progress.ms_per_sample = (clock_ms() - started) / step;
        panel->progress.work_done += panel->progress.patches * step;
        panel->progress.work_left = fmax(panel->progress.work_left - panel->progress.patches * step, 0);
        if (reaches_check && checks_noise(panel) && !check_noise(panel, error)) {
            return false;
        }
    }
    return true;
}
