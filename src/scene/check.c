#include "scene/check.h"

#include "base/memory.h"
#include "represent/materials.h"
#include "settings/looks.h"
#include "settings/panels.h"

static bool check_texture(const TextureSettings *texture, MaterialType type, orbray_error *error) {
    bool has_color = is_set(texture->color.x);
    if (!texture->pattern && (has_color || is_set(texture->size) || is_set(texture->rotation))) {
        return fail_at(error, texture->place,
                       "a texture needs a pattern: an image file, checker, noise or marble");
    }
    return !has_color || check_color(texture->color, type, texture->place, error);
}

static bool check_material(const MaterialSettings *material, MaterialType fallback, orbray_error *error) {
    MaterialType type = material_type_or(material, fallback);
    if (is_set(material->roughness) && (type == MATERIAL_DIFFUSE || type == MATERIAL_EMISSIVE)) {
        return fail_at(error, material->place, "roughness applies to glossy, metal and glass only");
    }
    if (is_set(material->ior) && type != MATERIAL_GLOSSY && type != MATERIAL_GLASS) {
        return fail_at(error, material->place, "ior applies to glossy and glass only");
    }
    bool absorbs = is_set(material->attenuation_color.x);
    if ((absorbs && type != MATERIAL_GLASS) || (!absorbs && is_set(material->attenuation_distance))) {
        return fail_at(error, material->place,
                       "attenuation applies to glass only, and needs an attenuation_color");
    }
    if (absorbs && !check_color(material->attenuation_color, type, material->place, error)) {
        return false;
    }
    if (!check_texture(&material->texture, type, error)) {
        return false;
    }
    return !is_set(material->strength) || type == MATERIAL_EMISSIVE ||
           fail_at(error, material->place, "strength applies to an emissive material only");
}

static bool check_objects(const LayerSettings *layer, orbray_error *error) {
    MaterialType type = material_type_or(&layer->material, MATERIAL_GLOSSY);
    for (size_t i = 0; i < layer_object_count(layer); i++) {
        ObjectKind kind;
        const ObjectSettings *object = layer_object(layer, i, &kind);
        if (!object_check(object, kind, layer, error) || !check_material(&object->material, type, error)) {
            return false;
        }
    }
    if (layer_object_count(layer) > layer->spheres.count && layer->style != UNSET &&
        layer->style != STYLE_SPACEFILL) {
        return fail_at(
            error, layer->place,
            "quads, boxes, discs, cylinders and cones take no style; give them a layer of their own");
    }
    for (size_t i = 0; i < layer->copies.count; i++) {
        if (!layer->copies.items[i].of) {
            return fail_at(error, layer->copies.items[i].place, "a copy needs 'of', the name of a group");
        }
    }
    return check_material(&layer->material, type, error);
}

static bool check_layer(const LayerSettings *layer, orbray_error *error) {
    int files = (layer->file != NULL) + (layer->files.count > 0);
    int sources = files + layer_is_inline(layer) + (layer->given_arrays != 0);
    if (sources != 1) {
        return fail_at(
            error, layer->place,
            "a layer needs either a 'file' or 'spheres', or other objects such as 'boxes' or 'copies'");
    }
    if (!files && (layer->format || layer->columns || layer->topology || layer->assembly)) {
        return fail_at(error, layer->place,
                       "format, columns, topology and assembly apply to a layer with a file only");
    }
    if (is_set(layer->color.x) && layer->color_by) {
        return fail_at(error, layer->place, "give a color or color_by, not both");
    }
    if ((layer->material_by != NULL) != (layer->materials.count > 0)) {
        return fail_at(error, layer->place, "materials and material_by go together");
    }
    for (size_t i = 0; i < layer->types.count; i++) {
        const TypeSettings *type = &layer->types.items[i];
        if (!type->name) {
            return fail_at(error, type->place, "a type needs a name");
        }
        if (!check_material(&type->material, material_type_or(&layer->material, MATERIAL_GLOSSY), error)) {
            return false;
        }
    }
    for (size_t i = 0; i < layer->materials.count; i++) {
        if (!check_material(&layer->materials.items[i], material_type_or(&layer->material, MATERIAL_GLOSSY),
                            error)) {
            return false;
        }
    }
    return check_objects(layer, error);
}

