/* What the camera sees of geometry, apart from light: for passes, Open Image Denoise and outlines. */
#ifndef ORBRAY_KERNEL_GUIDE_H
#define ORBRAY_KERNEL_GUIDE_H

#include "kernel/camera.h"
#include "kernel/interaction.h"

enum {
    GUIDE_SAMPLES = 16,
    OUTLINE_ROUNDS = 8, /* each moves all rays within their pixels, which smooths the lines */
    MAX_OUTLINE_WIDTH = 16
};

/* These stand in place of a primitive's id. */
#define A_PLANE 0xfffffffeU
#define A_LINE 0xfffffffdU

/* As World.least_opacity, for picking and for the depth and the index of a pixel. */
#define SOLID_ENOUGH 0.5f

/* What one ray sees. */
typedef struct ALIGNED(16) GBufferSample {
    float depth; /* along the camera's axis; FAR_AWAY where there is nothing */
    uint32_t primitive;
    uint32_t normal; /* packed */
    union {
        float radius; /* of a sphere or a solid; see outlined_size() */
        float slope;  /* of a triangle: the tangent of the angle between its normal and the ray */
    };
} GBufferSample;

typedef struct ALIGNED(16) Guide {
    Vec3 albedo; /* averaged as the picture is, over black */
    float depth; /* at the pixel's centre */
    Vec3 normal;
    uint32_t index; /* the primitive's id, until the host turns it into a row of the data */
} Guide;

/* Through the middle of the lens. */
KERNEL Ray guide_ray(const Camera *camera, float x, float y) {
    Ray ray = camera_line(camera, x, y);
    ray.direction = normalize(ray.direction);
    return ray;
}

/* Outlines spread their rounds as eight rooks, no two in one row or column of the pixel. */
KERNEL Ray outline_ray(const Camera *camera, int x, int y, uint32_t round) {
    return guide_ray(camera, (float)x + ((float)round + 0.5f) / OUTLINE_ROUNDS,
                     (float)y + ((float)(round * 3 % OUTLINE_ROUNDS) + 0.5f) / OUTLINE_ROUNDS);
}

KERNEL bool guide_interaction(const World *world, Ray ray, Hit hit, Interaction *interaction) {
    return find_interaction(FEATURES_ALL, world, ray, true, hit, interaction) &&
           !(interaction->plane && interaction->plane->catches_shadow);
}

/* A body's least half size. It is negative if the body has edges of its own, which then get lines. */
KERNEL float outlined_size(const Solid *solid) {
    float least = -largest(negate(body_half_size(solid->body)));
    return solid_shape(solid) == SHAPE_ELLIPSOID ? least : -least;
}

KERNEL GBufferSample gbuffer_sample(const World *world, Ray ray, Hit hit) {
    GBufferSample sample = {FAR_AWAY, NO_HIT, 0, {0.0f}};
    Interaction interaction;
    if (!guide_interaction(world, ray, hit, &interaction)) {
        return sample;
    }
    sample.depth = interaction.contact.distance * dot(ray.direction, world->camera.frame.z);
    sample.primitive = interaction.plane ? A_PLANE : hit.primitive;
    sample.normal = direction_pack(interaction.surface.normal);
    if (primitive_is(PRIMITIVE_QUAD, sample.primitive)) {
        float cosine = greater(fabsf(dot(interaction.contact.normal, ray.direction)), 1e-4f);
        sample.slope = safe_sqrt(1.0f - cosine * cosine) / cosine;
    } else if (!interaction.plane) {
        Convex convex = convex_of(FEATURES_ALL, world, hit);
        sample.radius = convex_is_body(FEATURES_ALL, convex) ? outlined_size(convex.solid)
                                                             : convex_ball_near(0, convex, ray.origin).radius;
        sample.primitive = convex_flags(world, convex) & FLAG_LINE ? A_LINE : sample.primitive;
    }
    return sample;
}

/* The World.least_opacity of the rays of that number. */
static inline float guide_least_opacity(uint32_t number) {
    return number == 0 ? SOLID_ENOUGH : 0.0f;
}

/* The same for a round of outlines. An object shows in a share of the rounds that follows its opacity, and so
 * its lines are as faint as it is. */
static inline float outline_least_opacity(uint32_t round) {
    return ((float)(round * 3 % OUTLINE_ROUNDS) + 0.5f) / OUTLINE_ROUNDS;
}

