/* A scene made ready to trace: its files read, its choices made, and a stage for each panel. */
#ifndef ORBRAY_RENDER_SHOT_H
#define ORBRAY_RENDER_SHOT_H

#include "formats/series.h"
#include "image/figure.h"
#include "render/scene.h"
#include "scene/stage.h"

/* Starts zeroed, and must not move. */
typedef struct Shot {
    Settings settings; /* with every choice */
    Series inputs;
    Plan plan;
    Sky sky_map;
    Stage stages[MAX_PANELS];
    Figure figure;
    Text caption;
    Text labels[MAX_PANELS];
} Shot;

/* Free it even after a failure. */
bool shot_load(Shot *shot, const orbray_scene *scene, int threads, Notices notices, orbray_error *error);

void shot_free(Shot *shot);

#endif
