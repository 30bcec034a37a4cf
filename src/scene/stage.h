/* From settings and particles to what a back end traces.
 *
 * The steps, in order: check the settings (check.c), bind each layer to its columns (layer.c), choose what
 * was left unset (look.c), move the spheres to one origin and scale (space.c), paint them (paint.c), place
 * the camera (framing.c), and add the sky, suns and planes (surroundings.c) and the lamps (lamp_tree.c). */
#ifndef ORBRAY_SCENE_STAGE_H
#define ORBRAY_SCENE_STAGE_H

#include "kernel/film.h"
#include "scene/particles.h"
#include "scene/sky_map.h"
#include "scene/space.h"
#include "settings/settings.h"

typedef struct StageInput {
    const Particles *const *particles; /* for each layer; NULL where its spheres are inline */
    SkyImage *sky;                     /* which the stage takes over; empty without a map */
    int threads;
    Notices notices;
} StageInput;

/* Starts zeroed, and owns the arrays of `world`. */
typedef struct Stage {
    World world;
    Sphere *spheres;
    Space space;
    Rgba backdrop; /* behind what is transparent */
} Stage;

/* Refuses settings that contradict each other. It needs no file. */
bool settings_check(const Settings *settings, orbray_error *error);

/* Writes each automatic choice into `settings`. Free the stage even after a failure. */
bool stage_build(Stage *stage, Settings *settings, const StageInput *input, orbray_error *error);

void stage_free(Stage *stage);

#endif
