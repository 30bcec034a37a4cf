#include "scene/body_bounds.h"

#include "base/memory.h"
#include "kernel/convex.h"
#include "kernel/mesh.h"

MeshReach *mesh_reaches_find(const Geometry *geometry, orbray_error *error) {
    MeshReach *reaches = array_zeroed(geometry->mesh_count, sizeof *reaches, error);
    for (uint32_t i = 0; reaches && i < geometry->mesh_count; i++) {
        const TriangleMesh *mesh = &geometry->meshes[i];
        Vec3 *most = &reaches[i].along_axes;
        for (size_t k = 0; (mesh->flags & FLAG_INSTANCED) && k < 4 * (size_t)mesh->quad_count; k++) {
            Vec3 at = geometry->vertices[geometry->quads[mesh->first_quad + k / 4].corners[k % 4]];
            reaches[i].radius = greater(reaches[i].radius, sqrtf(dot(at, at)));
            *most = vec3(greater(most->x, fabsf(at.x)), greater(most->y, fabsf(at.y)),
                         greater(most->z, fabsf(at.z)));
        }
    }
    return reaches;
}

/* A particle's axes are at right angles. Its mesh lies both in a stretched ball and in a stretched box. */
Sphere instance_bound(const Instance *instance, const MeshReach *reaches) {
    const MeshReach *reach = &reaches[instance->mesh];
    const Vec3 *rows = instance->to_mesh;
    Vec3 stretch = vec3(inverse_sqrt(dot(rows[0], rows[0])), inverse_sqrt(dot(rows[1], rows[1])),
                        inverse_sqrt(dot(rows[2], rows[2])));
    Vec3 corner = mul(stretch, reach->along_axes);
    float longest = greater(greater(stretch.x, stretch.y), stretch.z);
    return (Sphere){instance->origin, lesser(reach->radius * longest, sqrtf(dot(corner, corner)))};
}

int polygon_clip(const Halfspace *kept_side, Vec3 corners[MOST_POLYGON_CORNERS], int count) {
    Vec3 kept[MOST_POLYGON_CORNERS];
    int left = 0;
    for (int i = 0; i < count && left + 2 <= MOST_POLYGON_CORNERS; i++) {
        Vec3 next = corners[(i + 1) % count];
        float from = halfspace_height(kept_side, corners[i]);
        float to = halfspace_height(kept_side, next);
        if (from <= 0.0f) {
            kept[left++] = corners[i];
        }
        if ((from <= 0.0f) != (to <= 0.0f)) {
            kept[left++] = blend(corners[i], next, from / (from - to));
        }
    }
    memcpy(corners, kept, (size_t)left * sizeof *kept);
    return left;
}

/* Each face that looks that way starts as a square that is larger than the body's cube, and the others cut it
 * down. */
static float polyhedron_extent(const Halfspace *faces, uint32_t face_count, Vec3 direction) {
    float most = -FAR_AWAY;
    for (const Halfspace *face = faces; face < faces + face_count; face++) {
        Triple normal = widen(face->normal);
        Axes axes = axes_around(normal);
        Triple middle = triple_scale(normal, (double)face->distance / triple_dot(normal, normal));
        Vec3 corners[MOST_POLYGON_CORNERS];
        int count = dot(face->normal, direction) > 0.0f ? 4 : 0;
        for (int k = 0; k < count; k++) {
            corners[k] = narrow(triple_along(middle, k % 2 ? axes.forward : axes.right, k < 2 ? 4 : -4));
        }
        for (const Halfspace *other = faces; count > 0 && other < faces + face_count; other++) {
            count = other == face ? count : polygon_clip(other, corners, count);
        }
        for (int k = 0; k < count; k++) {
            most = greater(dot(corners[k], direction), most);
        }
    }
    return most;
}

float body_extent(const Geometry *geometry, const Solid *solid, Vec3 direction) {
    Body body = solid->body;
    Vec3 own = mul(to_frame(body_axes(body), direction), body_half_size(body));
    float across = hypotf(own.x, own.y);
    Shape shape = solid_shape(solid);
    return dot(body.center, direction) +
           (shape == SHAPE_ELLIPSOID ? hypotf(across, own.z)
            : shape == SHAPE_CONE    ? greater(across - own.z, half_float(body.tip) * across + own.z)
                                     : polyhedron_extent(body_faces(geometry, solid), body.face_count, own));
}

float instance_extent(const Geometry *geometry, const Instance *instance, Vec3 direction) {
    const TriangleMesh *mesh = &geometry->meshes[instance->mesh];
    Vec3 own = to_frame(instance_axes(instance), direction);
    float most = -FAR_AWAY;
    for (size_t k = 0; k < 4 * (size_t)mesh->quad_count; k++) {
        uint32_t vertex = geometry->quads[mesh->first_quad + k / 4].corners[k % 4];
        most = greater(dot(geometry->vertices[vertex], own), most);
    }
    return dot(instance->origin, direction) + most;
}
