#include "scene/stage.h"

#include <stdlib.h>

#include "base/memory.h"
#include "kernel/random.h"
#include "scene/framing.h"
#include "scene/lamp_tree.h"
#include "scene/look.h"
#include "scene/paint.h"
#include "scene/surroundings.h"

static bool bind_layers(Layers *layers, Settings *settings, const StageInput *input, orbray_error *error) {
    layers->items = array_zeroed(settings->layers.count, sizeof(Layer), error);
    if (!layers->items) {
        return false;
    }
    layers->count = settings->layers.count;
    for (size_t i = 0; i < layers->count; i++) {
        Layer *layer = &layers->items[i];
        if (!layer_bind(layer, &settings->layers.items[i], input->particles[i], error) ||
            !look_choose_layer(layer, input->notices, error) || !layer_bind_radii(layer, error)) {
            return false;
        }
        layer->first = layers->sphere_count;
        layers->sphere_count += layer->count;
    }
    return layers->sphere_count <= MAX_PARTICLES ||
           fail_at(error, settings->place, "a scene can have at most %zu spheres", MAX_PARTICLES);
}

static void set_rendering(Stage *stage, const Settings *settings) {
    const RenderSettings *render = &settings->render;
    World *world = &stage->world;
    world->frame_key = hash(hash((uint32_t)render->seed + GOLDEN_STEP) + (uint32_t)settings->frame);
    world->max_bounces = (uint32_t)render->max_bounces;
    world->roulette = render->roulette;
    world->exposure = (float)exp2(render->exposure);
    world->clamp = (float)fmin(render->clamp / exp2(render->exposure), (double)FAR_AWAY);
    world->sky_is_background = settings->background.kind == BACKGROUND_ENVIRONMENT;
    if (settings->background.kind == BACKGROUND_COLOR) {
        stage->backdrop = (Rgba){narrow(settings->background.color), 1.0f};
    }
}

static bool place_spheres(Stage *stage, const Layers *layers, const StageInput *input, orbray_error *error) {
    stage->world.sphere_count = (uint32_t)layers->sphere_count;
    stage->spheres = array_new(layers->sphere_count, sizeof(Sphere), error);
    if (!stage->spheres) {
        return false;
    }
    stage->space = space_choose(layers);
    space_place(&stage->space, layers, stage->spheres, input->threads, input->notices);
    return true;
}

bool stage_build(Stage *stage, Settings *settings, const StageInput *input, orbray_error *error) {
    World *world = &stage->world;
    Layers layers = {0};
    Materials materials = {0};
    Subject subject = {0};
    bool ok = bind_layers(&layers, settings, input, error) && place_spheres(stage, &layers, input, error);
    if (ok) {
        subject = subject_of(stage->spheres, layers.sphere_count);
    }
    ok = ok && look_choose_scene(settings, &layers, &subject, error) &&
         paint_layers(world, &layers, &materials, input->threads, error) &&
         framing_choose(settings, &stage->space, &subject, input->notices, error) &&
         framing_camera(&world->camera, settings, &stage->space, error) &&
         planes_add(world, settings, &stage->space, &subject, &materials, error);
    materials_finish(&materials, world, input->threads);
    ok = ok && sky_add(world, settings, input->sky, error) && suns_add(world, settings, error) &&
         lamp_tree_build(world, stage->spheres, error);
    if (ok) {
        lights_share_samples(world);
        set_rendering(stage, settings);
    }
    layers_free(&layers);
    return ok;
}

void stage_free(Stage *stage) {
    const World *world = &stage->world;
    const void *owned[] = {world->materials,       world->paints,   world->planes,     world->suns,
                           world->sky.texels,      world->sky.rows, world->sky.within, world->lamps.nodes,
                           world->lamps.of_sphere, stage->spheres};
    for (size_t i = 0; i < COUNT_OF(owned); i++) {
        free((void *)owned[i]);
    }
    *stage = (Stage){0};
}
