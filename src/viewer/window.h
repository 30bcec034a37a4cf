/* The GLFW window and its OpenGL context. */
#ifndef ORBRAY_VIEWER_WINDOW_H
#define ORBRAY_VIEWER_WINDOW_H

#include "viewer/screen.h"

/* It starts zeroed. */
typedef struct Window {
    GLFWwindow *handle;
    Screen screen;
    int width, height; /* in pixels */
    bool needs_drawing;
} Window;

/* Opens a window of the view's size, or a smaller one of that shape if the monitor has no room for it. */
bool window_open(Window *window, const orbray_view *view, bool tries_interop, orbray_error *error);

/* Updates the size. It returns false while there is nothing to draw on, as when the window is minimised. */
bool window_measure(Window *window, bool *was_resized);

/* `played` is how far along the timeline is, from 0 to 1, or negative to hide it. */
bool window_draw(Window *window, const char *const texts[BOX_COUNT], double played, orbray_error *error);

/* The height in pixels of the timeline, which lies along the bottom edge. */
int window_timeline_height(const Window *window);

#endif
