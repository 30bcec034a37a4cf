#include "support/shapes.h"

#include "cpu/cpu.h"
#include "render/devices.h"
#include "support/render.h"

enum { HALF_ONE = 0x3c00 };

Backend *backend_on(const char *device) {
    orbray_error error;
    orbray_renderer_options options = {.device = device, .threads = 2};
    Backend *backend = strcmp(device, "baseline") == 0 ? cpu_create(2, INSTRUCTIONS_BASELINE, &error)
                                                       : device_open(&options, &error);
    assert_ok(backend != NULL, &error);
    return backend;
}

Vec3 random_point(uint64_t *seed, double reach) {
    float x = (float)uniform(seed, -reach, reach);
    float y = (float)uniform(seed, -reach, reach);
    return vec3(x, y, (float)uniform(seed, -reach, reach));
}

/* Neighbours differ, so that a picture shows which of two was hit. */
static Paint paint_for(uint32_t index) {
    return (Paint){{HALF_ONE, (uint16_t)(HALF_ONE - index % 7 * 200), HALF_ONE - 500}, 0};
}

Geometry geometry_with_room(size_t room) {
    return (Geometry){.spheres = calloc(room, sizeof(Sphere)),
                      .solids = calloc(room, sizeof(Solid)),
                      .vertices = calloc(4 * room, sizeof(Vec3)),
                      .quads = calloc(room, sizeof(Quad)),
                      .meshes = calloc(room, sizeof(TriangleMesh)),
                      .instances = calloc(room, sizeof(Instance))};
}

void begin_mesh(Geometry *geometry, uint32_t flags) {
    uint32_t index = geometry->mesh_count++;
    geometry->meshes[index] = (TriangleMesh){paint_for(index), geometry->quad_count, 0, flags, 0};
}

void add_quad(Geometry *geometry, QuadCorners corners) {
    uint32_t first = geometry->vertex_count;
    memcpy(&geometry->vertices[first], &corners, sizeof corners);
    geometry->vertex_count += 4;
    geometry->quads[geometry->quad_count++] = (Quad){{first, first + 1, first + 2, first + 3}};
    geometry->meshes[geometry->mesh_count - 1].quad_count++;
}

void add_soup(Geometry *geometry, int count, double reach, double length, double width, uint64_t *seed) {
    for (int i = 0; i < count; i++) {
        Vec3 middle = random_point(seed, reach);
        Vec3 to_end = scale(normalize(random_point(seed, 1)), (float)length / 2);
        Vec3 a = sub(middle, to_end);
        Vec3 c = add(middle, to_end);
        Vec3 b = add(c, random_point(seed, width));
        add_quad(geometry, (QuadCorners){a, b, c, i % 3 ? add(a, random_point(seed, width)) : c});
    }
}

static Vec3 ball_corner(Vec3 center, Vec3 radii, int steps, int face, int row, int column) {
    float at[3];
    at[face % 3] = (float)(face < 3 ? steps : -steps);
    at[(face + 1) % 3] = (float)(2 * (face < 3 ? row : column) - steps);
    at[(face + 2) % 3] = (float)(2 * (face < 3 ? column : row) - steps);
    return add(center, mul(radii, normalize(vec3(at[0], at[1], at[2]))));
}

void add_ball(Geometry *geometry, Vec3 center, Vec3 radii, int steps) {
    for (int i = 0; i < 6 * steps * steps; i++) {
        int face = i / (steps * steps);
        int row = i / steps % steps;
        int column = i % steps;
        Vec3 a = ball_corner(center, radii, steps, face, row, column);
        Vec3 b = ball_corner(center, radii, steps, face, row + 1, column);
        Vec3 c = ball_corner(center, radii, steps, face, row + 1, column + 1);
        Vec3 d = ball_corner(center, radii, steps, face, row, column + 1);
        bool folds_outward = dot(triangle_normal((Triangle){a, b, c}), sub(d, a)) <= 0.0f;
        add_quad(geometry, folds_outward ? (QuadCorners){a, b, c, d} : (QuadCorners){b, c, d, a});
    }
}

void add_spheres_and_solids(Geometry *geometry, int count, double reach, uint64_t *seed) {
    for (int i = 0; i < count; i++) {
        Vec3 center = random_point(seed, reach);
        float radius = (float)uniform(seed, 0.05, 0.5);
        Vec3 axis = i % 8 ? normalize(random_point(seed, 1)) : vec3(0.0f, 0.0f, 1.0f);
        float half_length = (float)uniform(seed, 0, 1.5);
        Capsule capsule = {along(center, axis, half_length), radius / 2, axis, half_length};
        geometry->spheres[geometry->sphere_count++] = (Sphere){center, radius};
        geometry->solids[geometry->solid_count++] =
            (Solid){.capsule = capsule, .paint = paint_for((uint32_t)i)};
    }
}

void add_instances(Geometry *geometry, int count, Vec3 center, double reach, uint64_t *seed) {
    for (int i = 0; i < count; i++) {
        Frame turn = frame_around(normalize(random_point(seed, 1)));
        Vec3 sizes = add(splat(1.25f), random_point(seed, 0.75));
        geometry->instances[geometry->instance_count++] =
            (Instance){{scale(turn.x, i % 2 ? -sizes.x : sizes.x),
                        along(scale(turn.y, sizes.y), turn.x, 0.3f), scale(turn.z, sizes.z)},
                       add(center, random_point(seed, reach)),
                       geometry->mesh_count - 1,
                       false,
                       paint_for(0)};
    }
}
