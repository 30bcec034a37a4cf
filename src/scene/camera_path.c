#include "scene/camera_path.h"

#include <stdlib.h>

#include "base/memory.h"
#include "scene/check.h"

enum {
    TURNTABLE_FITS = 24
}; /* views 15 degrees apart; between two, the subject grows by less than the margin */

/* A camera as it is interpolated. It swings around what it looks at, and lengths change by equal factors. */
typedef struct Pose {
    Triple look_at, up;
    double view[2];
    double log_distance, log_field, log_zoom, log_focus;
    double aperture;
} Pose;

enum { POSE_WIDTH = sizeof(Pose) / sizeof(double), PLANE_WIDTH = 4 };

typedef struct Aiming {
    const Styling *styling;
    const Viewport *viewport;
    orbray_error *error;
} Aiming;

static bool complete(const Aiming *aiming, CameraSettings *camera) {
    const Styling *styling = aiming->styling;
    Camera unused;
    return framing_fit(&unused, camera, false, styling->settings, aiming->viewport, &styling->space,
                       &styling->subject, (Notices){0}, aiming->error);
}

static double distance_of(const CameraSettings *camera) {
    return triple_length(triple_sub(camera->look_at, camera->position));
}

/* Anticlockwise about the unit vector `axis`. */
static Triple turned(Triple v, Triple axis, double angle) {
    Triple level = triple_along(v, axis, -triple_dot(v, axis));
    return triple_along(triple_along(v, level, cos(angle) - 1), triple_cross(axis, level), sin(angle));
}

/* Looks at the subject's middle, from as far as any side of it needs. */
static bool fit_all_round(const Aiming *aiming, CameraSettings *fitted) {
    const Styling *styling = aiming->styling;
    CameraSettings given = styling->settings->camera;
    Triple middle;
    subject_size(&styling->subject, &middle);
    given.look_at = is_set(given.look_at.x) ? given.look_at : space_leave(&styling->space, middle);
    double distance = 0;
    double height = NAN;
    for (int i = 0; i < TURNTABLE_FITS; i++) {
        CameraSettings camera = given;
        camera.view[0] += 360.0 * i / TURNTABLE_FITS;
        camera.up = turned(given.up, triple_unit(styling->settings->up), 2 * M_PI * i / TURNTABLE_FITS);
        if (!complete(aiming, &camera)) {
            return false;
        }
        distance = fmax(distance, distance_of(&camera));
        height = fmax(height, camera.height);
    }
    Triple picture_up;
    *fitted = given;
    fitted->position =
        triple_along(given.look_at, view_forward(given.view, styling->settings->up, &picture_up), -distance);
    fitted->up = is_set(given.up.x) ? given.up : picture_up;
    fitted->height = height;
    return complete(aiming, fitted);
}

/* Lays a keyframe's camera over the one before. False if it sets nothing. */
static bool carry_on(CameraSettings *camera, const CameraSettings *key) {
    const double given[] = {key->view[0], key->position.x, key->look_at.x, key->up.x,    key->fov,
                            key->height,  key->zoom,       key->focus,     key->aperture};
    bool sets_any = false;
    for (size_t i = 0; i < COUNT_OF(given); i++) {
        sets_any = sets_any || is_set(given[i]);
    }
    if (is_set(key->view[0]) || is_set(key->position.x)) {
        memcpy(camera->view, key->view, sizeof key->view);
        camera->position = key->position;
    }
    camera->place = key->place;
    camera->look_at = is_set(key->look_at.x) ? key->look_at : camera->look_at;
    camera->up = is_set(key->up.x) ? key->up : camera->up;
    camera->fov = or_else(key->fov, camera->fov);
    camera->height = or_else(key->height, camera->height);
    camera->zoom = or_else(key->zoom, camera->zoom);
    camera->focus = or_else(key->focus, camera->focus);
    camera->aperture = or_else(key->aperture, camera->aperture);
    camera->dof = is_set(key->aperture) ? (double)NAN : camera->dof;
    return sets_any;
}

/* A view's azimuth is taken as given, so 0 to 360 is a full turn. A position is reached the short way. */
static Pose pose_of(const CameraSettings *given, const CameraSettings *fitted, Triple up,
                    double last_azimuth) {
    Pose pose = {fitted->look_at,
                 triple_unit(is_set(given->up.x) ? given->up : up),
                 {given->view[0], given->view[1]},
                 log(distance_of(fitted)),
                 log(fitted->orthographic ? fitted->height : fitted->fov),
                 log(fitted->zoom),
                 log(or_else(fitted->focus, distance_of(fitted))),
                 or_else(fitted->aperture, 0)};
    if (is_set(given->position.x)) {
        view_toward(triple_sub(fitted->look_at, fitted->position), up, pose.view);
        pose.view[0] = last_azimuth + remainder(pose.view[0] - last_azimuth, 360);
    }
    return pose;
}

