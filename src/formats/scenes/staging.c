#include "formats/scenes/staging.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/color.h"
#include "base/digest.h"
#include "base/memory.h"

enum { AROUND = 32, AROUND_RING = 64 }; /* the sides of a circle that is made of triangles */

#define DISC_THICKNESS 1e-3 /* in radii */

static const Triple FLAT = {.at = {0, 0, 0}};

/* Appends an item to the array whose pointer is at `array`. */
static void append(Staging *staging, void *array, size_t *count, size_t *room, const void *item, size_t size,
                   size_t most, const char *name) {
    Scanner *scanner = &staging->scanner;
    if (*count == most) {
        scan_refuse(scanner, "a scene can have at most %zu %s", most, name);
    }
    if (!scanner->failed &&
        scan_check(scanner, array_reserve(array, room, *count + 1, size, scanner->error))) {
        char *items;
        memcpy((void *)&items, array, sizeof items);
        memcpy(items + (*count)++ * size, item, size);
    }
}

#define APPEND(staging, array, count, item, most)                                                            \
    append(staging, (void *)&(staging)->scenery->array, &(staging)->scenery->count, &(staging)->room.array,  \
           &(item), sizeof(item), most, #array)

void staging_start(Staging *staging, Reader *reader, Particles *particles, orbray_error *error) {
    *staging = (Staging){.scanner = {&reader->stream, span_of(""), reader->notices, .error = error}};
    staging->scenery = particles->scenery = array_new(1, sizeof(Scenery), error);
    if (scan_check(&staging->scanner, staging->scenery != NULL)) {
        *staging->scenery =
            (Scenery){.is_left_handed = true,
                      .low = triple(INFINITY, INFINITY, INFINITY),
                      .high = triple(-INFINITY, -INFINITY, -INFINITY),
                      .camera = {.forward = triple(0, 0, 1), .up = triple(0, 1, 0), .span = 1},
                      .shading = {.has_shadows = true,
                                  .has_clear_shadows = true,
                                  .depth = 6,
                                  .max_surfaces = INT32_MAX,
                                  .light_scale = 1},
                      .fog = {.is_radial = true}};
    }
}

static bool add_columns(const Staging *staging, Particles *particles) {
    static const char *const NAMES[] = {"x",   "y",     "z",    "radius",
                                        "red", "green", "blue", SCENERY_MATERIAL_COLUMN};
    particles->count = staging->sphere_count;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        Column *column =
            particles_add(particles, NAMES[i], i < 4 ? COLUMN_F64 : COLUMN_F32, staging->scanner.error);
        if (!column) {
            return false;
        }
        for (size_t row = 0; row < staging->sphere_count; row++) {
            const StagedSphere *sphere = &staging->spheres[row];
            if (i < 4) {
                ((double *)column->values)[row] = i < 3 ? sphere->center.at[i] : sphere->radius;
            } else {
                ((float *)column->values)[row] =
                    i < 7 ? sphere->paint.color[i - 4] : (float)sphere->paint.material;
            }
        }
    }
    return true;
}

bool staging_finish(Staging *staging, Particles *particles) {
    particles->kind = PARTICLES_SIMULATION;
    particles->color_coding = COLOR_SRGB;
    bool ok = !staging->scanner.failed && add_columns(staging, particles);
    free(staging->spheres);
    labels_free(&staging->digests);
    labels_free(&staging->scanner.told);
    return ok;
}

/* A colour above 1 becomes a brighter material. */
SceneryPaint staging_paint(Staging *staging, SceneryMaterial material, Triple color) {
    Scenery *scenery = staging->scenery;
    double excess = fmax(triple_largest(color), 1);
    material.ambient *= excess;
    material.diffuse *= excess;
    if (!staging->scanner.failed &&
        (scenery->material_count == 0 || memcmp((const char *)&scenery->materials[staging->last_material],
                                                (const char *)&material, sizeof material) != 0)) {
        char key[32];
        snprintf(key, sizeof key, "%" PRIx64, digest_bytes(0, &material, sizeof material, 1));
        if (scan_check(&staging->scanner, labels_intern(&staging->digests, span_of(key),
                                                        &staging->last_material, staging->scanner.error)) &&
            staging->last_material == scenery->material_count) {
            APPEND(staging, materials, material_count, material, MAX_SCENERY_MATERIALS);
        }
    }
    SceneryPaint paint = {.material = staging->last_material};
    for (int i = 0; i < 3; i++) {
        paint.color[i] = (float)unit_clamp(color.at[i] / excess);
    }
    return paint;
}

void staging_aim(Staging *staging, Triple position, Triple forward, Triple up) {
    SceneryCamera *camera = &staging->scenery->camera;
    if (!(triple_length(triple_cross(forward, up)) >
          fmax(1e-9 * triple_length(forward) * triple_length(up), 1e-60))) {
        scan_refuse(&staging->scanner,
                    "the camera needs a direction to look in, and an up that differs from it");
        return;
    }
    camera->position = position;
    camera->forward = triple_unit(forward);
    camera->up = triple_unit(up);
}

