/* One panel of a picture on its device: how many samples it has, and when it has enough. */
#ifndef ORBRAY_RENDER_PANEL_H
#define ORBRAY_RENDER_PANEL_H

#include "backend/backend.h"
#include "render/stopping.h"
#include "scene/device_scene.h"

/* What changes as samples are added. */
typedef struct PanelProgress {
    uint32_t samples;
    uint32_t checked;            /* the samples at the last noise check */
    double patches;              /* how many patches of pixels still take samples */
    double work_done, work_left; /* in samples of one patch; what is left is an estimate */
    double ms_per_sample;        /* at the last step */
    SettledNoise settled;
} PanelProgress;

typedef struct Panel {
    Backend *backend;
    bool has_tree;
    uint64_t shape_digest; /* of the geometry that the tree was built for */
    NoiseTarget target;
    bool opaque;
    bool is_clear; /* these two are for each NoiseCheck */
    float behind;
    size_t patch_count;
    PanelProgress progress;
} Panel;

static inline bool panel_has_tree_for(const Panel *panel, const DeviceScene *device_scene) {
    return panel->has_tree && panel->shape_digest == device_scene->shape_digest;
}

/* panel_send copies the scene to the device, and panel_build then builds its tree. Both skip the geometry if
 * the device has it already. */
bool panel_send(Panel *panel, const DeviceScene *device_scene, orbray_error *error);
bool panel_build(Panel *panel, const DeviceScene *device_scene, orbray_error *error);

/* Resets the panel for a new picture. Only the back end and its tree are kept. */
void panel_start(Panel *panel, const Settings *settings, const World *world);

static inline bool panel_is_finished(const Panel *panel) {
    return panel->progress.samples >= panel->target.most_samples || panel->progress.patches == 0;
}

/* How many samples to add next: the whole batches that take about `ms`, but no more than the panel needs. */
uint32_t panel_step(const Panel *panel, double ms, double batch);

bool panel_add_samples(Panel *panel, uint32_t count, orbray_error *error);

#endif
