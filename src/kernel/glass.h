/* Which glass lies on each side of a glass surface.
 *
 * Overlapping glass of one kind is one body, so a surface that is buried in its like is none. Where kinds
 * differ, the smaller object displaces the larger, as a bubble does water. A back end can tell which spheres
 * and solids hold a point, but not which meshes do, so a path remembers the glass that it travels in, and the
 * mesh's glass around that. */
#ifndef ORBRAY_KERNEL_GLASS_H
#define ORBRAY_KERNEL_GLASS_H

#include "kernel/convex.h"

#define NO_GLASS 0xffffU /* in place of a material's index */

/* A search for the smallest glass that holds a point. */
typedef struct GlassSearch {
    Vec3 point;
    uint32_t material; /* NO_GLASS until one is found */
    float size;
    bool any_will_do; /* the scene has one kind of glass */
} GlassSearch;

KERNEL float convex_size(Convex convex) {
    return convex.solid ? solid_bound(convex.solid).radius : fabsf(convex.sphere.radius);
}

/* Of two of one size, the material with the lower index displaces the other. */
KERNEL bool glass_displaces(float size, uint32_t material, float other_size, uint32_t other_material) {
    return size < other_size || (size == other_size && material < other_material);
}

/* A back end calls this for each sphere and solid that may hold the point, until it returns true. */
KERNEL bool glass_search_offer(GlassSearch *search, const World *world, Convex convex) {
    if (!is_glass_at(world, convex, search->point)) {
        return false;
    }
    uint32_t material = (uint32_t)(convex_material(world, convex) - world->materials);
    if (search->any_will_do ||
        glass_displaces(convex_size(convex), material, search->size, search->material)) {
        search->material = material;
        search->size = convex_size(convex);
    }
    return search->any_will_do;
}

KERNEL bool glasses_are_alike(const Material *a, const Material *b) {
    Vec3 apart = sub(a->absorption, b->absorption);
    return a->ior == b->ior && largest(absolute(apart)) == 0.0f;
}

/* The glass that a path travels in, and above it that of the mesh which this glass lies in. */
KERNEL uint32_t glasses_pack(uint32_t inner, uint32_t outer) {
    return inner | outer << 16;
}

#define IN_NO_GLASS 0xffffffffU

/* A path's glasses on the two sides of a surface. */
typedef struct Boundary {
    uint32_t inside, outside;
    bool is_buried;
} Boundary;

/* `around` is the finished search for the point just outside. `size` is 0 for a mesh, which displaces any
 * other kind. */
KERNEL Boundary glass_boundary(const World *world, uint32_t glasses, uint32_t own, float size,
                               bool from_inside, GlassSearch around) {
    uint32_t remembered = from_inside ? glasses >> 16 : glasses & NO_GLASS;
    uint32_t beyond = remembered == NO_GLASS ? around.material : remembered;
    Boundary boundary = {glasses_pack(own, beyond == around.material ? NO_GLASS : beyond),
                         glasses_pack(beyond, NO_GLASS), false};
    if (around.material != NO_GLASS &&
        (glasses_are_alike(&world->materials[own], &world->materials[around.material]) ||
         glass_displaces(around.size, around.material, size, own))) {
        boundary.is_buried = true;
        boundary.inside = boundary.outside = glasses_pack(around.material, glasses >> 16);
    }
    return boundary;
}

/* The share of light that is left after that distance through the glass that a path travels in. */
KERNEL Vec3 glass_transmittance(const World *world, uint32_t glasses, float distance) {
    if ((glasses & NO_GLASS) == NO_GLASS || distance == FAR_AWAY) {
        return splat(1.0f);
    }
    Vec3 depth = scale(world->materials[glasses & NO_GLASS].absorption, -distance);
    return vec3(expf(depth.x), expf(depth.y), expf(depth.z));
}

#endif