/* Ray 0 gives the depth and index; the GUIDE_SAMPLES after it are the picture's own first samples. */
KERNEL Ray guide_sample_ray(const World *world, uint32_t x, uint32_t y, uint32_t number) {
    const Camera *camera = &world->camera;
    return number == 0
               ? guide_ray(camera, (float)x + 0.5f, (float)y + 0.5f)
               : camera_ray(camera, x, y, random_for(world->frame_key, y * camera->width + x, number - 1, 0));
}

KERNEL void guide_add(Guide *guide, const World *world, uint32_t number, Ray ray, Hit hit) {
    Interaction interaction;
    if (number == 0) {
        GBufferSample sample = gbuffer_sample(world, ray, hit);
        Guide first = {splat(0.0f), sample.depth, splat(0.0f), sample.primitive};
        first.index = sample.primitive == hit.primitive ? hit_object(&world->geometry, hit) : first.index;
        *guide = first;
    } else if (guide_interaction(world, ray, hit, &interaction)) {
        Vec3 color = interaction.surface.color;
        guide->albedo = along(guide->albedo, color, 1.0f / (GUIDE_SAMPLES * greater(largest(color), 1.0f)));
        guide->normal = along(guide->normal, interaction.surface.normal, 1.0f / GUIDE_SAMPLES);
    }
}

KERNEL float normals_cosine(GBufferSample here, GBufferSample there) {
    return dot(direction_unpack(here.normal), direction_unpack(there.normal));
}

/* The edges between a mesh's triangles are not lines. A step in depth is one where it is more than both
 * surfaces' slopes explain, and so is a crease of more than about 40 degrees. */
KERNEL float ink_on_triangle(GBufferSample here, GBufferSample there, float line) {
    float slope = primitive_is(PRIMITIVE_QUAD, there.primitive) ? lesser(here.slope, there.slope) : 0.0f;
    float step = smooth_step(((there.depth - here.depth) / line - 2.0f * slope) / 10.0f - 0.5f);
    return greater(step, 0.7f * smooth_step(4.0f * (0.8f - normals_cosine(here, there))));
}

/* How much of a line belongs on `here` because of a neighbour. Lines lie on the nearer of two things, so they
 * never widen a silhouette. A step in depth draws a full one. A crease between two primitives draws a lighter
 * one, and none where they are too small to hold it. `line` is its width as a length. */
KERNEL float ink_between(GBufferSample here, GBufferSample there, float line) {
    if (there.depth < here.depth) {
        return 0.0f;
    }
    if (primitive_is(PRIMITIVE_QUAD, here.primitive)) {
        return ink_on_triangle(here, there, line);
    }
    if (there.primitive == here.primitive) {
        return here.radius < -4.0f * line ? 0.7f * smooth_step(8.0f * (0.95f - normals_cosine(here, there)))
                                          : 0.0f;
    }
    here.radius = fabsf(here.radius);
    float size = greater(here.radius, 2.0f * line);
    float step = smooth_step((there.depth - here.depth) / (2.5f * size) - 0.5f);
    float crease = smooth_step(4.0f * (0.95f - normals_cosine(here, there)));
    return greater(step, 0.7f * crease * smooth_step(here.radius / (10.0f * line) - 0.3f));
}

/* `here` points into rows of `stride` samples, with at least ceil(width) more on every side. A width between
 * two whole numbers takes the larger in that share of the rounds. */
KERNEL float ink_at(const World *world, const GBufferSample *here, int stride, float width, uint32_t round) {
    const Camera *camera = &world->camera;
    if (here->primitive >= A_LINE ||
        (world->outlines_only_meshes && !primitive_is(PRIMITIVE_QUAD, here->primitive))) {
        return 0.0f;
    }
    float line = width * camera->pixel_size * (camera->orthographic ? 1.0f : here->depth);
    float dither = ((float)(round * 5 % OUTLINE_ROUNDS) + 0.5f) / OUTLINE_ROUNDS;
    int straight = (int)(width + dither);
    int slanted = (int)mad(width, 0.7071f, dither);
    float ink = 0.0f;
    for (int tap = 0; tap < 9; tap++) {
        int x = tap % 3 - 1;
        int y = tap / 3 - 1;
        int offset = (y * stride + x) * (x && y ? slanted : straight);
        ink = greater(ink_between(*here, here[offset], line), ink);
    }
    return ink * fog_clearness(FEATURE_FOG, world, along(camera->position, camera->frame.z, here->depth));
}

#endif
