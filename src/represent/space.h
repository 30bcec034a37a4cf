/* The move from the user's coordinates, in double, to the tracer's, in float. The origin is the median centre
 * and the unit the median radius, so that neither the user's unit, nor a distant origin, nor a stray particle
 * costs any precision. The corners of triangles count as centres. Where the camera or the cuts single out a
 * subject far from the rest, the origin goes to that subject. */
#ifndef ORBRAY_REPRESENT_SPACE_H
#define ORBRAY_REPRESENT_SPACE_H

#include "kernel/world.h"
#include "structure/layer.h"

/* In the tracer's unit. Its square is still a float. */
#define SPACE_REACH 1e15

typedef struct Space {
    Triple origin;
    double unit;
} Space;

static inline Vec3 narrow(Triple v) {
    return vec3((float)v.x, (float)v.y, (float)v.z);
}

static inline Triple widen(Vec3 v) {
    return triple((double)v.x, (double)v.y, (double)v.z);
}

static inline Triple space_enter(const Space *space, Triple point) {
    return triple_scale(triple_sub(point, space->origin), 1 / space->unit);
}

static inline Triple space_leave(const Space *space, Triple point) {
    return triple_along(space->origin, point, space->unit);
}

Space space_choose(const Layers *layers, const Settings *settings);

/* Fills all the scene's spheres. One that is out of reach gets a radius of 0, with a notice. */
void space_place(const Space *space, const Layers *layers, Sphere *spheres, int threads, Notices notices);

/* Right-handed axes whose third is `up`. The first is as near to +x as it can be. */
typedef struct Axes {
    Triple right, forward, up;
} Axes;

Axes axes_around(Triple up);

/* Anticlockwise about their third. */
static inline Axes axes_turned(Axes axes, double degrees) {
    double turn = degrees * RADIANS_PER_DEGREE;
    axes.right = triple_along(triple_scale(axes.right, cos(turn)), axes.forward, sin(turn));
    axes.forward = triple_cross(axes.up, axes.right);
    return axes;
}

static inline Frame axes_frame(Axes axes) {
    return (Frame){narrow(axes.right), narrow(axes.forward), narrow(axes.up)};
}

#endif
