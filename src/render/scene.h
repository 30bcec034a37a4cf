/* The inside of an orbray_scene. */
#ifndef ORBRAY_RENDER_SCENE_H
#define ORBRAY_RENDER_SCENE_H

#include "formats/series.h"
#include "model/particles.h"
#include "settings/settings.h"

struct orbray_scene {
    Settings settings;
    char *path;        /* of the scene file; the settings point to it for error messages */
    Particles *arrays; /* from orbray_scene_add_spheres() and orbray_scene_add_mesh() */
    size_t array_count, array_capacity;
    Series images; /* those that its data files name, if it comes from a renderer that has read them */
};

#endif