void staging_light(Staging *staging, SceneryLight light) {
    APPEND(staging, lights, light_count, light, MAX_SCENERY_LIGHTS);
}

void staging_plane(Staging *staging, SceneryPlane plane) {
    if (staging->clip_count) {
        scan_notice(&staging->scanner, "an infinite plane is not clipped");
    }
    APPEND(staging, planes, plane_count, plane, MAX_SCENERY_PLANES);
}

static void enclose(Scenery *scenery, Triple point, double radius) {
    for (int axis = 0; axis < 3; axis++) {
        scenery->low.at[axis] = fmin(scenery->low.at[axis], point.at[axis] - radius);
        scenery->high.at[axis] = fmax(scenery->high.at[axis], point.at[axis] + radius);
    }
}

static uint32_t add_vertex(Staging *staging, SceneryVertex vertex) {
    enclose(staging->scenery, vertex.point, 0);
    APPEND(staging, vertices, vertex_count, vertex, 3 * MAX_TRIANGLES);
    return (uint32_t)staging->scenery->vertex_count - 1;
}

uint32_t staging_vertex(Staging *staging, Triple point, Triple normal, SceneryPaint paint) {
    return add_vertex(staging, (SceneryVertex){point,
                                               {(float)normal.x, (float)normal.y, (float)normal.z},
                                               {paint.color[0], paint.color[1], paint.color[2]}});
}

static double height_over(const ClipPlane *clip, Triple point) {
    return triple_dot(clip->normal, point) - clip->distance;
}

static uint32_t add_crossing(Staging *staging, const ClipPlane *clip, uint32_t kept, uint32_t lost) {
    SceneryVertex from = staging->scenery->vertices[kept];
    SceneryVertex to = staging->scenery->vertices[lost];
    double share =
        height_over(clip, from.point) / (height_over(clip, from.point) - height_over(clip, to.point));
    from.point = triple_along(from.point, triple_sub(to.point, from.point), share);
    for (int i = 0; i < 3; i++) {
        from.normal[i] = (float)((1 - share) * (double)from.normal[i] + share * (double)to.normal[i]);
        from.color[i] += (float)share * (to.color[i] - from.color[i]);
    }
    return add_vertex(staging, from);
}

/* By Sutherland and Hodgman's method. A plane adds at most one corner, unless rounding misleads it. */
void staging_face(Staging *staging, Face face, uint32_t material) {
    enum { MOST_CORNERS = MAX_CLIP_PLANES + 3 };
    uint32_t corners[MOST_CORNERS + 1] = {face.rows[0], face.rows[1], face.rows[2]};
    int count = 3;
    for (const ClipPlane *clip = staging->clips; clip < staging->clips + staging->clip_count; clip++) {
        uint32_t left[MOST_CORNERS + 1];
        int kept = 0;
        for (int i = 0; i < count && kept < MOST_CORNERS && !staging->scanner.failed; i++) {
            uint32_t here = corners[i];
            uint32_t next = corners[(i + 1) % count];
            bool is_kept = height_over(clip, staging->scenery->vertices[here].point) <= 0;
            left[kept] = here;
            kept += is_kept;
            if (is_kept != (height_over(clip, staging->scenery->vertices[next].point) <= 0)) {
                left[kept++] = add_crossing(staging, clip, is_kept ? here : next, is_kept ? next : here);
            }
        }
        memcpy(corners, left, (size_t)kept * sizeof *left);
        count = kept;
    }
    for (int i = 2; i < count; i++) {
        SceneryFace part = {{{corners[0], corners[i - 1], corners[i]}}, material};
        APPEND(staging, faces, face_count, part, MAX_TRIANGLES);
    }
}

/* A point of the line that sweeps a surface around an axis. Each pair is outward, and then along the axis. */
typedef struct Profile {
    double place[2], normal[2];
} Profile;

static void add_swept(Staging *staging, Triple origin, Triple axis, const Profile *profile, uint32_t count,
                      uint32_t sides, SceneryPaint paint) {
    Triple first_side =
        triple_unit(triple_cross(axis, fabs(axis.x) < 0.9 ? triple(1, 0, 0) : triple(0, 1, 0)));
    Triple second_side = triple_cross(axis, first_side);
    uint32_t first = (uint32_t)staging->scenery->vertex_count;
    for (uint32_t side = 0; side < sides; side++) {
        double angle = 2 * M_PI * side / sides;
        Triple out = triple_along(triple_scale(first_side, cos(angle)), second_side, sin(angle));
        for (const Profile *at = profile; at < profile + count; at++) {
            staging_vertex(staging, triple_along(triple_along(origin, out, at->place[0]), axis, at->place[1]),
                           triple_along(triple_scale(out, at->normal[0]), axis, at->normal[1]), paint);
        }
    }
    for (uint32_t side = 0; side < sides; side++) {
        for (uint32_t i = 0; i + 1 < count; i++) {
            uint32_t here = first + side * count + i;
            uint32_t next = first + (side + 1) % sides * count + i;
            staging_face(staging, (Face){{here, next, next + 1}}, paint.material);
            staging_face(staging, (Face){{here, next + 1, here + 1}}, paint.material);
        }
    }
}

