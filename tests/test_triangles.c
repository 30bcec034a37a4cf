/* Each back end's solids, triangles and instances, against testing every primitive in double precision. */
#include "base/memory.h"
#include "kernel/interaction.h"
#include "represent/space.h"
#include "support/render.h"
#include "support/shapes.h"

enum { RAYS = 1000, ROOM = 20000 };

static const Material MATERIAL = {.color = {1.0f, 1.0f, 1.0f}, .opacity = 1.0f};

static World world_of(const Geometry *geometry) {
    return (World){.geometry = *geometry,
                   .materials = &MATERIAL,
                   .material_count = 1,
                   .features = geometry_features(geometry)};
}

static Backend *backend_with(const char *device, const Geometry *geometry) {
    orbray_error error;
    Backend *backend = backend_on(device);
    World world = world_of(geometry);
    assert_ok(backend->functions->set_geometry(backend, geometry, &error) &&
                  backend->functions->set_world(backend, &world, &error),
              &error);
    return backend;
}

static void cast(Backend *backend, const Ray rays[RAYS], Hit hits[RAYS]) {
    orbray_error error;
    assert_ok(backend->functions->cast(backend, rays, RAYS, hits, &error), &error);
}

static void cast_once(const char *device, const Geometry *geometry, const Ray rays[RAYS], Hit hits[RAYS]) {
    Backend *backend = backend_with(device, geometry);
    cast(backend, rays, hits);
    backend->functions->destroy(backend);
}

static Ray ray_toward(Vec3 origin, Vec3 target) {
    return (Ray){origin, normalize(sub(target, origin))};
}

static Vec3 to_scene(const Instance *instance, Vec3 point) {
    return instance ? add(instance->origin, from_frame(instance_axes(instance), point)) : point;
}

/* ---- Brute force ---- */

/* It stands for float's rounding, in scenes that are some tens of units wide. */
#define MARGIN 3e-5

typedef struct Line {
    Triple origin, direction;
} Line;

/* If a ray hits a primitive at all, then it does so no nearer than `least`. It is sure to hit by `most`. */
typedef struct Range {
    double least, most;
} Range;

static const Range MISSED = {HUGE_VAL, HUGE_VAL};

static double length_of(Triple v) {
    return sqrt(triple_dot(v, v));
}

static Range triangle_range(Triangle triangle, Line line) {
    Triple corners[3] = {triple_sub(widen(triangle.a), line.origin),
                         triple_sub(widen(triangle.b), line.origin),
                         triple_sub(widen(triangle.c), line.origin)};
    Triple normal = triple_cross(triple_sub(corners[1], corners[0]), triple_sub(corners[2], corners[0]));
    double facing = triple_dot(normal, line.direction);
    double inside = HUGE_VAL; /* how far the line passes within the nearest edge */
    for (int i = 0; i < 3 && facing != 0 && inside > -MARGIN; i++) {
        Triple across = triple_cross(triple_sub(corners[(i + 1) % 3], corners[i]), line.direction);
        inside = fmin(inside, triple_dot(across, corners[i]) / copysign(length_of(across), facing));
    }
    if (facing == 0 || inside <= -MARGIN) {
        return MISSED;
    }
    double distance = triple_dot(normal, corners[0]) / facing;
    double error = MARGIN * length_of(normal) / fabs(facing);
    return distance + error < 0
               ? MISSED
               : (Range){distance - error, inside > MARGIN && distance > error ? distance + error : HUGE_VAL};
}

static double height_over(Capsule capsule, Line line, double distance) {
    Triple from = triple_sub(triple_along(line.origin, line.direction, distance), widen(capsule.center));
    double up = fmax(fmin(triple_dot(from, widen(capsule.axis)), capsule.half_length), -capsule.half_length);
    return length_of(triple_along(from, widen(capsule.axis), -up)) - (double)capsule.radius;
}

