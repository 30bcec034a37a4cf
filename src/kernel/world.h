/* Everything that the integrator reads, as plain data. Lengths are in the scene's normalised unit.
 *
 * The host fills a World; the CUDA back end copies each array and passes the rest to its kernel by value.
 * A picture's record digests all these bytes, so the structs have fields named `unused`, which are always 0,
 * in place of padding. */
#ifndef ORBRAY_KERNEL_WORLD_H
#define ORBRAY_KERNEL_WORLD_H

#include "kernel/geometry.h"

/* What a scene uses beyond diffuse spheres under an even sky. */
enum {
    FEATURE_GLOSSY = 1 << 0,
    FEATURE_SUNS = 1 << 1,
    FEATURE_PLANES = 1 << 2,
    FEATURE_METAL = 1 << 3,
    FEATURE_GLASS = 1 << 4,
    FEATURE_LAMPS = 1 << 5, /* emissive surfaces */
    FEATURE_SKY_MAP = 1 << 6,
    FEATURE_SOLIDS = 1 << 7,
    FEATURE_CUTS = 1 << 8,
    FEATURE_OPACITY = 1 << 9,
    FEATURE_UNLIT = 1 << 10, /* a shading other than SHADING_LIT */
    FEATURE_GRADIENT = 1 << 11,
    FEATURE_CLAMP = 1 << 12,
    FEATURE_TRIANGLES = 1 << 13,
    FEATURE_INSTANCES = 1 << 14,
    FEATURE_BODIES = 1 << 15, /* solids other than capsules */
    FEATURE_FOG = 1 << 16,
    FEATURE_NESTED_GLASS = 1 << 17, /* several kinds of glass, or one that absorbs */
    FEATURE_EMITTERS = 1 << 18,     /* sampled lamps other than spheres */
    FEATURE_MEDIA = 1 << 19,
    FEATURE_TEXTURES = 1 << 20,
    FEATURES_SHAPED = FEATURE_CUTS | FEATURE_OPACITY, /* a ray may pass where a primitive is */
    FEATURES_BOX_TREE = FEATURE_SOLIDS | FEATURE_TRIANGLES | FEATURE_INSTANCES, /* more than spheres */
    FEATURES_SAMPLED_LIGHT = FEATURE_SUNS | FEATURE_LAMPS | FEATURE_SKY_MAP,

    /* The sets that each back end compiles. A scene runs on the first that covers it. */
    FEATURES_MATTE = 0,
    FEATURES_FIGURE = FEATURE_GLOSSY | FEATURE_SUNS | FEATURE_PLANES,
    FEATURES_DIAGRAM = FEATURES_FIGURE | FEATURE_SOLIDS | FEATURE_BODIES | FEATURE_TRIANGLES |
                       FEATURES_SHAPED | FEATURE_UNLIT | FEATURE_GRADIENT | FEATURE_CLAMP | FEATURE_FOG,
    FEATURES_OPTICS = FEATURES_DIAGRAM | FEATURE_METAL | FEATURE_GLASS | FEATURE_LAMPS | FEATURE_SKY_MAP |
                      FEATURE_INSTANCES,
    FEATURES_ALL = (1 << 21) - 1,
    /* Phong shading has an integrator of its own (phong.h), so it is no part of FEATURES_ALL. */
    FEATURE_PHONG = 1 << 30,
    FEATURES_PHONG = FEATURE_PHONG | FEATURE_UNLIT | FEATURE_SUNS | FEATURE_PLANES | FEATURES_BOX_TREE |
                     FEATURE_BODIES | FEATURES_SHAPED | FEATURE_TEXTURES
};

/* A cut keeps its inner side. */
typedef Halfspace Cut;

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

typedef enum TextureKind {
    TEXTURE_NONE,
    TEXTURE_IMAGE,
    TEXTURE_CHECKER,
    TEXTURE_NOISE,
    TEXTURE_MARBLE
} TextureKind;

/* What an image shows beyond its edges. */
typedef enum Wrap { WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR } Wrap;

/* How an image lies by a texture's cells alone, whatever the primitive: across x and y, or around y. */
typedef enum Projection {
    PROJECTION_NONE,
    PROJECTION_PLANE,
    PROJECTION_CYLINDER,
    PROJECTION_SPHERE
} Projection;

/* A point p lies at to_frame(frame, p) * cells_per_unit + offset among a texture's cells. Its second colour
 * is `color` plus a share of the surface's own. A pattern blends toward that, and an image multiplies it. */
