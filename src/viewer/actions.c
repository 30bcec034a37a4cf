#include "viewer/actions.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "viewer/orbit.h"

/* Makes the particle the pivot, and focuses on the point of it that was clicked. */
static void center_on(orbray_view *view, const orbray_pick *pick) {
    Triple center = triple_from(pick->center);
    double center_depth = triple_dot(triple_sub(triple_from(view->position), center), orbit_backward(view));
    orbit_center(view, pick->center);
    double distance = triple_length(triple_sub(triple_from(view->position), center));
    view->focus = fmax(distance + pick->distance - center_depth, 0.1 * distance);
}

void actions_pick(Requests *requests, orbray_renderer *renderer, Navigation *navigation, Overlay *overlay) {
    if (!requests->clicks) {
        return;
    }
    orbray_error error;
    orbray_pick pick;
    orbray_stats stats;
    orbray_renderer_stats(renderer, &stats, sizeof stats);
    if (orbray_renderer_pick(renderer, requests->click_x * stats.width, requests->click_y * stats.height,
                             &pick, sizeof pick, &error)) {
        overlay_say_error(overlay, &error);
    } else if (pick.found && requests->clicks == 2) {
        center_on(&navigation->view, &pick);
        navigation_moved(navigation);
    } else if (pick.found) {
        overlay_say(overlay, "%.*s", (int)strlen(pick.text) - 1, pick.text);
    } else {
        overlay_clear_message(overlay);
    }
    requests->clicks = 0;
}

void actions_next_color(Requests *requests, orbray_renderer *renderer, LiveScene *scene) {
    if (!requests->wants_color) {
        return;
    }
    const char *column = orbray_renderer_column(renderer, scene->next_column);
    snprintf(scene->edits.color_by, sizeof scene->edits.color_by, "%s", column ? column : "");
    scene->next_column = column ? scene->next_column + 1 : 0;
    scene->reload = RELOAD_LOOK;
    requests->wants_color = false;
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

static void say_command(Overlay *overlay, const ViewerSetup *setup, const char *scene) {
    Text quoted = {0};
    for (const char *at = scene; *at; at++) {
        text_append(&quoted, *at == '\'' ? "%c\\''" : "%c", *at);
    }
    overlay_say(overlay, "saved the view; render it with: %sorbray '%s%s' -o out.png",
                strcmp(setup->input, "-") == 0 ? "cat DATA | " : "", scene[0] == '-' ? "./" : "",
                text_chars(&quoted));
    text_free(&quoted);
}

static void save(orbray_renderer *renderer, const ViewerSetup *setup, bool as_scene, Overlay *overlay) {
    orbray_stats stats;
    orbray_renderer_stats(renderer, &stats, sizeof stats);
    orbray_error error;
    orbray_image *image = NULL;
    char name[1024];
    if (!claim_name(as_scene ? setup->scene_name : setup->picture_name, as_scene ? "view.yaml" : "view.png",
                    name, sizeof name, &error)) {
        overlay_say_error(overlay, &error);
    } else if (as_scene ? orbray_renderer_save_scene(renderer, name, &error)
                        : orbray_renderer_image(renderer, &image, &error) ||
                              orbray_image_write(image, name, &error)) {
        unlink(name);
        overlay_say_error(overlay, &error);
    } else if (as_scene) {
        say_command(overlay, setup, name);
    } else {
        overlay_say(overlay, "saved %s, with %u samples", name, stats.samples);
    }
    orbray_image_destroy(image);
}

void actions_save(Requests *requests, orbray_renderer *renderer, const ViewerSetup *setup, Overlay *overlay) {
    if (requests->wants_picture) {
        save(renderer, setup, false, overlay);
    }
    if (requests->wants_scene) {
        save(renderer, setup, true, overlay);
    }
    requests->wants_picture = requests->wants_scene = false;
}
