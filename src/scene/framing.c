#include "scene/framing.h"

/* The subject spans this much of the picture along its tighter side. */
#define FILL (1 / 1.05)

/* A camera's axes. Looking straight along up, it turns as if tipped there from the front. */
static Axes axes_toward(Triple forward, Triple up) {
    Axes level = axes_around(up);
    forward = triple_unit(forward);
    Triple right = triple_cross(forward, level.up);
    right = triple_length(right) > 1e-9 ? triple_unit(right) : level.right;
    return (Axes){right, forward, triple_cross(right, forward)};
}

static Triple view_forward(const double view[2], Triple up, Triple *picture_up) {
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
} Hull;

static Hull hull_of(const Subject *subject, Axes axes, const Settings *settings) {
    double slope =
        settings->camera.orthographic ? 0 : FILL * tan(0.5 * settings->camera.fov * RADIANS_PER_DEGREE);
    Hull hull = {.slopes = {slope * settings->render.size[0] / settings->render.size[1], slope}};
    Triple directions[6] = {[4] = triple_scale(axes.forward, -1), [5] = axes.forward};
    double extents[6];
    for (int side = 0; side < 4; side++) {
        Triple out = triple_scale(side < 2 ? axes.right : axes.up, side % 2 ? -1 : 1);
        directions[side] = triple_along(out, axes.forward, -hull.slopes[side / 2]);
    }
    subject_extents(subject, directions, 6, extents);
    memcpy(hull.sides, extents, sizeof hull.sides);
    hull.near = -extents[4];
    hull.far = extents[5];
    return hull;
}

/* How much room the subject needs to either side of a camera at `middle`, at depth 0. */
static double hull_half_span(const Hull *hull, int side, double middle) {
    return fmax(hull->sides[side][0] - middle, hull->sides[side][1] + middle);
}

static double hull_height(const Hull *hull, const double middle[2], const Settings *settings) {
    double across = hull_half_span(hull, 0, middle[0]) * settings->render.size[1] / settings->render.size[0];
    return 2 * fmax(across, hull_half_span(hull, 1, middle[1])) / FILL;
}

static Triple point_at(Axes axes, const double middle[2], double depth) {
    return triple_along(triple_along(triple_scale(axes.right, middle[0]), axes.up, middle[1]), axes.forward,
                        depth);
}

static void back_away(Settings *settings, const Space *space, const Subject *subject) {
    CameraSettings *camera = &settings->camera;
    Triple picture_up;
    Triple forward = view_forward(camera->view, settings->up, &picture_up);
    camera->up = is_set(camera->up.x) ? camera->up : picture_up;
    Axes axes = axes_toward(forward, camera->up);
    Hull hull = hull_of(subject, axes, settings);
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
    double depth = hull.near - 4 * hull_height(&hull, middle, settings);
    if (!camera->orthographic) {
        depth = fmin(-hull_half_span(&hull, 0, middle[0]) / hull.slopes[0],
                     -hull_half_span(&hull, 1, middle[1]) / hull.slopes[1]);
    }
    camera->position = space_leave(space, point_at(axes, middle, fmin(depth, aim - 1)));
    camera->view[0] = NAN;
}

static Triple subject_middle(const Subject *subject) {
    Triple directions[6] = {0};
    double extents[6];
    for (int side = 0; side < 6; side++) {
        directions[side].at[side / 2] = side % 2 ? -1 : 1;
    }
    subject_extents(subject, directions, 6, extents);
    return triple_scale(triple(extents[0] - extents[1], extents[2] - extents[3], extents[4] - extents[5]),
                        0.5);
}

bool framing_choose(Settings *settings, const Space *space, const Subject *subject, Notices notices,
                    orbray_error *error) {
    CameraSettings *camera = &settings->camera;
    if (!is_set(camera->position.x)) {
        size_t strays = subject_strays(subject);
        if (strays) {
            notify(notices, "the camera is not fitted to %zu %s far from the rest", strays,
                   strays > 1 ? "spheres" : "sphere");
        }
        back_away(settings, space, subject);
    }
    camera->up = is_set(camera->up.x) ? camera->up : settings->up;
    camera->look_at =
        is_set(camera->look_at.x) ? camera->look_at : space_leave(space, subject_middle(subject));
    Triple forward = triple_sub(camera->look_at, camera->position);
    if (triple_length(forward) == 0) {
        return fail_at(error, camera->place,
                       "the camera stands on the point that it looks at; give another look_at");
    }
    if (camera->orthographic && !is_set(camera->height)) {
        Axes axes = axes_toward(forward, camera->up);
        Hull hull = hull_of(subject, axes, settings);
        Triple position = space_enter(space, camera->position);
        double middle[2] = {triple_dot(position, axes.right), triple_dot(position, axes.up)};
        camera->height = hull_height(&hull, middle, settings) * space->unit;
    }
    return true;
}

bool framing_camera(Camera *camera, const Settings *settings, const Space *space, orbray_error *error) {
    const CameraSettings *given = &settings->camera;
    Triple forward = triple_sub(given->look_at, given->position);
    Triple position = space_enter(space, given->position);
    Axes axes = axes_toward(forward, given->up);
    double span =
        given->orthographic ? given->height / space->unit : 2 * tan(0.5 * given->fov * RADIANS_PER_DEGREE);
    double focus = or_else(given->focus, triple_length(forward)) / space->unit;
    double aperture = 0.5 * given->aperture / space->unit;
    if (!(triple_length(position) + span / given->zoom + aperture + aperture / focus < SPACE_REACH)) {
        return fail_at(error, given->place, "the camera reaches more than %g radii from the spheres",
                       SPACE_REACH);
    }
    *camera = (Camera){.position = narrow(position),
                       .frame = {narrow(axes.right), negate(narrow(axes.up)), narrow(axes.forward)},
                       .pixel_size = (float)(span / given->zoom / settings->render.size[1]),
                       .aperture = (float)aperture,
                       .focus = aperture > 0 ? (float)fmin(focus, SPACE_REACH) : 1.0f,
                       .orthographic = given->orthographic,
                       .filter = (Filter)settings->render.filter,
                       .width = (uint32_t)settings->render.size[0],
                       .height = (uint32_t)settings->render.size[1]};
    return true;
}
