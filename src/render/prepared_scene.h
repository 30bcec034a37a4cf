/* A scene made ready to trace: its files read, its choices made, and a stage for each panel. */
#ifndef ORBRAY_RENDER_PREPARED_SCENE_H
#define ORBRAY_RENDER_PREPARED_SCENE_H

#include "formats/series.h"
#include "image/figure.h"
#include "render/scene_data.h"
#include "scene/device_scene.h"

/* Starts zeroed, and must not move. */
typedef struct PreparedScene {
    Settings settings;     /* with every choice */
    char *path;            /* of the scene file, which their places point to */
    struct FileId *inputs; /* sorted */
    size_t input_count;
    Styling styling;
    Sky sky_map;
    DeviceScene device_scenes[MAX_DEVICE_SCENES];
    Figure figure;
    bool chooses_scale; /* the scale bar's length, anew for each view */
    Text caption;
    Text labels[MAX_PANELS];
    uint64_t digest; /* of what is drawn, but for the camera */
} PreparedScene;

/* Free it even after a failure. */
bool prepared_load(PreparedScene *prepared, SceneData *data, const orbray_scene *scene,
                   const orbray_renderer_options *options, orbray_error *error);

/* Its two halves, between which a movie holds the frames that it surveys. Each of those gets stages. */
bool prepared_open(PreparedScene *prepared, SceneData *data, const orbray_scene *scene,
                   const orbray_renderer_options *options, orbray_error *error);
bool prepared_make(PreparedScene *prepared, SceneData *data, size_t frame_count,
                   const orbray_renderer_options *options, orbray_error *error);

/* One picture of a movie, from its own settings and the particles that `loaded` puts first. It borrows from
 * `survey`. */
bool prepared_follow(PreparedScene *prepared, const PreparedScene *survey, const SceneData *data,
                     uint32_t picture, orbray_error *error);

/* The same where only the camera moves, from a survey that has kept its stages and its digest. */
bool prepared_borrow(PreparedScene *prepared, const PreparedScene *survey, uint32_t picture,
                     orbray_error *error);

Viewport prepared_viewport(const PreparedScene *prepared);

/* Notes which files the settings read, and fails on a data file that does not exist. */
bool prepared_note_inputs(PreparedScene *prepared, orbray_error *error);

/* Fails if a picture of that name would overwrite an input, or cannot hold what the settings ask for. */
bool prepared_check_output(const PreparedScene *prepared, const char *path, orbray_error *error);

bool prepared_save_scene(const PreparedScene *prepared, const char *path, orbray_error *error);

/* Lays it out for the size in its settings, and moves the camera. */
bool prepared_aim(PreparedScene *prepared, CameraSettings camera, bool refit, orbray_error *error);

void prepared_free(PreparedScene *prepared);

#endif
