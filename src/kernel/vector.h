/* Points, directions and linear RGB colours. */
#ifndef ORBRAY_KERNEL_VECTOR_H
#define ORBRAY_KERNEL_VECTOR_H

#include "kernel/portable.h"

typedef struct Vec2 {
    float x, y;
} Vec2;

typedef struct Vec3 {
    float x, y, z;
} Vec3;

/* Three axes. They are orthonormal, except in a frame that only from_frame() reads. */
typedef struct Frame {
    Vec3 x, y, z;
} Frame;

KERNEL Vec3 vec3(float x, float y, float z) {
    Vec3 v = {x, y, z};
    return v;
}

KERNEL Vec3 splat(float value) {
    return vec3(value, value, value);
}

KERNEL Vec3 add(Vec3 a, Vec3 b) {
    return vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}

KERNEL Vec3 sub(Vec3 a, Vec3 b) {
    return vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}

KERNEL Vec3 mul(Vec3 a, Vec3 b) {
    return vec3(a.x * b.x, a.y * b.y, a.z * b.z);
}

KERNEL Vec3 scale(Vec3 v, float factor) {
    return vec3(v.x * factor, v.y * factor, v.z * factor);
}

KERNEL Vec3 negate(Vec3 v) {
    return vec3(-v.x, -v.y, -v.z);
}

KERNEL Vec3 absolute(Vec3 v) {
    return vec3(fabsf(v.x), fabsf(v.y), fabsf(v.z));
}

/* from + direction * distance */
KERNEL Vec3 along(Vec3 from, Vec3 direction, float distance) {
    return vec3(mad(direction.x, distance, from.x), mad(direction.y, distance, from.y),
                mad(direction.z, distance, from.z));
}

KERNEL Vec3 blend(Vec3 a, Vec3 b, float share_of_b) {
    return along(a, sub(b, a), share_of_b);
}

KERNEL float dot(Vec3 a, Vec3 b) {
    return mad(a.z, b.z, mad(a.y, b.y, a.x * b.x));
}

KERNEL Vec3 cross(Vec3 a, Vec3 b) {
    return vec3(mad(a.y, b.z, -(a.z * b.y)), mad(a.z, b.x, -(a.x * b.z)), mad(a.x, b.y, -(a.y * b.x)));
}

KERNEL Vec3 normalize(Vec3 v) {
    return scale(v, inverse_sqrt(dot(v, v)));
}

KERNEL float largest(Vec3 v) {
    return greater(greater(v.x, v.y), v.z);
}

KERNEL float luminance(Vec3 color) {
    return dot(color, vec3(0.2126f, 0.7152f, 0.0722f));
}

/* Duff et al. 2017, "Building an Orthonormal Basis, Revisited". */
KERNEL Frame frame_around(Vec3 z) {
    float sign = copysignf(1.0f, z.z);
    float a = -1.0f / (sign + z.z);
    float b = z.x * z.y * a;
    Frame frame = {vec3(1.0f + sign * z.x * z.x * a, sign * b, -sign * z.x),
                   vec3(b, sign + z.y * z.y * a, -z.y), z};
    return frame;
}

KERNEL Vec3 to_frame(Frame frame, Vec3 v) {
    return vec3(dot(v, frame.x), dot(v, frame.y), dot(v, frame.z));
}

KERNEL Vec3 from_frame(Frame frame, Vec3 v) {
    return along(along(scale(frame.x, v.x), frame.y, v.y), frame.z, v.z);
}

/* A unit vector in one word, good to 1e-4: its place on an unfolded octahedron. */
KERNEL uint32_t direction_pack(Vec3 v) {
    v = scale(v, 1.0f / (fabsf(v.x) + fabsf(v.y) + fabsf(v.z)));
    float fold = greater(-v.z, 0.0f);
    uint32_t x = (uint32_t)mad(v.x + copysignf(fold, v.x), 32767.0f, 32767.5f);
    uint32_t y = (uint32_t)mad(v.y + copysignf(fold, v.y), 32767.0f, 32767.5f);
    return x << 16 | y;
}

KERNEL Vec3 direction_unpack(uint32_t packed) {
    float x = mad((float)(packed >> 16), 1.0f / 32767, -1.0f);
    float y = mad((float)(packed & 0xffff), 1.0f / 32767, -1.0f);
    float z = 1.0f - fabsf(x) - fabsf(y);
    float fold = greater(-z, 0.0f);
    return normalize(vec3(x - copysignf(fold, x), y - copysignf(fold, y), z));
}

#endif
