#include "render/shot.h"

#include <stdlib.h>

#include "base/digest.h"
#include "formats/sky_file.h"
#include "render/annotating.h"
#include "render/record.h"
#include "scene/check.h"

static bool load_sky(Shot *shot, orbray_error *error) {
    const EnvironmentSettings *environment = &shot->settings.environment;
    SkyImage image;
    return !environment->file ||
           ((sky_file_read(environment->file, &image, error) || blame_scene(environment->place, error)) &&
            sky_map_attach(&shot->sky_map, &image, error));
}

Viewport shot_viewport(const Shot *shot) {
    const Figure *figure = &shot->figure;
    return (Viewport){figure->panel_width, figure->panel_height,  figure->subject.left,
                      figure->subject.top, figure->subject.right, figure->subject.bottom};
}

static bool build_stages(Shot *shot, const Sky *sky_map, orbray_error *error) {
    Viewport viewport = shot_viewport(shot);
    return stages_build(shot->stages, &shot->plan, &viewport, sky_map, error);
}

bool shot_aim(Shot *shot, CameraSettings camera, bool refit, orbray_error *error) {
    Figure *figure = &shot->figure;
    figure->width = shot->settings.render.size[0];
    figure->height = shot->settings.render.size[1];
    if (!figure_lay_out(figure, error)) {
        return false;
    }
    Viewport viewport = shot_viewport(shot);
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

bool shot_open(Shot *shot, Loaded *loaded, const orbray_scene *scene, const orbray_renderer_options *options,
               orbray_error *error) {
    bool ok = settings_copy(&shot->settings, &scene->settings, error) &&
              (!scene->path || (shot->path = strdup(scene->path)) || fail_memory(error));
    settings_move_places(&shot->settings, shot->path);
    return ok && settings_check(&shot->settings, error) && shot_note_inputs(shot, error) &&
           load_sky(shot, error) && layers_open(loaded, scene, options->threads, notices_of(options), error);
}

bool shot_make(Shot *shot, Loaded *loaded, size_t frame_count, const orbray_renderer_options *options,
               orbray_error *error) {
    shot->plan = (Plan){&shot->settings,     frame_count * loaded->panel_count,
                        loaded->particles,   loaded->frame,
                        options->threads,    notices_of(options),
                        options->keeps_data, .panels = NULL};
    bool ok = plan_make(&shot->plan, error) && annotations_prepare(shot, loaded, error) &&
              build_stages(shot, &shot->sky_map, error) && annotations_measure(shot, false, error);
    plan_unbind(&shot->plan);
    if (ok) {
        announce_choices(shot, loaded->scene, shot->plan.notices);
    }
    return ok;
}

bool shot_load(Shot *shot, Loaded *loaded, const orbray_scene *scene, const orbray_renderer_options *options,
               orbray_error *error) {
    int frame = (int)or_else(scene->settings.frame, 0);
    bool ok = shot_open(shot, loaded, scene, options, error) && layers_hold(loaded, &frame, 1, NULL, error) &&
              shot_make(shot, loaded, 1, options, error);
    if (ok) {
        shot_digest(shot);
    }
    return ok;
}

bool shot_follow(Shot *shot, const Shot *survey, const Loaded *loaded, uint32_t picture,
                 orbray_error *error) {
    shot->plan =
        (Plan){&shot->settings,      loaded->panel_count,  loaded->particles, (int)shot->settings.frame,
               survey->plan.threads, survey->plan.notices, .picture = picture};
    shot->figure = survey->figure;
    bool ok = plan_follow(&shot->plan, &survey->plan, error) && annotations_fill_in(shot, loaded, error) &&
              build_stages(shot, &survey->sky_map, error) && annotations_measure(shot, true, error);
    plan_unbind(&shot->plan);
    if (ok) {
        shot_digest(shot);
    }
    return ok;
}

bool shot_borrow(Shot *shot, const Shot *survey, uint32_t picture, orbray_error *error) {
    const Plan *plan = &survey->plan;
    shot->plan =
        (Plan){&shot->settings,      plan->panel_count, NULL, plan->frame, plan->threads, plan->notices,
               .space = plan->space, .picture = picture};
    shot->figure = survey->figure;
    shot->digest = digest_bytes(survey->digest, &picture, sizeof picture, 1);
    Viewport viewport = shot_viewport(shot);
    return stages_borrow(shot->stages, survey->stages, &shot->plan, &viewport, error) &&
           annotations_measure(shot, true, error);
}

void shot_free(Shot *shot) {
    stages_free(shot->stages);
    for (size_t i = 0; i < MAX_PANELS; i++) {
        text_free(&shot->labels[i]);
    }
    free(shot->inputs);
    shot->inputs = NULL;
    shot->input_count = 0;
    plan_free(&shot->plan);
    sky_map_free(&shot->sky_map);
    settings_free(&shot->settings);
    text_free(&shot->caption);
    free(shot->path);
    shot->path = NULL;
}