bool camera_check(const CameraSettings *camera, orbray_error *error) {
    if (is_set(camera->position.x) && is_set(camera->view[0])) {
        return fail_at(error, camera->place,
                       "give the camera a position or a view, not both; 'auto' clears either");
    }
    if (is_set(camera->dof) && is_set(camera->aperture)) {
        return fail_at(error, camera->place, "give the camera a dof or an aperture, not both");
    }
    if (is_set(camera->focus) && !is_set(camera->dof) && !is_set(camera->aperture)) {
        return fail_at(error, camera->place, "focus needs a dof or an aperture, without which all is sharp");
    }
    if (camera->orthographic == true && is_set(camera->fov)) {
        return fail_at(error, camera->place,
                       "an orthographic camera has a height, not a fov; 'auto' clears it");
    }
    return (camera->orthographic != false && !is_set(camera->fov)) || !is_set(camera->height) ||
           fail_at(error, camera->place, "height applies to an orthographic camera only");
}

static bool check_light(const LightSettings *light, orbray_error *error) {
    static const char *const NAMES[] = {"a sun", "a point light", "a spot light", "an area light"};
    enum { SUN = 1 << LIGHT_SUN, POINT = 1 << LIGHT_POINT, SPOT = 1 << LIGHT_SPOT, AREA = 1 << LIGHT_AREA };
    const struct {
        const char *name;
        bool is_given;
        int needed_by, taken_by;
    } keys[] = {{"direction", is_set(light->direction.x), SUN, SUN},
                {"position", is_set(light->position.x), ~SUN, ~SUN},
                {"look_at", is_set(light->look_at.x), SPOT | AREA, SPOT | AREA},
                {"width", is_set(light->width), AREA, AREA},
                {"height", is_set(light->height), 0, AREA},
                {"angle", is_set(light->angle), 0, SUN | SPOT},
                {"softness", is_set(light->softness), 0, SPOT},
                {"falloff", light->falloff != UNSET, 0, POINT | SPOT},
                {"radius", is_set(light->radius), 0, POINT | SPOT},
                {"attenuation", is_set(light->attenuation.x), 0, POINT | SPOT},
                {"camera space", light->space == LIGHT_WITH_CAMERA, 0, SUN}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i].is_given ? !(keys[i].taken_by >> light->type & 1)
                             : keys[i].needed_by >> light->type & 1) {
            return fail_at(error, light->place, "%s %s %s", NAMES[light->type],
                           keys[i].is_given ? "takes no" : "needs a", keys[i].name);
        }
    }
    return !(triple_length(triple_sub(light->look_at, light->position)) == 0) ||
           fail_at(error, light->place, "the light stands on the point that it looks at");
}

static bool check_medium(const MediumSettings *medium, orbray_error *error) {
    int of_sphere = is_set(medium->center.x) + is_set(medium->radius);
    int of_box = is_set(medium->from.x) + is_set(medium->to.x);
    if (of_sphere + of_box != 2 || of_sphere == 1 || !is_set(medium->density)) {
        return fail_at(
            error, medium->place,
            "a medium needs a density, and either a center and a radius or the corners 'from' and 'to'");
    }
    return check_color(medium->color, MATERIAL_DIFFUSE, medium->place, error);
}

