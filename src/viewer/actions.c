/* What the viewer does with the renderer between jobs: picking, saving, and making the next scene. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "viewer/orbit.h"
#include "viewer/state.h"

void viewer_say(Viewer *viewer, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(viewer->message, sizeof viewer->message, format, values);
    va_end(values);
    notify(notices_of(&viewer->setup->renderer), "%s", viewer->message);
    viewer->needs_drawing = true;
}

void viewer_complain(Viewer *viewer, const orbray_error *error) {
    char text[sizeof *error + 64];
    viewer_say(viewer, "%s", orbray_error_format(error, text, sizeof text));
}

static bool set(orbray_scene *scene, const char *key, const char *value, orbray_error *error) {
    return orbray_scene_set(scene, key, value, error) == ORBRAY_OK;
}

static bool set_numbers(orbray_scene *scene, const char *key, const double *numbers, int count,
                        orbray_error *error) {
    char text[160] = "";
    for (int i = 0; i < count; i++) {
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%.10g", i ? "," : "", numbers[i]);
    }
    return isnan(numbers[0]) || set(scene, key, text, error);
}

static bool apply_frame(orbray_scene *scene, const Edits *edits, orbray_error *error) {
    return edits->frame < 0 || set_numbers(scene, "frame", &(double){(double)edits->frame}, 1, error);
}

static bool apply_look(orbray_scene *scene, const Edits *edits, orbray_error *error) {
    static const char *const styles[] = {NULL, "spacefill", "ball-and-stick", "sticks"};
    return (!edits->color_by[0] ||
            (set(scene, "layers.0", "{colormap: auto, range: auto, log: auto}", error) &&
             set(scene, "annotations", "{colorbar: auto, legend: auto}", error) &&
             set(scene, "layers.0.color_by", edits->color_by, error) &&
             set(scene, "layers.0.color_label", edits->color_by, error))) &&
           (!edits->style ||
            (set(scene, "layers.0", "{radius_scale: auto, bond_radius: auto}", error) &&
             (edits->style > 1 || set(scene, "layers.0", "{bonds: auto, bond_cutoff: auto}", error)) &&
             set(scene, "layers.0.style", styles[edits->style], error))) &&
           set_numbers(scene, "layers.0.radius_scale", &edits->radius_scale, 1, error) &&
           set_numbers(scene, "render.exposure", &edits->exposure, 1, error) &&
           (!edits->clips || set_numbers(scene, "clip.+", edits->clip, 4, error));
}

/* Whether any of the blank-separated keys differs from when `seen` was last written. */
static bool were_edited(const orbray_scene *scene, const char *keys, char seen[1024]) {
    char values[1024] = "";
    for (; *keys; keys += strspn(keys, " ")) {
        char key[64];
        snprintf(key, sizeof key, "%.*s", (int)strcspn(keys, " "), keys);
        keys += strlen(key);
        orbray_scene_get(scene, key, values + strlen(values), sizeof values - strlen(values), NULL);
    }
    bool differ = strcmp(values, seen) != 0;
    memcpy(seen, values, sizeof values);
    return differ;
}

/* What is changed in the file wins over the mouse and the keys. */
void follow_file_edits(Viewer *viewer, const orbray_scene *scene) {
    if (were_edited(scene,
                    "up camera.view camera.position camera.look_at camera.up camera.fov camera.orthographic "
                    "camera.height "
                    "camera.zoom camera.dof camera.aperture camera.focus",
                    viewer->given_camera)) {
        viewer->has_moved = false;
    }
    if (were_edited(scene,
                    "frame render.exposure layers.0.file layers.0.color layers.0.color_by layers.0.style "
                    "layers.0.radius_scale",
                    viewer->given_look)) {
        viewer->edits = NO_EDITS;
    }
}

/* Another frame keeps every choice of this one. Another look chooses anew, but for which way is up. */
bool scene_with_edits(Viewer *viewer, orbray_scene **scene, orbray_error *error) {
    char up[128] = "auto";
    if (viewer->reload == RELOAD_FRAME && !viewer->is_stale) {
        return orbray_renderer_scene(viewer->worker.renderer, scene, error) == ORBRAY_OK &&
               apply_frame(*scene, &viewer->edits, error);
    }
    if (!viewer->setup->open_scene(viewer->setup->context, scene, error)) {
        return false;
    }
    follow_file_edits(viewer, *scene);
    orbray_scene_get(*scene, "up", up, sizeof up, NULL);
    if (strcmp(up, "auto") == 0 && viewer->has_moved) {
        orbray_scene_get(viewer->good, "up", up, sizeof up, NULL);
    }
    return set(*scene, "up", up, error) && apply_look(*scene, &viewer->edits, error) &&
           apply_frame(*scene, &viewer->edits, error);
}

