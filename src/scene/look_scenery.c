/* The settings that a ray tracer's scene file stands for. Like any automatic choice, each fills only what the
 * user has left unset. Under Phong shading they are the file's own numbers. Under any other, they are the
 * nearest that suit a scene which also has a sky. */
#include "base/color.h"
#include "base/rounding.h"
#include "scene/look.h"
#include "settings/table.h"

#define LIT_LIGHT 0.7 /* the most that the file's lights add to the sky, all together */
#define LIT_SUN_ANGLE 17.0

static double within(double value, double least, double most) {
    return fmin(fmax(value, least), most);
}

static Triple radiance_of(Triple color) {
    return triple(within(color.x, 0, 1e4), within(color.y, 0, 1e4), within(color.z, 0, 1e4));
}

static void choose_switch(int *setting, int value) {
    *setting = *setting == UNSET ? value : *setting;
}

static void choose_triple(Triple *setting, Triple value) {
    *setting = is_set(setting->x) ? *setting : value;
}

static double fov_of(const SceneryCamera *camera) {
    return within(round_at(2 * atan(camera->span / 2) / RADIANS_PER_DEGREE, 1e-6, round), 1e-3, 179);
}

/* It looks at the depth of the scene's middle, so that it can orbit about that. */
static void choose_camera(CameraSettings *camera, const Scenery *scenery, bool is_placed) {
    const SceneryCamera *given = &scenery->camera;
    if (camera->orthographic == UNSET && !is_set(camera->fov) && !is_set(camera->height)) {
        camera->orthographic = given->is_orthographic;
    }
    if (is_placed) {
        return;
    }
    double depth = scenery_has_extent(scenery)
                       ? triple_dot(triple_sub(scenery_middle(scenery), given->position), given->forward)
                       : 0;
    depth = depth > 1e-6 * triple_length(given->position) ? round_short(depth)
                                                          : fmax(1, 1e-3 * triple_length(given->position));
    camera->position = scenery_vector(scenery, given->position);
    Triple target = scenery_vector(scenery, triple_along(given->position, given->forward, depth));
    for (int axis = 0; axis < 3; axis++) {
        target.at[axis] =
            round_at(target.at[axis], pow(10, floor(log10(depth * fmin(given->span, 1))) - 6), round);
    }
    choose_triple(&camera->look_at, target);
    if (camera->orthographic == true && given->is_orthographic) {
        camera->height = or_else(camera->height, given->span);
    } else if (camera->orthographic == false && !given->is_orthographic) {
        camera->fov = or_else(camera->fov, fov_of(given));
    }
    if (given->aperture > 0 && given->focus > 0 && !is_set(camera->dof) && !is_set(camera->aperture)) {
        camera->aperture = given->aperture;
        camera->focus = or_else(camera->focus, given->focus);
    }
}

/* A sun goes with the camera, as VMD's do. */
static Triple toward_sun(const Scenery *scenery, Triple shine) {
    Triple forward = scenery_vector(scenery, scenery->camera.forward);
    Triple right = triple_unit(triple_cross(forward, scenery_vector(scenery, scenery->camera.up)));
    shine = scenery_vector(scenery, shine);
    return triple(0 - triple_dot(shine, right), 0 - triple_dot(shine, triple_cross(right, forward)),
                  triple_dot(shine, forward));
}

static void copy_light(LightSettings *light, const SceneryLight *given, const Scenery *scenery,
                       bool is_phong) {
    light->color = radiance_of(given->color);
    if (given->is_sun) {
        light->direction = toward_sun(scenery, given->direction);
        light->space = LIGHT_WITH_CAMERA;
        light->angle = LIT_SUN_ANGLE;
        return;
    }
    light->type = given->is_spot ? LIGHT_SPOT : LIGHT_POINT;
    light->position = scenery_vector(scenery, given->position);
    light->falloff = false;
    if (is_phong) {
        light->radius = given->radius;
        light->attenuation = given->attenuation;
    }
    if (given->is_spot) {
        double outer = within(given->outer_angle, 1e-3, 90);
        light->look_at = scenery_vector(
            scenery, triple_along(given->position, given->direction, 1 + triple_length(given->position)));
        light->angle = 2 * outer;
        light->softness = unit_clamp(1 - given->inner_angle / outer);
    }
}

static bool choose_lights(Settings *settings, const Scenery *scenery, bool is_phong, orbray_error *error) {
    if (settings->lights.given || (scenery->light_count == 0 && !is_phong)) {
        return true;
    }
    double total = 0;
    for (size_t i = 0; i < scenery->light_count; i++) {
        total += triple_largest(radiance_of(scenery->lights[i].color));
    }
    settings->lights.given = true;
    for (size_t i = 0; i < scenery->light_count; i++) {
        LightSettings *light =
            list_append(row_named(&SCENE_TABLE, "lights"), (AnyList *)&settings->lights, (Place){0}, error);
        if (!light) {
            return false;
        }
        copy_light(light, &scenery->lights[i], scenery, is_phong);
        light->strength = is_phong || total <= LIT_LIGHT ? 1 : round_short(LIT_LIGHT / total);
    }
    return true;
}

