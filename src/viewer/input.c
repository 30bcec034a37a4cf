#include "viewer/input.h"

#include <stdlib.h>
#include <string.h>

#include "viewer/orbit.h"

#define DOUBLE_CLICK_MS 400.0
#define CLICK_TRAVEL 0.006 /* in heights of the window; a pointer that travels farther is dragging */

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

static void go_to_frame(Input *input, long frame) {
    playback_go_to(input->playback, input->scene, input->navigation, frame);
}

static void on_cursor(GLFWwindow *window, double x, double y) {
    Input *input = glfw.GetWindowUserPointer(window);
    Pointer *pointer = &input->pointer;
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
        go_to_frame(input,
                    (long)(fmin(fmax(pointer->x, 0), 0.999999) * (double)input->playback->frame_count));
    } else if (pointer->drag != DRAG_NONE && pointer->travelled > CLICK_TRAVEL) {
        (pointer->drag == DRAG_PAN ? orbit_pan : orbit_turn)(&input->navigation->view, right, down);
        navigation_moved(input->navigation);
    }
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers) {
    Input *input = glfw.GetWindowUserPointer(window);
    Pointer *pointer = &input->pointer;
    if (action == GLFW_PRESS) {
        bool on_timeline = input->playback->frame_count > 1 &&
                           (1 - pointer->y) * input->window->height <= window_timeline_height(input->window);
        pointer->drag = button != GLFW_MOUSE_BUTTON_LEFT || modifiers & GLFW_MOD_SHIFT ? DRAG_PAN
                        : on_timeline                                                  ? DRAG_TIMELINE
                                                                                       : DRAG_ORBIT;
        pointer->travelled = 0;
        if (pointer->drag == DRAG_TIMELINE) {
            input->playback->plays = false;
            go_to_frame(input, (long)(pointer->x * (double)input->playback->frame_count));
        }
        return;
    }
    if (pointer->drag == DRAG_ORBIT && pointer->travelled <= CLICK_TRAVEL) {
        input->requests.click_x = pointer->x;
        input->requests.click_y = pointer->y;
        input->requests.clicks = clock_ms() - pointer->clicked_ms < DOUBLE_CLICK_MS ? 2 : 1;
        pointer->clicked_ms = input->requests.clicks == 1 ? clock_ms() : 0;
    }
    pointer->drag = DRAG_NONE;
}

static void on_scroll(GLFWwindow *window, double across, double up) {
    (void)across;
    Input *input = glfw.GetWindowUserPointer(window);
    orbit_zoom(&input->navigation->view, pow(1.15, up));
    navigation_moved(input->navigation);
}

/* Returns `edit` if it is set, and otherwise the value of the setting in the scene that is shown. */
static double current(const LiveScene *scene, double edit, const char *key) {
    char value[64] = "";
    orbray_scene_get(scene->shown, key, value, sizeof value, NULL);
    return isnan(edit) ? strtod(value, NULL) : edit;
}

static void next_style(LiveScene *scene, const char *style) {
    int shown = scene->edits.style                ? scene->edits.style
                : strcmp(style, "spacefill") == 0 ? 1
                : strcmp(style, "sticks") == 0    ? 3
                                                  : 2;
    scene->edits.style = shown % 3 + 1;
    scene->edits.radius_scale = NAN;
}

/* The plane faces the camera, and passes through the pivot. */
static void switch_clip(Edits *edits, const orbray_view *view) {
    Triple normal = orbit_backward(view);
    edits->clips = !edits->clips;
    memcpy(edits->clip, normal.at, sizeof normal.at);
    edits->clip[3] = triple_dot(normal, triple_from(view->look_at));
}

