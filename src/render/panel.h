/* One panel on its device: its samples, and when it has enough. */
#ifndef ORBRAY_RENDER_PANEL_H
#define ORBRAY_RENDER_PANEL_H

#include "backend/backend.h"
#include "scene/device_scene.h"

/* What changes as samples are added. */
typedef struct PanelProgress {
    uint32_t samples;
    uint32_t checked;            /* the samples at the last noise check */
    double patches;              /* that go on */
    double work_done, work_left; /* in samples of one patch; what is left is an estimate */
    double ms_a_sample;          /* at the last step */
} PanelProgress;

typedef struct Panel {
    Backend *backend;
    bool has_tree;
    uint64_t geometry; /* of the stage that the tree was built for */
    uint32_t most_samples;
    bool opaque;
    float noise; /* the target; 0 for a fixed count */
    PanelProgress progress;
} Panel;

static inline bool panel_has_tree_for(const Panel *panel, const DeviceScene *device_scene) {
    return panel->has_tree && panel->geometry == device_scene->geometry;
}

/* Copies the stage to the device, and then builds its tree. Both leave out what the device already has. */
bool panel_send(Panel *panel, const DeviceScene *device_scene, orbray_error *error);
bool panel_build(Panel *panel, const DeviceScene *device_scene, orbray_error *error);

/* Keeps only the back end and its tree. */
void panel_start(Panel *panel, const RenderSettings *render, const World *world);

static inline bool panel_is_finished(const Panel *panel) {
    return panel->progress.samples >= panel->most_samples || panel->progress.patches == 0;
}

/* The whole batches of samples that take about `ms`, and no more than the panel wants. */
uint32_t panel_step(const Panel *panel, double ms, double batch);

bool panel_add_samples(Panel *panel, uint32_t count, orbray_error *error);

#endif
