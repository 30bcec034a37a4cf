/* Each back end's ellipsoids, cones and polyhedra, against a test of points in double precision. */
#include "kernel/interaction.h"
#include "represent/bodies.h"
#include "support/render.h"
#include "support/shapes.h"

enum { RAYS = 600, BODIES = 120, KINDS = 5, CUBE_FACES = 6, FACES = 14 };

/* Sizes are rounded to half floats, so a body is known to this share of itself. */
#define MARGIN 2e-3

static const Material MATERIAL = {.color = {1.0f, 1.0f, 1.0f}, .opacity = 1.0f};

typedef struct Scene {
    Pose poses[BODIES];
    World world;
    Backend *backend;
} Scene;

/* The kinds are an ellipsoid, a cone, a cylinder, a box and an octahedron. */
static bool make_solid(Solid *solid, const Pose *pose, int kind) {
    return kind == 0  ? solid_make_ellipsoid(solid, pose)
           : kind < 3 ? solid_make_cone(solid, pose, kind - 1)
           : kind < 4 ? solid_make_polyhedron(solid, pose, 0, CUBE_FACES, triple_length(pose->half_size))
                      : solid_make_polyhedron(solid, pose, CUBE_FACES, 8, triple_largest(pose->half_size));
}

/* It is below 1 inside the body, and 1 on it. */
static double gauge(const Pose *pose, int kind, Triple point) {
    Triple axis = triple(-pose->turn[1], -pose->turn[2], -pose->turn[3]);
    Triple v = triple_sub(point, pose->center);
    Triple twist = triple_along(triple_cross(axis, v), v, pose->turn[0]);
    v = triple_along(v, triple_cross(axis, twist),
                     2 / (triple_dot(axis, axis) + pose->turn[0] * pose->turn[0]));
    v = triple(v.x / pose->half_size.x, v.y / pose->half_size.y, v.z / pose->half_size.z);
    double round = sqrt(v.x * v.x + v.y * v.y);
    const double gauges[KINDS] = {sqrt(triple_dot(v, v)), fmax(-v.z, 2 * round + v.z), fmax(fabs(v.z), round),
                                  fmax(fabs(v.z), fmax(fabs(v.x), fabs(v.y))),
                                  fabs(v.x) + fabs(v.y) + fabs(v.z)};
    return gauges[kind];
}

/* The gauge is convex, so a ternary search finds its least value along a segment. */
static double least_gauge(const Pose *pose, int kind, Ray ray, double low, double high) {
    for (int step = 0; step < 45; step++) {
        double first = (2 * low + high) / 3;
        double second = (low + 2 * high) / 3;
        bool rises = gauge(pose, kind, triple_along(widen(ray.origin), widen(ray.direction), first)) <
                     gauge(pose, kind, triple_along(widen(ray.origin), widen(ray.direction), second));
        low = rises ? low : first;
        high = rises ? second : high;
    }
    return gauge(pose, kind, triple_along(widen(ray.origin), widen(ray.direction), low));
}

/* The bodies stand apart on a grid. Every third is not turned, so that rays can run along its faces and axis.
 */
static void scene_make(Scene *scene, const char *device, double shift, uint64_t *seed) {
    Geometry geometry = geometry_with_room(BODIES);
    geometry.faces = calloc(FACES, sizeof(Halfspace));
    for (int i = 0; i < FACES; i++) {
        Vec3 across = vec3(i / 2 == 0, i / 2 == 1, i / 2 == 2);
        Vec3 corner = vec3(i & 1 ? 1.0f : -1.0f, i & 2 ? 1.0f : -1.0f, i & 4 ? 1.0f : -1.0f);
        geometry.faces[geometry.face_count++] = i < CUBE_FACES
                                                    ? (Halfspace){scale(across, corner.x), 1.0f}
                                                    : (Halfspace){normalize(corner), 1 / sqrtf(3.0f)};
    }
    for (int i = 0; i < BODIES; i++) {
        Triple spin = widen(random_point(seed, i % 3 ? 1 : 0));
        int row = i / 5;
        int sheet = i / 25;
        scene->poses[i] =
            (Pose){triple(shift + 4 * (i % 5), 4 * (row % 5), 4 * sheet),
                   {uniform(seed, 0.1, 1), spin.x, spin.y, spin.z},
                   triple(uniform(seed, 0.1, 1.1), uniform(seed, 0.1, 1.1), uniform(seed, 0.1, 1.1))};
        assert_true(make_solid(&geometry.solids[geometry.solid_count++], &scene->poses[i], i % KINDS));
    }
    orbray_error error;
    scene->world = (World){.geometry = geometry,
                           .materials = &MATERIAL,
                           .material_count = 1,
                           .features = geometry_features(&geometry)};
    scene->backend = backend_on(device);
    assert_ok(scene->backend->functions->set_geometry(scene->backend, &geometry, &error) &&
                  scene->backend->functions->set_world(scene->backend, &scene->world, &error),
              &error);
}

static void cast(const Scene *scene, const Ray rays[RAYS], Hit hits[RAYS]) {
    orbray_error error;
    assert_ok(scene->backend->functions->cast(scene->backend, rays, RAYS, hits, &error), &error);
}

