/* Layers that the keys `add` and `show` begin, and which layers a flag then applies to. */
#ifndef ORBRAY_SETTINGS_LAYERS_H
#define ORBRAY_SETTINGS_LAYERS_H

#include "settings/settings.h"

/* Appends a layer with every default, and makes it the only current one. */
LayerSettings *layer_begin(Settings *settings, orbray_error *error);

/* The same, but the layer takes its data from the last current one, and is read and placed alike. */
LayerSettings *layer_begin_alike(Settings *settings, orbray_error *error);

/* Makes the input's own layers the current ones again. */
void layer_end(Settings *settings);

/* The role of the current layers: the one that was begun last, or else the input's own. */
LayerRole layers_current_role(const Settings *settings);

/* Refuses a scene file where a layer needs a data file. */
bool layer_check_files(const LayerSettings *layer, orbray_error *error);

#endif