typedef struct Texture {
    TextureKind kind;
    Frame frame; /* z is up */
    float cells_per_unit;
    Vec3 offset;
    Vec3 color;
    float own_share;
    /* For an image: */
    Vec3 upward_offset; /* in place of `offset`, for an axis that runs up the image */
    float turns;        /* its rotation, for a cone, which has an axis of its own */
    Projection projection;
    Vec2 repeats, shift; /* applied to what the projection gives */
    uint32_t first_texel, width, height;
    uint32_t lies_flat; /* whatever coordinates the primitive has */
    uint8_t wraps[2];   /* each a Wrap: across, and up */
    bool is_sharp;      /* its texels are not blended */
    bool has_alpha;     /* the surface's own colour shows where it is clear */
} Texture;

/* All the scene's images, each with its top row first. */
typedef struct Texels {
    const uint32_t *items; /* sRGB, with red in the lowest byte and alpha in the highest */
    const float *levels;   /* the linear value of each of the 256 codes */
    size_t count;
} Texels;

enum { ALBEDO_STEPS = 24 };

enum {
    FINISH_METALLIC = 1,   /* its highlights have its own colour, and not the lamp's */
    FINISH_THICK_EDGES = 2 /* if it is see-through, it is more opaque where it turns away */
};

/* A material as Phong shading sees it. */
typedef struct PhongFinish {
    float ambient, diffuse, mirror;
    float highlight, shininess;
    float outline, outline_power; /* how much it darkens toward its rim, and how steeply */
    uint32_t flags;
} PhongFinish;

typedef struct Material {
    Vec3 color;
    MaterialType type;
    float alpha; /* GGX width; 0 is a mirror */
    float ior;
    float opacity;
    Vec3 absorption;       /* inside glass, for each unit of length */
    uint32_t is_one_sided; /* it emits only from the outside of a surface */
    uint32_t texture;      /* its place among the world's, from 1; or 0 for none */
    PhongFinish finish;
    /* The share of light that the microfacets return after one bounce, seen from outside and from inside,
     * at even steps of sqrt(cos). It restores the energy that one bounce loses. */
    float albedo[2][ALBEDO_STEPS];
} Material;

typedef struct Plane {
    Frame frame; /* z is the normal */
    Vec3 point;
    Vec3 colors[2];
    float squares_per_unit; /* 0 for a plain plane */
    uint32_t material;
    bool catches_shadow; /* only the camera sees it, and only where it is shaded */
    uint8_t unused[3];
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
    uint8_t unused[3];
    uint32_t width, height;
    float chance;
    const Vec3 *texels;  /* equirectangular, top row first; NULL without a map */
    const float *rows;   /* height + 1 cumulative shares, from 0 to 1 */
    const float *within; /* width + 1 cumulative shares for each row */
} Sky;

/* A node of the tree over lamps. Nodes lie in preorder, and each splits its lamps in half. */
typedef struct LampNode {
    Sphere bound;  /* in a leaf, the lamp if that is a sphere */
    Vec3 radiance; /* leaves only; for a point, its intensity */
    float power;
} LampNode;

typedef enum EmitterKind {
    EMITTER_SPHERE,
    EMITTER_TRIANGLE,
    EMITTER_FRONT_OF_TRIANGLE,
    EMITTER_POINT
} EmitterKind;

/* What a leaf's lamp is, where its bound does not tell all. */
typedef struct Emitter {
    EmitterKind kind;
    union {
        Vec3 corners[3];
        struct {
            Vec3 axis;
            float outer_cosine,
                inner_cosine; /* between which its light comes on; below -1 if it shines all round */
            uint32_t has_falloff;
        } point;
    };
} Emitter;

#define NO_LAMP 0xffffffffU

typedef struct Lamps {
    const LampNode *nodes;
    const uint32_t *of_sphere;   /* a sphere's place among the leaves, or NO_LAMP */
    const uint32_t *of_triangle; /* the same for each half of each quad; NULL if none is a lamp */
    const Emitter *emitters;     /* by leaf; NULL without FEATURE_EMITTERS */
    uint32_t count;
    float chance;
} Lamps;

/* A sphere or a box along the axes. */
typedef struct Medium {
    Vec3 center;
    Vec3 half_size; /* a sphere's radius is in x */
    Vec3 albedo;
    float density; /* scatterings for each unit of length */
    uint32_t is_box;
} Medium;

