#include "scene/panel_cameras.h"

#define SCALE_TOLERANCE 1e-3

/* It leaves the zoom out. */
static double span_of_view(const CameraSettings *camera) {
    return camera->orthographic ? camera->height
                                : 2 * tan(0.5 * camera->fov * RADIANS_PER_DEGREE) *
                                      triple_length(triple_sub(camera->look_at, camera->position));
}

static bool is_fitted_to_subject(const CameraSettings *given) {
    return !is_set(given->position.x) && !is_set(given->height);
}

/* `given`, placed as `fitted` is, but so that it spans that length. */
static CameraSettings widened(CameraSettings given, const CameraSettings *fitted, double span) {
    double growth = fitted->orthographic ? 1 : span / span_of_view(fitted);
    given.view[0] = NAN;
    given.up = fitted->up;
    given.look_at = fitted->look_at;
    given.position = triple_along(fitted->look_at, triple_sub(fitted->position, fitted->look_at), growth);
    given.height = fitted->orthographic ? span : (double)NAN;
    return given;
}

/* Views of one subject get one scale, which is that of the view that needs the most room. */
static bool fit_at_one_scale(Styling *styling, CameraSettings *shared, const Viewport *viewport,
                             orbray_error *error) {
    double span = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t panel = 0; panel < styling_kinds(styling); panel++) {
            Camera unused;
            Settings settings = styling_settings(styling, panel);
            CameraSettings *camera = &styling->cameras[panel];
            bool is_fitted = is_fitted_to_subject(&settings.camera);
            *camera = pass && is_fitted ? widened(settings.camera, camera, span) : settings.camera;
            if (!framing_fit(&unused, camera, false, &settings, viewport, &styling->space, &styling->subject,
                             pass || panel ? (Notices){0} : styling->notices, error)) {
                return false;
            }
            span = !pass && is_fitted ? fmax(span, span_of_view(camera)) : span;
            *shared = panel_has_camera(styling->settings, panel) ? *shared : camera_pinned(*camera);
        }
    }
    return styling->has_cameras = true;
}

bool panel_cameras_fit(Camera fitted[MAX_PANELS], Styling *styling, CameraSettings camera, bool refit,
                       const Viewport *viewport, orbray_error *error) {
    Camera shared;
    bool ok = (styling->has_cameras || !panels_have_cameras(styling->settings) ||
               fit_at_one_scale(styling, &camera, viewport, error)) &&
              framing_fit(&shared, &camera, refit, styling->settings, viewport, &styling->space,
                          &styling->subject, styling->notices, error);
    styling->camera = ok ? camera : styling->camera;
    for (size_t panel = 0; ok && panel < styling_kinds(styling); panel++) {
        CameraSettings own = camera_pinned(styling->cameras[panel]);
        fitted[panel] = shared;
        ok = !panel_has_camera(styling->settings, panel) ||
             framing_fit(&fitted[panel], &own, false, styling->settings, viewport, &styling->space,
                         &styling->subject, styling->notices, error);
    }
    return ok;
}

void panel_cameras_follow(Styling *styling, const Styling *survey) {
    memcpy(styling->cameras, survey->cameras, sizeof styling->cameras);
    styling->has_cameras = survey->has_cameras;
}

double panel_span(const Styling *styling, size_t panel) {
    const CameraSettings *camera =
        panel_has_camera(styling->settings, panel) ? &styling->cameras[panel] : &styling->camera;
    return span_of_view(camera) / camera->zoom;
}

bool panels_share_scale(const Styling *styling) {
    bool share = true;
    for (size_t panel = 1; panel < styling_kinds(styling); panel++) {
        share = share && fabs(panel_span(styling, panel) / panel_span(styling, 0) - 1) < SCALE_TOLERANCE;
    }
    return share;
}
