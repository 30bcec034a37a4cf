/* What a triangle takes from its mesh and its instance: its place, its paint, its shading normal, and whether
 * a cut or its opacity lets a ray pass. A cut opens a mesh and leaves no face, since a mesh has no inside. */
#ifndef ORBRAY_KERNEL_MESH_H
#define ORBRAY_KERNEL_MESH_H

#include "kernel/paint.h"
#include "kernel/triangle.h"

/* A shading normal is bent until its cosine toward the viewer is at least this. */
#define LEAST_FACING 0.02f

KERNEL Vec3 instance_vector_to_mesh(const Instance *instance, Vec3 v) {
    return vec3(dot(instance->to_mesh[0], v), dot(instance->to_mesh[1], v), dot(instance->to_mesh[2], v));
}

/* The direction is not normalised, so that distances along the ray stay those of the scene. */
KERNEL Ray instance_ray(const Instance *instance, Ray ray) {
    Ray inner = {instance_vector_to_mesh(instance, sub(ray.origin, instance->origin)),
                 instance_vector_to_mesh(instance, ray.direction)};
    return inner;
}

/* Where the mesh's x, y and z axes point in the scene: the columns of the inverse of `to_mesh`. */
KERNEL Frame instance_axes(const Instance *instance) {
    const Vec3 *rows = instance->to_mesh;
    Vec3 x = cross(rows[1], rows[2]);
    float factor = 1.0f / dot(rows[0], x);
    Frame axes = {scale(x, factor), scale(cross(rows[2], rows[0]), factor),
                  scale(cross(rows[0], rows[1]), factor)};
    return axes;
}

/* The result is not of unit length. */
KERNEL Vec3 instance_normal_to_scene(const Instance *instance, Vec3 normal) {
    Frame rows = {instance->to_mesh[0], instance->to_mesh[1], instance->to_mesh[2]};
    return from_frame(rows, normal);
}

/* The slack grows by what the ways out of the mesh's coordinates and back into them can lose. */
KERNEL Contact instance_contact_to_scene(const Instance *instance, Contact contact) {
    Frame axes = instance_axes(instance);
    Vec3 offset = from_frame(axes, contact.point);
    Vec3 normal = instance_normal_to_scene(instance, contact.normal);
    float stretch = inverse_sqrt(dot(normal, normal));
    contact.point = add(instance->origin, offset);
    contact.normal = scale(normal, stretch);
    contact.slack = mad(2.0f * contact.slack, stretch,
                        0x1p-21f * mad(largest(absolute(offset)), 4.0f,
                                       dot(absolute(contact.normal), absolute(contact.point))));
    return contact;
}

/* `instance` may be NULL. */
KERNEL Paint quad_paint(const Geometry *geometry, const TriangleMesh *mesh, const Instance *instance,
                        uint32_t quad) {
    return instance && instance->is_particle ? instance->paint
           : mesh->flags & FLAG_QUAD_PAINTS  ? geometry->quad_paints[quad]
                                             : mesh->paint;
}

/* The indices of a triangle's vertices, in the first three corners. */
KERNEL Quad triangle_vertices(const Geometry *geometry, uint32_t primitive) {
    Quad quad = geometry->quads[primitive_index(primitive)];
    quad.corners[1] = primitive & 1 ? quad.corners[2] : quad.corners[1];
    quad.corners[2] = primitive & 1 ? quad.corners[3] : quad.corners[2];
    return quad;
}

KERNEL Vec2 triangle_uv(const Geometry *geometry, uint32_t primitive, Vec3 weights) {
    const Vec2 *corners = geometry->quad_uvs[primitive_index(primitive)].corners;
    Vec2 a = corners[0], b = corners[1 + (primitive & 1)], c = corners[2 + (primitive & 1)];
    Vec2 uv = {dot(weights, vec3(a.x, b.x, c.x)), dot(weights, vec3(a.y, b.y, c.y))};
    return uv;
}

/* Whether a triangle that the ray crosses at that distance stops it. The ray is in the scene's coordinates.
 * A wall that lies in a cut's very plane is kept, whatever the rounding. */
