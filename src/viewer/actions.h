/* What the user can ask for that needs the renderer itself: picking and saving, and colouring by the next
 * column. The requests wait until the worker is free. */
#ifndef ORBRAY_VIEWER_ACTIONS_H
#define ORBRAY_VIEWER_ACTIONS_H

#include "viewer/live_scene.h"
#include "viewer/overlay.h"

typedef struct Requests {
    int clicks;              /* 1 for a click, 2 for a double click, or 0 */
    double click_x, click_y; /* from 0 to 1 across the window */
    bool wants_color, wants_picture, wants_scene;
} Requests;

void actions_pick(Requests *requests, orbray_renderer *renderer, Navigation *navigation, Overlay *overlay);

/* After the last column comes the scene's own colouring again. */
void actions_next_color(Requests *requests, orbray_renderer *renderer, LiveScene *scene);

void actions_save(Requests *requests, orbray_renderer *renderer, const ViewerSetup *setup, Overlay *overlay);

#endif
