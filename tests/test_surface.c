/* The areas and volumes of molecular and liquid surfaces, where geometry gives them. */
#include "support/check.h"

#include "represent/excluded.h"
#include "represent/liquid.h"
#include "represent/sections.h"

#define PROBE 1.4
#define CARBON 1.7

enum { MOST_BALLS = 4096 };

typedef struct Measures {
    double area, volume;
    double gap; /* the length of the sum of the faces' area vectors, which is 0 if the surface is closed */
    double section; /* the area of the faces that a cut adds */
} Measures;

typedef bool (*Finder)(const Balls *balls, Skin *skin, orbray_error *error);

static void add_up(const Skin *skin, size_t first, Measures *measures) {
    Triple sum = triple(0, 0, 0);
    for (size_t i = 2 * first; i < 2 * skin->quad_count; i++) {
        const uint32_t *at = skin->quads[i / 2].corners;
        Triple a = skin->vertices[at[0]].point;
        Triple normal = triple_cross(triple_sub(skin->vertices[at[1 + i % 2]].point, a),
                                     triple_sub(skin->vertices[at[2 + i % 2]].point, a));
        measures->area += triple_length(normal) / 2;
        measures->volume += triple_dot(triple_sub(a, skin->vertices->point), normal) / 6;
        sum = triple_along(sum, normal, 0.5);
    }
    measures->gap = triple_length(sum);
}

/* The cut is the plane z = 0. */
static Measures measure(Finder find, const Triple *points, size_t count, double radius, double fineness) {
    static Triple centers[MOST_BALLS];
    static float radii[MOST_BALLS];
    static uint32_t rows[MOST_BALLS];
    Layer layer = {.placement = affine_identity(), .scale = 1};
    World world = {.cuts = &(Cut){{0.0f, 0.0f, 1.0f}, 0.0f}, .cut_count = 1};
    Representation from = {.threads = 2, .space = &(Space){.unit = 1}};
    Drawing drawing = {.from = &from, .layer = &layer, .geometry = &world.geometry, .world = &world};
    Balls balls = {&drawing, centers, radii, rows, count, fineness * radius, 1 / fineness, 1};
    for (size_t i = 0; i < count; i++) {
        centers[i] = triple_scale(points[i], 1 / balls.step);
        radii[i] = (float)balls.largest;
    }
    Skin skin = {0};
    orbray_error error;
    Measures whole = {0}, cut = {0};
    assert_ok(find(&balls, &skin, &error), &error);
    add_up(&skin, 0, &whole);
    size_t closed = skin.quad_count;
    assert_ok(sections_add(&skin, &drawing, balls.step, &balls, &error), &error);
    add_up(&skin, closed, &cut);
    skin_free(&skin);
    assert_near(whole.gap, 0, 1e-4);
    whole.section = cut.area;
    return whole;
}

static Measures carbons(const Triple *points, size_t count) {
    return measure(excluded_find, points, count, CARBON, excluded_fineness(count));
}

TEST(a_lone_atom_is_its_sphere_and_so_are_twins) {
    const Triple far = triple(1e7, -3, 0);
    for (size_t count = 1; count <= 3; count++) {
        Measures sphere = carbons((Triple[]){far, far, far}, count);
        assert_near(sphere.area / (4 * M_PI * CARBON * CARBON), 1, 0.004);
        assert_near(sphere.volume / (4 * M_PI * pow(CARBON, 3) / 3), 1, 0.008);
        assert_near(sphere.section / (M_PI * CARBON * CARBON), 1, 0.005);
    }
}

/* Two spherical caps, and the inner part of the torus that the probe sweeps (Connolly 1983). */
TEST(two_atoms_are_joined_by_a_torus) {
    const Triple directions[] = {triple(1, 0, 0), triple(0, 0, -1), triple_unit(triple(1, 2, 3))};
    for (int i = 0; i < 9; i++) {
        const double distance = (double[]){1.5, 3.4, 5}[i % 3];
        double angle = asin(distance / 2 / (CARBON + PROBE)), ring = (CARBON + PROBE) * cos(angle);
        double area =
            4 * M_PI * (CARBON * CARBON * (1 + sin(angle)) + PROBE * (ring * angle - PROBE * sin(angle)));
        Triple pair[] = {triple(0, 0, 0), triple_scale(directions[i / 3], distance)};
        assert_near(carbons(pair, 2).area / area, 1, 0.005);
        assert_near(measure(excluded_find, pair, 2, CARBON, excluded_fineness(100000)).area / area, 1, 0.03);
    }
}

/* Over each square of a flat lattice the probe touches four atoms at once, which is the worst case for
 * rounding. */
TEST(a_probe_does_not_sink_into_a_square_lattice) {
    Triple sheet[100];
    for (int i = 0; i < 100; i++) {
        int row = i / 10;
        sheet[i] = triple(2.5 * (i % 10), 2.5 * row, 0);
    }
    Measures exact = carbons(sheet, 100);
    for (int i = 0; i < 100; i++) {
        sheet[i].x += 1e-3 * sin(i * i);
        sheet[i].z += 1e-3 * cos(7 * i);
    }
    Measures shaken = carbons(sheet, 100);
    assert_near(exact.area / shaken.area, 1, 0.001);
    assert_near(exact.volume / shaken.volume, 1, 0.001);
}

/* Atoms that crowd a sphere of radius 8 make a shell from 6.3 to 9.7. */
TEST(a_cavity_is_kept_and_stays_open_in_a_section) {
    static Triple shell[2000];
    for (int i = 0; i < 2000; i++) {
        double z = (i + 0.5) / 1000 - 1, turn = i * M_PI * (3 - sqrt(5));
        shell[i] = triple_scale(triple(sqrt(1 - z * z) * cos(turn), sqrt(1 - z * z) * sin(turn), z), 8);
    }
    Measures found = carbons(shell, 2000);
    assert_near(found.area / (4 * M_PI * (9.7 * 9.7 + 6.3 * 6.3)), 1, 0.01);
    assert_near(found.section / (M_PI * (9.7 * 9.7 - 6.3 * 6.3)), 1, 0.02);
}

TEST(a_liquid_keeps_its_volume_in_bulk_and_as_spray) {
    static Triple block[MOST_BALLS];
    for (int i = 0; i < MOST_BALLS; i++) {
        block[i] = triple(i & 15, i >> 4 & 15, i >> 8);
    }
    assert_near(measure(liquid_find, block, MOST_BALLS, 0.5, 1).volume / MOST_BALLS, 1, 0.1);
    assert_near(measure(liquid_find, (Triple[]){triple(0, 0, 0), triple(1e6, 0.1, 0)}, 2, 0.5, 0.25).volume,
                2, 0.2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lone_atom_is_its_sphere_and_so_are_twins),
        cmocka_unit_test(two_atoms_are_joined_by_a_torus),
        cmocka_unit_test(a_probe_does_not_sink_into_a_square_lattice),
        cmocka_unit_test(a_cavity_is_kept_and_stays_open_in_a_section),
        cmocka_unit_test(a_liquid_keeps_its_volume_in_bulk_and_as_spray),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
