/* What a ray tracer's scene file holds besides its spheres, which are the rows of its Particles: other
 * objects, materials, lights and a camera. All is in the file's own axes, and colours are as the file gives
 * them, which is as a screen shows them. */
#ifndef ORBRAY_MODEL_SCENERY_H
#define ORBRAY_MODEL_SCENERY_H

#include "model/mesh.h"

/* Each sphere's place among the scenery's materials. */
#define SCENERY_MATERIAL_COLUMN " material"

enum { MAX_SCENERY_LIGHTS = 256, MAX_SCENERY_PLANES = 256, MAX_SCENERY_MATERIALS = 60000 };

typedef enum SceneryPattern {
    PATTERN_NONE,
    PATTERN_CHECKER,
    PATTERN_NOISE,
    PATTERN_MARBLE,
    PATTERN_FLAT_IMAGE,
    PATTERN_CYLINDER_IMAGE, /* around y, like the next */
    PATTERN_SPHERE_IMAGE
} SceneryPattern;

/* It has no padding, so that two can be compared as bytes. */
typedef struct SceneryMaterial {
    double ambient, diffuse, mirror, opacity;
    double highlight, shininess;
    double outline, outline_width;
    double ior;        /* 0 unless it refracts */
    Affine to_pattern; /* from a point to its place among the pattern's cells */
    Triple pattern_color;
    double repeats[2], shift[2]; /* applied to an image's coordinates, which run right and up */
    uint32_t pattern;            /* a SceneryPattern */
    uint32_t image;              /* its place among the scenery's */
    uint32_t is_metallic, has_thick_edges;
} SceneryMaterial;

typedef struct SceneryPaint {
    float color[3]; /* from 0 to 1 */
    uint32_t material;
} SceneryPaint;

/* A cylinder or a cone. */
typedef struct SceneryTube {
    Triple ends[2];
    double radii[2];
    SceneryPaint paint;
} SceneryTube;

typedef struct SceneryVertex {
    Triple point;
    float normal[3]; /* 0 where its faces are flat */
    float color[3];
} SceneryVertex;

typedef struct SceneryFace {
    Face face;
    uint32_t material;
} SceneryFace;

typedef struct SceneryPlane {
    Triple point, normal;
    SceneryPaint paint;
} SceneryPlane;

typedef struct SceneryLight {
    bool is_sun, is_spot;
    Triple position, color;
    Triple direction;   /* in which a sun or a spot shines */
    Triple attenuation; /* constant, linear and quadratic */
    double radius;
    double inner_angle, outer_angle; /* from a spot's axis, in degrees */
} SceneryLight;

typedef struct SceneryCamera {
    Triple position, forward, up; /* the directions are of unit length, and not parallel */
    double span;                  /* the picture's height at a depth of 1 */
    double aperture, focus;       /* 0 where all is sharp */
    bool is_orthographic;
    int size[2]; /* 0 if the file gives none */
} SceneryCamera;

typedef enum SceneryFogCurve { SCENERY_FOG_LINEAR, SCENERY_FOG_EXP, SCENERY_FOG_EXP2 } SceneryFogCurve;

typedef struct SceneryFog {
    bool is_on, is_radial;
    SceneryFogCurve curve;
    double start, length; /* over which a linear fog closes; of the others, 1 over the density */
    Triple color;
} SceneryFog;

typedef struct SceneryShading {
    bool is_flat, has_shadows, has_clear_shadows, blends, has_thick_edges;
    int depth, max_surfaces, aa_samples, skylight_samples;
    double light_scale;
    Triple skylight;
} SceneryShading;

/* It owns all that it points to. */
typedef struct Scenery {
    bool is_left_handed;
    SceneryMaterial *materials;
    SceneryTube *tubes;
    SceneryVertex *vertices;
    SceneryFace *faces;
    SceneryPlane *planes;
    SceneryLight *lights;
    size_t material_count, tube_count, vertex_count, face_count, plane_count, light_count;
    ImageSource *images;
    size_t image_count;
    Triple low, high; /* a box around its finite objects and its spheres; low > high if it has none */
    SceneryCamera camera;
    SceneryShading shading;
    SceneryFog fog;
    Triple background; /* or the bottom of a gradient */
    bool has_gradient;
    Triple gradient_top;
    double gradient_range[2];
} Scenery;

/* From the file's axes to right-handed ones. */
static inline Triple scenery_vector(const Scenery *scenery, Triple v) {
    return triple(v.x, v.y, scenery->is_left_handed ? 0 - v.z : v.z);
}

static inline bool scenery_has_extent(const Scenery *scenery) {
    return scenery->low.x <= scenery->high.x;
}

static inline Triple scenery_middle(const Scenery *scenery) {
    return triple_scale(triple_along(scenery->low, scenery->high, 1), 0.5);
}

void scenery_free(Scenery *scenery);

#endif
