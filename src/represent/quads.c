/* Most programs write the two halves of a quad one after the other, so each face first tries the next one.
 * If that leaves many faces alone, each of those proposes to its best free neighbour, and two that propose to
 * each other pair up. A few such rounds pair most of them (Preis's locally dominant edges, 1999). */
#include "represent/quads.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "kernel/random.h"

enum {
    ROUNDS = 4,
    TOLERATED_LONERS = 16 /* finding neighbours is not worth its time for one lone face in this many */
};

/* The joint box of two faces may have at most this share of the summed areas of their own boxes. The halves
 * of a rectangle have 0.5. The next face must do better than a neighbour that was chosen among three. */
#define MOST_FOR_NEXT 0.8f
#define MOST_FOR_CHOSEN 1.25f

typedef struct Pairing {
    const Triangles *triangles;
    uint32_t *partners;  /* by face; NO_FACE for a lone one */
    uint32_t *proposals; /* by face */
    atomic_size_t loners;
    size_t *starts; /* the first quad of each task's faces */
    Quads *quads;
} Pairing;

/* The quad of two faces, if `other` has one of the edges of `face` the other way round. */
static bool join(Face face, Face other, Quad *quad) {
    for (int k = 0; k < 3; k++) {
        uint32_t from = face.rows[previous_corner(k)];
        int at = face_corner(other, face.rows[k]);
        if (at >= 0 && other.rows[next_corner(at)] == from) {
            *quad = (Quad){{face.rows[k], face.rows[next_corner(k)], from, other.rows[previous_corner(at)]}};
            return quad->corners[3] != quad->corners[1];
        }
    }
    return false;
}

