#include "render/panel.h"

#include "base/threads.h"

enum { FIRST_CHECK = 16 };

/* Caustics may never meet the noise target, so there is a cap. It is the count at which a pixel would meet
 * the target if its samples had a standard deviation of a third of white. */
static uint32_t most_samples_for(double noise) {
    return (uint32_t)fmin(fmax(0.1 / (noise * noise), 256), MAX_SAMPLES);
}

/* Noise is checked at 16, 32, 64, 128, 192, 256, 384, 512 samples and so on. The counts are fixed, so that
 * the picture does not depend on how many samples are added at a time. */
static uint32_t next_check(uint32_t checked) {
    if (checked < 128) {
        return checked ? 2 * checked : FIRST_CHECK;
    }
    return checked + checked / (checked & (checked - 1) ? 3 : 2);
}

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

void panel_start(Panel *panel, const RenderSettings *render, const World *world) {
    bool is_fixed = render->spp != UNSET;
    *panel = (Panel){.backend = panel->backend,
                     .has_tree = panel->has_tree,
                     .shape_digest = panel->shape_digest,
                     .most_samples = is_fixed ? (uint32_t)render->spp : most_samples_for(render->noise),
                     .opaque = world->sky_is_background,
                     .noise = is_fixed ? 0.0f : (float)render->noise,
                     .progress.patches =
                         (double)patches_along(world->camera.width) * patches_along(world->camera.height)};
    panel->progress.work_left = panel->progress.patches * (is_fixed ? render->spp : 4 * FIRST_CHECK);
}

static uint32_t until_check(const Panel *panel) {
    return panel->noise > 0.0f && !panel_is_finished(panel)
               ? next_check(panel->progress.checked) - panel->progress.samples
               : MAX_SAMPLES;
}

uint32_t panel_step(const Panel *panel, double ms, double batch) {
    double batches =
        panel->progress.samples ? fmax(floor(ms / (panel->progress.ms_per_sample * batch)), 1) : 1;
    return panel_is_finished(panel)
               ? 0
               : (uint32_t)fmin(fmin(batches * batch, panel->most_samples - panel->progress.samples),
                                until_check(panel));
}

static bool check_noise(Panel *panel, orbray_error *error) {
    NoiseCheck check = {panel->progress.samples, panel->progress.checked, panel->most_samples, panel->noise,
                        panel->opaque};
    NoiseLeft left;
    if (!panel->backend->functions->check_noise(panel->backend, check, &left, error)) {
        return false;
    }
    panel->progress.checked = panel->progress.samples;
    panel->progress.patches = (double)left.patches;
    panel->progress.work_left =
        fmax((double)left.samples,
             panel->progress.patches * (next_check(panel->progress.checked) - panel->progress.samples));
    return true;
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
        if (reaches_check && panel->noise > 0.0f && !check_noise(panel, error)) {
            return false;
        }
    }
    return true;
}
