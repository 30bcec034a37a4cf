#include "scene/framing.h"

/* The subject spans this much of the picture along its tighter side. */
#define FILL (1 / 1.05)
#define FILL_OVER_SHADOW (1 / 1.2)

/* A camera being completed. */
typedef struct Fitting {
    CameraSettings camera;
    Triple up;
    const Space *space;
    const Subject *subject;
    double room[2]; /* the width and height that the subject may span, over the panel's height */
} Fitting;

/* A camera's axes. Looking straight along up, it turns as if tipped there from the front. */
static Axes axes_toward(Triple forward, Triple up) {
    Axes level = axes_around(up);
    forward = triple_unit(forward);
    Triple right = triple_cross(forward, level.up);
    right = triple_length(right) > 1e-9 ? triple_unit(right) : level.right;
    return (Axes){right, forward, triple_cross(right, forward)};
}

void view_toward(Triple forward, Triple up, double view[2]) {
    Axes level = axes_around(up);
    double aside = -triple_dot(forward, level.right);
    double ahead = triple_dot(forward, level.forward);
    view[0] = atan2(aside, ahead + 0.0) / RADIANS_PER_DEGREE;
    view[1] = atan2(-triple_dot(forward, level.up), hypot(aside, ahead)) / RADIANS_PER_DEGREE;
}

CameraSettings camera_pinned(CameraSettings camera) {
    camera.view[0] = camera.dof = NAN;
    camera.aperture = camera.aperture > 0 ? camera.aperture : (double)NAN;
    camera.focus = camera.aperture > 0 ? camera.focus : (double)NAN;
    return camera;
}

Triple view_forward(const double view[2], Triple up, Triple *picture_up) {
    Axes level = axes_around(up);
    double azimuth = view[0] * RADIANS_PER_DEGREE;
    double elevation = view[1] * RADIANS_PER_DEGREE;
    Triple ahead = triple_along(triple_scale(level.forward, cos(azimuth)), level.right, -sin(azimuth));
    *picture_up = cos(elevation) > 0.01
                      ? level.up
                      : triple_along(triple_scale(level.up, cos(elevation)), ahead, sin(elevation));
    return triple_along(triple_scale(ahead, cos(elevation)), level.up, -sin(elevation));
}

/* The tightest planes around the subject that are parallel to the sides of the camera's frustum. */
typedef struct Hull {
    double slopes[2];   /* of the frustum's sides, across and up; 0 if orthographic */
    double sides[2][2]; /* how far out each side's plane is at depth 0 */
    double near, far;
    size_t strays;
} Hull;

static Hull hull_of(const Fitting *fitting, Axes axes) {
    double slope = fitting->camera.orthographic ? 0 : tan(0.5 * fitting->camera.fov * RADIANS_PER_DEGREE);
    Hull hull = {.slopes = {slope * fitting->room[0], slope * fitting->room[1]}};
    Triple directions[6] = {[4] = triple_scale(axes.forward, -1), [5] = axes.forward};
    double extents[6];
    for (int side = 0; side < 4; side++) {
        Triple out = triple_scale(side < 2 ? axes.right : axes.up, side % 2 ? -1 : 1);
        directions[side] = triple_along(out, axes.forward, -hull.slopes[side / 2]);
    }
    hull.strays = subject_extents(fitting->subject, directions, 6, extents);
    memcpy(hull.sides, extents, sizeof hull.sides);
    hull.near = -extents[4];
    hull.far = extents[5];
    return hull;
}

/* How much room the subject needs to either side of a camera at `middle`, at depth 0. */
static double hull_half_span(const Hull *hull, int side, double middle) {
    return fmax(hull->sides[side][0] - middle, hull->sides[side][1] + middle);
}

static double hull_height(const Hull *hull, const double middle[2], const Fitting *fitting) {
    return 2 * fmax(hull_half_span(hull, 0, middle[0]) / fitting->room[0],
                    hull_half_span(hull, 1, middle[1]) / fitting->room[1]);
}

static Triple point_at(Axes axes, const double middle[2], double depth) {
    return triple_along(triple_along(triple_scale(axes.right, middle[0]), axes.up, middle[1]), axes.forward,
                        depth);
}

/* Returns the number of strays, which it leaves out. */
static size_t back_away(Fitting *fitting) {
    CameraSettings *camera = &fitting->camera;
    const Space *space = fitting->space;
    Triple picture_up;
    Triple forward = view_forward(camera->view, fitting->up, &picture_up);
    if (is_set(camera->position.x)) {
        forward = triple_sub(camera->look_at, camera->position);
        camera->look_at.x = camera->height = camera->focus = NAN;
    }
    camera->up = is_set(camera->up.x) ? camera->up : picture_up;
    Axes axes = axes_toward(forward, camera->up);
    Hull hull = hull_of(fitting, axes);
    double middle[2] = {0.5 * (hull.sides[0][0] - hull.sides[0][1]),
                        0.5 * (hull.sides[1][0] - hull.sides[1][1])};
    double aim = 0.5 * (hull.near + hull.far);
    if (is_set(camera->look_at.x)) {
        Triple target = space_enter(space, camera->look_at);
        middle[0] = triple_dot(target, axes.right);
        middle[1] = triple_dot(target, axes.up);
        aim = triple_dot(target, axes.forward);
    } else {
        camera->look_at = space_leave(space, point_at(axes, middle, aim));
    }
    /* An orthographic camera stands back far enough that a floor does not cut through its film. */
    double depth = hull.near - 4 * hull_height(&hull, middle, fitting);
    if (!camera->orthographic) {
        depth = fmin(-hull_half_span(&hull, 0, middle[0]) / hull.slopes[0],
                     -hull_half_span(&hull, 1, middle[1]) / hull.slopes[1]);
    }
    camera->position = space_leave(space, point_at(axes, middle, fmin(depth, aim - 1)));
    return hull.strays;
}

