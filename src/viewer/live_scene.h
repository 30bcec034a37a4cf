/* The scene in the window, as its file and the user's keys change it. */
#ifndef ORBRAY_VIEWER_LIVE_SCENE_H
#define ORBRAY_VIEWER_LIVE_SCENE_H

#include <math.h>

#include "viewer/navigation.h"
#include "viewer/viewer.h"

/* What the keys have changed. The edits are applied to the scene each time that it is opened. */
typedef struct Edits {
    char color_by[128];
    int style;                     /* from 1; 0 for the scene's own */
    double radius_scale, exposure; /* NaN for the scene's own */
    bool clips;
    double clip[4];
    long frame; /* negative for the scene's own */
} Edits;

#define NO_EDITS ((Edits){.radius_scale = NAN, .exposure = NAN, .frame = -1})

/* Why the scene must be loaded again. Another frame keeps the automatic choices, and another look makes them
 * anew. */
typedef enum Reload { RELOAD_NONE, RELOAD_FRAME, RELOAD_LOOK } Reload;

typedef struct LiveScene {
    const ViewerSetup *setup;
    Edits edits;
    Reload reload;
    size_t next_column; /* the one that the key `c` colours by next */

    orbray_scene *loading; /* what the worker is loading, or NULL */
    orbray_scene *shown;   /* the last scene that loaded, with its automatic choices filled in */
    Edits loading_edits, shown_edits;

    /* The last scene that opened, even if it did not load. Its files are the ones that are watched. */
    orbray_scene *watched;
    uint64_t watched_stamp, loading_stamp;
    uint64_t shown_stamp; /* only that scene knows the images that mesh files name */
    bool is_reopened;     /* `loading` was opened from its files, and will be watched next */
    double next_check_ms;

    /* The settings that the mouse and the keys can override, as they were when the scene was last opened. */
    char file_camera[1024], file_look[1024];
} LiveScene;

/* Opens the scene for the first time, and loads it. Call live_scene_close even after a failure. */
bool live_scene_open(LiveScene *live, const ViewerSetup *setup, orbray_renderer *renderer,
                     orbray_error *error);

void live_scene_close(LiveScene *live);

/* Whether any file that the scene names has changed since it was read. Each change is told once. */
bool live_scene_files_changed(LiveScene *live);

/* Answers `reload` by making the scene in `loading`. On failure it undoes the edits. `renderer` is NULL if it
 * holds no scene. */
bool live_scene_begin_load(LiveScene *live, Navigation *navigation, orbray_renderer *renderer,
                           orbray_error *error);

/* One of these follows, once the worker has tried to load that scene. Rejecting it undoes the edits. */
bool live_scene_accept_load(LiveScene *live, orbray_renderer *renderer, orbray_error *error);
void live_scene_reject_load(LiveScene *live);

/* Whether a setting of the scene that is shown has that value. */
bool live_scene_has(const LiveScene *live, const char *key, const char *value);

#endif