/* Steps toward the surface at that height, each time by the distance to it, which cannot overshoot. */
static double march(Capsule capsule, Line line, double height) {
    double distance = 0;
    while (distance < 100) {
        double step = fabs(height_over(capsule, line, distance) - height);
        if (step < MARGIN / 10) {
            return distance;
        }
        distance += step;
    }
    return HUGE_VAL;
}

static Range capsule_range(Capsule capsule, Line line) {
    Triple aside = triple_cross(triple_sub(widen(capsule.center), line.origin), line.direction);
    if (length_of(aside) > (double)(capsule.radius + capsule.half_length) + 2 * MARGIN) {
        return MISSED;
    }
    double outer = march(capsule, line, MARGIN);
    double inner = march(capsule, line, -MARGIN);
    return (Range){fmin(outer, inner), fmax(outer, inner)};
}

typedef struct Verdict {
    Hit hit;
    double least; /* of that hit */
    double most;  /* of all primitives */
} Verdict;

static void weigh(Verdict *verdict, Range range, uint32_t primitive, uint32_t instance) {
    bool is_hit = verdict->hit.primitive == primitive && verdict->hit.instance == instance;
    verdict->least = is_hit ? range.least : verdict->least;
    verdict->most = fmin(verdict->most, range.most);
}

static void weigh_mesh(Verdict *verdict, const Geometry *geometry, uint32_t mesh, uint32_t instance,
                       Line line) {
    for (uint32_t i = 0; i < 2 * geometry->meshes[mesh].quad_count; i++) {
        uint32_t quad = geometry->meshes[mesh].first_quad + i / 2;
        Triangle triangle = quad_triangle(quad_corners(geometry, quad), i % 2);
        uint32_t primitive = primitive_id(PRIMITIVE_QUAD, quad) + i % 2;
        weigh(verdict, triangle_range(triangle, line), primitive, instance);
        if (verdict->hit.primitive == primitive) {
            assert_memory_equal(&verdict->hit.triangle, &triangle, sizeof triangle);
        }
    }
}

static Triple to_mesh(const Instance *instance, Triple v) {
    return triple(triple_dot(widen(instance->to_mesh[0]), v), triple_dot(widen(instance->to_mesh[1]), v),
                  triple_dot(widen(instance->to_mesh[2]), v));
}

/* The ray must be able to hit what it did, and be sure to hit nothing nearer. */
static void assert_is_nearest(const Geometry *geometry, Ray ray, Hit hit) {
    Line line = {widen(ray.origin), widen(ray.direction)};
    Verdict verdict = {hit, HUGE_VAL, HUGE_VAL};
    for (uint32_t i = 0; i < geometry->sphere_count; i++) {
        Capsule ball = {geometry->spheres[i].center, geometry->spheres[i].radius, splat(0.0f), 0.0f};
        weigh(&verdict, capsule_range(ball, line), i, NO_INSTANCE);
    }
    for (uint32_t i = 0; i < geometry->solid_count; i++) {
        weigh(&verdict, capsule_range(geometry->solids[i].capsule, line), primitive_id(PRIMITIVE_SOLID, i),
              NO_INSTANCE);
    }
    for (uint32_t i = 0; i < geometry->mesh_count; i++) {
        if (!(geometry->meshes[i].flags & FLAG_INSTANCED)) {
            weigh_mesh(&verdict, geometry, i, NO_INSTANCE, line);
        }
    }
    for (uint32_t i = 0; i < geometry->instance_count; i++) {
        const Instance *instance = &geometry->instances[i];
        Line inner = {to_mesh(instance, triple_sub(line.origin, widen(instance->origin))),
                      to_mesh(instance, line.direction)};
        weigh_mesh(&verdict, geometry, instance->mesh, i, inner);
    }
    assert_true(hit.primitive == NO_HIT || verdict.least < HUGE_VAL);
    assert_true(verdict.least <= verdict.most);
}

