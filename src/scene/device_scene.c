#include "scene/device_scene.h"

#include <stdlib.h>

#include "backend/geometry_arrays.h"
#include "base/memory.h"
#include "base/threads.h"
#include "kernel/convex.h"
#include "kernel/random.h"
#include "scene/lamp_tree.h"
#include "scene/lights.h"
#include "scene/look.h"
#include "scene/panel_cameras.h"
#include "scene/phong_model.h"
#include "scene/surroundings.h"

/* How far ambient occlusion looks, as a share of the subject's size and at least in radii. */
#define OCCLUSION_SHARE 0.15
#define OCCLUSION_RADII 8.0

/* The size of a texture that is given none, as a share of the subject's. */
#define TEXTURE_SHARE 0.25

/* The floor lies this share of the subject's size below a mesh or a body, which may have a level face at its
 * bottom. */
#define FLOOR_GAP 1e-4

bool background_is_dark(const Settings *settings) {
    const EnvironmentSettings *sky = &settings->environment;
    Triple color = settings->background.color;
    if (settings->background.fades) {
        color = triple_scale(triple_along(color, settings->background.corner_color, 1), 0.5);
    } else if (settings->background.kind == BACKGROUND_ENVIRONMENT) {
        double level = is_set(sky->gradient.top.x) ? (double)luminance(narrow(sky->gradient.top)) : 1;
        color = triple_scale(sky->color, level * sky->strength * exp2(settings->render.exposure));
    }
    return settings->background.kind != BACKGROUND_TRANSPARENT && luminance(narrow(color)) < 0.18f;
}

/* Plain noise looks best if it is new in each picture of a movie. What the denoiser leaves is smooth, and
 * would flicker. */
static uint32_t frame_key_of(const Styling *styling) {
    const RenderSettings *render = &styling->settings->render;
    return hash(hash((uint32_t)render->seed + GOLDEN_STEP) +
                (denoises_with(render, DENOISER_BUILTIN) ? 0 : styling->picture));
}

static void set_rendering(World *world, const Styling *styling, const Settings *settings) {
    const RenderSettings *render = &settings->render;
    world->frame_key = frame_key_of(styling);
    world->max_bounces = (uint32_t)render->max_bounces;
    world->roulette = render->roulette;
    world->is_denoised = denoises_with(render, DENOISER_BUILTIN) && settings->shading != SHADING_PHONG;
    /* Extra rays go with the first samples, which see only one instant of a blurred picture. */
    world->has_extra_rays = world->is_denoised && !(settings_shutter(settings) > 0);
    world->exposure = (float)exp2(render->exposure);
    world->clamp = (float)fmin(render->clamp / exp2(render->exposure), (double)FAR_AWAY);
    world->features |= isfinite(render->clamp) ? FEATURE_CLAMP : 0;
    world->sky_is_background = settings->background.kind == BACKGROUND_ENVIRONMENT;
    world->shading = (Shading)settings->shading;
    world->features |= world->shading == SHADING_LIT ? 0 : FEATURE_UNLIT;
    world->outlines_only_meshes = settings->outline.around == OUTLINE_MESHES;
    world->occlusion_reach = (float)styling->occlusion_reach;
    world->features |= world->fog.amount > 0.0f ? FEATURE_FOG : 0;
}

static bool has_bodies(const DeviceScene *device_scenes, const Styling *styling) {
    bool found = false;
    for (size_t i = 0; i < styling->panel_count; i++) {
        found = found || device_scenes[i].landmarks.on_bodies > 0;
    }
    return found;
}

static double depth_of_subject(const DeviceScene *device_scenes, const Styling *styling) {
    Triple down = triple_scale(triple_unit(styling->settings->up), -1);
    double depth = -INFINITY;
    for (size_t i = 0; has_bodies(device_scenes, styling) && i < styling->panel_count; i++) {
        depth = fmax(depth,
                     (double)landmarks_extent(&device_scenes[i].landmarks, &device_scenes[i].world.geometry,
                                              narrow(down), styling->subject.reach_squared));
    }
    if (!isfinite(depth)) {
        subject_extents(&styling->subject, &down, 1, &depth);
    }
    return depth;
}

