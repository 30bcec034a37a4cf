/* Packs ellipsoids, cones and polyhedra as the kernel reads them. Lengths are in the tracer's unit. */
#ifndef ORBRAY_REPRESENT_BODIES_H
#define ORBRAY_REPRESENT_BODIES_H

#include "represent/space.h"

/* A body's own cube, from -1 to 1, is stretched to `half_size`, turned, and moved to `center`. */
typedef struct Pose {
    Triple center;
    double turn[4]; /* a quaternion as w, x, y and z, of any length but 0 */
    Triple half_size;
} Pose;

/* Each of these gives `solid` its shape, and leaves its paint and flags. It is false if the pose is not
 * finite, is out of reach or has no volume. A side is never thinner than a ten-thousandth of the body. */
bool solid_make_ellipsoid(Solid *solid, const Pose *pose);

/* It stands along z. Its radius is 1 at z = -1, and `tip` at z = 1: 0 for a point, and up to 1 for a
 * cylinder. */
bool solid_make_cone(Solid *solid, const Pose *pose, double tip);

/* `faces` is a run of the geometry's, in the body's own coordinates. No corner is farther than `reach` from
 * the centre, once it is stretched. */
bool solid_make_polyhedron(Solid *solid, const Pose *pose, uint32_t first_face, uint16_t face_count,
                           double reach);

/* A polyhedron that fills the pose exactly, whatever the packing rounds. It writes six of `faces`, from
 * `first_face` on. */
bool solid_make_box(Solid *solid, const Pose *pose, Halfspace *faces, uint32_t first_face);

void body_set_turn(Body *body, const double turn[4]);

/* Scales the body by the little that makes its half size along z exact. */
void body_set_height(Body *body, double half_height);

#endif