static bool check_surroundings(const Settings *settings, orbray_error *error) {
    const GradientSettings *gradient = &settings->environment.gradient;
    bool has_lower = is_set(gradient->horizon.x) || is_set(gradient->bottom.x);
    if (is_set(gradient->top.x) != has_lower) {
        return fail_at(error, gradient->place, "a gradient needs a top, and a horizon or a bottom");
    }
    if (has_lower && settings->environment.file) {
        return fail_at(error, settings->environment.place,
                       "give the environment a gradient or a file, not both");
    }
    if (settings->environment.rotation != 0 && !settings->environment.file) {
        return fail_at(error, settings->environment.place, "rotation applies to a sky from a file only");
    }
    for (size_t i = 0; i < settings->lights.count; i++) {
        if (!check_light(&settings->lights.items[i], error)) {
            return false;
        }
    }
    for (size_t i = 0; i < settings->media.count; i++) {
        if (!check_medium(&settings->media.items[i], error)) {
            return false;
        }
    }
    const FogSettings *fog = &settings->fog;
    if ((is_set(fog->from) || is_set(fog->to)) && !(fog->from < fog->to)) {
        return fail_at(error, fog->place, "fog needs both 'from' and a greater 'to', or neither");
    }
    for (size_t i = 0; i < settings->planes.count; i++) {
        const MaterialSettings *material = &settings->planes.items[i].material;
        if (material->type == MATERIAL_GLASS) {
            return fail_at(error, material->place, "a plane cannot be glass, since it has no inside");
        }
        const CheckerSettings *checker = &settings->planes.items[i].checker;
        if (material->texture.pattern && (is_set(checker->color.x) || is_set(checker->size))) {
            return fail_at(error, checker->place, "give a plane a checker or a texture, not both");
        }
        if (!check_material(material, MATERIAL_DIFFUSE, error)) {
            return false;
        }
    }
    return true;
}

static bool check_clips(const ClipSettings *clips, size_t count, orbray_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (!is_set(clips[i].normal.x)) {
            return fail_at(error, clips[i].place, "a clip plane needs a normal");
        }
    }
    return true;
}

static bool check_moving_clips(const KeyframeSettings *key, const KeyframeSettings *before,
                               orbray_error *error) {
    if (key->clip.count != before->clip.count) {
        return fail_at(error, key->place, "this keyframe has %zu clip planes, and an earlier one %zu",
                       key->clip.count, before->clip.count);
    }
    for (size_t i = 0; i < key->clip.count; i++) {
        if (triple_dot(triple_unit(key->clip.items[i].normal), triple_unit(before->clip.items[i].normal)) <
            -0.9) {
            return fail_at(error, key->clip.items[i].place,
                           "the plane could turn over either way; add a keyframe half way");
        }
    }
    return true;
}

static bool check_movie(const Settings *settings, orbray_error *error) {
    const MovieSettings *movie = &settings->movie;
    const KeyframeSettings *clipping = NULL;
    for (size_t i = 0; i < movie->keyframes.count; i++) {
        const KeyframeSettings *key = &movie->keyframes.items[i];
        if (!(key->frame > (i ? key[-1].frame : -1))) {
            return fail_at(error, key->place, "a keyframe needs a frame, later than the one before");
        }
        if (!check_clips(key->clip.items, key->clip.count, error) ||
            (key->clip.given && clipping && !check_moving_clips(key, clipping, error))) {
            return false;
        }
        clipping = key->clip.given ? key : clipping;
    }
    if (settings->frames && is_set(settings->frame)) {
        return fail_at(error, settings->place, "give a frame or frames, not both");
    }
    if (settings_shutter(settings) > 0 && render_has_target(&settings->render)) {
        return fail_at(error, movie->place,
                       "motion blur shares out a fixed spp, so quality, noise and time_limit cannot apply");
    }
    return movie->blur_steps == UNSET || is_set(movie->motion_blur) || settings_have_motion(settings) ||
           fail_at(error, movie->place, "blur_steps applies to motion blur only");
}

