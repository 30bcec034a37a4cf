/* A scene made ready to trace: its files read, its choices made, and a stage for each panel. */
#ifndef ORBRAY_RENDER_SHOT_H
#define ORBRAY_RENDER_SHOT_H

#include "formats/series.h"
#include "image/figure.h"
#include "render/loading.h"
#include "scene/stage.h"

/* Starts zeroed, and must not move. */
typedef struct Shot {
    Settings settings; /* with every choice */
    char *path;        /* of the scene file, which their places point to */
    Series inputs;
    Plan plan;
    Sky sky_map;
    Stage stages[MAX_PANELS];
    Figure figure;
    bool chooses_scale; /* the scale bar's length, anew for each view */
    Text caption;
    Text labels[MAX_PANELS];
} Shot;

/* Free it even after a failure. */
bool shot_load(Shot *shot, Loaded *loaded, const orbray_scene *scene, const orbray_renderer_options *options,
               orbray_error *error);

/* Lays it out for the size in its settings, and moves the camera. */
bool shot_aim(Shot *shot, CameraSettings camera, bool refit, orbray_error *error);

void shot_free(Shot *shot);

#endif
