/* Spheres whose columns are resident: they are in a device's memory already, and never come to the host.
 * These are the steps for one row. */
#ifndef ORBRAY_KERNEL_RESIDENT_H
#define ORBRAY_KERNEL_RESIDENT_H

#include "kernel/paint.h"
#include "kernel/tone.h"
#include "orbray.h"

typedef struct ResidentColumn {
    const char *values; /* NULL if there is no such column */
    size_t stride;
    orbray_type type;
} ResidentColumn;

KERNEL double resident_value(ResidentColumn column, size_t row) {
    const void *at = column.values + row * column.stride;
    switch (column.type) {
    case ORBRAY_FLOAT32:
        return (double)*(const float *)at;
    case ORBRAY_FLOAT64:
        return *(const double *)at;
    case ORBRAY_UINT8:
        return *(const uint8_t *)at;
    case ORBRAY_INT32:
        return *(const int32_t *)at;
    default:
        return (double)*(const int64_t *)at;
    }
}

/* How rows become spheres. */
typedef struct ResidentShape {
    ResidentColumn axes[3], radii;
    double origin[3], unit;
    double radius; /* in that unit; it is a factor if there are radii */
} ResidentShape;

KERNEL Sphere resident_sphere(const ResidentShape *shape, size_t row) {
    float center[3];
    for (int axis = 0; axis < 3; axis++) {
        center[axis] =
            (float)((resident_value(shape->axes[axis], row) - shape->origin[axis]) * (1 / shape->unit));
    }
    Sphere sphere = {{center[0], center[1], center[2]},
                     (float)(shape->radius * (shape->radii.values ? resident_value(shape->radii, row) : 1))};
    return sphere;
}

/* A search for the row that scores highest. */
typedef struct ResidentQuery {
    Sphere weights;    /* the score is the dot product with these four numbers */
    uint32_t neighbor; /* if this is not NO_ROW, the nearest centre to that row's wins instead */
} ResidentQuery;

/* For a neighbour, `weights` must hold its sphere. A row in the very same place does not count. */
KERNEL float resident_score(ResidentQuery query, Sphere sphere) {
    if (query.neighbor == NO_ROW) {
        return dot(query.weights.center, sphere.center) + query.weights.radius * sphere.radius;
    }
    Vec3 apart = sub(sphere.center, query.weights.center);
    return dot(apart, apart) > 0.0f ? -dot(apart, apart) : -INFINITY;
}

typedef enum ResidentTint { TINT_ONE, TINT_BY_RGB, TINT_BY_POSITION, TINT_BY_VALUE } ResidentTint;

/* How rows get their paints. */
typedef struct ResidentLook {
    ResidentTint tint;
    PackedPaint paint;          /* of one of them. All have its material */
    ResidentColumn channels[3]; /* a colour by value has only the first */
    double low[3], size[3];     /* of the range that takes each channel from 0 to 1 */
    bool log, is_srgb;
    const Vec3 *ramp;
    uint32_t ramp_steps;
} ResidentLook;

KERNEL PackedPaint resident_paint(const ResidentLook *look, size_t row) {
    float shares[3] = {0.5f, 0.5f, 0.5f};
    for (int i = 0; i < 3; i++) {
        if (look->channels[i].values && look->size[i] != 0) {
            double value = resident_value(look->channels[i], row);
            float share = (float)(((look->log ? log(value) : value) - look->low[i]) / look->size[i]);
            shares[i] = look->is_srgb ? signal_light(share) : clamped(share, 0.0f, 1.0f);
        }
    }
    Vec3 tint = vec3(shares[0], shares[1], shares[2]);
    if (look->tint == TINT_BY_POSITION) {
        tint = position_tint(tint);
    } else if (look->tint == TINT_BY_VALUE) {
        tint = look->ramp[(int)(tint.x * ((float)look->ramp_steps - 0.5f))];
    }
    return look->tint == TINT_ONE ? look->paint : pack_paint(look->paint >> 30, tint);
}

#endif
