/* One panel on its device: its samples, and when it has enough. */
#ifndef ORBRAY_RENDER_PANEL_H
#define ORBRAY_RENDER_PANEL_H

#include "backend/backend.h"
#include "settings/settings.h"

typedef struct Panel {
    Backend *backend;
    uint32_t samples, most_samples;
    bool opaque;
    float noise;                 /* the target; 0 for a fixed count */
    uint32_t checked;            /* the samples at the last noise check */
    double patches;              /* that go on */
    double work_done, work_left; /* in samples of one patch; what is left is an estimate */
    double ms_a_sample;          /* at the last step */
} Panel;

/* Keeps only the back end, whose world is set. */
void panel_start(Panel *panel, const RenderSettings *render, const World *world);

static inline bool panel_is_finished(const Panel *panel) {
    return panel->samples >= panel->most_samples || panel->patches == 0;
}

/* The whole batches of samples that take about `ms`, and no more than the panel wants. */
uint32_t panel_step(const Panel *panel, double ms, double batch);

bool panel_add_samples(Panel *panel, uint32_t count, orbray_error *error);

#endif
