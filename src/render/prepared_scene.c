#include "render/prepared_scene.h"

#include <stdlib.h>

#include "base/memory.h"
#include "formats/sky_file.h"
#include "image/font_file.h"
#include "render/annotations.h"
#include "render/idle_settings.h"
#include "render/record.h"
#include "scene/check.h"
#include "scene/panel_cameras.h"
#include "settings/looks.h"

enum { MOST_ANNOUNCED_LAYERS = 8 };

static bool load_sky(PreparedScene *prepared, orbray_error *error) {
    const EnvironmentSettings *environment = &prepared->settings.environment;
    SkyImage image;
    return !environment->file ||
           ((sky_file_read(environment->file, &image, error) || blame_scene(environment->place, error)) &&
            sky_map_attach(&prepared->sky_map, &image, error));
}

static bool load_font(PreparedScene *prepared, orbray_error *error) {
    const AnnotationSettings *notes = &prepared->settings.annotations;
    return !notes->font || (prepared->font = font_file_open(notes->font, error)) ||
           blame_scene(notes->place, error);
}

Viewport prepared_viewport(const PreparedScene *prepared) {
    const Figure *figure = &prepared->figure;
    return (Viewport){figure->panel_width, figure->panel_height,  figure->subject.left,
                      figure->subject.top, figure->subject.right, figure->subject.bottom};
}

static bool build_device_scenes(PreparedScene *prepared, const Sky *sky_map, orbray_error *error) {
    Viewport viewport = prepared_viewport(prepared);
    return device_scenes_build(prepared->device_scenes, &prepared->styling, &viewport, sky_map,
                               &prepared->texels, error);
}

bool prepared_aim(PreparedScene *prepared, CameraSettings camera, bool refit, orbray_error *error) {
    Figure *figure = &prepared->figure;
    figure->width = prepared->settings.render.size[0];
    figure->height = prepared->settings.render.size[1];
    if (!figure_lay_out(figure, error)) {
        return false;
    }
    Viewport viewport = prepared_viewport(prepared);
    return device_scenes_aim(prepared->device_scenes, &prepared->styling, camera, refit, &viewport, error) &&
           annotations_measure(prepared, true, error);
}

static void announce_choices(const PreparedScene *prepared, const SceneData *data, Notices notices) {
    const orbray_scene *scene = data->scene;
    Text flags = {0};
    settings_write_choices(&scene->settings, &prepared->settings, &flags);
    if (flags.length) {
        notify(notices, "chose%s", text_chars(&flags));
    }
    text_free(&flags);
    size_t count = scene->settings.layers.count;
    for (size_t i = 0; count > 1 && i < count && i < MOST_ANNOUNCED_LAYERS; i++) {
        layer_write_choices(&scene->settings.layers.items[i], &prepared->settings.layers.items[i], &flags);
        if (flags.length) {
            notify(notices, "chose for layer %zu:%s", i, text_chars(&flags));
        }
        text_free(&flags);
    }
    for (size_t panel = 0; panel < data->layers.count && panel < MOST_ANNOUNCED_LAYERS; panel++) {
        for (size_t i = 0; i < count && i < MOST_ANNOUNCED_LAYERS; i++) {
            if (panel_layers_differ(&data->layers, i)) {
                layer_write_choices(panel_layer(&data->layers, &scene->settings, panel, i),
                                    prepared->styling.panels[panel].items[i].settings, &flags);
            }
            if (flags.length) {
                notify(notices, "chose for layer %zu of panel %zu:%s", i, panel, text_chars(&flags));
            }
            text_free(&flags);
        }
    }
    if (count > MOST_ANNOUNCED_LAYERS) {
        notify(notices, "--save-scene writes the choices for all %zu layers", count);
    }
}

static void announce_models(const SceneData *data, Notices notices) {
    bool chosen = data->is_movie || data->panel_count > 1 || !isnan(data->scene->settings.frame);
    for (size_t i = 0; !chosen && i < data->layer_count; i++) {
        if (data->particles[i] && data->particles[i]->has_more_models) {
            notify(notices, "only the first of several models is drawn; --frame N chooses another, and "
                            "--overlay all shows them together");
            return;
        }
    }
}

static void announce_no_trails(const SceneData *data, Notices notices) {
    for (size_t i = 0; !data->is_movie && !data->has_own_frames && data->frame == 0 && i < data->layer_count;
         i++) {
        const LayerSettings *layer = &data->scene->settings.layers.items[i];
        if (layer->trails > 0 && !layer->overlay) {
            notify(notices, "the first frame has no trails; --frame -1 shows the last");
            return;
        }
    }
}

/* Such a background is allowed, since it has a use in an EXR file. More often it is a mistake. */
static void announce_bright_background(const Background *background, Notices notices) {
    if (background->kind == BACKGROUND_COLOR &&
        fmax(triple_largest(background->color),
             background->fades ? triple_largest(background->corner_color) : 0) > 1) {
        notify(notices, "the background is brighter than white, which is 1; for 0 to 255, write \"#rrggbb\"");
    }
}

static bool note_images(PreparedScene *prepared, const SceneData *data, orbray_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < prepared->styling.panel_count * data->layer_count; i++) {
        ok = !data->particles[i] ||
             input_files_add_images(&prepared->inputs, &data->particles[i]->mesh, error);
    }
    return ok;
}

static bool note_first_spheres(PreparedScene *prepared, orbray_error *error) {
    const Layers *layers = prepared->styling.panels;
    free(prepared->first_spheres);
    prepared->first_spheres = array_new(layers->count, sizeof(size_t), error);
    for (size_t i = 0; prepared->first_spheres && i < layers->count; i++) {
        prepared->first_spheres[i] = layers->items[i].first;
    }
    return prepared->first_spheres != NULL;
}

