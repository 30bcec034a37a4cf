/* Normals for the points of a surface whose file gives none. */
#ifndef ORBRAY_REPRESENT_NORMALS_H
#define ORBRAY_REPRESENT_NORMALS_H

#include "represent/triangles.h"

#define NO_NORMAL 0U

/* As direction_pack, from a vector of any length. It gives NO_NORMAL only for one that has no direction. */
static inline uint32_t normal_pack(Triple normal) {
    double length = sqrt(triple_dot(normal, normal));
    if (!(length > 0 && isfinite(length))) {
        return NO_NORMAL;
    }
    uint32_t packed = direction_pack(narrow(triple_scale(normal, 1 / length)));
    return packed == NO_NORMAL ? NO_NORMAL + 1 : packed;
}

/* Gives a normal to each point that has NO_NORMAL in `triangles->normals`. With `keeps_creases`, faces that
 * meet at 40 degrees or more get separate copies of their points. The faces must be wound consistently. */
bool normals_complete(Triangles *triangles, bool keeps_creases, orbray_error *error);

#endif