static void answer_click(Viewer *viewer) {
    orbray_error error;
    orbray_pick pick;
    const Pointer *pointer = &viewer->pointer;
    if (orbray_renderer_pick(viewer->worker.renderer, pointer->x * viewer->stats.width,
                             pointer->y * viewer->stats.height, &pick, sizeof pick, &error)) {
        viewer_complain(viewer, &error);
    } else if (pick.found && pointer->clicks == 2) {
        const double *from = viewer->view.position;
        Triple to_center =
            triple(pick.center[0] - from[0], pick.center[1] - from[1], pick.center[2] - from[2]);
        double center_depth = -triple_dot(to_center, orbit_backward(&viewer->view));
        orbit_center(&viewer->view, pick.center);
        double distance =
            hypot(hypot(from[0] - pick.center[0], from[1] - pick.center[1]), from[2] - pick.center[2]);
        viewer->view.focus = fmax(distance + pick.distance - center_depth, 0.1 * distance);
        view_moves(viewer);
    } else if (pick.found) {
        viewer_say(viewer, "%.*s", (int)strlen(pick.text) - 1, pick.text);
    } else {
        viewer->message[0] = '\0';
        viewer->needs_drawing = true;
    }
}

/* After the last column comes the scene's own colouring. */
static void next_color(Viewer *viewer) {
    const char *column = orbray_renderer_column(viewer->worker.renderer, viewer->next_column);
    snprintf(viewer->edits.color_by, sizeof viewer->edits.color_by, "%s", column ? column : "");
    viewer->next_column = column ? viewer->next_column + 1 : 0;
    viewer->reload = RELOAD_LOOK;
}

/* Takes the first of NAME.END, NAME-2.END and so on that does not exist, by creating it. */
static bool claim_name(const char *given, const char *fallback, char *name, size_t capacity,
                       orbray_error *error) {
    const char *model = given ? given : fallback;
    const char *ending = strrchr(model, '.') ? strrchr(model, '.') : strchr(model, '\0');
    for (int number = 1;; number++) {
        snprintf(name, capacity, "%.*s%s%.0d%s", (int)(ending - model), model, number > 1 ? "-" : "",
                 number > 1 ? number : 0, ending);
        int descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0) {
            close(descriptor);
            return true;
        }
        if (errno != EEXIST) {
            return fail_system(error, name, "cannot write");
        }
    }
}

static void say_command(Viewer *viewer, const char *scene) {
    Text quoted = {0};
    for (const char *at = scene; *at; at++) {
        text_append(&quoted, *at == '\'' ? "%c\\''" : "%c", *at);
    }
    viewer_say(viewer, "saved the view; render it with: %sorbray '%s%s' -o out.png",
               strcmp(viewer->setup->input, "-") == 0 ? "cat DATA | " : "", scene[0] == '-' ? "./" : "",
               text_chars(&quoted));
    text_free(&quoted);
}

static void save(Viewer *viewer, bool as_scene) {
    orbray_renderer *renderer = viewer->worker.renderer;
    orbray_error error;
    orbray_image *image = NULL;
    char name[1024];
    if (!claim_name(as_scene ? viewer->setup->scene_name : viewer->setup->picture_name,
                    as_scene ? "view.yaml" : "view.png", name, sizeof name, &error)) {
        viewer_complain(viewer, &error);
    } else if (as_scene ? orbray_renderer_save_scene(renderer, name, &error)
                        : orbray_renderer_image(renderer, &image, &error) ||
                              orbray_image_write(image, name, &error)) {
        unlink(name);
        viewer_complain(viewer, &error);
    } else if (as_scene) {
        say_command(viewer, name);
    } else {
        viewer_say(viewer, "saved %s, with %u samples", name, viewer->stats.samples);
    }
    orbray_image_destroy(image);
}

/* Saving waits for the picture to be of the present view, and of the window's size. */
void actions_answer(Viewer *viewer) {
    bool is_current =
        !viewer->is_reduced && !viewer->view_changed && !viewer->reload && !viewer->is_interrupted;
    if (viewer->pointer.clicks) {
        answer_click(viewer);
        viewer->pointer.clicks = 0;
    }
    if (viewer->wants_color) {
        next_color(viewer);
        viewer->wants_color = false;
    }
    if (viewer->wants_picture && is_current) {
        save(viewer, false);
        viewer->wants_picture = false;
    }
    if (viewer->wants_scene && is_current) {
        save(viewer, true);
        viewer->wants_scene = false;
    }
}
