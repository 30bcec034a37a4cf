#include "render/shot.h"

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

static bool build_stages(Shot *shot, orbray_error *error) {
    const Figure *figure = &shot->figure;
    Viewport viewport = {figure->panel_width, figure->panel_height,  figure->subject.left,
                         figure->subject.top, figure->subject.right, figure->subject.bottom};
    return stages_build(shot->stages, &shot->plan, &viewport, &shot->sky_map, error);
}

static void announce_choices(const Shot *shot, const orbray_scene *scene, Notices notices) {
    Text flags = {0};
    settings_write_choices(&scene->settings, &shot->settings, &flags);
    if (flags.length) {
        notify(notices, "chose%s", text_chars(&flags));
    }
    text_free(&flags);
}

bool shot_load(Shot *shot, const orbray_scene *scene, int threads, Notices notices, orbray_error *error) {
    Loaded loaded = {0};
    bool ok = settings_copy(&shot->settings, &scene->settings, error) &&
              settings_check(&shot->settings, error) && inputs_list(&shot->inputs, &shot->settings, error) &&
              load_sky(shot, error) && layers_load(&loaded, &shot->settings, scene, threads, notices, error);
    shot->plan = (Plan){&shot->settings, loaded.panel_count, loaded.particles, loaded.frame, threads,
                        notices,         .panels = NULL};
    ok = ok && plan_make(&shot->plan, error) && annotations_prepare(shot, &loaded, error) &&
         build_stages(shot, error) && annotations_measure(shot, error);
    plan_unbind(&shot->plan);
    loaded_free(&loaded);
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
}
