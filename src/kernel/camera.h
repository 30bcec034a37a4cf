/* Camera rays, and a bound on all those of a tile of pixels. */
#ifndef ORBRAY_KERNEL_CAMERA_H
#define ORBRAY_KERNEL_CAMERA_H

#include "kernel/random.h"
#include "kernel/sphere.h"

#define GAUSSIAN_SIGMA 0.4f    /* pixels */
#define GAUSSIAN_REACH 1.2f    /* three sigma */
#define GAUSSIAN_KEPT 0.98889f /* the share of it within that reach */

/* How far a sample can lie from its pixel's centre along an axis, in pixels. */
KERNEL float filter_reach(Filter filter) {
    return filter == FILTER_BOX ? 0.5f : filter == FILTER_TENT ? 1.0f : GAUSSIAN_REACH;
}

KERNEL float tent_offset(float u) {
    return u < 0.5f ? sqrtf(2.0f * u) - 1.0f : 1.0f - sqrtf(2.0f - 2.0f * u);
}

/* Samples are spread as the filter weighs them, so each counts fully and for one pixel only. */
KERNEL Vec3 filter_offset(Filter filter, Vec2 u) {
    if (filter == FILTER_BOX) {
        return vec3(u.x - 0.5f, u.y - 0.5f, 0.0f);
    }
    if (filter == FILTER_TENT) {
        return vec3(tent_offset(u.x), tent_offset(u.y), 0.0f);
    }
    return on_circle(GAUSSIAN_SIGMA * safe_sqrt(-2.0f * natural_log(1.0f - GAUSSIAN_KEPT * u.x)), u.y, 0.0f);
}

/* The line from the middle of the lens through a point of the image, in pixels. Its direction is not of
 * unit length: it advances one unit of depth. */
KERNEL Ray camera_line(const Camera *camera, float x, float y) {
    float right = (x - camera->middle.x) * camera->pixel_size;
    float down = (y - camera->middle.y) * camera->pixel_size;
    Vec3 aside = along(scale(camera->frame.x, right), camera->frame.y, down);
    Ray line = {camera->position, camera->frame.z};
    if (camera->orthographic) {
        line.origin = add(line.origin, aside);
    } else {
        line.direction = add(line.direction, aside);
    }
    return line;
}

KERNEL Ray camera_ray(const Camera *camera, uint32_t x, uint32_t y, Random random) {
    Vec3 offset = filter_offset(camera->filter, random_pair(random, DRAW_PIXEL));
    Ray ray = camera_line(camera, (float)x + 0.5f + offset.x, (float)y + 0.5f + offset.y);
    if (camera->aperture > 0.0f) {
        Vec2 u = random_pair(random, DRAW_LENS);
        Vec3 on_lens = from_frame(camera->frame, on_circle(camera->aperture * sqrtf(u.x), u.y, 0.0f));
        ray.origin = add(ray.origin, on_lens);
        ray.direction = along(ray.direction, on_lens, -1.0f / camera->focus);
    }
    ray.direction = normalize(ray.direction);
    return ray;
}

/* At depth z, every ray of a tile is within beam_radius(z) of the axis. The one formula is a cone for a
 * pinhole, a cylinder for an orthographic camera and an hourglass for a lens. */
typedef struct Beam {
    Ray axis;
    float width;  /* at depth 0, lens aside */
    float spread; /* per unit of depth */
} Beam;

KERNEL Beam camera_beam(const Camera *camera, uint32_t x, uint32_t y, uint32_t columns, uint32_t rows) {
    float reach = filter_reach(camera->filter) - 0.49f; /* a hundredth of a pixel for rounding */
    float half_x = 0.5f * (float)columns;
    float half_y = 0.5f * (float)rows;
    float corner = sqrtf(squared(half_x + reach) + squared(half_y + reach)) * camera->pixel_size;
    Beam beam;
    beam.axis = camera_line(camera, (float)x + half_x, (float)y + half_y);
    float rounding = 0x1p-19f * dot(beam.axis.direction, beam.axis.direction);
    beam.axis.direction = normalize(beam.axis.direction);
    beam.width = (camera->orthographic ? corner : 0.0f) + 0x1p-20f * largest(absolute(beam.axis.origin));
    beam.spread = (camera->orthographic ? 0.0f : corner) + rounding;
    return beam;
}

KERNEL float beam_radius(const Camera *camera, const Beam *beam, float depth) {
    depth = greater(depth, 0.0f);
    return mad(camera->aperture * 1.0001f, fabsf(1.0f - depth / camera->focus),
               mad(beam->spread, depth, beam->width));
}

/* The beam's widest beside a body that spans `half_depth` before and behind `center`. The radius is convex
 * in depth, so it is widest at an end. */
KERNEL float beam_radius_beside(const Camera *camera, const Beam *beam, Vec3 center, float half_depth) {
    float depth = dot(sub(center, beam->axis.origin), camera->frame.z);
    return greater(beam_radius(camera, beam, depth - half_depth),
                   beam_radius(camera, beam, depth + half_depth));
}

/* False only if no ray of the beam can hit the sphere. */
KERNEL bool beam_meets_sphere(const Camera *camera, const Beam *beam, Sphere sphere) {
    sphere.radius =
        mad(sphere.radius, 1.00001f, beam_radius_beside(camera, beam, sphere.center, sphere.radius));
    Chord chord = sphere_chord(sphere, beam->axis);
    return chord.half_squared >= 0.0f && chord.middle >= -sqrtf(chord.half_squared);
}

#endif