static void choose_background(Settings *settings, const Scenery *scenery, bool is_phong) {
    GradientSettings *gradient = &settings->environment.gradient;
    if (settings->background.kind != UNSET) {
        return;
    }
    if (scenery->has_gradient && is_phong && !is_set(gradient->top.x) && !settings->environment.file) {
        double shift =
            scenery->camera.is_orthographic ? triple_dot(scenery->camera.position, scenery->camera.up) : 0;
        settings->background.kind = BACKGROUND_ENVIRONMENT;
        gradient->top = color_decode(scenery->gradient_top);
        gradient->bottom = color_decode(scenery->background);
        if (!is_set(settings->phong.gradient_range[0])) {
            settings->phong.gradient_range[0] = scenery->gradient_range[0] - shift;
            settings->phong.gradient_range[1] = scenery->gradient_range[1] - shift;
        }
        return;
    }
    settings->background.kind = BACKGROUND_COLOR;
    settings->background.color = color_decode(
        scenery->has_gradient ? triple_scale(triple_along(scenery->background, scenery->gradient_top, 1), 0.5)
                              : scenery->background);
}

/* Only Phong shading has the curves, so elsewhere a straight line stands for one. It begins later, since
 * white fog looks thicker when it is mixed in linear light. */
static void choose_fog(Settings *settings, const SceneryFog *given, bool is_phong) {
    static const double LINES[][2] = {
        [SCENERY_FOG_LINEAR] = {0, 1}, [SCENERY_FOG_EXP] = {0.25, 2.5}, [SCENERY_FOG_EXP2] = {0.5, 1.8}};
    FogSettings *fog = &settings->fog;
    const double *line = LINES[is_phong ? SCENERY_FOG_LINEAR : given->curve];
    double from = fmax(given->start + line[0] * given->length, 0);
    double to = fmin(given->start + line[1] * given->length, 1e30);
    if (!given->is_on || is_set(fog->amount) || is_set(fog->from) || !(from < to)) {
        return;
    }
    *fog = (FogSettings){fog->place, 1, from, to};
    if (is_phong) {
        choose_switch(&settings->phong.fog_curve, (int)given->curve);
        choose_switch(&settings->phong.radial_fog, given->is_radial);
        choose_triple(&settings->phong.fog_color, color_decode(given->color));
    }
}

static void choose_phong(PhongSettings *phong, const SceneryShading *given) {
    choose_switch(&phong->shadows, given->has_shadows);
    choose_switch(&phong->clear_shadows, given->has_clear_shadows);
    choose_switch(&phong->transparency, given->blends ? TRANSPARENCY_BLEND : TRANSPARENCY_ADD);
    choose_switch(&phong->thick_edges, given->has_thick_edges);
    choose_switch(&phong->max_surfaces, given->max_surfaces);
    choose_switch(&phong->depth, given->depth);
    choose_switch(&phong->aa_samples, given->aa_samples);
    choose_switch(&phong->skylight_samples, given->skylight_samples);
    choose_triple(&phong->skylight, radiance_of(given->skylight_samples ? given->skylight : triple(0, 0, 0)));
    phong->light_scale = or_else(phong->light_scale, within(given->light_scale, 0, 1e4));
}

/* Tachyon follows every light, mirror and see-through surface from each of its rays, where a sample here
 * picks one. Its skylight rays are random, and ours are evenly spread, so far fewer do as well. */
static int samples_for(const PhongSettings *phong, const Scenery *scenery, bool has_opacity) {
    for (size_t i = 0; i < scenery->material_count; i++) {
        has_opacity = has_opacity || scenery->materials[i].opacity < 1;
    }
    double least = (phong->shadows ? 32 : 4) * (has_opacity ? 4 + 4 * !phong->shadows : 1);
    double rays = phong->aa_samples + 1.0;
    double for_sky =
        phong->shadows && triple_largest(phong->skylight) > 0 ? pow(rays * phong->skylight_samples, 0.55) : 0;
    return (int)exp2(ceil(log2(within(fmax(fmax(rays, least), for_sky), 1, 1 << 20))));
}

bool look_choose_for_scenery(Settings *settings, const LayerSettings *layer, const Scenery *scenery,
                             orbray_error *error) {
    RenderSettings *render = &settings->render;
    bool is_phong = settings->shading == SHADING_PHONG;
    bool is_placed = is_set(settings->camera.position.x) || is_set(settings->camera.view[0]) || settings->fit;
    if (render->size[0] == UNSET && settings->grid[0] == UNSET && scenery->camera.size[0] > 0) {
        memcpy(render->size, scenery->camera.size, sizeof render->size);
    }
    choose_triple(&settings->up, scenery_vector(scenery, scenery->camera.up));
    choose_camera(&settings->camera, scenery, is_placed);
    choose_background(settings, scenery, is_phong);
    if (!is_placed) {
        choose_fog(settings, &scenery->fog, is_phong);
    }
    if (is_phong) {
        choose_phong(&settings->phong, &scenery->shading);
        choose_switch(&settings->phong.lighting, !scenery->shading.is_flat);
        if (!render_has_target(render)) {
            choose_switch(&render->spp, samples_for(&settings->phong, scenery, layer->material.opacity < 1));
        }
    }
    return choose_lights(settings, scenery, is_phong, error);
}