static void measure_subject(const DeviceScene *device_scenes, Styling *styling) {
    Triple middle;
    if (styling->settings->floor != FLOOR_NONE || styling->settings->panels.count) {
        styling->floor_depth = depth_of_subject(device_scenes, styling);
        if (styling->subject.has_meshes || has_bodies(device_scenes, styling)) {
            styling->floor_depth += FLOOR_GAP * triple_largest(subject_size(&styling->subject, &middle));
        }
    }
    if (settings_have_textures(styling->settings)) {
        styling->texture_size = TEXTURE_SHARE * triple_largest(subject_size(&styling->subject, &middle));
    }
    if (styling->settings->shading == SHADING_AO || styling->settings->panels.count) {
        styling->occlusion_reach =
            fmax(OCCLUSION_SHARE * triple_largest(subject_size(&styling->subject, &middle)), OCCLUSION_RADII);
    }
}

static bool holds_a_lamp(const World *world, Sphere room) {
    const Lamps *lamps = &world->lamps;
    bool found = false;
    for (size_t i = 0; lamps->count && !found && i < 2 * (size_t)lamps->count - 1; i++) {
        Sphere reach = {room.center, room.radius + lamps->nodes[i].bound.radius};
        found = sphere_contains(reach, lamps->nodes[i].bound.center);
    }
    return found;
}

/* Finds a sphere around the camera that lets no light in, and that has no lamp in it. */
static size_t find_shell(void *context, size_t begin, size_t end) {
    const World *world = context;
    const Camera *camera = &world->camera;
    float half_film = camera->orthographic ? 0.5f * camera->pixel_size * (float)camera->height : 0.0f;
    for (size_t i = begin; i < end; i++) {
        Sphere sphere = world->geometry.spheres[i];
        if (sphere.radius > half_film && sphere_contains(sphere, camera->position)) {
            const Material *material = sphere_material(world, (uint32_t)i);
            if (material->type != MATERIAL_GLASS && material->opacity == 1.0f &&
                !holds_a_lamp(world, sphere)) {
                return i;
            }
        }
    }
    return SIZE_MAX;
}

static bool camera_is_shut_in(World *world, int threads) {
    return cuts_keep(world, (Sphere){world->camera.position, 0.0f}) &&
           parallel_find(threads, world->geometry.sphere_count, ROWS_A_PIECE, find_shell, world) != SIZE_MAX;
}

static bool surround(DeviceScene *device_scene, const Styling *styling, const Settings *settings,
                     const Layers *layers, const Sky *sky_map, Materials *materials, orbray_error *error) {
    World *world = &device_scene->world;
    if (!planes_add(world, settings, layers, &styling->space, styling->floor_depth, materials, error) ||
        !area_lights_add(&world->geometry, settings, &styling->space, materials, error) ||
        !media_add(world, settings, &styling->space, error) ||
        !textures_finish(&materials->textures, world, &styling->space, settings->up, styling->texture_size,
                         error)) {
        return false;
    }
    world->features |= world->geometry.quad_count ? FEATURE_TRIANGLES : 0;
    materials_finish(materials, world, styling->threads);
    const Plane *floor = settings->floor == FLOOR_SOLID ? &world->planes[world->plane_count - 1] : NULL;
    if (floor && dot(sub(world->camera.position, floor->point), floor->frame.z) < 0.0f) {
        notify(styling->notices, "the camera is under the floor, which hides the scene");
    }
    sky_add(world, settings, sky_map);
    set_rendering(world, styling, settings);
    bool ok = (world->shading == SHADING_PHONG ? phong_model_add : lamp_tree_build)(world, settings,
                                                                                    &styling->space, error);
    lights_share_samples(world);
    if (ok && !styling->is_following && is_set(settings->camera.position.x) &&
        camera_is_shut_in(world, styling->threads)) {
        notify(styling->notices,
               "the camera is inside a sphere, which hides the scene; give another position");
    }
    return ok;
}