typedef enum Fate { FATE_WHOLE, FATE_CUT, FATE_GONE } Fate;

/* Of all that lies within `radius` of a line segment. */
static Fate fate_of(const Staging *staging, Triple from, Triple to, double radius) {
    Fate fate = FATE_WHOLE;
    for (const ClipPlane *clip = staging->clips; clip < staging->clips + staging->clip_count; clip++) {
        double reach = radius * triple_length(clip->normal);
        if (fmin(height_over(clip, from), height_over(clip, to)) > reach) {
            return FATE_GONE;
        }
        fate = fmax(height_over(clip, from), height_over(clip, to)) > -reach ? FATE_CUT : fate;
    }
    return fate;
}

void staging_sphere(Staging *staging, Triple center, double radius, SceneryPaint paint) {
    StagedSphere sphere = {center, fabs(radius), paint};
    Fate fate = fate_of(staging, center, center, sphere.radius);
    if (fate == FATE_WHOLE) {
        enclose(staging->scenery, center, sphere.radius);
        append(staging, (void *)&staging->spheres, &staging->sphere_count, &staging->room.spheres, &sphere,
               sizeof sphere, MAX_PARTICLES, "spheres");
    } else if (fate == FATE_CUT) {
        Profile profile[AROUND / 2 + 1];
        for (int i = 0; i <= AROUND / 2; i++) {
            double out = sin(2 * M_PI * i / AROUND);
            double along = -cos(2 * M_PI * i / AROUND);
            profile[i] = (Profile){{sphere.radius * out, sphere.radius * along}, {out, along}};
        }
        add_swept(staging, center, triple(0, 0, 1), profile, COUNT_OF(profile), AROUND, paint);
    }
}

void staging_tube(Staging *staging, SceneryTube tube) {
    Triple axis = triple_sub(tube.ends[1], tube.ends[0]);
    double length = triple_length(axis);
    tube.radii[0] = fabs(tube.radii[0]);
    tube.radii[1] = fabs(tube.radii[1]);
    double radius = fmax(tube.radii[0], tube.radii[1]);
    Fate fate =
        length > 1e-60 && radius > 0 ? fate_of(staging, tube.ends[0], tube.ends[1], radius) : FATE_GONE;
    if (fate == FATE_WHOLE) {
        enclose(staging->scenery, tube.ends[0], tube.radii[0]);
        enclose(staging->scenery, tube.ends[1], tube.radii[1]);
        APPEND(staging, tubes, tube_count, tube, MAX_TRIANGLES);
    } else if (fate == FATE_CUT) {
        const Profile profile[] = {{{tube.radii[0], 0}, {1, 0}}, {{tube.radii[1], length}, {1, 0}}};
        add_swept(staging, tube.ends[0], triple_unit(axis), profile, 2, AROUND, tube.paint);
    }
}

/* VMD closes its cylinders with discs, by the thousand, so a disc is one flat tube. */
void staging_ring(Staging *staging, Triple center, Triple normal, double inner, double outer,
                  SceneryPaint paint) {
    if (!(outer > fmax(inner, 0) && triple_length(normal) > 1e-30)) {
        return;
    }
    normal = triple_unit(normal);
    Fate fate = fate_of(staging, center, center, outer);
    if (inner <= 0 && fate == FATE_WHOLE && !staging->scanner.failed &&
        staging->scenery->materials[paint.material].opacity >= 1) {
        double half = DISC_THICKNESS * outer / 2;
        staging_tube(staging,
                     (SceneryTube){{triple_along(center, normal, -half), triple_along(center, normal, half)},
                                   {outer, outer},
                                   paint});
    } else if (fate != FATE_GONE) {
        const Profile profile[] = {{{outer, 0}, {0, 1}}, {{fmax(inner, 0), 0}, {0, 1}}};
        add_swept(staging, center, normal, profile, 2, AROUND_RING, paint);
    }
}

void staging_box(Staging *staging, Triple low, Triple high, SceneryPaint paint) {
    for (int side = 0; side < 6; side++) {
        uint32_t at[4];
        for (int k = 0; k < 4; k++) {
            const bool is_high[3] = {side % 2, k == 1 || k == 2, k >= 2};
            Triple corner;
            for (int i = 0; i < 3; i++) {
                int axis = (side / 2 + i) % 3;
                corner.at[axis] = is_high[i] ? high.at[axis] : low.at[axis];
            }
            at[side % 2 ? k : 3 - k] = staging_vertex(staging, corner, FLAT, paint);
        }
        staging_face(staging, (Face){{at[0], at[1], at[2]}}, paint.material);
        staging_face(staging, (Face){{at[0], at[2], at[3]}}, paint.material);
    }
}