bool prepared_open(PreparedScene *prepared, SceneData *data, const orbray_scene *scene,
                   const orbray_renderer_options *options, orbray_error *error) {
    bool ok = settings_copy(&prepared->settings, &scene->settings, error) &&
              (!scene->path || (prepared->path = strdup(scene->path)) || fail_memory(error)) &&
              given_list_copy(&prepared->arrays, &scene->arrays, false, error);
    settings_move_places(&prepared->settings, prepared->path);
    panels_choose_grid(&prepared->settings);
    return ok && settings_check(&prepared->settings, error) && look_apply(&prepared->settings, error) &&
           input_files_find(&prepared->inputs, &prepared->settings, error) && load_sky(prepared, error) &&
           load_font(prepared, error) &&
           scene_data_open(data, scene, options->threads, notices_of(options), error);
}

bool prepared_make(PreparedScene *prepared, SceneData *data, size_t frame_count,
                   const orbray_renderer_options *options, orbray_error *error) {
    size_t each = data->panel_count * data->layer_count;
    bool plays =
        frame_count > 1 && memcmp(data->particles, data->particles + each, each * sizeof(void *)) != 0;
    prepared->styling = (Styling){&prepared->settings, frame_count * data->panel_count,
                                  data->particles,     data->frame,
                                  options->threads,    notices_of(options),
                                  options->keeps_data, .is_in_motion = plays || data->is_pushed};
    bool ok = note_images(prepared, data, error) && styling_make(&prepared->styling, error) &&
              annotations_prepare(prepared, data, error) &&
              build_device_scenes(prepared, &prepared->sky_map, error) &&
              annotations_measure(prepared, false, error) && note_first_spheres(prepared, error);
    if (ok) {
        announce_models(data, prepared->styling.notices);
        announce_no_trails(data, prepared->styling.notices);
        announce_bright_background(&prepared->settings.background, prepared->styling.notices);
        announce_choices(prepared, data, prepared->styling.notices);
        idle_settings_announce(prepared, &data->scene->settings);
    }
    styling_unbind(&prepared->styling);
    return ok;
}

bool prepared_load(PreparedScene *prepared, SceneData *data, const orbray_scene *scene,
                   const orbray_renderer_options *options, orbray_error *error) {
    int frame = (int)or_else(scene->settings.frame, 0);
    bool ok = prepared_open(prepared, data, scene, options, error) &&
              scene_data_hold(data, &frame, 1, NULL, error) &&
              prepared_make(prepared, data, 1, options, error);
    if (ok) {
        prepared_digest(prepared);
    }
    return ok;
}

bool prepared_follow(PreparedScene *prepared, const PreparedScene *survey, const SceneData *data,
                     uint32_t picture, orbray_error *error) {
    prepared->styling = (Styling){
        &prepared->settings,     data->panel_count,       data->particles,   (int)prepared->settings.frame,
        survey->styling.threads, survey->styling.notices, .picture = picture};
    prepared->figure = survey->figure;
    prepared->sample = survey->sample;
    panel_cameras_follow(&prepared->styling, &survey->styling);
    memcpy(prepared->keyed_arrows, survey->keyed_arrows, sizeof prepared->keyed_arrows);
    prepared->texels.survey = &survey->texels;
    bool ok = styling_follow(&prepared->styling, &survey->styling, error) &&
              annotations_fill_in(prepared, survey, data, error) &&
              build_device_scenes(prepared, &survey->sky_map, error) &&
              annotations_measure(prepared, true, error);
    styling_unbind(&prepared->styling);
    if (ok) {
        prepared_digest(prepared);
    }
    return ok;
}

bool prepared_borrow(PreparedScene *prepared, const PreparedScene *survey, uint32_t picture,
                     orbray_error *error) {
    const Styling *styling = &survey->styling;
    prepared->styling = (Styling){&prepared->settings,     styling->panel_count, NULL,
                                  styling->frame,          styling->threads,     styling->notices,
                                  .space = styling->space, .picture = picture};
    prepared->figure = survey->figure;
    prepared->sample = survey->sample;
    panel_cameras_follow(&prepared->styling, &survey->styling);
    memcpy(prepared->keyed_arrows, survey->keyed_arrows, sizeof prepared->keyed_arrows);
    prepared->digest = survey->digest;
    Viewport viewport = prepared_viewport(prepared);
    return tagging_borrow(&prepared->tagging, &survey->tagging, error) &&
           device_scenes_borrow(prepared->device_scenes, survey->device_scenes, &prepared->styling, &viewport,
                                error) &&
           annotations_measure(prepared, true, error);
}

void prepared_free(PreparedScene *prepared) {
    device_scenes_free(prepared->device_scenes, &prepared->styling);
    for (size_t i = 0; i < MAX_PANELS; i++) {
        text_free(&prepared->labels[i]);
    }
    input_files_free(&prepared->inputs);
    given_list_free(&prepared->arrays);
    styling_free(&prepared->styling);
    sky_map_free(&prepared->sky_map);
    texel_store_free(&prepared->texels);
    font_file_close(prepared->font);
    prepared->font = NULL;
    settings_free(&prepared->settings);
    tagging_free(&prepared->tagging);
    text_free(&prepared->caption);
    free(prepared->path);
    prepared->path = NULL;
    free(prepared->first_spheres);
    prepared->first_spheres = NULL;
    prepared->has_only_sample = false;
}
