#include "viewer/orbit.h"

#include <string.h>

#define RADIANS_PER_HEIGHT 4.0 /* how far a drag over the window's height turns the view */

static void put(double values[3], Triple value) {
    memcpy(values, value.at, sizeof value.at);
}

static double distance_of(const orbray_view *view) {
    return triple_length(triple_sub(triple_from(view->position), triple_from(view->look_at)));
}

static void place(orbray_view *view, Triple backward, double distance) {
    put(view->position, triple_along(triple_from(view->look_at), backward, distance));
}

Triple orbit_backward(const orbray_view *view) {
    return triple_unit(triple_sub(triple_from(view->position), triple_from(view->look_at)));
}

double orbit_span(const orbray_view *view) {
    return view->orthographic ? view->span
                              : 2 * distance_of(view) * tan(0.5 * view->fov * RADIANS_PER_DEGREE);
}

static Triple right_of(const orbray_view *view) {
    return triple_unit(triple_cross(triple_from(view->up), orbit_backward(view)));
}

static Triple mixed(Triple a, Triple b, double angle) {
    return triple_along(triple_scale(a, cos(angle)), b, sin(angle));
}

void orbit_turn(orbray_view *view, double right, double down) {
    Triple up = triple_cross(orbit_backward(view), right_of(view));
    Triple backward = mixed(orbit_backward(view), right_of(view), -right * RADIANS_PER_HEIGHT);
    place(view, mixed(backward, up, down * RADIANS_PER_HEIGHT), distance_of(view));
    put(view->up, mixed(up, backward, -down * RADIANS_PER_HEIGHT));
}

void orbit_pan(orbray_view *view, double right, double down) {
    Triple up = triple_cross(orbit_backward(view), right_of(view));
    double span = orbit_span(view);
    orbit_center(view, triple_along(triple_along(triple_from(view->look_at), right_of(view), -right * span),
                                    up, down * span)
                           .at);
}

void orbit_zoom(orbray_view *view, double factor) {
    double distance = distance_of(view);
    view->span /= factor;
    if (!view->orthographic) {
        view->focus = fmax(view->focus + distance / factor - distance, 0.1 * distance / factor);
        place(view, orbit_backward(view), distance / factor);
    }
}

void orbit_center(orbray_view *view, const double point[3]) {
    Triple backward = orbit_backward(view);
    double distance = distance_of(view);
    put(view->look_at, triple_from(point));
    place(view, backward, distance);
}

void orbit_look_along(orbray_view *view, int axis, bool from_negative) {
    Triple backward = triple(0, 0, 0);
    backward.at[axis] = from_negative ? -1 : 1;
    place(view, backward, distance_of(view));
    put(view->up, axis == 2 ? triple(0, 1, 0) : triple(0, 0, 1));
}

void orbit_switch_projection(orbray_view *view) {
    view->span = orbit_span(view);
    view->fov = 2 * atan(0.5 * view->span / distance_of(view)) / RADIANS_PER_DEGREE;
    view->orthographic = !view->orthographic;
}
