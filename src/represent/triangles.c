#include "represent/triangles.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "kernel/random.h"

typedef struct Copying {
    Triangles *triangles;
    const Face *faces;
} Copying;

static void copy_faces(void *context, size_t begin, size_t end) {
    const Copying *copying = context;
    Triangles *triangles = copying->triangles;
    for (size_t i = begin; i < end; i++) {
        Triple normal = face_cross(triangles->points, copying->faces[i]);
        triangles->faces[i] =
            triple_dot(normal, normal) > 0 ? copying->faces[i] : (Face){{NO_ROW, NO_ROW, NO_ROW}};
    }
}

static void clear_lost_points(void *context, size_t begin, size_t end) {
    Vec3 *points = context;
    for (size_t i = begin; i < end; i++) {
        if (isnan(points[i].x)) {
            points[i] = splat(0.0f);
        }
    }
}

bool triangles_set_faces(Triangles *triangles, const Face *faces, size_t count, orbray_error *error) {
    triangles->faces = array_new(count, sizeof *faces, error);
    if (!triangles->faces) {
        return false;
    }
    triangles->face_count = count;
    parallel_for(triangles->threads, count, FACES_PER_TASK, copy_faces, &(Copying){triangles, faces});
    parallel_for(triangles->threads, triangles->point_count, 1 << 18, clear_lost_points, triangles->points);
    return true;
}

static bool are_twins(const Triangles *triangles, const Paint *paints, size_t point, size_t other) {
    Vec3 a = triangles->points[point];
    Vec3 b = triangles->points[other];
    return a.x == b.x && a.y == b.y && a.z == b.z &&
           (!paints || memcmp(&paints[point], &paints[other], sizeof *paints) == 0);
}

/* Open addressing. A slot holds a point's index, plus 1. Adding 0 turns -0 into 0. */
bool triangles_find_twins(const Triangles *triangles, const Paint *paints, size_t first, size_t end,
                          uint32_t *kept, orbray_error *error) {
    size_t size = 2 * (end - first) + 1;
    uint32_t *slots = array_zeroed(size, sizeof *slots, error);
    for (size_t point = first; slots && point < end; point++) {
        Vec3 at = add(triangles->points[point], splat(0.0f));
        const uint16_t *tint = paints ? paints[point].tint : (const uint16_t[3]){0};
        uint32_t mixed = hash(hash(tint[0] + ((uint32_t)tint[1] << 16)) + tint[2]);
        mixed = hash(hash(hash(mixed + float_bits(at.x)) + float_bits(at.y)) + float_bits(at.z));
        size_t slot = (uint64_t)mixed * size >> 32;
        while (slots[slot] && !are_twins(triangles, paints, point, slots[slot] - 1)) {
            slot = slot + 1 == size ? 0 : slot + 1;
        }
        slots[slot] = slots[slot] ? slots[slot] : (uint32_t)point + 1;
        kept[point] = slots[slot] - 1;
    }
    bool ok = slots != NULL;
    free(slots);
    return ok;
}

/* A counting sort. Each point's faces come out in their own order. */
static void sort_by_point(Triangles *triangles) {
    uint32_t *start = triangles->incident_start;
    const Face *faces = triangles->faces;
    for (size_t i = 0; i < triangles->face_count; i++) {
        for (int k = 0; k < 3 && !face_is_dropped(faces[i]); k++) {
            start[faces[i].rows[k]]++;
        }
    }
    for (size_t point = 0; point < triangles->point_count; point++) {
        start[point + 1] += start[point];
    }
    for (size_t i = triangles->face_count; i-- > 0;) {
        for (int k = 0; k < 3 && !face_is_dropped(faces[i]); k++) {
            triangles->incident[--start[faces[i].rows[k]]] = (uint32_t)i;
        }
    }
}

/* It searches the end of the edge that has fewer faces, so the hub of a large fan costs nothing. */
static uint32_t face_across(const Triangles *triangles, size_t face, uint32_t from, uint32_t to) {
    const uint32_t *start = triangles->incident_start;
    bool searches_from = start[from + 1] - start[from] <= start[to + 1] - start[to];
    uint32_t searched = searches_from ? from : to;
    uint32_t wanted = searches_from ? to : from;
    uint32_t found = NO_FACE;
    for (uint32_t i = start[searched]; i < start[searched + 1]; i++) {
        uint32_t other = triangles->incident[i];
        if (other != face && face_corner(triangles->faces[other], wanted) >= 0) {
            if (found != NO_FACE) {
                return NO_FACE;
            }
            found = other;
        }
    }
    return found;
}

static void find_neighbors(void *context, size_t begin, size_t end) {
    Triangles *triangles = context;
    for (size_t i = begin; i < end; i++) {
        Face face = triangles->faces[i];
        for (int k = 0; k < 3; k++) {
            triangles->neighbors[i].across[k] =
                face_is_dropped(face) ? NO_FACE
                                      : face_across(triangles, i, face.rows[k], face.rows[next_corner(k)]);
        }
    }
}

bool triangles_link(Triangles *triangles, orbray_error *error) {
    if (triangles->neighbors) {
        return true;
    }
    if (!(triangles->incident_start = array_zeroed(triangles->point_count + 1, sizeof(uint32_t), error)) ||
        !(triangles->incident = array_new(3 * triangles->face_count, sizeof(uint32_t), error)) ||
        !(triangles->neighbors = array_new(triangles->face_count, sizeof(Neighbors), error))) {
        return false;
    }
    sort_by_point(triangles);
    parallel_for(triangles->threads, triangles->face_count, FACES_PER_TASK, find_neighbors, triangles);
    return true;
}

void triangles_free(Triangles *triangles) {
    free(triangles->points);
    free(triangles->faces);
    free(triangles->face_paints);
    free(triangles->face_uvs);
    free(triangles->normals);
    free(triangles->originals);
    free(triangles->neighbors);
    free(triangles->incident);
    free(triangles->incident_start);
    *triangles = (Triangles){0};
}
