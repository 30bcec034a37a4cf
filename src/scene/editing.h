/* Wrapping, replicating and selecting, in that order. Each leaves the layer with particles of its own. */
#ifndef ORBRAY_SCENE_EDITING_H
#define ORBRAY_SCENE_EDITING_H

#include "scene/layer.h"

bool layer_edit(Layer *layer, int threads, orbray_error *error);

#endif
