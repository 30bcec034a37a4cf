#include "scene/phong_model.h"

#include "base/color.h"
#include "base/memory.h"
#include "scene/lights.h"

static Vec3 coded(Triple color) {
    return narrow(triple(srgb_encode(unit_clamp(color.x)), srgb_encode(unit_clamp(color.y)),
                         srgb_encode(unit_clamp(color.z))));
}

static bool add_lamps(PhongModel *model, const Settings *settings, const Space *space, orbray_error *error) {
    PhongLamp *lamps = array_new(settings->lights.count, sizeof *lamps, error);
    model->lamps = lamps;
    for (size_t i = 0; lamps && i < settings->lights.count; i++) {
        const LightSettings *light = &settings->lights.items[i];
        Triple center = space_enter(space, light->position);
        double radius = or_else(light->radius, 0) / space->unit;
        if (light->type == LIGHT_SUN || !(triple_length(center) + radius < SPACE_REACH)) {
            continue;
        }
        Triple terms = is_set(light->attenuation.x)
                           ? light->attenuation
                           : triple(light->falloff == false, 0, light->falloff != false);
        for (int power = 0; power < 3; power++) {
            terms.at[power] = fmin(fmax(terms.at[power] * pow(space->unit, power), 0), 1e30);
        }
        PhongLamp lamp = {{narrow(center), (float)radius},
                          narrow(triple_scale(light->color, light->strength)),
                          .attenuation = narrow(terms)};
        if (light->type == LIGHT_SPOT) {
            double outer = 0.5 * or_else(light->angle, SPOT_ANGLE) * RADIANS_PER_DEGREE;
            lamp.axis = narrow(triple_unit(triple_sub(light->look_at, light->position)));
            lamp.outer_angle = (float)outer;
            lamp.fade_angle = (float)fmax(outer * or_else(light->softness, SPOT_SOFTNESS), 1e-6);
        }
        lamps[model->lamp_count++] = lamp;
    }
    return lamps != NULL;
}

/* A plain background is the sky here, so that mirrors, fog and see-through surfaces mix it as Tachyon does.
 */
static void recode_sky(World *world, const Settings *settings) {
    Sky *sky = &world->sky;
    const GradientSettings *gradient = &settings->environment.gradient;
    bool is_plain = settings->background.kind == BACKGROUND_COLOR && !settings->background.fades;
    *sky = (Sky){.frame = sky->frame,
                 .graded = sky->graded && !is_plain,
                 .top = coded(widen(sky->top)),
                 .bottom = coded(widen(sky->bottom)),
                 .horizon = coded(is_plain ? settings->background.color : widen(sky->horizon))};
    if (sky->graded && !is_set(gradient->horizon.x)) {
        sky->horizon = blend(sky->top, sky->bottom, 0.5f);
    }
    world->sky_is_background = world->sky_is_background || is_plain;
    bool has_color = is_set(settings->phong.fog_color.x);
    world->phong.fog_color = has_color ? coded(settings->phong.fog_color) : sky->horizon;
    if (world->fog.amount > 0.0f && world->phong.is_fog_radial &&
        has_color) { /* the sky lies behind all of it */
        sky->horizon = world->phong.fog_color;
        sky->graded = false;
    }
}

bool phong_model_add(World *world, const Settings *settings, const Space *space, orbray_error *error) {
    const PhongSettings *given = &settings->phong;
    double unit = settings->camera.orthographic ? space->unit : 1;
    double low = or_else(given->gradient_range[0], -1) / unit;
    double high = (is_set(given->gradient_range[0]) ? given->gradient_range[1] : 1) / unit;
    world->phong = (PhongModel){
        .skylight =
            is_set(given->skylight.x) && given->shadows != false ? narrow(given->skylight) : splat(0.0f),
        .light_scale = (float)or_else(given->light_scale, 1),
        .highlights = given->highlights == UNSET ? HIGHLIGHTS_BLINN : (Highlights)given->highlights,
        .fog_curve = given->fog_curve == UNSET ? FOG_LINEAR : (FogCurve)given->fog_curve,
        .depth = (uint32_t)(given->depth == UNSET ? settings->render.max_bounces + 1 : given->depth),
        .most_surfaces = (uint32_t)(given->max_surfaces == UNSET ? INT32_MAX : given->max_surfaces),
        .gradient_middle = (float)fmin(fmax((low + high) / 2, -SPACE_REACH), SPACE_REACH),
        .gradient_reach = (float)fmin(fmax((high - low) / 2, 1 / SPACE_REACH), SPACE_REACH),
        .shadow_opacity = given->clear_shadows == false ? 1.0f : 0.0f,
        .has_shadows = given->shadows != false,
        .blends = given->transparency != TRANSPARENCY_ADD,
        .thickens_edges = given->thick_edges == true,
        .is_fog_radial = given->radial_fog == true,
        .is_unlit = given->lighting == false};
    recode_sky(world, settings);
    world->least_opacity = 1e-6f;
    world->features = (world->features & FEATURES_PHONG) | FEATURE_PHONG;
    return add_lamps(&world->phong, settings, space, error);
}
