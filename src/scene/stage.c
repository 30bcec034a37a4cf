#include "scene/stage.h"

#include <stdlib.h>

#include "base/memory.h"
#include "kernel/random.h"
#include "scene/items.h"
#include "scene/lamp_tree.h"
#include "scene/look.h"
#include "scene/surroundings.h"

/* How far ambient occlusion looks, as a share of the subject's size and at least in radii. */
#define OCCLUSION_SHARE 0.15
#define OCCLUSION_RADII 8.0

bool background_is_dark(const Settings *settings) {
    const EnvironmentSettings *sky = &settings->environment;
    Triple color = settings->background.color;
    if (settings->background.kind == BACKGROUND_ENVIRONMENT) {
        double level = is_set(sky->gradient.top.x) ? (double)luminance(narrow(sky->gradient.top)) : 1;
        color = triple_scale(sky->color, level * sky->strength * exp2(settings->render.exposure));
    }
    return settings->background.kind != BACKGROUND_TRANSPARENT && luminance(narrow(color)) < 0.18f;
}

static uint32_t frame_key_of(const Plan *plan) {
    return hash(hash((uint32_t)plan->settings->render.seed + GOLDEN_STEP) + plan->picture);
}

static void set_rendering(World *world, const Plan *plan) {
    const Settings *settings = plan->settings;
    const RenderSettings *render = &settings->render;
    world->frame_key = frame_key_of(plan);
    world->max_bounces = (uint32_t)render->max_bounces;
    world->roulette = render->roulette;
    world->exposure = (float)exp2(render->exposure);
    world->clamp = (float)fmin(render->clamp / exp2(render->exposure), (double)FAR_AWAY);
    world->features |= isfinite(render->clamp) ? FEATURE_CLAMP : 0;
    world->sky_is_background = settings->background.kind == BACKGROUND_ENVIRONMENT;
    world->shading = (Shading)settings->shading;
    world->features |= world->shading == SHADING_LIT ? 0 : FEATURE_UNLIT;
    world->occlusion_reach = (float)plan->occlusion_reach;
}

static void measure_subject(Plan *plan) {
    Triple down = triple_scale(triple_unit(plan->settings->up), -1);
    Triple middle;
    if (plan->settings->floor != FLOOR_NONE) {
        subject_extents(&plan->subject, &down, 1, &plan->floor_depth);
    }
    if (plan->settings->shading == SHADING_AO) {
        plan->occlusion_reach =
            fmax(OCCLUSION_SHARE * triple_largest(subject_size(&plan->subject, &middle)), OCCLUSION_RADII);
    }
}

static bool surround(Stage *stage, const Plan *plan, const Sky *sky_map, Materials *materials,
                     orbray_error *error) {
    World *world = &stage->world;
    if (!planes_add(world, plan->settings, &plan->space, plan->floor_depth, materials, error)) {
        return false;
    }
    materials_finish(materials, world, plan->threads);
    const Plane *floor = plan->settings->floor == FLOOR_SOLID ? &world->planes[world->plane_count - 1] : NULL;
    if (floor && dot(sub(world->camera.position, floor->point), floor->frame.z) < 0.0f) {
        notify(plan->notices, "the camera is under the floor, which hides the spheres");
    }
    sky_add(world, plan->settings, sky_map);
    set_rendering(world, plan);
    bool ok = lamp_tree_build(world, stage->spheres, error);
    lights_share_samples(world);
    return ok;
}

static bool check_clipping(const Stage *stages, const Plan *plan, orbray_error *error) {
    size_t before = 0;
    size_t after = 0;
    for (size_t i = 0; i < plan->panel_count; i++) {
        before += plan->panels[i].sphere_count;
        after += stages[i].sphere_count;
    }
    return after > 0 || before == 0 ||
           fail_at(error, plan->settings->place,
                   "clipping leaves none of the %zu spheres; it keeps the side where n . p <= D", before);
}

bool stages_aim(Stage *stages, Plan *plan, CameraSettings camera, bool refit, const Viewport *viewport,
                orbray_error *error) {
    Camera fitted;
    bool ok = framing_fit(&fitted, &camera, refit, plan->settings, viewport, &plan->space, &plan->subject,
                          plan->notices, error);
    plan->camera = ok ? camera : plan->camera;
    for (Stage *stage = stages; ok && stage < stages + plan->panel_count; stage++) {
        stage->world.camera = fitted;
        ok = suns_add(&stage->world, plan->settings, error);
        lights_share_samples(&stage->world);
    }
    return ok;
}

static bool frame_subject(const Stage *stages, Plan *plan, orbray_error *error) {
    if (!check_clipping(stages, plan, error)) {
        return false;
    }
    plan->subject.threads = plan->threads;
    for (const Stage *stage = stages; stage < stages + plan->panel_count; stage++) {
        subject_add(&plan->subject, stage->spheres, stage->world.first_capsule, stage->world.first_line,
                    stage->world.item_count);
    }
    look_choose_view(plan->settings, plan_example(plan), &plan->subject);
    measure_subject(plan);
    return true;
}

bool stages_build(Stage *stages, Plan *plan, const Viewport *viewport, const Sky *sky_map,
                  orbray_error *error) {
    Materials materials[MAX_STAGES] = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < plan->panel_count; i++) {
        ok = items_make(&stages[i], plan, &plan->panels[i], &materials[i], error);
    }
    ok = ok && (plan->is_following || frame_subject(stages, plan, error)) &&
         stages_aim(stages, plan, plan->settings->camera, false, viewport, error);
    for (size_t i = 0; i < plan->panel_count; i++) {
        ok = ok && surround(&stages[i], plan, sky_map, &materials[i], error);
        materials_free(&materials[i]);
    }
    return ok;
}

bool stages_borrow(Stage *stages, const Stage *from, Plan *plan, const Viewport *viewport,
                   orbray_error *error) {
    for (size_t i = 0; i < plan->panel_count; i++) {
        stages[i] = from[i];
        stages[i].is_borrowed = true;
        stages[i].world.suns = NULL;
        stages[i].world.frame_key = frame_key_of(plan);
    }
    return stages_aim(stages, plan, plan->settings->camera, false, viewport, error);
}

static void stage_free(Stage *stage) {
    if (stage->is_borrowed) {
        *stage = (Stage){.world.suns = stage->world.suns};
    }
    const World *world = &stage->world;
    const void *owned[] = {world->materials, world->paints, world->planes,      world->suns,
                           world->capsules,  world->cuts,   world->lamps.nodes, world->lamps.of_sphere,
                           stage->spheres,   stage->rows};
    for (size_t i = 0; i < COUNT_OF(owned); i++) {
        free((void *)owned[i]);
    }
    *stage = (Stage){0};
}

void stages_free(Stage *stages) {
    for (size_t i = 0; i < MAX_STAGES; i++) {
        stage_free(&stages[i]);
    }
}
