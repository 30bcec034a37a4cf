#include "scene/items.h"

#include <stdlib.h>

#include "base/memory.h"
#include "kernel/shape.h"
#include "represent/paint.h"
#include "represent/piles.h"
#include "represent/rods.h"

static Cut cut_of(const Space *space, Triple normal, double distance) {
    double entered = (distance - triple_dot(normal, space->origin)) / (triple_length(normal) * space->unit);
    return (Cut){narrow(triple_unit(normal)), (float)fmin(fmax(entered, -2 * SPACE_REACH), 2 * SPACE_REACH)};
}

static bool make_cuts(World *world, const Settings *settings, const Space *space, orbray_error *error) {
    Cut *cuts = array_new(settings->clip.count + 2 * settings->slab.count, sizeof *cuts, error);
    world->cuts = cuts;
    for (size_t i = 0; cuts && i < settings->clip.count; i++) {
        cuts[world->cut_count++] =
            cut_of(space, settings->clip.items[i].normal, settings->clip.items[i].distance);
    }
    for (size_t i = 0; cuts && i < settings->slab.count; i++) {
        const SlabSettings *slab = &settings->slab.items[i];
        cuts[world->cut_count++] = cut_of(space, slab->normal, slab->to);
        cuts[world->cut_count++] = cut_of(space, triple_scale(slab->normal, -1), -slab->from);
    }
    return cuts != NULL;
}

/* Gives a radius of 0 to what lies wholly outside or, if `by_center`, has its centre there. Returns how many
 * are left. */
static size_t drop_outside(const World *world, Sphere *spheres, size_t count, bool by_center) {
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        bool kept = cuts_keep(world, (Sphere){spheres[i].center, by_center ? 0.0f : -spheres[i].radius});
        spheres[i].radius = kept ? spheres[i].radius : 0.0f;
        left += kept;
    }
    return left;
}

static bool make_rods(Rods *rods, World *world, const Styling *styling, const Layers *layers,
                      const Sphere *kept, orbray_error *error) {
    bool ok = true;
    for (const Layer *layer = layers->items; ok && layer < layers->items + layers->count; layer++) {
        ok = layer->settings->style == STYLE_SPACEFILL ||
             rods_add_bonds(rods, layer, &styling->space, kept, error);
    }
    size_t first_line = layers->sphere_count + rods->count;
    for (const Layer *layer = layers->items; ok && layer < layers->items + layers->count; layer++) {
        ok = !layer->settings->cell || !layer->particles->cell.present ||
             rods_add_cell(rods, &layer->particles->cell, &styling->space, error);
    }
    world->capsules = rods->capsules;
    world->features |= rods->count ? FEATURE_CAPSULES : 0;
    world->first_capsule = (uint32_t)layers->sphere_count;
    world->first_line = (uint32_t)first_line;
    world->item_count = (uint32_t)(layers->sphere_count + rods->count);
    return ok && (layers->sphere_count + rods->count <= MAX_PARTICLES ||
                  fail_at(error, styling->settings->place,
                          "a scene can have at most %zu spheres and half bonds", MAX_PARTICLES));
}

static bool paint_rods(World *world, const Rods *rods, const Settings *settings, Materials *materials,
                       orbray_error *error) {
    Paint *paints = (Paint *)world->paints;
    MaterialSettings diffuse = plain_diffuse();
    double level = background_is_dark(settings) ? 0.6 : 0.04;
    uint32_t line = 0;
    if (world->first_line < world->item_count &&
        !materials_find(materials, &diffuse, MATERIAL_DIFFUSE, triple(level, level, level), &line, error)) {
        return false;
    }
    for (size_t i = 0; i < rods->count; i++) {
        paints[world->first_capsule + i] =
            rods->atoms[i] == NO_SPHERE ? paint_plain(line) : paints[rods->atoms[i]];
    }
    return true;
}

/* Rows count on from layer to layer. Half a bond has its atom's. */
static bool number_items(DeviceScene *device_scene, const Layers *layers, const Rods *rods,
                         orbray_error *error) {
    uint32_t *rows = device_scene->rows = array_new(device_scene->world.item_count, sizeof *rows, error);
    size_t before = 0;
    for (const Layer *layer = layers->items; rows && layer < layers->items + layers->count;
         before += layer++->source_count) {
        for (size_t row = 0; row < layer->count; row++) {
            rows[layer->first + row] = (uint32_t)(before + layer_source_row(layer, row));
        }
    }
    for (size_t i = 0; rows && i < rods->count; i++) {
        rows[layers->sphere_count + i] = rods->atoms[i] == NO_SPHERE ? NO_SPHERE : rows[rods->atoms[i]];
    }
    return rows != NULL;
}

static bool add_rods(DeviceScene *device_scene, const Rods *rods, orbray_error *error) {
    size_t capacity = device_scene->world.first_capsule;
    if (!array_reserve(&device_scene->spheres, &capacity, device_scene->world.item_count, sizeof(Sphere),
                       error)) {
        return false;
    }
    for (size_t i = 0; i < rods->count; i++) {
        device_scene->spheres[device_scene->world.first_capsule + i] = capsule_bound(rods->capsules[i]);
    }
    return true;
}

bool items_make(DeviceScene *device_scene, const Styling *styling, const Layers *layers, Materials *materials,
                orbray_error *error) {
    World *world = &device_scene->world;
    const Settings *settings = styling->settings;
    bool whole = settings->cut == CUT_WHOLE;
    device_scene->spheres = array_new(layers->sphere_count, sizeof(Sphere), error);
    if (!device_scene->spheres || !make_cuts(world, settings, &styling->space, error)) {
        return false;
    }
    space_place(&styling->space, layers, device_scene->spheres, styling->threads, styling->notices);
    device_scene->sphere_count = world->cut_count
                                     ? drop_outside(world, device_scene->spheres, layers->sphere_count, whole)
                                     : layers->sphere_count;
    Rods rods = {0};
    bool ok =
        make_rods(&rods, world, styling, layers, whole ? device_scene->spheres : NULL, error) &&
        add_rods(device_scene, &rods, error) &&
        paint_layers(world, layers, styling->scales, rods.count == 0, materials, styling->threads, error) &&
        paint_rods(world, &rods, settings, materials, error) &&
        (!(styling->numbers_items || settings->render.passes & PASS_INDEX) ||
         number_items(device_scene, layers, &rods, error));
    free(rods.atoms);
    if (ok) {
        piles_thin(device_scene, materials, styling->notices);
    }
    world->cut_count = whole ? 0 : world->cut_count;
    if (ok && world->cut_count) {
        drop_outside(world, device_scene->spheres + world->first_capsule,
                     world->first_line - world->first_capsule, false);
        world->features |= FEATURE_CUTS;
    }
    return ok;
}