static bool check_clipping(const DeviceScene *device_scenes, const Styling *styling, orbray_error *error) {
    size_t before = 0;
    size_t after = 0;
    bool has_meshes = false;
    for (size_t i = 0; i < styling->panel_count; i++) {
        before += styling->panels[i].sphere_count;
        after += device_scenes[i].counts.spheres + device_scenes[i].landmarks.on_meshes +
                 device_scenes[i].landmarks.on_bodies;
        has_meshes = has_meshes || device_scenes[i].world.geometry.quad_count;
    }
    if (after == 0 && has_meshes && device_scenes->world.cut_count) {
        return fail_at(error, styling->settings->place,
                       "clipping leaves nothing of the scene; it keeps the side where n . p <= D");
    }
    return after > 0 || before == 0 ||
           fail_at(error, styling->settings->place,
                   "clipping leaves none of the %zu spheres; it keeps the side where n . p <= D", before);
}

bool device_scenes_aim(DeviceScene *device_scenes, Styling *styling, CameraSettings camera, bool refit,
                       const Viewport *viewport, orbray_error *error) {
    Camera fitted[MAX_PANELS];
    bool ok = panel_cameras_fit(fitted, styling, camera, refit, viewport, error);
    for (size_t panel = 0; ok && panel < styling->panel_count; panel++) {
        World *world = &device_scenes[panel].world;
        Settings settings = styling_settings(styling, panel);
        world->camera = fitted[panel % styling_kinds(styling)];
        ok = suns_add(world, &settings, error);
        lights_share_samples(world);
    }
    return ok;
}

/* Makes the fitted particles the subject, in place of everything. */
static void take_focus(const DeviceScene *device_scenes, Styling *styling) {
    styling->subject = (Subject){.threads = styling->threads};
    for (size_t i = 0; i < styling->panel_count; i++) {
        subject_add(&styling->subject, device_scenes[i].focus.spheres, device_scenes[i].focus.count,
                    &(Landmarks){.reach = SPACE_REACH});
    }
}

/* What fades depends on the view, so with a fit the view is chosen before the geometry is made. */
static bool find_focus(DeviceScene *device_scenes, Styling *styling, orbray_error *error) {
    size_t first = styling->panel_count;
    for (size_t i = styling->panel_count; i-- > 0;) {
        if (!focus_find(&device_scenes[i].focus, &styling->panels[i], &styling->pockets[i], &styling->space,
                        error)) {
            return false;
        }
        first = device_scenes[i].focus.fitted ? i : first;
    }
    if (styling->is_following) {
        return true;
    }
    if (first == styling->panel_count) {
        return marks_refuse(styling_example(styling), styling->settings, MARK_FITTED, error);
    }
    focus_choose_view(&device_scenes[first].focus, &styling->pockets[first], &styling->space,
                      styling->settings);
    take_focus(device_scenes, styling);
    look_choose_view(styling->settings, styling_example(styling), &styling->subject);
    styling->subject = (Subject){0};
    return true;
}

static bool frame_subject(const DeviceScene *device_scenes, Styling *styling, orbray_error *error) {
    if (!check_clipping(device_scenes, styling, error)) {
        return false;
    }
    styling->subject.threads = styling->threads;
    for (const DeviceScene *device_scene = device_scenes; device_scene < device_scenes + styling->panel_count;
         device_scene++) {
        const Geometry *geometry = &device_scene->world.geometry;
        subject_add(&styling->subject, geometry->spheres, geometry->sphere_count, &device_scene->landmarks);
    }
    look_choose_view(styling->settings, styling_example(styling), &styling->subject);
    measure_subject(device_scenes, styling);
    if (styling->settings->fit) {
        take_focus(device_scenes, styling);
    }
    return true;
}

