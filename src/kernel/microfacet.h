/* Rough mirrors and rough glass: the GGX distribution with Smith's masking (Walter et al. 2007).
 * Directions are in the surface's frame, point away from it, and `view` has a positive z. */
#ifndef ORBRAY_KERNEL_MICROFACET_H
#define ORBRAY_KERNEL_MICROFACET_H

#include "kernel/random.h"

/* How one pair of directions is joined by facets, Fresnel's factor aside. */
typedef struct Facets {
    float density;  /* of ggx_sample_normal() leading to that direction, per solid angle */
    float unmasked; /* the share of such rays that leave without meeting another facet */
    float cosine;   /* between the view and the facet */
} Facets;

/* `ratio` is the index beyond the surface over the index on the viewer's side. */
KERNEL float fresnel(float cosine, float ratio) {
    float beyond_squared = ratio * ratio - 1.0f + cosine * cosine;
    if (beyond_squared <= 0.0f) {
        return 1.0f;
    }
    float beyond = sqrtf(beyond_squared);
    float steep = ratio * ratio * cosine;
    return 0.5f *
           (squared((cosine - beyond) / (cosine + beyond)) + squared((steep - beyond) / (steep + beyond)));
}

KERNEL Vec3 reflect(Vec3 view, Vec3 normal) {
    return along(negate(view), normal, 2.0f * dot(view, normal));
}

KERNEL Vec3 refract(Vec3 view, Vec3 normal, float ratio) {
    float cosine = dot(view, normal);
    float beyond = safe_sqrt(ratio * ratio - 1.0f + cosine * cosine);
    return scale(along(negate(view), normal, cosine - beyond), 1.0f / ratio);
}

/* |cos| * (1 + 2 * Lambda), which stays finite at grazing angles. */
KERNEL float ggx_stretch(Vec3 v, float alpha) {
    return sqrtf(mad(alpha * alpha, mad(v.x, v.x, v.y * v.y), v.z * v.z));
}

KERNEL float ggx_unmasked(Vec3 view, Vec3 light, float alpha) {
    float seen = ggx_stretch(view, alpha);
    float rise = fabsf(light.z);
    return rise * (view.z + seen) / mad(rise, seen, view.z * ggx_stretch(light, alpha));
}

/* A normal as the view sees them (Dupuy and Benyoub 2023, "Sampling Visible GGX Normals with Spherical
 * Caps"). */
KERNEL Vec3 ggx_sample_normal(Vec3 view, float alpha, Vec2 u) {
    Vec3 stretched = normalize(vec3(alpha * view.x, alpha * view.y, view.z));
    Vec3 normal = add(in_cone(u, 1.0f + stretched.z), stretched);
    return normalize(vec3(alpha * normal.x, alpha * normal.y, greater(normal.z, 1e-7f)));
}

/* The density of that normal, over its cosine with the view. */
KERNEL float ggx_normal_density(Vec3 view, Vec3 normal, float alpha) {
    float slope = mad(normal.x, normal.x, normal.y * normal.y) / (alpha * alpha);
    return 2.0f /
           (PI * squared(alpha * mad(normal.z, normal.z, slope)) * (view.z + ggx_stretch(view, alpha)));
}

KERNEL Facets ggx_reflection(Vec3 view, Vec3 light, float alpha) {
    Vec3 normal = normalize(add(view, light));
    Facets facets = {0.25f * ggx_normal_density(view, normal, alpha), ggx_unmasked(view, light, alpha),
                     dot(view, normal)};
    return facets;
}

KERNEL Facets ggx_refraction(Vec3 view, Vec3 light, float alpha, float ratio) {
    Vec3 normal = normalize(along(view, light, ratio));
    normal = normal.z < 0.0f ? negate(normal) : normal;
    float cosine = dot(view, normal);
    float beyond = dot(light, normal);
    Facets facets = {0.0f, ggx_unmasked(view, light, alpha), cosine};
    if (cosine > 0.0f && beyond < 0.0f) {
        float widening = -beyond * ratio * ratio / squared(mad(ratio, beyond, cosine));
        facets.density = ggx_normal_density(view, normal, alpha) * cosine * widening;
    }
    return facets;
}

#endif
