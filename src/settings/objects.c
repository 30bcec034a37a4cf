#include "settings/objects.h"

static const struct {
    const char *name, *needs;
} KINDS[] = {
    [OBJECT_SPHERE] = {"sphere", "a center and a radius"},
    [OBJECT_QUAD] = {"quad", "a corner, and two edges u and v that are not parallel"},
    [OBJECT_BOX] = {"box", "the corners 'from' and 'to', which differ in x, y and z"},
    [OBJECT_DISC] = {"disc", "a center, a normal and a radius"},
    [OBJECT_CYLINDER] = {"cylinder", "a radius, and two different ends 'from' and 'to'"},
    [OBJECT_CONE] = {"cone", "a radius, and two different ends 'from' and 'to'"},
};

const char *object_name(ObjectKind kind) {
    return KINDS[kind].name;
}

/* A key that is unset is NaN, and so fails each comparison. */
static bool is_complete(const ObjectSettings *object, ObjectKind kind, const LayerSettings *layer) {
    Triple span = triple_sub(object->to, object->from);
    switch (kind) {
    case OBJECT_SPHERE:
        return is_set(object->center.x) && (is_set(object->radius) || is_set(layer->radius.number));
    case OBJECT_QUAD:
        return is_set(object->corner.x) &&
               triple_length(triple_cross(triple_unit(object->u), triple_unit(object->v))) > 1e-12;
    case OBJECT_BOX:
        return fabs(span.x) > 0 && fabs(span.y) > 0 && fabs(span.z) > 0;
    case OBJECT_DISC:
        return is_set(object->center.x) && is_set(object->normal.x) && object->radius > 0;
    default:
        return triple_length(span) > 0 &&
               (object->radius > 0 || (object->radius == 0 && object->tip_radius > 0));
    }
}

bool object_check(const ObjectSettings *object, ObjectKind kind, const LayerSettings *layer,
                  orbray_error *error) {
    return is_complete(object, kind, layer) ||
           fail_at(error, object->place, "a %s needs %s", KINDS[kind].name, KINDS[kind].needs);
}

Triple object_center(const ObjectSettings *object, ObjectKind kind) {
    return kind == OBJECT_SPHERE || kind == OBJECT_DISC ? object->center
           : kind == OBJECT_QUAD ? triple_along(triple_along(object->corner, object->u, 0.5), object->v, 0.5)
                                 : triple_along(triple_scale(object->from, 0.5), object->to, 0.5);
}

double object_reach(const ObjectSettings *object, ObjectKind kind) {
    switch (kind) {
    case OBJECT_SPHERE:
    case OBJECT_DISC:
        return object->radius;
    case OBJECT_QUAD:
        return fmax(triple_length(triple_along(object->u, object->v, 1)),
                    triple_length(triple_sub(object->u, object->v))) /
               2;
    case OBJECT_BOX:
        return triple_length(triple_sub(object->to, object->from)) / 2;
    default:
        return hypot(triple_length(triple_sub(object->to, object->from)) / 2,
                     fmax(object->radius, object->tip_radius));
    }
}