/* Half the surface area of the box around the points. */
static float box_area(Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
    Vec3 size =
        vec3(greater(greater(a.x, b.x), greater(c.x, d.x)) - lesser(lesser(a.x, b.x), lesser(c.x, d.x)),
             greater(greater(a.y, b.y), greater(c.y, d.y)) - lesser(lesser(a.y, b.y), lesser(c.y, d.y)),
             greater(greater(a.z, b.z), greater(c.z, d.z)) - lesser(lesser(a.z, b.z), lesser(c.z, d.z)));
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

/* Of a point that is one of the face's corners. */
static Vec2 uv_at(const Triangles *triangles, size_t face, uint32_t point) {
    const float *uv = triangles->face_uvs[face].corners[face_corner(triangles->faces[face], point)];
    return (Vec2){uv[0], uv[1]};
}

/* Whether the two faces of a quad lie apart in their image. */
static bool has_seam(const Triangles *triangles, size_t face, size_t other, Quad quad) {
    bool found = false;
    for (int k = 0; triangles->face_uvs && k <= 2; k += 2) {
        Vec2 here = uv_at(triangles, face, quad.corners[k]);
        Vec2 there = uv_at(triangles, other, quad.corners[k]);
        found = found || here.x != there.x || here.y != there.y;
    }
    return found;
}

/* The joint box's share of the faces' own, which is the same either way round. It is infinite if they cannot
 * pair. */
static float pair_cost(const Triangles *triangles, size_t face, size_t other) {
    const Paint *paints = triangles->face_paints;
    Quad quad;
    if (face_is_dropped(triangles->faces[face]) ||
        !join(triangles->faces[face], triangles->faces[other], &quad) ||
        (paints && memcmp(&paints[face], &paints[other], sizeof *paints) != 0) ||
        has_seam(triangles, face, other, quad)) {
        return INFINITY;
    }
    Vec3 at[4];
    for (int k = 0; k < 4; k++) {
        at[k] = triangles->points[quad.corners[k]];
    }
    return box_area(at[0], at[1], at[2], at[3]) /
           (box_area(at[0], at[1], at[2], at[2]) + box_area(at[0], at[2], at[3], at[3]));
}

static void pair_with_next(void *context, size_t begin, size_t end) {
    Pairing *pairing = context;
    size_t loners = 0;
    for (size_t i = begin; i < end; i++) {
        if (i + 1 < end && pair_cost(pairing->triangles, i, i + 1) <= MOST_FOR_NEXT) {
            pairing->partners[i] = (uint32_t)i + 1;
            pairing->partners[i + 1] = (uint32_t)i;
            i++;
        } else {
            pairing->partners[i] = NO_FACE;
            loners += !face_is_dropped(pairing->triangles->faces[i]);
        }
    }
    pairing->loners += loners;
}

/* A little noise, which is the same from both sides, breaks the ties of a regular grid. */
static void propose(void *context, size_t begin, size_t end) {
    Pairing *pairing = context;
    for (size_t i = begin; i < end; i++) {
        float least = MOST_FOR_CHOSEN;
        pairing->proposals[i] = NO_FACE;
        for (int k = 0; k < 3 && pairing->partners[i] == NO_FACE; k++) {
            uint32_t other = pairing->triangles->neighbors[i].across[k];
            if (other != NO_FACE && pairing->partners[other] == NO_FACE) {
                float cost =
                    pair_cost(pairing->triangles, i, other) + 0.01f * unit_float(hash((uint32_t)i + other));
                pairing->proposals[i] = cost < least ? other : pairing->proposals[i];
                least = cost < least ? cost : least;
            }
        }
    }
}

static void accept(void *context, size_t begin, size_t end) {
    Pairing *pairing = context;
    for (size_t i = begin; i < end; i++) {
        uint32_t other = pairing->proposals[i];
        if (other != NO_FACE && pairing->proposals[other] == i) {
            pairing->partners[i] = other;
        }
    }
}

static bool begins_quad(const Pairing *pairing, size_t face) {
    return pairing->partners[face] > face && !face_is_dropped(pairing->triangles->faces[face]);
}

static void write_quads(void *context, size_t begin, size_t end) {
    const Pairing *pairing = context;
    const Triangles *triangles = pairing->triangles;
    for (size_t task = begin; task < end; task++) {
        size_t at = pairing->starts[task];
        for (size_t i = task * FACES_PER_TASK; i < (task + 1) * FACES_PER_TASK && i < triangles->face_count;
             i++) {
            if (!begins_quad(pairing, i)) {
                continue;
            }
            Face face = triangles->faces[i];
            Quad *quad = &pairing->quads->items[at];
            *quad = (Quad){{face.rows[0], face.rows[1], face.rows[2], face.rows[2]}};
            if (pairing->partners[i] != NO_FACE) {
                join(face, triangles->faces[pairing->partners[i]], quad);
            }
            if (triangles->face_paints) {
                pairing->quads->paints[at] = triangles->face_paints[i];
            }
            for (int k = 0; triangles->face_uvs && k < 4; k++) {
                size_t owner = k == 3 && pairing->partners[i] != NO_FACE ? pairing->partners[i] : i;
                pairing->quads->uvs[at].corners[k] = uv_at(triangles, owner, quad->corners[k]);
            }
            at++;
        }
    }
}

static size_t count_quads(Pairing *pairing, size_t *marks, size_t mark_count) {
    size_t count = 0;
    size_t mark = 0;
    for (size_t i = 0; i <= pairing->triangles->face_count; i++) {
        for (; mark < mark_count && marks[mark] == i; mark++) {
            marks[mark] = count;
        }
        if (i % FACES_PER_TASK == 0) {
            pairing->starts[i / FACES_PER_TASK] = count;
        }
        count += i < pairing->triangles->face_count && begins_quad(pairing, i);
    }
    return count;
}

static bool pair_faces(Pairing *pairing, Triangles *triangles, orbray_error *error) {
    size_t count = triangles->face_count;
    parallel_for(triangles->threads, count, FACES_PER_TASK, pair_with_next, pairing);
    if (pairing->loners * TOLERATED_LONERS <= count) {
        return true;
    }
    if (!triangles_link(triangles, error) ||
        !(pairing->proposals = array_new(count, sizeof(uint32_t), error))) {
        return false;
    }
    for (int round = 0; round < ROUNDS; round++) {
        parallel_for(triangles->threads, count, FACES_PER_TASK, propose, pairing);
        parallel_for(triangles->threads, count, FACES_PER_TASK, accept, pairing);
    }
    free(pairing->proposals);
    return true;
}

bool quads_make(Quads *quads, Triangles *triangles, size_t *marks, size_t mark_count, orbray_error *error) {
    size_t tasks = triangles->face_count / FACES_PER_TASK + 1;
    Pairing pairing = {.triangles = triangles, .quads = quads};
    bool ok = (pairing.partners = array_new(triangles->face_count, sizeof(uint32_t), error)) &&
              (pairing.starts = array_new(tasks, sizeof(size_t), error)) &&
              pair_faces(&pairing, triangles, error);
    if (ok) {
        quads->count = count_quads(&pairing, marks, mark_count);
        ok = (quads->items = array_new(quads->count, sizeof(Quad), error)) &&
             (!triangles->face_paints || (quads->paints = array_new(quads->count, sizeof(Paint), error))) &&
             (!triangles->face_uvs || (quads->uvs = array_new(quads->count, sizeof(QuadUvs), error)));
    }
    if (ok) {
        parallel_for(triangles->threads, tasks, 1, write_quads, &pairing);
    }
    free(pairing.partners);
    free(pairing.starts);
    return ok;
}
