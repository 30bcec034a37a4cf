/* Everything that the integrator reads, as plain data. Lengths are in the scene's normalised unit.
 *
 * The host fills a World; the CUDA back end copies each array and passes the rest to its kernel by value.
 * The spheres themselves belong to the back end's tree. */
#ifndef ORBRAY_KERNEL_WORLD_H
#define ORBRAY_KERNEL_WORLD_H

#include "kernel/vector.h"

/* What a scene uses beyond diffuse spheres under a smooth sky. */
enum {
    FEATURE_GLOSSY = 1 << 0,
    FEATURE_SUNS = 1 << 1,
    FEATURE_PLANES = 1 << 2,
    FEATURE_METAL = 1 << 3,
    FEATURE_GLASS = 1 << 4,
    FEATURE_LAMPS = 1 << 5, /* emissive surfaces */
    FEATURE_SKY_MAP = 1 << 6,
    FEATURES_SAMPLED_LIGHT = FEATURE_SUNS | FEATURE_LAMPS | FEATURE_SKY_MAP
};

/* The sets that each back end compiles. A scene runs on the first that covers it. */
enum {
    FEATURES_MATTE = 0,
    FEATURES_FIGURE = FEATURE_GLOSSY | FEATURE_SUNS | FEATURE_PLANES,
    FEATURES_ALL = 0xffff
};

typedef struct ALIGNED(16) Sphere {
    Vec3 center;
    float radius;
} Sphere;

typedef struct Ray {
    Vec3 origin;
    Vec3 direction; /* of unit length */
} Ray;

typedef enum MaterialType {
    MATERIAL_DIFFUSE,
    MATERIAL_GLOSSY,
    MATERIAL_METAL,
    MATERIAL_GLASS,
    MATERIAL_EMISSIVE
} MaterialType;

enum { ALBEDO_STEPS = 24 };

typedef struct Material {
    Vec3 color;
    MaterialType type;
    float alpha; /* GGX width; 0 is a mirror */
    float ior;
    /* The share of light that the microfacets return after one bounce, seen from outside and from inside,
     * at even steps of sqrt(cos). It restores the energy that one bounce loses. */
    float albedo[2][ALBEDO_STEPS];
} Material;

/* One sphere's look. */
typedef struct ALIGNED(8) Paint {
    uint16_t tint[3]; /* half floats that multiply the material's colour */
    uint16_t material;
} Paint;

typedef struct Plane {
    Frame frame; /* z is the normal */
    Vec3 point;
    Vec3 colors[2];
    float squares_per_unit; /* 0 for a plain plane */
    uint32_t material;
} Plane;

typedef struct Sun {
    Vec3 direction; /* toward it */
    float opening;  /* 1 - cos(angular radius); 0 is a point */
    Vec3 power;     /* radiance times solid angle */
    float chance;   /* of being the light that a bounce samples */
} Sun;

typedef struct Sky {
    Frame frame; /* z is up */
    Vec3 bottom, horizon, top;
    bool graded; /* otherwise it is `horizon` all over, which also multiplies a map */
    uint32_t width, height;
    const Vec3 *texels;  /* equirectangular, top row first; NULL without a map */
    const float *rows;   /* height + 1 cumulative shares, from 0 to 1 */
    const float *within; /* width + 1 cumulative shares for each row */
    float chance;
} Sky;

/* A node of the tree over emissive spheres. Nodes lie in preorder, and each splits its lamps in half. */
typedef struct LampNode {
    Sphere bound;  /* in a leaf, the lamp */
    Vec3 radiance; /* leaves only */
    float power;
} LampNode;

#define NO_LAMP 0xffffffffU

typedef struct Lamps {
    const LampNode *nodes;
    const uint32_t *of_sphere; /* a sphere's place among the leaves, or NO_LAMP */
    uint32_t count;
    float chance;
} Lamps;

typedef enum Filter { FILTER_BOX, FILTER_TENT, FILTER_GAUSSIAN } Filter;

typedef struct Camera {
    Vec3 position;
    Frame frame;      /* x right, y down, z forward */
    float pixel_size; /* at a depth of 1; at any depth if orthographic */
    float aperture;   /* the lens's radius */
    float focus;      /* the depth that is sharp */
    bool orthographic;
    Filter filter;
    uint32_t width, height;
} Camera;

typedef struct World {
    Camera camera;
    Sky sky;
    Lamps lamps;
    const Material *materials;
    const Paint *paints; /* by sphere index; NULL where all spheres are the first material, untinted */
    const Plane *planes;
    const Sun *suns;
    uint32_t sphere_count, material_count, plane_count, sun_count;
    uint32_t features;
    uint32_t frame_key; /* of seed and frame */
    uint32_t max_bounces;
    float clamp;    /* on indirect light; FAR_AWAY for none */
    float exposure; /* a factor */
    bool roulette;
    bool sky_is_background; /* otherwise a camera ray that misses leaves its pixel transparent */
} World;

#endif