/* A point on one of the geometry's triangles. */
static Vec3 random_target(const Geometry *geometry, uint64_t *seed) {
    uint32_t quad = (uint32_t)uniform(seed, 0, geometry->quad_count);
    const Instance *instance = NULL;
    if (geometry->meshes[mesh_of_quad(geometry, quad)].flags & FLAG_INSTANCED) {
        instance = &geometry->instances[(uint32_t)uniform(seed, 0, geometry->instance_count)];
        const TriangleMesh *mesh = &geometry->meshes[instance->mesh];
        quad = mesh->first_quad + quad % mesh->quad_count;
    }
    QuadCorners corners = quad_corners(geometry, quad);
    Vec3 on_edge = blend(corners.b, corners.c, (float)uniform(seed, 0, 1));
    return to_scene(instance, blend(corners.a, on_edge, (float)uniform(seed, 0, 1)));
}

/* Most are aimed at triangles, and some of those run along an axis. */
static void aim_rays(const Geometry *geometry, Vec3 center, Ray rays[RAYS], uint64_t *seed) {
    for (int i = 0; i < RAYS; i++) {
        Vec3 target = geometry->quad_count && i % 4 ? random_target(geometry, seed)
                                                    : add(center, random_point(seed, 10));
        Vec3 axis = vec3(i % 30 == 1 ? 1.0f : -0.0f, i % 30 == 11 ? -1.0f : 0.0f, i % 30 == 21 ? 1.0f : 0.0f);
        rays[i] = i % 10 == 1 ? (Ray){along(target, axis, -5.0f), axis}
                              : ray_toward(add(center, random_point(seed, 14)), target);
    }
}

/* Also frees the geometry. */
static void assert_finds_the_nearest(const char *device, Geometry *geometry, uint64_t *seed) {
    Ray rays[RAYS];
    Hit hits[RAYS];
    aim_rays(geometry, splat(0.0f), rays, seed);
    cast_once(device, geometry, rays, hits);
    int found = 0;
    for (int i = 0; i < RAYS; i++) {
        assert_is_nearest(geometry, rays[i], hits[i]);
        found += hits[i].primitive != NO_HIT;
    }
    assert_true(found > RAYS / 4);
    geometry_free(geometry);
}

DEVICE_TEST(soups_and_slivers_give_what_brute_force_does) {
    static const int counts[] = {1, 2, 5, 9, 100, 3000};
    uint64_t seed = 1;
    for (size_t i = 0; i < 2 * COUNT_OF(counts); i++) {
        Geometry geometry = geometry_with_room(ROOM);
        begin_mesh(&geometry, 0);
        add_soup(&geometry, counts[i / 2], 10, i % 2 ? 20 : 1, i % 2 ? 0.01 : 1, &seed);
        assert_finds_the_nearest(device, &geometry, &seed);
    }
}

DEVICE_TEST(solids_and_spheres_give_what_brute_force_does) {
    uint64_t seed = 2;
    for (int with_spheres = 0; with_spheres < 2; with_spheres++) {
        Geometry geometry = geometry_with_room(ROOM);
        add_spheres_and_solids(&geometry, 2000, 10, &seed);
        geometry.sphere_count *= (uint32_t)with_spheres;
        assert_finds_the_nearest(device, &geometry, &seed);
    }
}

DEVICE_TEST(instances_give_what_brute_force_does) {
    static const int counts[] = {1, 2, 3000};
    uint64_t seed = 3;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        Geometry geometry = geometry_with_room(ROOM);
        begin_mesh(&geometry, FLAG_INSTANCED);
        add_soup(&geometry, i == 1 ? 500 : 1 + (int)i, 0.5, 1, 0.3, &seed);
        add_instances(&geometry, counts[i], splat(0.0f), 10, &seed);
        assert_finds_the_nearest(device, &geometry, &seed);
    }
}

/* Plain and instanced meshes alternate, and the last has no instance. */
DEVICE_TEST(all_kinds_together_give_what_brute_force_does) {
    uint64_t seed = 4;
    Geometry geometry = geometry_with_room(ROOM);
    add_spheres_and_solids(&geometry, 300, 10, &seed);
    for (int i = 0; i < 4; i++) {
        begin_mesh(&geometry, 0);
        add_soup(&geometry, 100, 10, 3, i % 2 ? 0.01 : 1, &seed);
        begin_mesh(&geometry, FLAG_INSTANCED);
        add_ball(&geometry, random_point(&seed, 1), vec3(1.0f, 0.5f, 0.2f), 1 + i % 2);
        add_instances(&geometry, i < 3 ? 40 : 0, splat(0.0f), 10, &seed);
    }
    assert_finds_the_nearest(device, &geometry, &seed);
}

