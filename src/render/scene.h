/* What stands behind an orbray_scene. */
#ifndef ORBRAY_RENDER_SCENE_H
#define ORBRAY_RENDER_SCENE_H

#include "model/particles.h"
#include "settings/settings.h"

struct orbray_scene {
    Settings settings;
    char *path;        /* of the scene file, which the settings' places point to */
    Particles *arrays; /* from orbray_scene_add_spheres() */
    size_t array_count, array_capacity;
};

#endif
