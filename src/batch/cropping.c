#include "batch/cropping.h"

#include <stdlib.h>

#define ZOOM_STEP 0.97
#define LEAST_ZOOM 0.01
#define SUNK_DEPTH 2.0 /* in median radii, so that a whole sphere is under the floor */

Cropping cropping_begin(const Movie *movie, const Settings *given, Notices notices) {
    const CameraSettings *camera = &given->camera;
    bool is_fitted = !is_set(camera->position.x) && !is_set(camera->height) && camera->zoom <= 1 &&
                     movie->camera_path.poses.count == 0;
    bool plays = movie->timeline.plays;
    return (Cropping){movie, notices, plays && is_fitted, plays && movie->survey.settings.floor != FLOOR_NONE,
                      1};
}

/* Whether the subject lies within the four sides of the camera's frustum, once that is zoomed. */
static bool is_in_view(const Subject *subject, const Camera *camera, double zoom, size_t *strays) {
    const double pixels[4] = {(double)camera->middle.x, camera->width - (double)camera->middle.x,
                              (double)camera->middle.y, camera->height - (double)camera->middle.y};
    Triple outward[4];
    double limits[4];
    double extents[4];
    for (int side = 0; side < 4; side++) {
        double reach = pixels[side] * (double)camera->pixel_size / zoom;
        Triple across = triple_scale(widen(side < 2 ? camera->frame.x : camera->frame.y), side % 2 ? 1 : -1);
        outward[side] = triple_along(across, widen(camera->frame.z), camera->orthographic ? 0 : -reach);
        limits[side] =
            triple_dot(outward[side], widen(camera->position)) + (camera->orthographic ? reach : 0);
    }
    *strays = subject_extents(subject, outward, 4, extents);
    return extents[0] <= limits[0] && extents[1] <= limits[1] && extents[2] <= limits[2] &&
           extents[3] <= limits[3];
}

static const char *surveyed_frames(const Cropping *cropping) {
    return cropping->movie->timeline.is_piped ? "first frame" : "first, middle and last frames";
}

static void look_at_view(Cropping *cropping, const Subject *subject, const Camera *camera, int frame) {
    bool was_whole = cropping->zoom == 1;
    size_t strays = 0;
    while (cropping->zoom > 0 && !is_in_view(subject, camera, cropping->zoom, &strays)) {
        cropping->zoom = cropping->zoom > LEAST_ZOOM ? cropping->zoom * ZOOM_STEP : 0;
    }
    if (was_whole && cropping->zoom < 1) {
        notify(cropping->notices, "frame %d is cropped: the camera is fitted to the %s", frame,
               surveyed_frames(cropping));
    }
    if (strays) {
        notify(cropping->notices, "frame %d has points far from the rest, to which the camera is not fitted",
               frame);
    }
}

static void look_at_floor(Cropping *cropping, const Subject *subject, const Styling *styling) {
    Triple down = triple_scale(triple_unit(styling->settings->up), -1);
    double depth;
    subject_extents(subject, &down, 1, &depth);
    if (depth > styling->floor_depth + SUNK_DEPTH) {
        cropping->watches_floor = false;
        notify(cropping->notices,
               "frame %d sinks through the floor, which lies under the %s; see --floor none", styling->frame,
               surveyed_frames(cropping));
    }
}

bool cropping_look(Cropping *cropping, const PreparedScene *picture, orbray_error *error) {
    const Styling *styling = &picture->styling;
    bool ok = true;
    for (size_t i = 0; ok && (cropping->watches_view || cropping->watches_floor) && i < styling->panel_count;
         i++) {
        const World *world = &picture->device_scenes[i].world;
        Subject subject = {.threads = styling->threads};
        Landmarks landmarks = {0};
        ok = landmarks_find(&landmarks, world, error);
        if (ok && world->geometry.sphere_count + landmarks.count > 0) {
            subject_add(&subject, world->geometry.spheres, world->geometry.sphere_count, &landmarks);
            if (cropping->watches_view) {
                look_at_view(cropping, &subject, &world->camera, styling->frame);
            }
            if (cropping->watches_floor) {
                look_at_floor(cropping, &subject, styling);
            }
        }
        free(landmarks.items);
    }
    return ok;
}

void cropping_advise(const Cropping *cropping) {
    double zoom = floor(100 * cropping->zoom * cropping->movie->survey.settings.camera.zoom) / 100;
    if (cropping->zoom < 1 && zoom > 0) {
        notify(cropping->notices, "--zoom %g would crop none of these frames", zoom);
    }
}
