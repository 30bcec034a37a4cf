/* Shading eight hits at a time, for the commonest kind, which is called plain: a surface of the scene's first
 * material, diffuse or glossy, under a smooth sky and at most one sun. The kernel's path_scatter() does the
 * work. It is given a copy of the world in which those facts are constants, which leaves it no loops to keep
 * it from vectors. After a change to the kernel, gcc's -fopt-info-vec should still name that loop four times.
 */
#ifndef ORBRAY_CPU_PLAIN_H
#define ORBRAY_CPU_PLAIN_H

#include "cpu/columns.h"

typedef struct PlainHits {
    Paths paths;
    Vec3s color;
    Vec3s point, normal, shading_normal;
    float slack[ROWS];
    uint32_t from_inside[ROWS];
    Vec3s center; /* of a whole sphere, until its contact has been found */
    float radius[ROWS];
    uint32_t goes_on[ROWS]; /* -1 or 0 */
    uint32_t count;
} PlainHits;

KERNEL bool has_plain_hits(const World *world) {
    return !(world->features & (FEATURE_LAMPS | FEATURE_SKY_MAP | FEATURE_UNLIT | FEATURE_FOG |
                                (FEATURES_ALL & ~FEATURES_OPTICS))) &&
           world->sun_count <= 1 && world->material_count > 0 &&
           (world->materials->type == MATERIAL_DIFFUSE || world->materials->type == MATERIAL_GLOSSY);
}

KERNEL const Material *hit_material(const World *world, Hit hit) {
    if (primitive_is(PRIMITIVE_QUAD, hit.primitive)) {
        const Geometry *geometry = &world->geometry;
        uint32_t quad = primitive_index(hit.primitive);
        const Instance *instance = hit.instance == NO_INSTANCE ? NULL : &geometry->instances[hit.instance];
        return &world->materials[quad_paint(geometry, &geometry->meshes[mesh_of_quad(geometry, quad)],
                                            instance, quad)
                                     .material];
    }
    return convex_material(world, convex_of(FEATURES_ALL, world, hit));
}

KERNEL void plain_put(PlainHits *hits, size_t i, Contact contact, Vec3 shading_normal) {
    vec3s_put(&hits->point, i, contact.point);
    vec3s_put(&hits->normal, i, contact.normal);
    vec3s_put(&hits->shading_normal, i, shading_normal);
    hits->slack[i] = contact.slack;
    hits->from_inside[i] = contact.from_inside;
}

/* These two fill a row and return true where path_bounce() would come to path_scatter() with the first
 * material. For a whole sphere, plain_touch_spheres() is left to find the contact. */
KERNEL bool plain_take_sphere(const World *world, const Paths *paths, size_t row, Hit hit, PlainHits *hits,
                              size_t i) {
    if (world->plane_count > 0) {
        Path path = paths_get(paths, row);
        float distance = sphere_distance(hit.sphere, path.ray);
        if (planes_nearest(world, path.ray, path_bounces(&path) == 0, &distance)) {
            return false;
        }
    }
    vec3s_put(&hits->center, i, hit.sphere.center);
    vec3s_put(&hits->color, i, sphere_color(world, hit.primitive));
    hits->radius[i] = hit.sphere.radius;
    return sphere_material(world, hit.primitive) == world->materials;
}

KERNEL bool plain_take_other(const World *world, const Paths *paths, size_t row, Hit hit, PlainHits *hits,
                             size_t i) {
    Path path = paths_get(paths, row);
    Interaction met = {0};
    if ((world->material_count > 1 && hit_material(world, hit) != world->materials) ||
        !find_interaction(FEATURES_OPTICS, world, path.ray, path_bounces(&path) == 0, hit, &met) ||
        met.plane) {
        return false;
    }
    plain_put(hits, i, met.contact, met.surface.normal);
    vec3s_put(&hits->color, i, met.surface.color);
    return true;
}

KERNEL void plain_touch_sphere(PlainHits *hits, size_t i) {
    Ray ray = rays_get(&hits->paths.rays, i);
    Sphere sphere = {vec3s_get(&hits->center, i), hits->radius[i]};
    Contact contact = sphere_contact(sphere, ray, sphere_contains(sphere, ray.origin));
    plain_put(hits, i, contact, contact.from_inside ? negate(contact.normal) : contact.normal);
}

/* For all rows so far. */
static void plain_touch_spheres(PlainHits *hits) {
    uint32_t count = hits->count;
    EACH_ROW (i, count) {
        plain_touch_sphere(hits, i);
    }
}

KERNEL void plain_scatter_row(uint32_t features, const World *world, float coverage, PlainHits *hits,
                              Bounces *bounces, size_t i) {
    Path path = paths_get(&hits->paths, i);
    Contact contact = {vec3s_get(&hits->point, i), vec3s_get(&hits->normal, i), 0.0f, hits->slack[i],
                       hits->from_inside[i]};
    Surface surface = {
        world->materials,           vec3s_get(&hits->color, i), vec3s_get(&hits->shading_normal, i),
        negate(path.ray.direction), contact.from_inside,        1.0f};
    Bounce bounce = {.coverage = path_bounces(&path) == 0 ? coverage : 0.0f};
    path_scatter(features | FEATURE_CLAMP | FEATURE_TRIANGLES, world, &path, contact, &surface, &bounce);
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