static void fit_height(Fitting *fitting, Axes axes) {
    Hull hull = hull_of(fitting, axes);
    Triple position = space_enter(fitting->space, fitting->camera.position);
    double middle[2] = {triple_dot(position, axes.right), triple_dot(position, axes.up)};
    fitting->camera.height = hull_height(&hull, middle, fitting) * fitting->space->unit;
}

/* `span` is the picture's height at a depth of 1, or at any depth if orthographic. */
static void fit_lens(Fitting *fitting, Axes axes, double span, bool has_target) {
    CameraSettings *camera = &fitting->camera;
    double unit = fitting->space->unit;
    double start = triple_dot(space_enter(fitting->space, camera->position), axes.forward);
    if (!is_set(camera->focus)) {
        double surface = has_target ? 0 : (subject_surface(fitting->subject, axes) - start) * unit;
        camera->focus = surface > 0 ? surface : triple_length(triple_sub(camera->look_at, camera->position));
    }
    if (is_set(camera->dof)) {
        Hull hull = hull_of(fitting, axes);
        double beyond = fmax((hull.far - start) * unit - camera->focus, (hull.far - hull.near) * unit / 2);
        double blur = camera->dof / 100 * span * (camera->orthographic ? unit : camera->focus);
        camera->aperture = blur * (camera->focus + (camera->orthographic ? 0 : beyond)) / beyond;
    }
}

bool framing_fit(Camera *fitted, CameraSettings *completed, bool refit, const Settings *settings,
                 const Viewport *viewport, const Space *space, const Subject *subject, Notices notices,
                 orbray_error *error) {
    double fill = (settings->floor == FLOOR_SHADOW ? FILL_OVER_SHADOW : FILL) / viewport->height;
    Fitting fitting = {
        *completed,
        settings->up,
        space,
        subject,
        {fill * (viewport->right - viewport->left), fill * (viewport->bottom - viewport->top)}};
    CameraSettings *camera = &fitting.camera;
    Triple middle;
    if (refit || !is_set(camera->position.x)) {
        size_t strays = back_away(&fitting);
        if (strays) {
            notify(notices, "the camera is not fitted to %zu %s far from the rest", strays,
                   subject->has_meshes ? (strays > 1 ? "points" : "point")
                                       : (strays > 1 ? "spheres" : "sphere"));
        }
    } else if (!is_set(camera->look_at.x)) {
        subject_size(subject, &middle);
        camera->look_at = space_leave(space, middle);
    }
    Triple forward = triple_sub(camera->look_at, camera->position);
    if (triple_length(forward) == 0) {
        return fail_at(error, camera->place,
                       "the camera stands on the point that it looks at; give another look_at");
    }
    Axes axes = axes_toward(forward, is_set(camera->up.x) ? camera->up : settings->up);
    if (camera->orthographic && !is_set(camera->height)) {
        fit_height(&fitting, axes);
    }
    double span = (camera->orthographic ? camera->height / space->unit
                                        : 2 * tan(0.5 * camera->fov * RADIANS_PER_DEGREE)) /
                  camera->zoom;
    if (camera->aperture > 0 || camera->dof > 0) {
        fit_lens(&fitting, axes, span, is_set(completed->look_at.x));
    }
    Triple position = space_enter(space, camera->position);
    double aperture = 0.5 * or_else(camera->aperture, 0) / space->unit;
    double focus = aperture > 0 ? fmin(camera->focus / space->unit, SPACE_REACH) : 1;
    if (!(triple_length(position) + span + aperture + aperture / focus < SPACE_REACH)) {
        return fail_at(error, camera->place, "the camera reaches more than %g radii from the scene",
                       SPACE_REACH);
    }
    camera->up = axes.up;
    *completed = *camera;
    float shift =
        settings->shading == SHADING_PHONG ? 0.5f : 0.0f; /* Tachyon aims at the corners of pixels */
    *fitted = (Camera){.position = narrow(position),
                       .frame = {narrow(axes.right), negate(narrow(axes.up)), narrow(axes.forward)},
                       .middle = {0.5f * (float)(viewport->left + viewport->right) - shift,
                                  0.5f * (float)(viewport->top + viewport->bottom) + shift},
                       .pixel_size = (float)(span / viewport->height),
                       .aperture = (float)aperture,
                       .focus = (float)focus,
                       .orthographic = camera->orthographic,
                       .filter = (Filter)settings->render.filter,
                       .width = (uint32_t)viewport->width,
                       .height = (uint32_t)viewport->height};
    return true;
}