/* A depth cue. What the camera sees fades into the background along the camera's axis, from `reach` before
 * `middle` to `reach` behind it. */
typedef struct Fog {
    Vec3 middle;
    float reach;
    float amount; /* at its thickest */
} Fog;

typedef enum Filter { FILTER_BOX, FILTER_TENT, FILTER_GAUSSIAN } Filter;

typedef struct Camera {
    Vec3 position;
    Frame frame;      /* x right, y down, z forward */
    Vec2 middle;      /* the pixel that lies straight ahead */
    float pixel_size; /* at a depth of 1; at any depth if orthographic */
    float aperture;   /* the lens's radius */
    float focus;      /* the depth that is sharp */
    bool orthographic;
    uint8_t unused[3];
    Filter filter;
    uint32_t width, height;
} Camera;

typedef enum Shading { SHADING_LIT, SHADING_AO, SHADING_FLAT, SHADING_PHONG } Shading;

typedef enum Highlights { HIGHLIGHTS_BLINN, HIGHLIGHTS_PHONG, HIGHLIGHTS_NONE } Highlights;

typedef enum FogCurve { FOG_LINEAR, FOG_EXP, FOG_EXP2 } FogCurve;

/* A point or spot light, for Phong shading. */
typedef struct PhongLamp {
    Sphere ball; /* which is seen in the lamp's colour, and casts no shadow */
    Vec3 color;
    Vec3 attenuation; /* the light is divided by x + y distance + z distance^2 */
    Vec3 axis;
    float outer_angle, fade_angle; /* in radians; both 0 if it shines all round */
    uint32_t unused;
} PhongLamp;

typedef struct PhongModel {
    const PhongLamp *lamps;
    uint32_t lamp_count;
    Vec3 skylight, fog_color;
    float light_scale;
    Highlights highlights;
    FogCurve fog_curve;
    uint32_t depth;         /* the most rays in a path */
    uint32_t most_surfaces; /* see-through ones that show along a path */
    float gradient_middle, gradient_reach;
    float shadow_opacity; /* World.least_opacity for shadow rays */
    bool has_shadows;
    bool blends; /* a see-through surface's own light is dimmed by its opacity */
    bool thickens_edges;
    bool is_fog_radial;
    bool is_unlit; /* a surface shows its plain colour */
    uint8_t unused[7];
} PhongModel;

typedef struct World {
    Geometry geometry;
    Camera camera;
    Shading shading;
    Sky sky;
    Lamps lamps;
    Texels texels;
    PhongModel phong;
    const Material *materials;
    const Texture *textures;
    const Plane *planes;
    const Sun *suns;
    const Cut *cuts;
    const Medium *media;
    Fog fog;
    uint32_t medium_count, texture_count;
    uint32_t material_count, plane_count, sun_count, cut_count;
    float occlusion_reach; /* for SHADING_AO */
    /* If it is above 0, then a see-through object is there for all rays if it is at least this opaque, and
     * otherwise for none. That keeps noise out of outlines, picking and the passes of depth and index. */
    float least_opacity;
    uint32_t features;
    uint32_t frame_key; /* of seed and frame */
    uint32_t max_bounces;
    float clamp;    /* on indirect light; FAR_AWAY for none */
    float exposure; /* a factor */
    bool roulette;
    bool outlines_only_meshes;
    bool sky_is_background; /* otherwise a camera ray that misses leaves its pixel transparent */
    bool is_denoised;       /* by the built-in denoiser */
    bool has_extra_rays;    /* for the denoiser; see auxiliary.h */
    uint8_t unused[3];
} World;

/* The world as shadow rays find it. Under Phong shading, only they pass see-through objects. */
static inline World world_for_shadows(const World *world) {
    World changed = *world;
    changed.least_opacity =
        world->features & FEATURE_PHONG ? world->phong.shadow_opacity : world->least_opacity;
    return changed;
}

/* The share of a point that shows through the fog. */
KERNEL float fog_clearness(uint32_t features, const World *world, Vec3 point) {
    if (!(features & world->features & FEATURE_FOG)) {
        return 1.0f;
    }
    float depth = dot(sub(point, world->fog.middle), world->camera.frame.z) / world->fog.reach;
    return mad(clamped(mad(depth, 0.5f, 0.5f), 0.0f, 1.0f), -world->fog.amount, 1.0f);
}

#endif
