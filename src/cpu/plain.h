/* Shading eight hits at a time, for the commonest kind: a whole sphere of the scene's first material, diffuse
 * or glossy, under a smooth sky and at most one sun. The kernel's path_scatter() does the work. It is given a
 * copy of the world in which those facts are constants, which leaves it no loops to keep it from vectors.
 * After a change to the kernel, gcc's -fopt-info-vec should still name the loop here four times. */
#ifndef ORBRAY_CPU_PLAIN_H
#define ORBRAY_CPU_PLAIN_H

#include "cpu/columns.h"

typedef struct PlainHits {
    Paths paths;
    Vec3s center, color;
    float radius[ROWS];
    uint32_t goes_on[ROWS]; /* -1 or 0 */
    uint32_t count;
} PlainHits;

KERNEL bool has_plain_hits(const World *world) {
    return !(world->features & (FEATURE_LAMPS | FEATURE_SKY_MAP | FEATURE_CUTS | FEATURE_UNLIT)) &&
           world->sun_count <= 1 && world->material_count > 0 &&
           (world->materials->type == MATERIAL_DIFFUSE || world->materials->type == MATERIAL_GLOSSY);
}

/* True where path_bounce() would come to path_scatter(), on such a sphere. */
KERNEL bool hit_is_plain(const World *world, const Path *path, Hit hit) {
    if (world->plane_count > 0) {
        float distance = sphere_distance(hit.sphere, path->ray);
        if (planes_nearest(world, path->ray, path_bounces(path) == 0, &distance)) {
            return false;
        }
    }
    return path_bounces(path) < world->max_bounces &&
           sphere_material(world, hit.primitive) == world->materials;
}

KERNEL void plain_scatter_row(uint32_t features, const World *world, float coverage, PlainHits *hits,
                              Bounces *bounces, size_t i) {
    Path path = paths_get(&hits->paths, i);
    Sphere sphere = {vec3s_get(&hits->center, i), hits->radius[i]};
    Contact contact = sphere_contact(sphere, path.ray, sphere_contains(sphere, path.ray.origin));
    Surface surface = {world->materials, vec3s_get(&hits->color, i),
                       contact.from_inside ? negate(contact.normal) : contact.normal,
                       negate(path.ray.direction), contact.from_inside};
    Bounce bounce = {.coverage = path_bounces(&path) == 0 ? coverage : 0.0f};
    path_scatter(features | FEATURE_CLAMP, world, &path, contact, &surface, &bounce);
    paths_put(&hits->paths, i, &path);
    bounces_put(bounces, i, &bounce, path.pixel);
    hits->goes_on[i] = -(uint32_t)bounce.goes_on;
}

KERNEL void plain_scatter_with(uint32_t features, const World *world, PlainHits *hits, Bounces *bounces) {
    Material material = *world->materials;
    material.type = features & FEATURE_GLOSSY ? MATERIAL_GLOSSY : MATERIAL_DIFFUSE;
    Sun sun = features & FEATURE_SUNS ? *world->suns : (Sun){0};
    World fixed = *world;
    fixed.materials = &material;
    fixed.suns = &sun;
    fixed.sun_count = 1;
    float coverage = world->sky_is_background ? 0.0f : 1.0f;
    uint32_t count = hits->count;
    EACH_ROW (i, count) {
        plain_scatter_row(features, &fixed, coverage, hits, bounces, i);
    }
}

/* Turns each path into its next ray, and fills as many rows of `bounces`. */
static void plain_scatter(const World *world, PlainHits *hits, Bounces *bounces) {
    bool glossy = world->materials->type == MATERIAL_GLOSSY;
    if (glossy && world->sun_count) {
        plain_scatter_with(FEATURE_GLOSSY | FEATURE_SUNS, world, hits, bounces);
    } else if (glossy) {
        plain_scatter_with(FEATURE_GLOSSY, world, hits, bounces);
    } else if (world->sun_count) {
        plain_scatter_with(FEATURE_SUNS, world, hits, bounces);
    } else {
        plain_scatter_with(FEATURES_MATTE, world, hits, bounces);
    }
    /* The planes were left out above, but they cast shadows too. */
    for (uint32_t i = 0; world->plane_count > 0 && i < hits->count; i++) {
        if (planes_nearest(world, rays_get(&bounces->shadow_rays, i), false, &bounces->shadow_distance[i])) {
            bounces->shadow_distance[i] = 0.0f;
        }
    }
}

#endif