static bool add_poses(CameraPath *camera_path, const Aiming *aiming) {
    const Settings *settings = aiming->styling->settings;
    CameraSettings given = settings->camera;
    Pose pose = {0};
    for (size_t i = 0; i < settings->movie.keyframes.count; i++) {
        const KeyframeSettings *key = &settings->movie.keyframes.items[i];
        if (!carry_on(&given, &key->camera)) {
            continue;
        }
        CameraSettings fitted = given;
        if (!camera_check(&given, aiming->error) || !complete(aiming, &fitted)) {
            return false;
        }
        double values[POSE_WIDTH];
        pose = pose_of(&given, &fitted, settings->up, pose.view[0]);
        camera_path->has_own_up = camera_path->has_own_up || is_set(given.up.x);
        if (!track_add(&camera_path->poses, key->frame, memcpy(values, &pose, sizeof pose), aiming->error)) {
            return false;
        }
    }
    return true;
}

static bool add_planes(CameraPath *camera_path, const MovieSettings *movie, orbray_error *error) {
    for (size_t i = 0; i < movie->keyframes.count; i++) {
        const KeyframeSettings *key = &movie->keyframes.items[i];
        double values[MAX_CLIPS][PLANE_WIDTH];
        for (size_t k = 0; k < key->clip.count; k++) {
            const ClipSettings *clip = &key->clip.items[k];
            memcpy(values[k], triple_unit(clip->normal).at, sizeof(Triple));
            values[k][3] = clip->distance / triple_length(clip->normal);
            camera_path->planes.width = (k + 1) * PLANE_WIDTH;
        }
        if (key->clip.count && !track_add(&camera_path->planes, key->frame, values[0], error)) {
            return false;
        }
    }
    return true;
}

bool camera_path_make(CameraPath *camera_path, const Styling *styling, const Viewport *viewport,
                      orbray_error *error) {
    const Settings *settings = styling->settings;
    Aiming aiming = {styling, viewport, error};
    *camera_path =
        (CameraPath){.camera = styling->camera, .up = triple_unit(settings->up), .poses.width = POSE_WIDTH};
    bool ok = add_poses(camera_path, &aiming) && add_planes(camera_path, &settings->movie, error) &&
              (settings->movie.turntable == UNSET || camera_path->poses.count ||
               is_set(settings->camera.position.x) || fit_all_round(&aiming, &camera_path->camera));
    camera_path->camera = camera_pinned(camera_path->camera);
    return ok;
}

static CameraSettings camera_at(const CameraPath *camera_path, double time) {
    CameraSettings camera = camera_path->camera;
    double values[POSE_WIDTH];
    Pose pose;
    track_at(&camera_path->poses, time, values);
    memcpy(&pose, values, sizeof pose);
    camera.look_at = pose.look_at;
    camera.position = triple_along(pose.look_at, view_forward(pose.view, camera_path->up, &camera.up),
                                   -exp(pose.log_distance));
    camera.up = camera_path->has_own_up && triple_length(pose.up) > 0 ? pose.up : camera.up;
    *(camera.orthographic ? &camera.height : &camera.fov) = exp(pose.log_field);
    camera.zoom = exp(pose.log_zoom);
    camera.focus = exp(pose.log_focus);
    camera.aperture = pose.aperture;
    return camera_pinned(camera);
}

bool camera_path_apply(const CameraPath *camera_path, double time, double turn, Settings *settings,
                       orbray_error *error) {
    CameraSettings *camera = &settings->camera;
    *camera = camera_path->poses.count ? camera_at(camera_path, time) : camera_path->camera;
    double angle = 2 * M_PI * fmod(turn, 1);
    if (angle != 0) {
        camera->position =
            triple_along(camera->look_at,
                         turned(triple_sub(camera->position, camera->look_at), camera_path->up, angle), 1);
        camera->up = turned(camera->up, camera_path->up, angle);
    }
    size_t count = camera_path->planes.width / PLANE_WIDTH;
    if (count == 0) {
        return true;
    }
    double values[MAX_CLIPS][PLANE_WIDTH];
    track_at(&camera_path->planes, time, values[0]);
    if (!array_reserve(&settings->clip.items, &settings->clip.capacity, settings->clip.count + count,
                       sizeof(ClipSettings), error)) {
        return false;
    }
    settings->clip.given = true;
    for (size_t k = 0; k < count; k++) {
        settings->clip.items[settings->clip.count++] =
            (ClipSettings){.normal = triple_unit(triple_from(values[k])), .distance = values[k][3]};
    }
    return true;
}

void camera_path_free(CameraPath *camera_path) {
    free(camera_path->poses.keys);
    free(camera_path->planes.keys);
    *camera_path = (CameraPath){0};
}
