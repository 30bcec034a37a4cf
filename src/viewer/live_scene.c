#include "viewer/live_scene.h"

#include <stdio.h>
#include <string.h>

#include "base/threads.h"

#define CHECK_SHARE                                                                                          \
    0.02 /* the most of the time that goes to checking the files, of which there can be many */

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

/* Whether any of the settings in `keys`, which are separated by blanks, differs from its value in `seen`. It
 * then puts the present values there. */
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

/* A setting that is changed in the file overrides what the mouse and the keys did to it. */
static void follow_file_edits(LiveScene *live, Navigation *navigation, const orbray_scene *scene) {
    if (were_edited(scene,
                    "up camera.view camera.position camera.look_at camera.up camera.fov camera.orthographic "
                    "camera.height "
                    "camera.zoom camera.dof camera.aperture camera.focus",
                    live->file_camera)) {
        navigation->has_moved = false;
    }
    if (were_edited(scene,
                    "frame render.exposure layers.0.file layers.0.color layers.0.color_by layers.0.style "
                    "layers.0.radius_scale",
                    live->file_look)) {
        live->edits = NO_EDITS;
    }
}

/* The scene file is read before the stamp can be taken. If the old stamp shows a change in between, the new
 * one is left wrong, so that the scene is opened once more. */
static bool reopen(LiveScene *live, orbray_error *error) {
    if (!live->setup->open_scene(live->setup->context, &live->loading, error)) {
        return false;
    }
    live->is_reopened = true;
    live->loading_stamp = orbray_scene_stamp(live->loading);
    live->loading_stamp += orbray_scene_stamp(live->watched) != live->watched_stamp;
    return true;
}

/* Once the user has moved the camera, a new look keeps the choice of which way is up. */
static bool make_edited_scene(LiveScene *live, Navigation *navigation, orbray_renderer *renderer,
                              orbray_error *error) {
    orbray_scene **scene = &live->loading;
    char up[128] = "auto";
    if (live->reload == RELOAD_FRAME && renderer) {
        return orbray_renderer_scene(renderer, scene, error) == ORBRAY_OK &&
               apply_frame(*scene, &live->edits, error);
    }
    if (!reopen(live, error)) {
        return false;
    }
    follow_file_edits(live, navigation, *scene);
    orbray_scene_get(*scene, "up", up, sizeof up, NULL);
    if (strcmp(up, "auto") == 0 && navigation->has_moved) {
        orbray_scene_get(live->shown, "up", up, sizeof up, NULL);
    }
    return set(*scene, "up", up, error) && apply_look(*scene, &live->edits, error) &&
           apply_frame(*scene, &live->edits, error);
}

static void end_load(LiveScene *live) {
    orbray_scene_destroy(live->is_reopened ? live->watched : live->loading);
    if (live->is_reopened) {
        live->watched = live->loading;
        live->watched_stamp = live->loading_stamp;
    }
    live->loading = NULL;
    live->is_reopened = false;
}

bool live_scene_begin_load(LiveScene *live, Navigation *navigation, orbray_renderer *renderer,
                           orbray_error *error) {
    bool ok = make_edited_scene(live, navigation, renderer, error);
    if (ok) {
        live->loading_edits = live->edits;
    } else {
        live_scene_reject_load(live);
    }
    live->reload = RELOAD_NONE;
    return ok;
}

bool live_scene_accept_load(LiveScene *live, orbray_renderer *renderer, orbray_error *error) {
    end_load(live);
    orbray_scene_destroy(live->shown);
    live->shown_edits = live->loading_edits;
    bool ok = orbray_renderer_scene(renderer, &live->shown, error) == ORBRAY_OK;
    live->shown_stamp = orbray_scene_stamp(live->shown);
    return ok;
}

void live_scene_reject_load(LiveScene *live) {
    end_load(live);
    live->edits = live->shown_edits;
}

bool live_scene_open(LiveScene *live, const ViewerSetup *setup, orbray_renderer *renderer,
                     orbray_error *error) {
    *live = (LiveScene){.setup = setup, .edits = NO_EDITS, .loading_edits = NO_EDITS};
    if (!reopen(live, error) || orbray_renderer_load(renderer, live->loading, error)) {
        return false;
    }
    follow_file_edits(live, &(Navigation){0}, live->loading);
    return live_scene_accept_load(live, renderer, error);
}

void live_scene_close(LiveScene *live) {
    orbray_scene_destroy(live->loading);
    orbray_scene_destroy(live->shown);
    orbray_scene_destroy(live->watched);
}

bool live_scene_has(const LiveScene *live, const char *key, const char *value) {
    char found[32] = "";
    orbray_scene_get(live->shown, key, found, sizeof found, NULL);
    return strcmp(found, value) == 0;
}

bool live_scene_files_changed(LiveScene *live) {
    double started = clock_ms();
    if (started < live->next_check_ms) {
        return false;
    }
    uint64_t before[2] = {live->watched_stamp, live->shown_stamp};
    live->watched_stamp = orbray_scene_stamp(live->watched);
    live->shown_stamp = orbray_scene_stamp(live->shown);
    live->next_check_ms = started + (clock_ms() - started) / CHECK_SHARE;
    return live->watched_stamp != before[0] || live->shown_stamp != before[1];
}
