/* Reads the data files that a scene names. */
#ifndef ORBRAY_RENDER_SCENE_DATA_H
#define ORBRAY_RENDER_SCENE_DATA_H

#include "formats/series.h"
#include "render/frame_cache.h"
#include "render/scene.h"

/* Starts zeroed. It must not outlast the scene that was last opened, but to be opened again or freed. */
typedef struct SceneData {
    const orbray_scene *scene;
    size_t panel_count, layer_count;
    bool is_movie;               /* any file of one frame stands still, and not only beside other layers */
    int frame;                   /* the first that is held, counted from the start */
    Series panel_files;          /* of the first layer that has one for each panel; empty without a grid */
    FrameCache *caches;          /* by panel, then layer. A file for all the panels is in the first's */
    const Particles **particles; /* by held frame, then as the slots; NULL for inline spheres */
} SceneData;

/* A time between two frames, or past the second. */
typedef struct Moment {
    int frames[2];
    double share;
    double shown_share; /* at which the time and the step of a caption are taken */
} Moment;

/* What `loaded` already holds is used again, where it is still wanted. */
bool layers_open(SceneData *data, const orbray_scene *scene, int threads, Notices notices,
                 orbray_error *error);

/* As frame_cache_hold, for all the layers. */
bool layers_hold(SceneData *data, const int *frames, size_t count, bool *missing, orbray_error *error);

/* Holds a third frame beside two that are held, and leaves `particles` alone, so another thread can use them.
 * A failure comes again when that frame is asked for. */
void layers_read_ahead(SceneData *data, const int frames[CACHED_FRAMES]);

/* Puts the particles of that moment first. Its frames are held. */
bool layers_at(SceneData *data, const Moment *moment, int threads, orbray_error *error);

/* How many frames all the trajectories have, or at least `enough`. */
bool layers_count(SceneData *data, size_t enough, size_t *count, orbray_error *error);

bool layers_are_piped(const SceneData *data);

/* Appends every file that the scene reads, and fails on a data file that does not exist. */
bool inputs_list(Series *inputs, const Settings *settings, orbray_error *error);

void scene_data_free(SceneData *data);

/* A file that cannot be opened is the fault of the line that names it. Returns false. */
bool blame_scene(Place place, orbray_error *error);

#endif
