/* The second half of the way from particles to a picture's scene: from its Styling to what a back end traces.
 *
 * Each panel gets its geometry (represent/represent.h). One camera is fitted to them all (framing.c). Then
 * come the planes, sky and suns (surroundings.c), and the lamps (lamp_tree.c). */
#ifndef ORBRAY_SCENE_DEVICE_SCENE_H
#define ORBRAY_SCENE_DEVICE_SCENE_H

#include "kernel/film.h"
#include "represent/represent.h"
#include "scene/focus.h"
#include "scene/framing.h"
#include "scene/styling.h"

/* Starts zeroed, and owns the arrays of `world` but for its sky's and its texels. */
typedef struct DeviceScene {
    World world;
    Landmarks landmarks; /* empty where the camera is not fitted, as in a movie's later pictures */
    Focus focus;         /* empty unless the scene has a fit */
    Counts counts;
    uint64_t shape_digest; /* of what the trees are built from */
    bool is_borrowed;      /* it owns only its suns */
} DeviceScene;

/* Fills one for each panel. Free them even after a failure. `sky_map` is as sky_add takes
 * it. `texels` gets the images, and must outlast the scenes. */
bool device_scenes_build(DeviceScene *device_scenes, Styling *styling, const Viewport *viewport,
                         const Sky *sky_map, TexelStore *texels, orbray_error *error);

/* The same for scenes that differ from others only in the camera and the noise. Those must outlast them. */
bool device_scenes_borrow(DeviceScene *device_scenes, const DeviceScene *from, Styling *styling,
                          const Viewport *viewport, orbray_error *error);

/* Moves their camera, and the suns that go with it. */
bool device_scenes_aim(DeviceScene *device_scenes, Styling *styling, CameraSettings camera, bool refit,
                       const Viewport *viewport, orbray_error *error);

/* Frees the scene of each of the styling's panels. */
void device_scenes_free(DeviceScene *device_scenes, const Styling *styling);

/* Whether lines and text must be light to show. */
bool background_is_dark(const Settings *settings);

#endif
