/* The cameras of a picture's panels. Most pictures have one for all. */
#ifndef ORBRAY_SCENE_PANEL_CAMERAS_H
#define ORBRAY_SCENE_PANEL_CAMERAS_H

#include "scene/framing.h"
#include "scene/styling.h"

/* Fills `fitted` for each of styling_kinds(), and the styling's cameras. `camera` and `refit` are as for
 * framing_fit. A panel's own camera is fitted once, and then stays where it is. */
bool panel_cameras_fit(Camera fitted[MAX_PANELS], Styling *styling, CameraSettings camera, bool refit,
                       const Viewport *viewport, orbray_error *error);

/* For a picture of a movie, which takes the panels' own cameras from its survey. */
void panel_cameras_follow(Styling *styling, const Styling *survey);

/* The length that a panel spans from top to bottom, at the point that its camera looks at. */
double panel_span(const Styling *styling, size_t panel);

/* Whether a length is as long in each panel, so that one scale bar or key holds for them all. */
bool panels_share_scale(const Styling *styling);

#endif
