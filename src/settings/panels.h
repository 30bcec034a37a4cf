/* A scene's `panels`. Each is a Settings that holds only what differs from the scene, and of which only the
 * rows of PANEL_TABLE mean anything. Its layers stand for the scene's, in their order. */
#ifndef ORBRAY_SETTINGS_PANELS_H
#define ORBRAY_SETTINGS_PANELS_H

#include "settings/settings.h"

/* The layers as each panel has them. It starts zeroed, and stays so for a scene without `panels`. */
typedef struct PanelLayers {
    Settings *copies; /* of the scene, by panel; only their layers are used */
    size_t count;
    bool *differs; /* by layer: some panel changes it */
} PanelLayers;

/* The caller frees them even after a failure. */
bool panel_layers_make(PanelLayers *layers, const Settings *scene, orbray_error *error);

static inline bool panel_layers_differ(const PanelLayers *layers, size_t index) {
    return layers->count && layers->differs[index];
}

/* A layer that no panel changes is the scene's own, so the choices for it are shared and saved. */
static inline LayerSettings *panel_layer(const PanelLayers *layers, const Settings *scene, size_t panel,
                                         size_t index) {
    return &(panel_layers_differ(layers, index) ? &layers->copies[panel % layers->count] : scene)
                ->layers.items[index];
}

void panel_layers_free(PanelLayers *layers);

/* The scene with that panel's changes, but for those of its layers. The result borrows all that it points to.
 */
Settings panel_settings(const Settings *scene, size_t panel);

bool panel_has_camera(const Settings *scene, size_t panel);
bool panels_have_cameras(const Settings *scene);

/* Gives the panel a layer for each of the scene's, so that a key can name any of them. */
bool panel_match_layers(Settings *panel, const Settings *scene, orbray_error *error);

/* Chooses a grid that has room for the panels, unless one is given. */
void panels_choose_grid(Settings *scene);

#endif
