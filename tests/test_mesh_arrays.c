/* Meshes from the caller's arrays, and picking on them. */
#include "support/render.h"

static const double POINTS[4][3] = {{-1, 3, -1}, {1, 3, -1}, {1, 3, 1}, {-1, 3, 1}};
static const int32_t FACES[2][3] = {{0, 1, 2}, {0, 2, 3}};
static const uint8_t COLORS[2][3] = {{255, 0, 0}, {0, 0, 255}};

static const orbray_column VERTICES[] = {{"x", &POINTS[0][0], ORBRAY_FLOAT64, sizeof *POINTS},
                                         {"y", &POINTS[0][1], ORBRAY_FLOAT64, sizeof *POINTS},
                                         {"z", &POINTS[0][2], ORBRAY_FLOAT64, sizeof *POINTS}};
static const orbray_column TRIANGLES[] = {{"v0", &FACES[0][0], ORBRAY_INT32, sizeof *FACES},
                                          {"v1", &FACES[0][1], ORBRAY_INT32, sizeof *FACES},
                                          {"v2", &FACES[0][2], ORBRAY_INT32, sizeof *FACES},
                                          {"red", &COLORS[0][0], ORBRAY_UINT8, sizeof *COLORS},
                                          {"green", &COLORS[0][1], ORBRAY_UINT8, sizeof *COLORS},
                                          {"blue", &COLORS[0][2], ORBRAY_UINT8, sizeof *COLORS}};

/* The square fills the middle quarter of the picture, at 10 pixels to a unit. */
static orbray_scene *square_scene(void) {
    orbray_error error;
    orbray_scene *scene = NULL;
    assert_ok(!orbray_scene_create(&scene, &error) &&
                  !orbray_scene_add_mesh(scene, 4, VERTICES, 3, 2, TRIANGLES, 6, &error),
              &error);
    set(scene, "camera", "{position: [0, -5, 0], look_at: [0, 0, 0], orthographic: true, height: 4}");
    set(scene, "render", "{size: 40x40, spp: 16, filter: box}");
    set(scene, "shading", "flat");
    set(scene, "outline", "false");
    return scene;
}

DEVICE_TEST(each_triangle_has_its_color) {
    const double means[] = {0.125, 0, 0.125, 0.25};
    for (int channel = 0; channel < 4; channel++) {
        assert_near(image_mean(render_on(device, square_scene()), channel), means[channel], 0.002);
    }
}

DEVICE_TEST(picking_gives_the_point_and_the_nearest_vertex) {
    orbray_error error;
    orbray_scene *scene = square_scene();
    orbray_renderer *renderer = picker_on(device, scene);
    orbray_pick pick = {0};
    assert_ok(!orbray_renderer_pick(renderer, 27, 14, &pick, sizeof pick, &error), &error);
    assert_true(pick.found);
    assert_near(pick.center[0], 0.7, 1e-4);
    assert_near(pick.center[2], 0.6, 1e-4);
    assert_near(pick.distance, 8, 1e-4);
    assert_contains(pick.text, "row 2");
    assert_ok(!orbray_renderer_pick(renderer, 2, 2, &pick, sizeof pick, &error), &error);
    assert_false(pick.found);
    orbray_renderer_destroy(renderer);
    orbray_scene_destroy(scene);
}

static void assert_refused(orbray_scene *scene, size_t vertex_count, const orbray_column *vertices,
                           const orbray_column *triangles, size_t triangle_columns, const char *message) {
    orbray_error error;
    char text[2200];
    assert_true(
        orbray_scene_add_mesh(scene, vertex_count, vertices, 3, 2, triangles, triangle_columns, &error));
    assert_contains(orbray_error_format(&error, text, sizeof text), message);
    assert_true(
        orbray_scene_add_mesh(scene, vertex_count, vertices, 3, 2, triangles, triangle_columns, NULL));
}

TEST(bad_arrays_are_refused_and_leave_the_scene_as_it_was) {
    orbray_scene *scene = square_scene();
    assert_refused(scene, 3, VERTICES, TRIANGLES, 3, "v2[1] is 3");
    assert_refused(scene, 4, VERTICES, TRIANGLES, 2, "lack a column 'v2'");
    assert_refused(scene, 4, VERTICES, TRIANGLES, 4, "red, green and blue together");
    assert_refused(scene, 4, NULL, TRIANGLES, 3, "vertex_columns");
    assert_refused(scene, 4, VERTICES, NULL, 3, "triangle_columns");
    orbray_column columns[] = {{"v0", NULL, ORBRAY_FLOAT64, 0}, TRIANGLES[1], TRIANGLES[2]};
    assert_refused(scene, 4, VERTICES, columns, 3, "values");
    const double indices[][2] = {{0, -1}, {0, 0.5}, {0, (double)NAN}, {0, 1e30}};
    for (size_t i = 0; i < sizeof indices / sizeof *indices; i++) {
        columns[0].values = indices[i];
        assert_refused(scene, 4, VERTICES, columns, 3, "v0[1] is");
    }
    assert_same_bytes(render_on("cpu", scene), render_on("cpu", square_scene()));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(each_triangle_has_its_color),
        ON_BOTH(picking_gives_the_point_and_the_nearest_vertex),
        cmocka_unit_test(bad_arrays_are_refused_and_leave_the_scene_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
