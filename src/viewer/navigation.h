/* The camera as the user has placed it. orbit.h has the ways to move it. */
#ifndef ORBRAY_VIEWER_NAVIGATION_H
#define ORBRAY_VIEWER_NAVIGATION_H

#include "base/threads.h"
#include "orbray.h"

typedef struct Navigation {
    orbray_view view;
    bool is_unsent; /* the renderer has not been given this view yet */
    bool wants_fit;
    bool has_moved;   /* the user has left the scene's own camera, so a reload keeps this view */
    double active_ms; /* when the user last did anything that changes the picture */
} Navigation;

/* Call it after changing the view. */
static inline void navigation_moved(Navigation *navigation) {
    navigation->is_unsent = navigation->has_moved = true;
    navigation->active_ms = clock_ms();
}

#endif
