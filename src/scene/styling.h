/* The first half of the way from particles to a picture's scene: every choice that the panels of a picture
 * share.
 *
 * Each layer is bound to its columns (layer.c), edited (editing.c), given what its settings lack (look.h) and
 * a colour scale (color_scale.c). device_scene.h is the second half. */
#ifndef ORBRAY_SCENE_STYLING_H
#define ORBRAY_SCENE_STYLING_H

#include "represent/color_scale.h"
#include "scene/subject.h"
#include "settings/panels.h"
#include "structure/pocket.h"

/* The caller sets the first seven fields, and the rest start zeroed. */
typedef struct Styling {
    Settings *settings; /* which receive each automatic choice */
    size_t panel_count;
    const Particles *const *particles; /* by panel, then layer; NULL for inline spheres */
    int frame;
    int threads;
    Notices notices;
    bool wants_rows; /* each primitive keeps its row of the data, for picking */
    Layers *panels;
    PanelLayers layers;
    ColorScale *scales;   /* by item of the setting `panels` if there are any, then by layer */
    SteadyColumn *steady; /* by panel, then layer; a survey's serve the pictures that follow it */
    Pocket *pockets;      /* by panel; empty unless the scene has a fit, tags or dashes */
    Space space;
    bool is_following; /* the layers and scales belong to another Styling */
    bool is_in_motion; /* its panels are several frames of a movie */
    uint32_t picture;  /* chooses the noise, with the seed */

    /* These are filled in when the device scenes are built: */
    Subject subject;
    CameraSettings camera;                             /* as it was fitted */
    CameraSettings cameras[MAX_PANELS];                /* those that panels have of their own, likewise */
    bool has_cameras;                                  /* they have been fitted */
    double floor_depth, occlusion_reach, texture_size; /* in the tracer's unit */
    Fog fogs[MAX_DEVICE_SCENES];                       /* by panel */
} Styling;

/* Makes all the choices. The caller frees the styling even after a failure. */
bool styling_make(Styling *styling, orbray_error *error);

/* In place of styling_make, for one picture of a movie: it chooses nothing, and takes what `survey` chose. */
bool styling_follow(Styling *styling, const Styling *survey, orbray_error *error);

/* How many panels can differ in their settings. It is 1 for a scene without `panels`. */
static inline size_t styling_kinds(const Styling *styling) {
    return styling->settings->panels.count ? styling->settings->panels.count : 1;
}

/* By layer. */
static inline ColorScale *styling_scales(const Styling *styling, size_t panel) {
    return styling->scales + panel % styling_kinds(styling) * styling->settings->layers.count;
}

/* The settings in force in a panel, but for its layers. They borrow all that they point to. */
Settings styling_settings(const Styling *styling, size_t panel);

/* The first panel that has spheres. */
const Layers *styling_example(const Styling *styling);

/* Lets go of the particles. The scales stay. */
void styling_unbind(Styling *styling);

void styling_free(Styling *styling);

#endif
