/* Reads the data files that a scene names. */
#ifndef ORBRAY_RENDER_LOADING_H
#define ORBRAY_RENDER_LOADING_H

#include "formats/series.h"
#include "formats/trajectory.h"
#include "render/scene.h"

/* One layer's data in one panel. */
typedef struct Slot {
    Text identity; /* the files, how they are read, and the first one's size and time */
    Trajectory *trajectory;
    int wanted_frame, frame; /* of `particles`, as asked for and from the start */
    bool is_read, is_piped;
    Particles particles;
} Slot;

/* Starts zeroed. */
typedef struct Loaded {
    size_t panel_count, layer_count;
    int frame;                   /* counted from the start */
    Series panel_files;          /* of the first layer that has one for each panel; empty without a grid */
    const Particles **particles; /* by panel, then layer; NULL for inline spheres */
    Slot *slots;                 /* likewise */
} Loaded;

/* What `loaded` already holds is used again, where it is still wanted. */
bool layers_load(Loaded *loaded, const Settings *settings, const orbray_scene *scene, int threads,
                 Notices notices, orbray_error *error);

/* Appends every file that the scene reads, and fails on a data file that does not exist. */
bool inputs_list(Series *inputs, const Settings *settings, orbray_error *error);

void loaded_free(Loaded *loaded);

/* A file that cannot be opened is the fault of the line that names it. Returns false. */
bool blame_scene(Place place, orbray_error *error);

#endif
