#include "scene/landmarks.h"

#include <float.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/quantile.h"
#include "kernel/convex.h"
#include "kernel/mesh.h"
#include "scene/body_bounds.h"
#include "scene/subject.h"

enum { MOST_INSTANCED_QUADS = 1 << 19 }; /* that are visited. Of more, an even sample is taken */

enum { MOST_OUTLINED = 1 << 16 }; /* solids. Among more, each is small in the picture */

/* A far triangle is no stray if its width is at least this share of its distance, for then it shows. */
#define LEAST_WIDTH 0.005

typedef struct Finding {
    Landmarks *landmarks;
    const World *world;
    bool *is_marked; /* by vertex */
    orbray_error *error;
} Finding;

static bool add_landmark(const Finding *finding, Sphere sphere) {
    Landmarks *landmarks = finding->landmarks;
    if (landmarks->count == landmarks->capacity &&
        !array_reserve(&landmarks->items, &landmarks->capacity, landmarks->count + 1, sizeof sphere,
                       finding->error)) {
        return false;
    }
    landmarks->items[landmarks->count++] = sphere;
    return true;
}

static bool add_point(const Finding *finding, Vec3 point) {
    return add_landmark(finding, (Sphere){point, FLT_MIN});
}

static bool add_clipped(const Finding *finding, Vec3 a, Vec3 b, Vec3 c) {
    Vec3 corners[MOST_POLYGON_CORNERS];
    memcpy(corners, (Vec3[]){a, b, c}, 3 * sizeof(Vec3));
    int count = 3;
    for (uint32_t i = 0; count > 0 && i < finding->world->cut_count; i++) {
        count = polygon_clip(&finding->world->cuts[i], corners, count);
    }
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        ok = add_point(finding, corners[i]);
    }
    return ok;
}

static void reach_if_broad(Landmarks *landmarks, Vec3 first, Vec3 second, Vec3 third) {
    Triple a = widen(first);
    Triple b = widen(second);
    Triple c = widen(third);
    double distance = triple_largest(triple(triple_length(a), triple_length(b), triple_length(c)));
    double longest = triple_largest(triple(triple_length(triple_sub(b, a)), triple_length(triple_sub(c, b)),
                                           triple_length(triple_sub(a, c))));
    if (triple_length(triple_cross(triple_sub(b, a), triple_sub(c, a))) > LEAST_WIDTH * distance * longest) {
        landmarks->reach = fmax(landmarks->reach, 1.01 * distance);
    }
}

/* `at` are its corners in the scene. A vertex that is drawn in place is added only once. */
static bool add_quad(const Finding *finding, Quad quad, const Vec3 at[4], bool is_in_place) {
    const World *world = finding->world;
    double reach = finding->landmarks->reach;
    bool is_whole = true;
    bool is_far = false;
    for (int k = 0; k < 4; k++) {
        is_far = is_far || (double)dot(at[k], at[k]) > reach * reach;
        for (uint32_t i = 0; i < world->cut_count; i++) {
            is_whole = is_whole && halfspace_height(&world->cuts[i], at[k]) <= 0.0f;
        }
    }
    if (is_far) {
        reach_if_broad(finding->landmarks, at[0], at[1], at[2]);
        reach_if_broad(finding->landmarks, at[0], at[2], at[3]);
    }
    if (!is_whole) {
        return add_clipped(finding, at[0], at[1], at[2]) && add_clipped(finding, at[0], at[2], at[3]);
    }
    bool ok = true;
    for (int k = 0; ok && k < 4; k++) {
        ok = (is_in_place && finding->is_marked[quad.corners[k]]) || add_point(finding, at[k]);
        finding->is_marked[quad.corners[k]] = true;
    }
    return ok;
}

static bool add_mesh(const Finding *finding, const TriangleMesh *mesh) {
    const Geometry *geometry = &finding->world->geometry;
    const Quad *quads = geometry->quads + mesh->first_quad;
    double distances[SAMPLE_SIZE];
    size_t size = sample_size(4 * (size_t)mesh->quad_count, SAMPLE_SIZE);
    for (size_t i = 0; i < size; i++) {
        size_t corner = sample_index(i, size, 4 * (size_t)mesh->quad_count);
        distances[i] = triple_length(widen(geometry->vertices[quads[corner / 4].corners[corner % 4]]));
    }
    finding->landmarks->reach =
        fmax(finding->landmarks->reach, STRAY_FACTOR * quantile(distances, size, 0.75));
    bool ok = true;
    for (const Quad *quad = quads; ok && quad < quads + mesh->quad_count; quad++) {
        Vec3 at[4];
        for (int k = 0; k < 4; k++) {
            at[k] = geometry->vertices[quad->corners[k]];
        }
        ok = add_quad(finding, *quad, at, true);
    }
    return ok;
}

