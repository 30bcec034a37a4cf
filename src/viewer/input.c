/* The mouse and the keys. */
#include <stdlib.h>
#include <string.h>

#include "base/threads.h"
#include "viewer/orbit.h"
#include "viewer/state.h"

#define DOUBLE_CLICK_MS 400.0
#define CLICK_TRAVEL 0.006 /* of the window's height; more is a drag */

const char HELP_TEXT[] = "Drag\tOrbit\n"
                         "Right or shift drag\tPan\n"
                         "Scroll\tZoom\n"
                         "Click\tShow a particle's columns\n"
                         "Double click\tSet the pivot and focus\n"
                         "f\tFit\n"
                         "x y z, X Y Z\tLook from an axis\n"
                         "p\tPerspective or not\n"
                         "Space\tPlay or pause\n"
                         "← → Home End\tStep; drag the bar to scrub\n"
                         "c\tColour by the next column\n"
                         "[ ]\tRadius\n"
                         "b\tStyle\n"
                         "- +\tExposure\n"
                         "k, then , .\tClip, and slide the plane\n"
                         "s\tSave a PNG\n"
                         "w\tSave the view as a scene\n"
                         "i, h\tStatus line, this help\n"
                         "Escape\tQuit";

int timeline_height(const Viewer *viewer) {
    return viewer->height / 60 + 4;
}

void view_moves(Viewer *viewer) {
    viewer->view_changed = viewer->has_moved = true;
    viewer->moved_ms = clock_ms();
}

static long wanted_frame(const Viewer *viewer) {
    return viewer->edits.frame < 0 ? (long)viewer->frame : viewer->edits.frame;
}

void show_frame(Viewer *viewer, long frame) {
    long count = (long)viewer->frame_count;
    frame = (frame % count + count) % count;
    if (count > 1 && frame != wanted_frame(viewer)) {
        viewer->edits.frame = frame;
        viewer->reload = viewer->reload ? viewer->reload : RELOAD_FRAME;
        viewer->moved_ms = viewer->stepped_ms = clock_ms();
    }
}

static void on_cursor(GLFWwindow *window, double x, double y) {
    Viewer *viewer = glfw.GetWindowUserPointer(window);
    Pointer *pointer = &viewer->pointer;
    int width;
    int height;
    glfw.GetWindowSize(window, &width, &height); /* in the cursor's units, which need not be pixels */
    if (width == 0 || height == 0) {
        return;
    }
    double right = (x - pointer->x * width) / height;
    double down = y / height - pointer->y;
    pointer->x = x / width;
    pointer->y = y / height;
    pointer->travelled += hypot(right, down);
    if (pointer->drag == DRAG_TIMELINE) {
        show_frame(viewer, (long)(fmin(fmax(pointer->x, 0), 0.999999) * (double)viewer->frame_count));
    } else if (pointer->drag != DRAG_NONE && pointer->travelled > CLICK_TRAVEL) {
        (pointer->drag == DRAG_PAN ? orbit_pan : orbit_turn)(&viewer->view, right, down);
        view_moves(viewer);
    }
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers) {
    Viewer *viewer = glfw.GetWindowUserPointer(window);
    Pointer *pointer = &viewer->pointer;
    if (action == GLFW_PRESS) {
        bool on_timeline =
            viewer->frame_count > 1 && (1 - pointer->y) * viewer->height <= timeline_height(viewer);
        pointer->drag = button != GLFW_MOUSE_BUTTON_LEFT || modifiers & GLFW_MOD_SHIFT ? DRAG_PAN
                        : on_timeline                                                  ? DRAG_TIMELINE
                                                                                       : DRAG_ORBIT;
        pointer->travelled = 0;
        if (pointer->drag == DRAG_TIMELINE) {
            viewer->plays = false;
            show_frame(viewer, (long)(pointer->x * (double)viewer->frame_count));
        }
        return;
    }
    if (pointer->drag == DRAG_ORBIT && pointer->travelled <= CLICK_TRAVEL) {
        pointer->clicks = clock_ms() - pointer->clicked_ms < DOUBLE_CLICK_MS ? 2 : 1;
        pointer->clicked_ms = pointer->clicks == 1 ? clock_ms() : 0;
    }
    pointer->drag = DRAG_NONE;
}

static void on_scroll(GLFWwindow *window, double across, double up) {
    (void)across;
    Viewer *viewer = glfw.GetWindowUserPointer(window);
    orbit_zoom(&viewer->view, pow(1.15, up));
    view_moves(viewer);
}

/* An edit, or else the value in the scene that is shown. */
static double current(const Viewer *viewer, double edit, const char *key) {
    char value[64] = "";
    orbray_scene_get(viewer->good, key, value, sizeof value, NULL);
    return isnan(edit) ? strtod(value, NULL) : edit;
}