/* ---- Closed surfaces ---- */

typedef struct Ball {
    Vec3 center, radii;
    int steps;
    bool is_instanced;
} Ball;

/* Round ones, needles, a pancake and a box with level walls, near the origin and far from it. */
static const Ball BALLS[] = {{{0, 0, 0}, {1, 1, 1}, 8, false},
                             {{0, 0, 0}, {3, 2, 1}, 1, false},
                             {{0, 0, 0}, {100, 0.1f, 0.1f}, 6, false},
                             {{0.3f, 0.1f, 0}, {30, 30, 0.03f}, 6, false},
                             {{5000, -3000, 7000}, {5, 4, 3}, 4, false},
                             {{5000, -3000, 7000}, {5, 4, 3}, 1, false},
                             {{0, 0, 0}, {1, 1, 1}, 8, true},
                             {{1, 2, 3}, {30, 0.1f, 0.1f}, 6, true},
                             {{5000, -3000, 7000}, {5, 4, 3}, 4, true}};

static Geometry geometry_of(Ball ball, uint64_t *seed) {
    Geometry geometry = geometry_with_room(ROOM);
    begin_mesh(&geometry, ball.is_instanced ? FLAG_INSTANCED : 0);
    add_ball(&geometry, ball.is_instanced ? splat(0.0f) : ball.center, ball.radii, ball.steps);
    add_instances(&geometry, ball.is_instanced, ball.center, 0, seed);
    return geometry;
}

/* From within the ball, at its vertices and at points on its edges. */
static void aim_at_seams(const Geometry *geometry, Ball ball, Ray rays[RAYS], uint64_t *seed) {
    const Instance *instance = ball.is_instanced ? geometry->instances : NULL;
    for (int i = 0; i < RAYS; i++) {
        QuadCorners quad = quad_corners(geometry, (uint32_t)uniform(seed, 0, geometry->quad_count));
        Vec3 target = blend(quad.a, i % 2 ? quad.b : quad.c, i % 3 ? (float)uniform(seed, 0, 1) : 0.0f);
        Vec3 aside = mul(ball.radii, random_point(seed, i % 5 ? 0.3 : 0));
        rays[i] = ray_toward(instance ? to_scene(instance, aside) : add(ball.center, aside),
                             to_scene(instance, target));
    }
}

DEVICE_TEST(no_ray_slips_out_of_a_closed_mesh) {
    uint64_t seed = 5;
    for (size_t b = 0; b < COUNT_OF(BALLS); b++) {
        Geometry geometry = geometry_of(BALLS[b], &seed);
        Backend *backend = backend_with(device, &geometry);
        for (int round = 0; round < 20; round++) {
            Ray rays[RAYS];
            Hit hits[RAYS];
            aim_at_seams(&geometry, BALLS[b], rays, &seed);
            cast(backend, rays, hits);
            for (int i = 0; i < RAYS; i++) {
                assert_int_not_equal(hits[i].primitive, NO_HIT);
            }
        }
        backend->functions->destroy(backend);
        geometry_free(&geometry);
    }
}

/* Turns a ray into one that leaves its hit, at any angle down to a thousandth of a radian. */
static Ray leave(const World *world, Ray ray, Hit hit, bool goes_through, uint64_t *seed) {
    Contact contact = mesh_point(FEATURES_ALL, world, hit, ray).contact;
    bool outward = contact.from_inside == goes_through;
    Vec3 level = normalize(cross(contact.normal, random_point(seed, 1)));
    float climb = (float)pow(10, uniform(seed, -3, 1));
    return (Ray){contact_leave(contact, outward),
                 normalize(along(level, contact.normal, outward ? climb : -climb))};
}

