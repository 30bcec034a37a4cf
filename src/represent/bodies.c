#include "represent/bodies.h"

#include "represent/paint.h"

#define LEAST_THICKNESS 1e-4
#define BOUND_MARGIN 1.002 /* covers the rounding of sizes to half floats */

static bool make_body(Solid *solid, const Pose *pose, Shape shape, double reach) {
    const double *turn = pose->turn;
    const Triple *size = &pose->half_size;
    double most = fmax(fmax(fabs(turn[0]), fabs(turn[1])), fmax(fabs(turn[2]), fabs(turn[3])));
    if (!(size->x > 0 && size->y > 0 && size->z > 0 && reach > 1 / SPACE_REACH && most > 0 &&
          isfinite(turn[0] + turn[1] + turn[2] + turn[3]) &&
          triple_length(pose->center) + reach < SPACE_REACH)) {
        return false;
    }
    solid->shape = shape;
    solid->body = (Body){.center = narrow(pose->center), .radius = (float)(BOUND_MARGIN * reach)};
    for (int i = 0; i < 4; i++) {
        solid->body.turn[i] = (int16_t)lround(turn[i] / most * INT16_MAX);
    }
    for (int axis = 0; axis < 3; axis++) {
        solid->body.size[axis] =
            half_bits(fmax(size->at[axis] / (double)solid->body.radius, LEAST_THICKNESS));
    }
    return true;
}

bool solid_make_ellipsoid(Solid *solid, const Pose *pose) {
    return make_body(solid, pose, SHAPE_ELLIPSOID, triple_largest(pose->half_size));
}

bool solid_make_cone(Solid *solid, const Pose *pose, double tip) {
    const Triple *size = &pose->half_size;
    if (!make_body(solid, pose, SHAPE_CONE, hypot(fmax(size->x, size->y), size->z))) {
        return false;
    }
    solid->body.tip = half_bits(fmin(fmax(tip, 0), 1));
    return true;
}

bool solid_make_polyhedron(Solid *solid, const Pose *pose, uint32_t first_face, uint16_t face_count,
                           double reach) {
    if (!make_body(solid, pose, SHAPE_POLYHEDRON, reach)) {
        return false;
    }
    solid->shape |= first_face << SHAPE_BITS;
    solid->body.face_count = face_count;
    return true;
}
