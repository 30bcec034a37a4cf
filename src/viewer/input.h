/* The mouse and the keys. Their callbacks only record what the user wants. They never touch the renderer, so
 * they do not wait for it. */
#ifndef ORBRAY_VIEWER_INPUT_H
#define ORBRAY_VIEWER_INPUT_H

#include "viewer/actions.h"
#include "viewer/playback.h"
#include "viewer/window.h"

typedef enum Drag { DRAG_NONE, DRAG_ORBIT, DRAG_PAN, DRAG_TIMELINE } Drag;

typedef struct Pointer {
    Drag drag;
    double x, y;       /* from 0 to 1 across the window */
    double travelled;  /* since the button went down, in heights of the window */
    double clicked_ms; /* the time of the last single click */
} Pointer;

typedef struct Input {
    Window *window;
    Navigation *navigation;
    LiveScene *scene;
    Playback *playback;
    Overlay *overlay;
    Pointer pointer;
    Requests requests;
} Input;

extern const char HELP_TEXT[];

/* Installs the callbacks on the open window. `input` must outlast it. */
void input_attach(Input *input);

#endif