static void scene_free(Scene *scene) {
    scene->backend->functions->destroy(scene->backend);
    geometry_free(&scene->world.geometry);
}

/* They start between the bodies or at their centres, and some run along an axis. */
static void aim(const Scene *scene, Ray rays[RAYS], uint64_t *seed) {
    for (int i = 0; i < RAYS; i++) {
        Vec3 center = narrow(scene->poses[i % BODIES].center);
        Vec3 target = add(center, random_point(seed, i % 7 ? 0.6 : 0));
        Vec3 away =
            i % 4 ? vec3(2.0f, 2.0f, (float)uniform(seed, -3, 3)) : vec3(0.0f, 0.0f, i % 8 ? 2.0f : -2.0f);
        Vec3 origin = add(i % 4 ? center : target, away);
        rays[i] = i % 11 ? (Ray){origin, normalize(sub(target, origin))}
                         : (Ray){center, normalize(random_point(seed, 1))};
    }
}

static Contact contact_of(const Scene *scene, Ray ray, Hit hit) {
    return convex_contact(FEATURES_ALL, &scene->world, convex_of(FEATURES_ALL, &scene->world, hit), ray);
}

DEVICE_TEST(a_hit_lies_on_its_body_and_nothing_lies_before_it) {
    uint64_t seed = 1;
    Scene scene;
    Ray rays[RAYS];
    Hit hits[RAYS];
    int found = 0;
    scene_make(&scene, device, 0, &seed);
    aim(&scene, rays, &seed);
    cast(&scene, rays, hits);
    for (int i = 0; i < RAYS; i++) {
        int index = hits[i].primitive == NO_HIT ? -1 : (int)primitive_index(hits[i].primitive);
        Contact contact = index < 0 ? (Contact){.distance = 40.0f} : contact_of(&scene, rays[i], hits[i]);
        for (int other = 0; other < BODIES; other++) {
            const Pose *pose = &scene.poses[other];
            bool is_near = sphere_chord((Sphere){narrow(pose->center), 2.0f}, rays[i]).half_squared > 0.0f;
            assert_true(!is_near || (other == index && contact.from_inside) ||
                        least_gauge(pose, other % KINDS, rays[i], 0, (double)contact.distance) >
                            1 - 2 * MARGIN);
        }
        if (index >= 0) {
            const Pose *pose = &scene.poses[index];
            Triple point = widen(contact.point);
            assert_near(gauge(pose, index % KINDS, point), 1, 2 * MARGIN);
            assert_int_equal(contact.from_inside, gauge(pose, index % KINDS, widen(rays[i].origin)) < 1);
            /* The whole body lies behind the plane that the normal gives. */
            for (int probe = 0; probe < 20; probe++) {
                Vec3 step =
                    along(normalize(cross(contact.normal, random_point(&seed, 1))), contact.normal, 0.05f);
                assert_true(gauge(pose, index % KINDS, triple_along(point, widen(step), 0.1)) >
                            1 - 2 * MARGIN);
            }
            found++;
        }
    }
    assert_true(found > RAYS / 2);
    scene_free(&scene);
}

DEVICE_TEST(a_ray_that_leaves_a_body_never_meets_it_again) {
    uint64_t seed = 2;
    for (int round = 0; round < 20; round++) {
        Scene scene;
        Ray rays[RAYS];
        Hit hits[2][RAYS];
        scene_make(&scene, device, round % 2 ? 3000 : 0, &seed);
        aim(&scene, rays, &seed);
        cast(&scene, rays, hits[0]);
        for (int i = 0; i < RAYS; i++) {
            if (hits[0][i].primitive != NO_HIT) {
                Contact contact = contact_of(&scene, rays[i], hits[0][i]);
                Vec3 level = normalize(cross(contact.normal, random_point(&seed, 1)));
                rays[i] =
                    (Ray){contact_leave(contact, true),
                          normalize(along(level, contact.normal, (float)pow(10, uniform(&seed, -3, 1))))};
            }
        }
        cast(&scene, rays, hits[1]);
        for (int i = 0; i < RAYS; i++) {
            assert_true(hits[0][i].primitive == NO_HIT || hits[1][i].primitive != hits[0][i].primitive);
        }
        scene_free(&scene);
    }
}

TEST(a_pose_without_volume_or_place_is_refused) {
    const Pose good = {triple(0, 0, 0), {1, 0, 0, 0}, triple(1, 1, 1)};
    Pose bad[4] = {good, good, good, good};
    bad[0].turn[0] = 0;
    bad[1].turn[2] = NAN;
    bad[2].half_size.y = 0;
    bad[3].center.z = INFINITY;
    Solid solid = {0};
    assert_true(solid_make_ellipsoid(&solid, &good));
    for (int i = 0; i < 4; i++) {
        assert_false(solid_make_ellipsoid(&solid, &bad[i]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_ALL(a_hit_lies_on_its_body_and_nothing_lies_before_it),
        ON_ALL(a_ray_that_leaves_a_body_never_meets_it_again),
        cmocka_unit_test(a_pose_without_volume_or_place_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
