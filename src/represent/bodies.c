#include "represent/bodies.h"

#include "base/quaternion.h"
#include "kernel/body.h"
#include "represent/paint.h"

#define LEAST_THICKNESS 1e-4
#define BOUND_MARGIN 1.002 /* covers the rounding of sizes to half floats */

static double largest_part(const double turn[4]) {
    return fmax(fmax(fabs(turn[0]), fabs(turn[1])), fmax(fabs(turn[2]), fabs(turn[3])));
}

void body_set_turn(Body *body, const double turn[4]) {
    double most = largest_part(turn);
    for (int i = 0; i < 4; i++) {
        body->turn[i] = (int16_t)lround(turn[i] / most * INT16_MAX);
    }
}

void body_set_height(Body *body, double half_height) {
    double radius = half_height / (double)half_float(body->size[2]);
    body->radius = fabs(radius / (double)body->radius - 1) < 1e-3 ? (float)radius : body->radius;
}

static bool make_body(Solid *solid, const Pose *pose, Shape shape, double reach) {
    const double *turn = pose->turn;
    const Triple *size = &pose->half_size;
    if (!(size->x > 0 && size->y > 0 && size->z > 0 && reach > 1 / SPACE_REACH && largest_part(turn) > 0 &&
          isfinite(turn[0] + turn[1] + turn[2] + turn[3]) &&
          triple_length(pose->center) + reach < SPACE_REACH)) {
        return false;
    }
    solid->shape = shape;
    solid->body = (Body){.center = narrow(pose->center), .radius = (float)(BOUND_MARGIN * reach)};
    body_set_turn(&solid->body, turn);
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

/* The body is made a little too large, and its faces, which are floats, take that back. */
bool solid_make_box(Solid *solid, const Pose *pose, Halfspace *faces, uint32_t first_face) {
    Pose around = *pose;
    around.half_size = triple_along(triple_scale(pose->half_size, BOUND_MARGIN), triple(1, 1, 1),
                                    LEAST_THICKNESS * triple_length(pose->half_size));
    if (!solid_make_polyhedron(solid, &around, first_face, 6, triple_length(around.half_size))) {
        return false;
    }
    Quaternion turn = quaternion_unit((Quaternion){pose->turn[0], triple_from(pose->turn + 1)});
    Frame axes = body_axes(solid->body);
    Triple size = widen(body_half_size(solid->body));
    Triple rounding = triple_sub(pose->center, widen(solid->body.center));
    for (int side = 0; side < 6; side++) {
        Triple normal = triple(0, 0, 0);
        normal.at[side / 2] = side % 2 ? 1 : -1;
        normal = quaternion_turn(turn, normal);
        Triple own =
            triple(size.x * triple_dot(normal, widen(axes.x)), size.y * triple_dot(normal, widen(axes.y)),
                   size.z * triple_dot(normal, widen(axes.z)));
        double distance = pose->half_size.at[side / 2] + triple_dot(normal, rounding);
        faces[first_face + side] =
            (Halfspace){narrow(triple_unit(own)), (float)fmin(distance / triple_length(own), 1)};
    }
    return true;
}
