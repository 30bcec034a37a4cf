/* Ears are clipped in the coordinate plane that the polygon faces most. Each corner remembers whether it is
 * an ear, and only its neighbours change when it goes, so the time is quadratic at worst (O'Rourke,
 * Computational Geometry in C, section 1.6). A polygon that crosses itself may run out of ears, and then
 * loses any corner. */
#include "formats/meshes/polygon.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

typedef struct Corner {
    double u, v; /* in the plane, where the polygon runs anticlockwise */
    uint32_t row;
    float in_image[2];
    uint32_t previous, next;
    bool is_ear;
} Corner;

/* Twice the area, as a vector along the normal. */
static Triple face_area(Face face, const Column *const axes[3]) {
    Triple origin = columns_triple(axes, face.rows[0]);
    return triple_cross(triple_sub(columns_triple(axes, face.rows[1]), origin),
                        triple_sub(columns_triple(axes, face.rows[2]), origin));
}

/* It is positive where the path from a through b to c turns left. */
static double turn(const Corner *a, const Corner *b, const Corner *c) {
    return (b->u - a->u) * (c->v - a->v) - (b->v - a->v) * (c->u - a->u);
}

static bool coincide(const Corner *a, const Corner *b) {
    return a->u == b->u && a->v == b->v;
}

/* A polygon with a hole visits the ends of the bridge to it twice, so a corner does not block its own copy.
 */
static bool is_ear(const Corner *corners, const Corner *tip) {
    const Corner *before = &corners[tip->previous], *after = &corners[tip->next];
    if (!(turn(before, tip, after) > 0)) {
        return coincide(tip, before) || coincide(tip, after) || coincide(before, after);
    }
    for (const Corner *other = &corners[after->next]; other != before; other = &corners[other->next]) {
        if (turn(after, before, other) >= 0 && turn(before, tip, other) >= 0 &&
            turn(tip, after, other) >= 0 && !coincide(other, before) && !coincide(other, tip) &&
            !coincide(other, after)) {
            return false;
        }
    }
    return true;
}

static void clip_ears(Corner *corners, size_t count, Face *faces, FaceUvs *uvs) {
    for (size_t i = 0; i < count; i++) {
        corners[i].is_ear = is_ear(corners, &corners[i]);
    }
    Corner *tip = &corners[1];
    for (size_t left = count; left >= 3; left--) {
        for (size_t tried = 0; !tip->is_ear && tried < left; tried++) {
            tip = &corners[tip->next];
        }
        Corner *before = &corners[tip->previous], *after = &corners[tip->next];
        *faces++ = (Face){{before->row, tip->row, after->row}};
        if (uvs) {
            memcpy(uvs->corners[0], before->in_image, sizeof tip->in_image);
            memcpy(uvs->corners[1], tip->in_image, sizeof tip->in_image);
            memcpy(uvs->corners[2], after->in_image, sizeof tip->in_image);
            uvs++;
        }
        before->next = tip->next;
        after->previous = tip->previous;
        if (left > 3) {
            before->is_ear = is_ear(corners, before);
            after->is_ear = is_ear(corners, after);
        }
        tip = after;
    }
}

static void project(const Face *faces, size_t count, const Column *const axes[3], Triple normal,
                    Corner *corners) {
    int facing = fabs(normal.y) > fabs(normal.x);
    facing = fabs(normal.z) > fabs(normal.at[facing]) ? 2 : facing;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = i < 2 ? faces[0].rows[i] : faces[i - 2].rows[2];
        corners[i] = (Corner){.u = column_value(axes[(facing + 1) % 3], row),
                              .v = column_value(axes[(facing + 2) % 3], row) * copysign(1, normal.at[facing]),
                              .row = row,
                              .previous = (uint32_t)((i + count - 1) % count),
                              .next = (uint32_t)((i + 1) % count)};
    }
}

bool polygon_recut(Face *faces, FaceUvs *uvs, size_t face_count, const Column *const axes[3],
                   const char *file, orbray_error *error) {
    Triple normal = triple(0, 0, 0);
    for (size_t i = 0; i < face_count; i++) {
        normal = triple_along(normal, face_area(faces[i], axes), 1);
    }
    bool folds = false;
    for (size_t i = 0; i < face_count && !folds; i++) {
        folds = triple_dot(face_area(faces[i], axes), normal) < 0;
    }
    if (!folds) {
        return true;
    }
    size_t count = face_count + 2;
    if (count > MAX_CONCAVE_CORNERS) {
        return fail_at(error, (Place){.file = file},
                       "a concave polygon has %zu corners, more than the limit of %d; export triangles",
                       count, MAX_CONCAVE_CORNERS);
    }
    Corner *corners = array_zeroed(count, sizeof(Corner), error);
    if (!corners) {
        return false;
    }
    project(faces, count, axes, normal, corners);
    for (size_t i = 0; uvs && i < count; i++) {
        memcpy(corners[i].in_image, i < 2 ? uvs[0].corners[i] : uvs[i - 2].corners[2],
               sizeof corners->in_image);
    }
    clip_ears(corners, count, faces, uvs);
    free(corners);
    return true;
}
