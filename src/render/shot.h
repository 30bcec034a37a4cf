/* A scene made ready to trace: its files read, its choices made, and a stage for each panel. */
#ifndef ORBRAY_RENDER_SHOT_H
#define ORBRAY_RENDER_SHOT_H

#include "formats/series.h"
#include "image/figure.h"
#include "render/loading.h"
#include "scene/stage.h"

/* Starts zeroed, and must not move. */
typedef struct Shot {
    Settings settings;     /* with every choice */
    char *path;            /* of the scene file, which their places point to */
    struct FileId *inputs; /* sorted */
    size_t input_count;
    Plan plan;
    Sky sky_map;
    Stage stages[MAX_STAGES];
    Figure figure;
    bool chooses_scale; /* the scale bar's length, anew for each view */
    Text caption;
    Text labels[MAX_PANELS];
    uint64_t digest; /* of what is drawn, but for the camera */
} Shot;

/* Free it even after a failure. */
bool shot_load(Shot *shot, Loaded *loaded, const orbray_scene *scene, const orbray_renderer_options *options,
               orbray_error *error);

/* Its two halves, between which a movie holds the frames that it surveys. Each of those gets stages. */
bool shot_open(Shot *shot, Loaded *loaded, const orbray_scene *scene, const orbray_renderer_options *options,
               orbray_error *error);
bool shot_make(Shot *shot, Loaded *loaded, size_t frame_count, const orbray_renderer_options *options,
               orbray_error *error);

/* One picture of a movie, from its own settings and the particles that `loaded` puts first. It borrows from
 * `survey`. */
bool shot_follow(Shot *shot, const Shot *survey, const Loaded *loaded, uint32_t picture, orbray_error *error);

/* The same where only the camera moves, from a survey that has kept its stages and its digest. */
bool shot_borrow(Shot *shot, const Shot *survey, uint32_t picture, orbray_error *error);

Viewport shot_viewport(const Shot *shot);

/* Notes which files the settings read, and fails on a data file that does not exist. */
bool shot_note_inputs(Shot *shot, orbray_error *error);

/* Fails if a picture of that name would overwrite an input, or cannot hold what the settings ask for. */
bool shot_check_output(const Shot *shot, const char *path, orbray_error *error);

bool shot_save_scene(const Shot *shot, const char *path, orbray_error *error);

/* Lays it out for the size in its settings, and moves the camera. */
bool shot_aim(Shot *shot, CameraSettings camera, bool refit, orbray_error *error);

void shot_free(Shot *shot);

#endif
