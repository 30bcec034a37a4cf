#include "represent/represent.h"

#include "backend/geometry_arrays.h"
#include "base/memory.h"
#include "kernel/convex.h"
#include "represent/meshes.h"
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

static bool number_spheres(Geometry *geometry, const Layers *layers, orbray_error *error) {
    uint32_t *rows = geometry->sphere_rows = array_new(geometry->sphere_count, sizeof *rows, error);
    for (const Layer *layer = layers->items; rows && layer < layers->items + layers->count; layer++) {
        for (size_t row = 0; row < layer_sphere_count(layer); row++) {
            rows[layer->first + row] = (uint32_t)(layer->rows_before + layer_source_row(layer, row));
        }
    }
    return rows != NULL;
}

static bool add_spheres(const Representation *from, World *world, Materials *materials, size_t *left,
                        orbray_error *error) {
    Geometry *geometry = &world->geometry;
    const Layers *layers = from->layers;
    bool whole = from->settings->cut == CUT_WHOLE;
    geometry->spheres = array_new(layers->sphere_count, sizeof(Sphere), error);
    if (!geometry->spheres) {
        return false;
    }
    geometry->sphere_count = (uint32_t)layers->sphere_count;
    geometry->sphere_flags = whole ? FLAG_UNCUT : 0;
    space_place(from->space, layers, geometry->spheres, from->threads, from->notices);
    *left = world->cut_count ? drop_outside(world, geometry->spheres, layers->sphere_count, whole)
                             : layers->sphere_count;
    return paint_layers(geometry, layers, from->scales, materials, from->threads, error) &&
           (!from->wants_rows || number_spheres(geometry, layers, error));
}

static bool add_rods(const Representation *from, Geometry *geometry, Materials *materials,
                     orbray_error *error) {
    Rods rods = {.geometry = geometry, .space = from->space};
    const Layer *end = from->layers->items + from->layers->count;
    MaterialSettings diffuse = plain_diffuse();
    bool ok = true;
    for (Layer *layer = from->layers->items; ok && layer < end; layer++) {
        uint32_t before = geometry->solid_count;
        ok = !style_has_sticks(layer->settings->style) || rods_add_bonds(&rods, layer, error);
        layer->shows_bonds = geometry->solid_count > before;
    }
    for (const Layer *layer = from->layers->items; ok && layer < end; layer++) {
        uint32_t line;
        ok = !layer->settings->cell || !layer->particles->cell.present ||
             (materials_find(materials, &diffuse, MATERIAL_DIFFUSE, from->line_color, &line, error) &&
              rods_add_cell(&rods, layer, paint_plain(line), error));
    }
    return ok;
}

static void drop_solids_outside(World *world) {
    Geometry *geometry = &world->geometry;
    uint32_t kept = 0;
    for (const Solid *solid = geometry->solids; solid < geometry->solids + geometry->solid_count; solid++) {
        Sphere bound = capsule_bound(solid->capsule);
        if ((solid->flags & FLAG_UNCUT) || cuts_keep(world, (Sphere){bound.center, -bound.radius})) {
            if (geometry->solid_rows) {
                geometry->solid_rows[kept] = geometry->solid_rows[solid - geometry->solids];
            }
            geometry->solids[kept++] = *solid;
        }
    }
    geometry->solid_count = kept;
}

bool represent(const Representation *from, World *world, Materials *materials, Counts *counts,
               orbray_error *error) {
    Geometry *geometry = &world->geometry;
    if (!make_cuts(world, from->settings, from->space, error) ||
        !add_spheres(from, world, materials, &counts->spheres, error) ||
        !add_rods(from, geometry, materials, error)) {
        return false;
    }
    for (size_t i = 0; i < from->layers->count; i++) {
        if (layer_is_mesh(&from->layers->items[i]) &&
            !meshes_add_layer(from, i, geometry, materials, &counts->triangles, error)) {
            return false;
        }
    }
    piles_thin(geometry, materials, from->notices);
    piles_warn(geometry, from->space->unit, from->notices);
    /* Meshes are cut even where spheres are kept whole. */
    world->cut_count = (geometry->sphere_flags & FLAG_UNCUT) && !geometry->quad_count ? 0 : world->cut_count;
    if (world->cut_count && geometry->solid_count) {
        drop_solids_outside(world);
    }
    world->features |= geometry_features(geometry) | (world->cut_count ? FEATURE_CUTS : 0);
    return true;
}