static bool add_geometry(DeviceScene *device_scene, const Styling *styling, size_t panel,
                         Materials *materials, orbray_error *error) {
    Settings own = styling_settings(styling, panel);
    const Settings *settings = &own;
    double level = background_is_dark(settings) ? 0.6 : 0.04;
    const Focus *focus = &device_scene->focus;
    Fade fade;
    bool fades = settings->fade && focus->fitted;
    if (fades) {
        fade_make(&fade, focus_forward(focus, &styling->space, settings), focus->spheres, focus->fitted,
                  focus->count, styling->pockets[panel].angstrom / styling->space.unit);
    }
    Representation from = {.settings = settings,
                           .layers = &styling->panels[panel],
                           .pocket = &styling->pockets[panel],
                           .fade = fades ? &fade : NULL,
                           .scales = styling_scales(styling, panel),
                           .space = &styling->space,
                           .line_color = triple(level, level, level),
                           .wants_rows = styling->wants_rows || settings->render.passes & PASS_INDEX,
                           .threads = styling->threads,
                           .notices = styling->notices};
    return represent(&from, &device_scene->world, materials, &device_scene->counts, error) &&
           (styling->is_following || landmarks_find(&device_scene->landmarks, &device_scene->world, error));
}

bool device_scenes_build(DeviceScene *device_scenes, Styling *styling, const Viewport *viewport,
                         const Sky *sky_map, TexelStore *texels, orbray_error *error) {
    Materials materials[MAX_DEVICE_SCENES] = {0};
    bool ok = !styling->settings->fit || find_focus(device_scenes, styling, error);
    for (size_t i = 0; ok && i < styling->panel_count; i++) {
        materials[i].space = &styling->space;
        materials[i].textures.store = texels;
        ok = add_geometry(&device_scenes[i], styling, i, &materials[i], error);
    }
    ok = ok && (styling->is_following || frame_subject(device_scenes, styling, error)) &&
         device_scenes_aim(device_scenes, styling, styling->settings->camera, false, viewport, error);
    for (size_t i = 0; i < styling->panel_count; i++) {
        Settings settings = styling_settings(styling, i);
        World *world = &device_scenes[i].world;
        if (ok && !styling->is_following) {
            styling->fogs[i] = fog_choose(&settings, &world->camera, &styling->subject, &styling->space);
        }
        world->fog = styling->fogs[i];
        ok = ok && surround(&device_scenes[i], styling, &settings, &styling->panels[i], sky_map,
                            &materials[i], error);
        materials_free(&materials[i]);
    }
    for (size_t i = 0; ok && i < styling->panel_count; i++) {
        device_scenes[i].world.texels = texel_store_texels(texels);
    }
    return ok;
}

bool device_scenes_borrow(DeviceScene *device_scenes, const DeviceScene *from, Styling *styling,
                          const Viewport *viewport, orbray_error *error) {
    for (size_t i = 0; i < styling->panel_count; i++) {
        device_scenes[i] = from[i];
        device_scenes[i].is_borrowed = true;
        device_scenes[i].world.suns = NULL;
        device_scenes[i].world.frame_key = frame_key_of(styling);
    }
    return device_scenes_aim(device_scenes, styling, styling->settings->camera, false, viewport, error);
}

static void device_scene_free(DeviceScene *device_scene) {
    WorldArray array;
    for (size_t which = 0; world_array(&device_scene->world, which, &array); which++) {
        if (array.owner == OWNER_VIEW || (array.owner == OWNER_SCENE && !device_scene->is_borrowed)) {
            free((void *)array.data);
        }
    }
    if (!device_scene->is_borrowed) {
        geometry_free(&device_scene->world.geometry);
        free(device_scene->landmarks.items);
        free(device_scene->focus.spheres);
    }
    *device_scene = (DeviceScene){0};
}

void device_scenes_free(DeviceScene *device_scenes, const Styling *styling) {
    for (size_t i = 0; i < styling->panel_count; i++) {
        device_scene_free(&device_scenes[i]);
    }
}
