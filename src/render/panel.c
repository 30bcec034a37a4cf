#include "render/panel.h"

#include "base/threads.h"

enum { FIRST_CHECK = 16 };

/* Caustics may never meet the target, so sampling stops where a deviation of a third of white a sample would.
 */
static uint32_t most_samples_for(double noise) {
    return (uint32_t)fmin(fmax(0.1 / (noise * noise), 256), MAX_SAMPLES);
}

/* 16, 32, 64, 128, 192, 256, 384, 512 and on. They are fixed, so the picture does not depend on the steps. */
static uint32_t next_check(uint32_t checked) {
    if (checked < 128) {
        return checked ? 2 * checked : FIRST_CHECK;
    }
    return checked + checked / (checked & (checked - 1) ? 3 : 2);
}

void panel_start(Panel *panel, const RenderSettings *render, const World *world) {
    bool is_fixed = render->spp != UNSET;
    *panel =
        (Panel){.backend = panel->backend,
                .most_samples = is_fixed ? (uint32_t)render->spp : most_samples_for(render->noise),
                .opaque = world->sky_is_background,
                .noise = is_fixed ? 0.0f : (float)render->noise,
                .patches = (double)patches_along(world->camera.width) * patches_along(world->camera.height)};
    panel->work_left = panel->patches * (is_fixed ? render->spp : 4 * FIRST_CHECK);
}

static uint32_t until_check(const Panel *panel) {
    return panel->noise > 0.0f && !panel_is_finished(panel) ? next_check(panel->checked) - panel->samples
                                                            : MAX_SAMPLES;
}

uint32_t panel_step(const Panel *panel, double ms, double batch) {
    double batches = panel->samples ? fmax(floor(ms / (panel->ms_a_sample * batch)), 1) : 1;
    return panel_is_finished(panel)
               ? 0
               : (uint32_t)fmin(fmin(batches * batch, panel->most_samples - panel->samples),
                                until_check(panel));
}

static bool check_noise(Panel *panel, orbray_error *error) {
    NoiseCheck check = {panel->samples, panel->checked, panel->most_samples, panel->noise, panel->opaque};
    NoiseLeft left;
    if (!panel->backend->functions->check_noise(panel->backend, check, &left, error)) {
        return false;
    }
    panel->checked = panel->samples;
    panel->patches = (double)left.patches;
    panel->work_left =
        fmax((double)left.samples, panel->patches * (next_check(panel->checked) - panel->samples));
    return true;
}

bool panel_add_samples(Panel *panel, uint32_t count, orbray_error *error) {
    while (count > 0 && panel->patches > 0) {
        bool reaches_check = count >= until_check(panel);
        uint32_t step = reaches_check ? until_check(panel) : count;
        double started = clock_ms();
        if (!panel->backend->functions->trace(panel->backend, panel->samples, step, error)) {
            return false;
        }
        count -= step;
        panel->samples += step;
        panel->ms_a_sample = (clock_ms() - started) / step;
        panel->work_done += panel->patches * step;
        panel->work_left = fmax(panel->work_left - panel->patches * step, 0);
        if (reaches_check && panel->noise > 0.0f && !check_noise(panel, error)) {
            return false;
        }
    }
    return true;
}
