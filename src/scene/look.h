/* The default look: a value, chosen from the data, for each setting that the user left unset. */
#ifndef ORBRAY_SCENE_LOOK_H
#define ORBRAY_SCENE_LOOK_H

#include "scene/subject.h"

/* Radius and colour. */
bool look_choose_layer(Layer *layer, Notices notices, orbray_error *error);

/* View, light, background and floor. */
bool look_choose_scene(Settings *settings, const Layers *layers, const Subject *subject, orbray_error *error);

#endif