static void next_style(Viewer *viewer) {
    char style[32] = "";
    orbray_scene_get(viewer->good, "layers.0.style", style, sizeof style, NULL);
    int shown = viewer->edits.style               ? viewer->edits.style
                : strcmp(style, "spacefill") == 0 ? 1
                : strcmp(style, "sticks") == 0    ? 3
                                                  : 2;
    viewer->edits.style = shown % 3 + 1;
    viewer->edits.radius_scale = NAN;
}

/* The plane faces the camera, and passes through the pivot. */
static void switch_clip(Viewer *viewer) {
    Triple normal = orbit_backward(&viewer->view);
    viewer->edits.clips = !viewer->edits.clips;
    memcpy(viewer->edits.clip, normal.at, sizeof normal.at);
    viewer->edits.clip[3] = triple_dot(normal, triple_from(viewer->view.look_at));
}

static bool edits_look(Viewer *viewer, unsigned key) {
    Edits *edits = &viewer->edits;
    if (key == '[' || key == ']') {
        edits->radius_scale =
            current(viewer, edits->radius_scale, "layers.0.radius_scale") * (key == ']' ? 1.25 : 0.8);
    } else if (key == '-' || key == '+' || key == '=') {
        edits->exposure = current(viewer, edits->exposure, "render.exposure") + (key == '-' ? -0.25 : 0.25);
    } else if (key == 'b') {
        next_style(viewer);
    } else if (key == 'k' || ((key == ',' || key == '.') && !edits->clips)) {
        switch_clip(viewer);
    } else if (key == ',' || key == '.') {
        edits->clip[3] += orbit_span(&viewer->view) * (key == '.' ? 0.02 : -0.02);
    } else {
        return false;
    }
    return true;
}

/* By character, so that the keys are the same on every layout. */
static void on_character(GLFWwindow *window, unsigned key) {
    Viewer *viewer = glfw.GetWindowUserPointer(window);
    if (key < 128 && (key | 32) >= 'x' && (key | 32) <= 'z') {
        orbit_look_along(&viewer->view, (int)(key | 32) - 'x', key < 'x');
        view_moves(viewer);
    } else if (key == 'p' || key == 'f') {
        viewer->wants_fit = viewer->wants_fit || key == 'f';
        if (key == 'p') {
            orbit_switch_projection(&viewer->view);
        }
        view_moves(viewer);
    } else if (edits_look(viewer, key)) {
        viewer->reload = RELOAD_LOOK;
        viewer->moved_ms = clock_ms();
    }
    viewer->plays ^= key == ' ' && viewer->frame_count > 1;
    viewer->plays = viewer->plays && key != 's' && key != 'w';
    viewer->shows_help ^= key == 'h' || key == '?';
    viewer->hides_status ^= key == 'i';
    viewer->wants_color |= key == 'c';
    viewer->wants_picture |= key == 's';
    viewer->wants_scene |= key == 'w';
    viewer->message[0] = '\0';
    viewer->needs_drawing = true;
}

static void on_key(GLFWwindow *window, int key, int code, int action, int modifiers) {
    (void)code;
    (void)modifiers;
    Viewer *viewer = glfw.GetWindowUserPointer(window);
    long frame = wanted_frame(viewer);
    if (action == GLFW_RELEASE) {
        return;
    }
    if (key == GLFW_KEY_ESCAPE) {
        glfw.SetWindowShouldClose(window, true);
    } else if (key == GLFW_KEY_LEFT || key == GLFW_KEY_RIGHT || key == GLFW_KEY_HOME || key == GLFW_KEY_END) {
        viewer->plays = false;
        show_frame(viewer, key == GLFW_KEY_HOME  ? 0
                           : key == GLFW_KEY_END ? -1
                                                 : frame + (key == GLFW_KEY_RIGHT ? 1 : -1));
    }
}

static void on_refresh(GLFWwindow *window) {
    ((Viewer *)glfw.GetWindowUserPointer(window))->needs_drawing = true;
}

void input_attach(Viewer *viewer) {
    double x;
    double y;
    glfw.SetWindowUserPointer(viewer->window, viewer);
    glfw.SetCursorPosCallback(viewer->window, on_cursor);
    glfw.SetMouseButtonCallback(viewer->window, on_button);
    glfw.SetScrollCallback(viewer->window, on_scroll);
    glfw.SetCharCallback(viewer->window, on_character);
    glfw.SetKeyCallback(viewer->window, on_key);
    glfw.SetWindowRefreshCallback(viewer->window, on_refresh);
    glfw.GetCursorPos(viewer->window, &x, &y);
    on_cursor(viewer->window, x, y);
}