DEVICE_TEST(a_ray_does_not_hit_the_triangle_that_it_leaves) {
    uint64_t seed = 6;
    for (int kind = 0; kind < 8; kind++) {
        bool is_instanced = kind & 1;
        Vec3 center = kind & 2 ? vec3(900.0f, -500.0f, 300.0f) : splat(0.0f);
        Geometry geometry = geometry_with_room(ROOM);
        begin_mesh(&geometry, is_instanced ? FLAG_INSTANCED : 0);
        add_soup(&geometry, 50, 5, kind & 4 ? 40 : 1, kind & 4 ? 0.01 : 1, &seed);
        add_instances(&geometry, is_instanced ? 10 : 0, center, 5, &seed);
        for (uint32_t i = 0; !is_instanced && i < geometry.vertex_count; i++) {
            geometry.vertices[i] = add(geometry.vertices[i], center);
        }
        World world = world_of(&geometry);
        Ray rays[RAYS];
        Hit first[RAYS];
        Hit second[RAYS];
        aim_rays(&geometry, center, rays, &seed);
        cast_once(device, &geometry, rays, first);
        for (int i = 0; i < RAYS; i++) {
            rays[i] = first[i].primitive == NO_HIT ? rays[i] : leave(&world, rays[i], first[i], i % 2, &seed);
        }
        cast_once(device, &geometry, rays, second);
        int left = 0;
        for (int i = 0; i < RAYS; i++) {
            left += first[i].primitive != NO_HIT;
            assert_true(first[i].primitive == NO_HIT || second[i].primitive != first[i].primitive ||
                        second[i].instance != first[i].instance);
        }
        assert_true(left > RAYS / 2);
        geometry_free(&geometry);
    }
}

/* A ray that leaves a convex ball inward must meet its wall again from within, and one that leaves outward
 * must meet nothing. */
DEVICE_TEST(bounces_stay_on_their_side_of_a_closed_mesh) {
    uint64_t seed = 7;
    for (size_t b = 0; b < COUNT_OF(BALLS); b++) {
        Geometry geometry = geometry_of(BALLS[b], &seed);
        World world = world_of(&geometry);
        Backend *backend = backend_with(device, &geometry);
        Ray rays[RAYS];
        Hit hits[RAYS];
        for (int i = 0; i < RAYS; i++) {
            rays[i] = ray_toward(BALLS[b].center, random_target(&geometry, &seed));
        }
        cast(backend, rays, hits);
        for (int i = 0; i < RAYS; i++) {
            assert_int_not_equal(hits[i].primitive, NO_HIT);
            rays[i] = leave(&world, rays[i], hits[i], i % 2, &seed);
        }
        cast(backend, rays, hits);
        for (int i = 0; i < RAYS; i++) {
            assert_int_equal(hits[i].primitive == NO_HIT, i % 2);
            assert_true(i % 2 || mesh_point(FEATURES_ALL, &world, hits[i], rays[i]).contact.from_inside);
        }
        backend->functions->destroy(backend);
        geometry_free(&geometry);
    }
}

/* ---- Input that is hard on a builder ---- */

