/* The inside of an orbray_scene. */
#ifndef ORBRAY_RENDER_SCENE_H
#define ORBRAY_RENDER_SCENE_H

#include "model/particles.h"
#include "settings/settings.h"

struct orbray_scene {
    Settings settings;
    char *path;        /* of the scene file; the settings point to it for error messages */
    Particles *arrays; /* from orbray_scene_add_spheres() and orbray_scene_add_mesh() */
    size_t array_count, array_capacity;
};

#endif
