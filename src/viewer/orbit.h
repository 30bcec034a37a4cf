/* Moving a view about its pivot, which is the point that it looks at. Drags are measured in heights of the
 * window. */
#ifndef ORBRAY_VIEWER_ORBIT_H
#define ORBRAY_VIEWER_ORBIT_H

#include "base/triple.h"
#include "orbray.h"

/* Turns like a trackball: the subject follows the pointer, and no axis is held upright. */
void orbit_turn(orbray_view *view, double right, double down);

void orbit_pan(orbray_view *view, double right, double down);

void orbit_zoom(orbray_view *view, double factor);

/* Slides the view until `point` is its pivot. */
void orbit_center(orbray_view *view, const double point[3]);

/* Looks from the positive side of axis 0, 1 or 2, or from its negative side. */
void orbit_look_along(orbray_view *view, int axis, bool from_negative);

/* Switches between perspective and orthographic. What lies at the pivot keeps its size. */
void orbit_switch_projection(orbray_view *view);

/* The unit vector from the pivot toward the camera. */
Triple orbit_backward(const orbray_view *view);

/* The height that the picture covers at the pivot, in the scene's units. */
double orbit_span(const orbray_view *view);

#endif