/* Returns false if the key is not one that changes the look. */
static bool edit_look(LiveScene *scene, const orbray_view *view, unsigned key) {
    Edits *edits = &scene->edits;
    char style[32] = "";
    orbray_scene_get(scene->shown, "layers.0.style", style, sizeof style, NULL);
    if (strcmp(style, "mesh") == 0 && (key == '[' || key == ']' || key == 'b')) {
        return false; /* a mesh has neither radii nor bonds */
    }
    if (key == '[' || key == ']') {
        edits->radius_scale =
            current(scene, edits->radius_scale, "layers.0.radius_scale") * (key == ']' ? 1.25 : 0.8);
    } else if (key == '-' || key == '+' || key == '=') {
        edits->exposure = current(scene, edits->exposure, "render.exposure") + (key == '-' ? -0.25 : 0.25);
    } else if (key == 'b') {
        next_style(scene, style);
    } else if (key == 'k' || ((key == ',' || key == '.') && !edits->clips)) {
        switch_clip(edits, view);
    } else if (key == ',' || key == '.') {
        edits->clip[3] += orbit_span(view) * (key == '.' ? 0.02 : -0.02);
    } else {
        return false;
    }
    return true;
}

/* These keys are read as characters, so that they are the same on every keyboard layout. */
static void on_character(GLFWwindow *window, unsigned key) {
    Input *input = glfw.GetWindowUserPointer(window);
    if (key < 128 && (key | 32) >= 'x' && (key | 32) <= 'z') {
        orbit_look_along(&input->navigation->view, (int)(key | 32) - 'x', key < 'x');
        navigation_moved(input->navigation);
    } else if (key == 'p' || key == 'f') {
        input->navigation->wants_fit = input->navigation->wants_fit || key == 'f';
        if (key == 'p') {
            orbit_switch_projection(&input->navigation->view);
        }
        navigation_moved(input->navigation);
    } else if (edit_look(input->scene, &input->navigation->view, key)) {
        input->scene->reload = RELOAD_LOOK;
        input->navigation->active_ms = clock_ms();
    }
    input->playback->plays ^= key == ' ' && input->playback->frame_count > 1;
    input->playback->plays = input->playback->plays && key != 's' && key != 'w';
    input->overlay->shows_help ^= key == 'h' || key == '?';
    input->overlay->hides_status ^= key == 'i';
    input->requests.wants_color |= key == 'c';
    input->requests.wants_picture |= key == 's';
    input->requests.wants_scene |= key == 'w';
    overlay_clear_message(input->overlay);
}

static void on_key(GLFWwindow *window, int key, int code, int action, int modifiers) {
    (void)code;
    (void)modifiers;
    Input *input = glfw.GetWindowUserPointer(window);
    long frame = playback_wanted_frame(input->playback, input->scene);
    if (action == GLFW_RELEASE) {
        return;
    }
    if (key == GLFW_KEY_ESCAPE) {
        glfw.SetWindowShouldClose(window, true);
    } else if (key == GLFW_KEY_LEFT || key == GLFW_KEY_RIGHT || key == GLFW_KEY_HOME || key == GLFW_KEY_END) {
        input->playback->plays = false;
        go_to_frame(input, key == GLFW_KEY_HOME  ? 0
                           : key == GLFW_KEY_END ? -1
                                                 : frame + (key == GLFW_KEY_RIGHT ? 1 : -1));
    }
}

static void on_refresh(GLFWwindow *window) {
    ((Input *)glfw.GetWindowUserPointer(window))->window->needs_drawing = true;
}

void input_attach(Input *input) {
    double x;
    double y;
    GLFWwindow *window = input->window->handle;
    glfw.SetWindowUserPointer(window, input);
    glfw.SetCursorPosCallback(window, on_cursor);
    glfw.SetMouseButtonCallback(window, on_button);
    glfw.SetScrollCallback(window, on_scroll);
    glfw.SetCharCallback(window, on_character);
    glfw.SetKeyCallback(window, on_key);
    glfw.SetWindowRefreshCallback(window, on_refresh);
    glfw.GetCursorPos(window, &x, &y);
    on_cursor(window, x, y);
}
