/* Reads the files that a scene names, and sets the stage from them. */
#ifndef ORBRAY_RENDER_LOADING_H
#define ORBRAY_RENDER_LOADING_H

#include "render/scene.h"
#include "scene/stage.h"

/* `settings` is a copy of the scene's, and receives the automatic choices. */
bool stage_load(Stage *stage, Settings *settings, const orbray_scene *scene, int threads, Notices notices,
                orbray_error *error);

#endif