/* No split can part the copies, and a ray enters every box. */
DEVICE_TEST(of_coincident_primitives_the_first_is_hit) {
    enum { COPIES = 3000 };
    const QuadCorners quad = {
        {-1.0f, -1.0f, 0.2f}, {1.0f, -1.0f, 0.1f}, {1.0f, 1.0f, 0.3f}, {-1.0f, 1.0f, 0.4f}};
    uint64_t seed = 8;
    for (PrimitiveKind kind = PRIMITIVE_SOLID; kind <= PRIMITIVE_INSTANCE; kind++) {
        Geometry geometry = geometry_with_room(ROOM);
        if (kind != PRIMITIVE_SOLID) {
            begin_mesh(&geometry, kind == PRIMITIVE_INSTANCE ? FLAG_INSTANCED : 0);
        }
        for (int i = 0; i < COPIES; i++) {
            if (kind == PRIMITIVE_SOLID) {
                geometry.solids[geometry.solid_count++].capsule =
                    (Capsule){splat(0.0f), 1.0f, {0.6f, 0.8f, 0.0f}, 1.0f};
            } else if (kind == PRIMITIVE_QUAD || i < 10) {
                add_quad(&geometry, quad);
            } else {
                geometry.instances[geometry.instance_count++] =
                    (Instance){.to_mesh = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
            }
        }
        Ray rays[RAYS];
        Hit hits[RAYS];
        for (int i = 0; i < RAYS; i++) {
            rays[i] =
                ray_toward(add(vec3(0.0f, 0.0f, 5.0f), random_point(&seed, 1)), random_point(&seed, 0.4));
        }
        cast_once(device, &geometry, rays, hits);
        for (int i = 0; i < RAYS; i++) {
            assert_int_equal(hits[i].primitive & ~1U,
                             primitive_id(kind == PRIMITIVE_SOLID ? kind : PRIMITIVE_QUAD, 0));
            assert_int_equal(hits[i].instance, kind == PRIMITIVE_INSTANCE ? 0 : NO_INSTANCE);
        }
        geometry_free(&geometry);
    }
}

/* Sheets whose sizes and distances grow by one ratio make the deepest trees, in the mesh and among its
 * instances. A ray along the row enters them all, from either end. */
DEVICE_TEST(the_deepest_trees_fit_the_stack) {
    enum { SHEETS = 300 };
    uint64_t seed = 9;
    Geometry geometry = geometry_with_room(ROOM);
    begin_mesh(&geometry, FLAG_INSTANCED);
    for (int i = 0; i < SHEETS; i++) {
        float z = powf(1.06f, (float)(i - SHEETS + 1));
        add_quad(&geometry, (QuadCorners){{-z, -z, z}, {z, -z, z}, {z, z, z}, {-z, z, z}});
        geometry.instances[geometry.instance_count++] =
            (Instance){.to_mesh = {{z, 0, 0}, {0, z, 0}, {0, 0, z}}};
    }
    Ray rays[RAYS];
    Hit hits[RAYS];
    for (int i = 0; i < RAYS; i++) {
        rays[i] = ray_toward(vec3(0.0f, 0.0f, i % 2 ? 1e8f : 0.0f),
                             add(vec3(0.0f, 0.0f, 1.0f), random_point(&seed, 0.3)));
    }
    cast_once(device, &geometry, rays, hits);
    for (int i = 0; i < RAYS; i++) {
        assert_int_equal(primitive_index(hits[i].primitive), i % 2 ? SHEETS - 1 : 0);
        assert_int_equal(hits[i].instance, i % 2 ? 0 : SHEETS - 1);
    }
    geometry_free(&geometry);
}

/* Points, lines, and slivers as thin as a rounding. */
DEVICE_TEST(degenerate_triangles_hide_nothing) {
    uint64_t seed = 10;
    Geometry geometry = geometry_with_room(ROOM);
    begin_mesh(&geometry, 0);
    add_soup(&geometry, 300, 10, 0, 0, &seed);
    add_soup(&geometry, 300, 10, 10, 0, &seed);
    add_soup(&geometry, 300, 10, 10, 1e-6, &seed);
    add_soup(&geometry, 900, 10, 2, 1, &seed);
    assert_finds_the_nearest(device, &geometry, &seed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_ALL(soups_and_slivers_give_what_brute_force_does),
        ON_ALL(solids_and_spheres_give_what_brute_force_does),
        ON_ALL(instances_give_what_brute_force_does),
        ON_ALL(all_kinds_together_give_what_brute_force_does),
        ON_ALL(no_ray_slips_out_of_a_closed_mesh),
        ON_ALL(a_ray_does_not_hit_the_triangle_that_it_leaves),
        ON_ALL(bounces_stay_on_their_side_of_a_closed_mesh),
        ON_ALL(of_coincident_primitives_the_first_is_hit),
        ON_ALL(the_deepest_trees_fit_the_stack),
        ON_ALL(degenerate_triangles_hide_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