KERNEL bool triangle_is_there(uint32_t features, const World *world, uint32_t primitive, uint32_t instance,
                              Ray ray, float distance) {
    features &= world->features;
    for (uint32_t i = 0; (features & FEATURE_CUTS) && i < world->cut_count; i++) {
        const Cut *cut = &world->cuts[i];
        float rounding = 0x1p-20f * (largest(absolute(ray.origin)) + distance);
        if (halfspace_height(cut, along(ray.origin, ray.direction, distance)) > rounding) {
            return false;
        }
    }
    if (!(features & FEATURE_OPACITY)) {
        return true;
    }
    const Geometry *geometry = &world->geometry;
    uint32_t mesh = mesh_of_quad(geometry, primitive_index(primitive));
    const Instance *placing =
        (features & FEATURE_INSTANCES) && instance != NO_INSTANCE ? &geometry->instances[instance] : NULL;
    Paint paint = quad_paint(geometry, &geometry->meshes[mesh], placing, primitive_index(primitive));
    uint32_t object = instance == NO_INSTANCE ? primitive_id(PRIMITIVE_QUAD, mesh)
                                              : primitive_id(PRIMITIVE_INSTANCE, instance);
    return object_is_there(world, world->materials[paint.material].opacity, object, ray);
}

/* A point on a triangle, in the scene's coordinates. */
typedef struct MeshPoint {
    Contact contact;
    Vec3 normal; /* for shading, on the viewer's side */
    Vec3 color;
    const Material *material;
    bool has_uv; /* only where the scene has textures */
    Vec2 uv;
} MeshPoint;

/* `smooth` need not be of unit length. If the corners' normals cancel, the face's own takes over. */
KERNEL Vec3 shading_normal(Vec3 smooth, Vec3 face, Vec3 view) {
    smooth = normalize(along(scale(smooth, copysignf(1.0f, dot(smooth, face))), face, 1e-6f));
    return normalize(along(smooth, view, greater(LEAST_FACING - dot(smooth, view), 0.0f)));
}

KERNEL MeshPoint mesh_point(uint32_t features, const World *world, Hit hit, Ray ray) {
    const Geometry *geometry = &world->geometry;
    const Instance *instance = (features & FEATURE_INSTANCES) && hit.instance != NO_INSTANCE
                                   ? &geometry->instances[hit.instance]
                                   : NULL;
    Ray inner = instance ? instance_ray(instance, ray) : ray;
    Vec3 weights = triangle_weights(hit.triangle, inner);
    MeshPoint point;
    point.contact = triangle_contact(hit.triangle, weights, inner);
    if (instance) {
        point.contact = instance_contact_to_scene(instance, point.contact);
    }
    point.normal = point.contact.from_inside ? negate(point.contact.normal) : point.contact.normal;

    const TriangleMesh *mesh = &geometry->meshes[mesh_of_quad(geometry, primitive_index(hit.primitive))];
    Paint paint = quad_paint(geometry, mesh, instance, primitive_index(hit.primitive));
    point.material = &world->materials[paint.material];
    point.color = paint_color(world, paint);
    point.has_uv = (features & FEATURE_TEXTURES) && (mesh->flags & FLAG_QUAD_UVS);
    point.uv.x = point.uv.y = 0.0f;
    if (point.has_uv) {
        point.uv = triangle_uv(geometry, hit.primitive, weights);
    }
    if (mesh->flags & FLAG_VERTEX_PAINTS) {
        Quad at = triangle_vertices(geometry, hit.primitive);
        const Paint *paints = geometry->vertex_paints;
        Frame tints = {paint_tint(paints[at.corners[0]]), paint_tint(paints[at.corners[1]]),
                       paint_tint(paints[at.corners[2]])};
        point.color = mul(point.color, from_frame(tints, weights));
    }
    if (mesh->flags & FLAG_SMOOTH) {
        Quad at = triangle_vertices(geometry, hit.primitive);
        const uint32_t *packed = geometry->vertex_normals;
        Frame normals = {direction_unpack(packed[at.corners[0]]), direction_unpack(packed[at.corners[1]]),
                         direction_unpack(packed[at.corners[2]])};
        Vec3 smooth = from_frame(normals, weights);
        point.normal = shading_normal(instance ? instance_normal_to_scene(instance, smooth) : smooth,
                                      point.normal, negate(ray.direction));
    }
    return point;
}

#endif