/* Each mesh has an equal share of the visits, so a ground that is placed twice counts in full among a million
 * trees. */
static bool add_instances(const Finding *finding) {
    const Geometry *geometry = &finding->world->geometry;
    size_t *uses = array_zeroed(geometry->mesh_count, sizeof *uses, finding->error);
    bool ok = uses != NULL;
    for (uint32_t i = 0; ok && i < geometry->instance_count; i++) {
        uses[geometry->instances[i].mesh]++;
    }
    size_t share = (geometry->mesh_count ? MOST_INSTANCED_QUADS / geometry->mesh_count : 0) + 16;
    for (uint32_t i = 0; ok && i < geometry->instance_count; i++) {
        const Instance *instance = &geometry->instances[i];
        if (instance->is_particle) {
            continue;
        }
        const TriangleMesh *mesh = &geometry->meshes[instance->mesh];
        Frame axes = instance_axes(instance);
        size_t step = uses[instance->mesh] * mesh->quad_count / share + 1;
        for (size_t q = hash(i) % step; ok && q < mesh->quad_count; q += step) {
            Quad quad = geometry->quads[mesh->first_quad + q];
            Vec3 at[4];
            for (int k = 0; k < 4; k++) {
                at[k] = add(instance->origin, from_frame(axes, geometry->vertices[quad.corners[k]]));
            }
            ok = add_quad(finding, quad, at, false);
        }
    }
    free(uses);
    return ok;
}

static void reach_instances(Landmarks *landmarks, size_t first) {
    double distances[SAMPLE_SIZE];
    size_t size = sample_size(landmarks->count - first, SAMPLE_SIZE);
    for (size_t i = 0; i < size; i++) {
        distances[i] = triple_length(
            widen(landmarks->items[first + sample_index(i, size, landmarks->count - first)].center));
    }
    landmarks->reach = fmax(landmarks->reach, size ? STRAY_FACTOR * quantile(distances, size, 0.75) : 0);
}

static bool is_body(const Solid *solid) {
    return solid_shape(solid) != SHAPE_CAPSULE;
}

/* A box, cylinder or cone of a scene file can be far from round, so its bound would frame it badly. */
static bool is_outlined(const Geometry *geometry, const Solid *solid) {
    return is_body(solid) && (solid->flags & FLAG_STUB) && geometry->solid_count <= MOST_OUTLINED;
}

/* The corners of its two ends, a little within the surface. */
static bool add_outline(const Finding *finding, const Solid *solid) {
    Body body = solid->body;
    bool is_box = solid_shape(solid) == SHAPE_POLYHEDRON;
    int sides = is_box ? 4 : 16;
    Frame axes = body_axes(body);
    Vec3 size = body_half_size(body);
    size = along(scale(size, 0.997f), splat(-1.1e-4f), body.radius);
    double distance = triple_length(widen(body.center)) + (double)body.radius;
    if ((double)body.radius > LEAST_WIDTH * distance) {
        finding->landmarks->reach = fmax(finding->landmarks->reach, 1.01 * distance);
    }
    bool ok = true;
    for (int side = 0; ok && side < sides; side++) {
        Vec3 at[4];
        for (int k = 0; k < 4; k++) {
            float angle = 2.0f * PI * ((float)(side + (k == 1 || k == 2)) + 0.5f) / (float)sides;
            float across = is_box ? sqrtf(2.0f) : k < 2 ? 1.0f : half_float(body.tip);
            Vec3 own = vec3(across * cosf(angle), across * sinf(angle), k < 2 ? -1.0f : 1.0f);
            at[k] = add(body.center, from_frame(axes, mul(own, size)));
        }
        ok = finding->world->cut_count && !(solid->flags & FLAG_UNCUT)
                 ? add_clipped(finding, at[0], at[1], at[2]) && add_clipped(finding, at[0], at[2], at[3])
                 : add_point(finding, at[0]) && add_point(finding, at[3]);
    }
    return ok;
}

