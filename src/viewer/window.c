#include "viewer/window.h"

#include <math.h>

bool window_open(Window *window, const orbray_view *view, bool tries_interop, orbray_error *error) {
    int room[2] = {(int)view->width, (int)view->height};
    if (glfw.GetPrimaryMonitor()) {
        glfw.GetMonitorWorkarea(glfw.GetPrimaryMonitor(), NULL, NULL, &room[0], &room[1]);
    }
    double share = fmin(room[0] / (double)view->width, room[1] / (double)view->height);
    share = share < 1 ? 0.9 * share : 1;
    glfw.WindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfw.WindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfw.WindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfw.WindowHint(GLFW_DEPTH_BITS, 0);
    glfw.WindowHint(GLFW_STENCIL_BITS, 0);
    window->handle = glfw.CreateWindow((int)ceil(share * view->width), (int)ceil(share * view->height),
                                       "orbray (rendering)", NULL, NULL);
    if (!window->handle) {
        return glfw_refuse("open a window", error);
    }
    glfw.MakeContextCurrent(window->handle);
    glfw.SwapInterval(1);
    return gl_load(error) && screen_open(&window->screen, tries_interop, error);
}

bool window_measure(Window *window, bool *was_resized) {
    int width;
    int height;
    glfw.GetFramebufferSize(window->handle, &width, &height);
    bool is_visible = width > 0 && height > 0 && !glfw.GetWindowAttrib(window->handle, GLFW_ICONIFIED);
    *was_resized = is_visible && (width != window->width || height != window->height);
    if (*was_resized) {
        window->width = width;
        window->height = height;
        window->needs_drawing = true;
    }
    return is_visible;
}

int window_timeline_height(const Window *window) {
    return window->height / 60 + 4;
}

bool window_draw(Window *window, const char *const texts[BOX_COUNT], double played, orbray_error *error) {
    float scale;
    glfw.GetWindowContentScale(window->handle, &scale, NULL);
    bool ok = true;
    for (BoxName box = 0; ok && box < BOX_COUNT; box++) {
        ok = screen_set_text(&window->screen, box, texts[box], 14 * fmax((double)scale, 1), error);
    }
    screen_draw(&window->screen, window->width, window->height, played, window_timeline_height(window));
    glfw.SwapBuffers(window->handle);
    window->needs_drawing = false;
    return ok;
}