static bool check_cuts(const Settings *settings, orbray_error *error) {
    size_t planes = settings->clip.count + settings->slab.count;
    for (size_t i = 0; i < settings->movie.keyframes.count; i++) {
        planes += settings->movie.keyframes.items[i].clip.count;
    }
    for (size_t i = 0; i < settings->panels.count; i++) {
        planes += settings->panels.items[i].clip.count + settings->panels.items[i].slab.count;
    }
    if (!check_clips(settings->clip.items, settings->clip.count, error)) {
        return false;
    }
    for (size_t i = 0; i < settings->slab.count; i++) {
        const SlabSettings *slab = &settings->slab.items[i];
        if (!is_set(slab->normal.x) || !(slab->from < slab->to)) {
            return fail_at(error, slab->place,
                           "a slab needs a normal, and a 'from' that is less than its 'to'");
        }
    }
    return settings->cut == UNSET || planes > 0 ||
           fail_at(error, settings->place, "cut applies to a clip plane or a slab, and there is none");
}

static bool check_picture(const Settings *settings, orbray_error *error) {
    const RenderSettings *render = &settings->render;
    const AnnotationSettings *notes = &settings->annotations;
    if (settings->shading == SHADING_PHONG && render->denoise != false &&
        render->denoiser == DENOISER_BUILTIN) {
        return fail_at(error, render->place,
                       "the built-in denoiser does not work with Phong shading; give --no-denoise");
    }
    if (render->spp != UNSET && render_has_target(render)) {
        return fail_at(
            error, render->place,
            "spp is taken exactly, so quality, noise and time_limit cannot apply; 'auto' clears it");
    }
    return !(notes->labels.given || notes->letters == true) || settings->grid[0] != UNSET ||
           settings->panels.count ||
           fail_at(error, notes->place, "%s are for the panels of a grid; for one picture give a caption",
                   notes->labels.given ? "labels" : "letters");
}

/* Unlit shading ignores lights and materials. A scene file may still have them, so that it can be drafted. */
static bool check_shading(const Settings *settings, orbray_error *error) {
    const EnvironmentSettings *sky = &settings->environment;
    bool uses_light =
        settings->background.kind != BACKGROUND_ENVIRONMENT && (sky->file || sky->strength != 1);
    for (size_t i = 0; i < settings->layers.count; i++) {
        const MaterialSettings *material = &settings->layers.items[i].material;
        uses_light =
            uses_light || material->type != UNSET || is_set(material->roughness) || is_set(material->ior);
    }
    return settings->shading == UNSET || settings->shading == SHADING_LIT ||
           settings->shading == SHADING_PHONG || settings->place.file || !uses_light ||
           fail_at(error, settings->place,
                   "ao and flat shading use no sky or materials; choose lit shading for those");
}

static bool check_panels(const Settings *settings, orbray_error *error) {
    const MovieSettings *movie = &settings->movie;
    PanelLayers layers = {0};
    bool ok =
        panel_layers_make(&layers, settings, error) &&
        (!panels_have_cameras(settings) || (movie->turntable == UNSET && movie->keyframes.count == 0) ||
         fail_at(error, movie->place,
                 "a turntable and keyframes move the one camera of all panels, so no panel can change it"));
    for (size_t panel = 0; ok && panel < layers.count; panel++) {
        Settings own = panel_settings(settings, panel);
        own.cut = settings->panels.items[panel].cut;
        ok = camera_check(&own.camera, error) && check_surroundings(&own, error) && check_cuts(&own, error);
        for (size_t i = 0; ok && i < settings->layers.count; i++) {
            ok = check_layer(panel_layer(&layers, settings, panel, i), error);
        }
    }
    panel_layers_free(&layers);
    return ok;
}

bool settings_check(const Settings *given, orbray_error *error) {
    Settings with_lens = *given; /* a focus may count on the look's depth of field */
    const Settings *settings = &with_lens;
    with_lens.camera.dof = look_sets(given, "camera.dof") ? 0 : given->camera.dof;
    for (size_t i = 0; i < settings->layers.count; i++) {
        if (!check_layer(&settings->layers.items[i], error)) {
            return false;
        }
    }
    return camera_check(&settings->camera, error) && check_movie(settings, error) &&
           check_surroundings(settings, error) && check_cuts(settings, error) &&
           check_picture(settings, error) && check_shading(settings, error) && check_panels(settings, error);
}