static bool add_bodies(Landmarks *landmarks, const Geometry *geometry, orbray_error *error) {
    for (uint32_t i = 0; i < geometry->solid_count; i++) {
        landmarks->on_bodies += is_body(&geometry->solids[i]);
    }
    for (uint32_t i = 0; i < geometry->instance_count; i++) {
        landmarks->on_bodies += geometry->instances[i].is_particle;
    }
    if (landmarks->on_bodies == 0) {
        return true;
    }
    MeshReach *reaches = mesh_reaches_find(geometry, error);
    bool ok = reaches && array_reserve(&landmarks->items, &landmarks->capacity,
                                       landmarks->count + landmarks->on_bodies, sizeof(Sphere), error);
    for (uint32_t i = 0; ok && i < geometry->solid_count; i++) {
        if (is_body(&geometry->solids[i])) {
            landmarks->items[landmarks->count++] =
                is_outlined(geometry, &geometry->solids[i]) ? (Sphere){0} : solid_bound(&geometry->solids[i]);
        }
    }
    for (uint32_t i = 0; ok && i < geometry->instance_count; i++) {
        if (geometry->instances[i].is_particle) {
            landmarks->items[landmarks->count++] = instance_bound(&geometry->instances[i], reaches);
        }
    }
    free(reaches);
    return ok;
}

bool landmarks_find(Landmarks *landmarks, const World *world, orbray_error *error) {
    const Geometry *geometry = &world->geometry;
    Finding finding = {landmarks, world, array_zeroed(geometry->vertex_count, sizeof(bool), error), error};
    bool ok = finding.is_marked != NULL;
    for (uint32_t i = 0; ok && i < geometry->mesh_count; i++) {
        ok = (geometry->meshes[i].flags & FLAG_INSTANCED) || add_mesh(&finding, &geometry->meshes[i]);
    }
    if (ok && geometry->instance_count) {
        size_t first = landmarks->count;
        ok = add_instances(&finding);
        reach_instances(landmarks, first);
    }
    landmarks->on_meshes = landmarks->count;
    for (const Solid *solid = geometry->solids; ok && solid < geometry->solids + geometry->solid_count;
         solid++) {
        if (solid->flags & FLAG_LINE) {
            ok = add_landmark(&finding, solid_bound(solid));
            landmarks->reach = fmax(landmarks->reach, 1.01 * triple_length(widen(solid->capsule.center)));
        } else if (is_outlined(geometry, solid)) {
            ok = add_outline(&finding, solid);
        } else if ((solid->flags & FLAG_STUB) && !is_body(solid)) {
            const Capsule *stub = &solid->capsule;
            for (int end = -1; ok && end <= 1; end += 2) {
                Vec3 tip = along(stub->center, stub->axis, (float)end * stub->half_length);
                ok = add_landmark(&finding, (Sphere){tip, stub->radius});
                landmarks->reach = fmax(landmarks->reach, 1.01 * triple_length(widen(tip)));
            }
        }
    }
    free(finding.is_marked);
    return ok && add_bodies(landmarks, geometry, error);
}

typedef struct Extent {
    Vec3 direction;
    float reach_squared;
    float most;
} Extent;

static bool passes(const Extent *extent, Sphere sphere) {
    return sphere.radius > 0.0f && dot(sphere.center, sphere.center) <= extent->reach_squared &&
           dot(sphere.center, extent->direction) + sphere.radius > extent->most;
}

static void extend_over(Extent *extent, const Sphere *spheres, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (passes(extent, spheres[i])) {
            extent->most = dot(spheres[i].center, extent->direction) + spheres[i].radius;
        }
    }
}

float landmarks_extent(const Landmarks *landmarks, const Geometry *geometry, Vec3 direction,
                       float reach_squared) {
    Extent extent = {direction, reach_squared, -INFINITY};
    size_t next = landmarks->count - landmarks->on_bodies;
    extend_over(&extent, geometry->spheres, geometry->sphere_count);
    extend_over(&extent, landmarks->items, next);
    for (uint32_t i = 0; i < geometry->solid_count; i++) {
        next += is_body(&geometry->solids[i]);
        if (is_body(&geometry->solids[i]) && passes(&extent, solid_bound(&geometry->solids[i]))) {
            extent.most = greater(body_extent(geometry, &geometry->solids[i], direction), extent.most);
        }
    }
    for (uint32_t i = 0; i < geometry->instance_count; i++) {
        if (geometry->instances[i].is_particle && passes(&extent, landmarks->items[next++])) {
            extent.most = greater(instance_extent(geometry, &geometry->instances[i], direction), extent.most);
        }
    }
    return extent.most;
}
