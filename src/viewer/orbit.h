/* Moving a view about its pivot, which is the point that it looks at. Drags are in heights of the window. */
#ifndef ORBRAY_VIEWER_ORBIT_H
#define ORBRAY_VIEWER_ORBIT_H

#include "base/triple.h"
#include "orbray.h"

/* As a trackball: the subject follows the pointer, with no axis held upright. */
void orbit_turn(orbray_view *view, double right, double down);

void orbit_pan(orbray_view *view, double right, double down);

void orbit_zoom(orbray_view *view, double factor);

/* Slides the view until `point` is its pivot. */
void orbit_center(orbray_view *view, const double point[3]);

/* From the positive side of axis 0, 1 or 2, or from the negative. */
void orbit_look_along(orbray_view *view, int axis, bool from_negative);

/* Keeps the size of what lies at the pivot. */
void orbit_switch_projection(orbray_view *view);

/* Toward the camera, of unit length. */
Triple orbit_backward(const orbray_view *view);

/* The height of the picture at the pivot. */
double orbit_span(const orbray_view *view);

#endif
