#include "render/shot.h"

#include <stdlib.h>

#include "formats/sky_file.h"
#include "render/annotating.h"
#include "render/loading.h"

static bool load_sky(Shot *shot, orbray_error *error) {
    const EnvironmentSettings *environment = &shot->settings.environment;
    SkyImage image;
    return !environment->file ||
           ((sky_file_read(environment->file, &image, error) || blame_scene(environment->place, error)) &&
            sky_map_attach(&shot->sky_map, &image, error));
}

static Viewport viewport_of(const Figure *figure) {
    return (Viewport){figure->panel_width, figure->panel_height,  figure->subject.left,
                      figure->subject.top, figure->subject.right, figure->subject.bottom};
}

static bool build_stages(Shot *shot, orbray_error *error) {
    Viewport viewport = viewport_of(&shot->figure);
    return stages_build(shot->stages, &shot->plan, &viewport, &shot->sky_map, error);
}

bool shot_aim(Shot *shot, CameraSettings camera, bool refit, orbray_error *error) {
    Figure *figure = &shot->figure;
    figure->width = shot->settings.render.size[0];
    figure->height = shot->settings.render.size[1];
    if (!figure_lay_out(figure, error)) {
        return false;
    }
    Viewport viewport = viewport_of(figure);
    return stages_aim(shot->stages, &shot->plan, camera, refit, &viewport, error) &&
           annotations_measure(shot, true, error);
}

static void announce_choices(const Shot *shot, const orbray_scene *scene, Notices notices) {
    Text flags = {0};
    settings_write_choices(&scene->settings, &shot->settings, &flags);
    if (flags.length) {
        notify(notices, "chose%s", text_chars(&flags));
    }
    text_free(&flags);
}

bool shot_load(Shot *shot, Loaded *loaded, const orbray_scene *scene, const orbray_renderer_options *options,
               orbray_error *error) {
    Notices notices = {options->notice, options->notice_context};
    bool ok = settings_copy(&shot->settings, &scene->settings, error) &&
              (!scene->path || (shot->path = strdup(scene->path)) || fail_memory(error));
    settings_move_places(&shot->settings, shot->path);
    ok = ok && settings_check(&shot->settings, error) && inputs_list(&shot->inputs, &shot->settings, error) &&
         load_sky(shot, error) &&
         layers_load(loaded, &shot->settings, scene, options->threads, notices, error);
    shot->plan =
        (Plan){&shot->settings, loaded->panel_count, loaded->particles, loaded->frame, options->threads,
               notices,         options->keeps_data, .panels = NULL};
    ok = ok && plan_make(&shot->plan, error) && annotations_prepare(shot, loaded, error) &&
         build_stages(shot, error) && annotations_measure(shot, false, error);
    plan_unbind(&shot->plan);
    if (!options->keeps_data) {
        loaded_free(loaded);
    }
    if (ok) {
        announce_choices(shot, scene, notices);
    }
    return ok;
}

void shot_free(Shot *shot) {
    for (size_t i = 0; i < MAX_PANELS; i++) {
        stage_free(&shot->stages[i]);
        text_free(&shot->labels[i]);
    }
    series_free(&shot->inputs);
    plan_free(&shot->plan);
    sky_map_free(&shot->sky_map);
    settings_free(&shot->settings);
    text_free(&shot->caption);
    free(shot->path);
    shot->path = NULL;
}
