/* Scene files and single settings: what is taken, and how the rest is refused. */
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "render/scene.h"
#include "settings/placement.h"
#include "support/render.h"

#define BALL "layers: [{spheres: [[0, 0, 0, 1]]}]\n"

/* The error from opening and loading a scene file, from the line number on. */
static const char *refusal(const char *text) {
    static char message[sizeof(orbray_error)];
    const char *path = scratch_text("bad.yaml", text);
    orbray_error error;
    orbray_scene *scene;
    if (orbray_scene_open(path, &scene, &error) == ORBRAY_OK) {
        orbray_renderer *renderer = renderer_on("cpu", 1, ORBRAY_SPHERE_CACHE_AUTO);
        assert_int_not_equal(orbray_renderer_load(renderer, scene, &error), ORBRAY_OK);
        orbray_renderer_destroy(renderer);
        orbray_scene_destroy(scene);
    }
    assert_string_equal(error.file, path);
    return orbray_error_format(&error, message, sizeof message) + strlen(path);
}

TEST(errors_give_line_column_and_cause) {
    static const char *const cases[][2] = {
        {BALL "camrea: {}", ":2:1: unknown key 'camrea'; did you mean 'camera'?"},
        {BALL "Render: {}", ":2:1: unknown key 'Render'; did you mean 'render'?"},
        {BALL "camera: {lookat: [0, 0, 0]}", ":2:10: unknown key 'lookat'; did you mean 'look_at'?"},
        {BALL "spp: 4", ":2:1: unknown key 'spp' here; did you mean render.spp?"},
        {BALL "render:\n  spp: 4\n  spp: 5", ":4:3: duplicate key 'spp'; it is also on line 3"},
        {BALL "render: {spp: many}", ":2:15: spp must be a number, not 'many'"},
        {BALL "render: {spp: 2.5}", ":2:15: spp must be whole"},
        {BALL "render: {spp: [4]}", ":2:15: spp must be a number, not a list"},
        {BALL "render: {size: [0, 5]}", ":2:17: size must be from 1 to 16384"},
        {BALL "render: {filter: gausian}", "did you mean 'gaussian'?"},
        {BALL "render: 5", ":2:9: render must be a mapping"},
        {BALL "camera: {fov: .nan}", ":2:15: fov must be finite, not NaN"},
        {BALL "camera: {position: [0, 0]}", ":2:20: position must be three numbers, not a list of 2"},
        {BALL "camera: {position: [0,5, 1, 2]}", "not a list of 4"},
        {BALL "camera: {up: [0, 0, 0]}", ":2:14: up cannot be zero"},
        {BALL "camera: {position: [1, 1, 1], look_at: [1, 1, 1]}", ":2:9: the camera stands on the point"},
        {BALL "camera: {orthographic: true, fov: 3}", ":2:9: an orthographic camera has a height"},
        {BALL "background: #ff0000", "put a colour such as \"#ff0000\" in quotes"},
        {BALL "background: transparant", "did you mean 'transparent'?"},
        {BALL "lights: [{strength: 2}]", ":2:10: a sun needs a direction"},
        {BALL "planes: [{material: glass}]", ":2:21: a plane cannot be glass"},
        {BALL "environment: {file: none.hdr}", "none.hdr: cannot open"},
        {BALL "version: 3\nnew_key: 1", ":2:10: the scene is of version 3"},
        {BALL "---\n" BALL, ":2:1: a second YAML document"},
        {"layers:\n- spheres:\n  - [0, 0, 0, -1]", ":3:15: radius cannot be negative"},
        {"layers:\n- spheres:\n  - [0, nan, 0, 1]", ":3:9: center must be finite, not NaN"},
        {"layers:\n- spheres:\n  - [0, 0, 0]", ":3:5: an item of spheres must be [x, y, z, radius] or"},
        {"layers:\n- spheres:\n  - [0, 0, 0, 1, 255, 0, 0]",
         ":3:5: the colour [255, 0, 0] must be from 0 to 1"},
        {"layers:\n- spheres: [0, 0, 0, 1]", ":2:13: an item of spheres must be [x, y, z, radius] or"},
        {"layers:\n- {spheres: [], material: {type: diffuse, ior: 2}}", ":2:27: ior applies to"},
        {"layers:\n- {file: a.ply, scale: 0}", ":2:24: scale must be positive"},
        {"layers:\n- {file: a.ply, rotate: 90}", ":2:25: rotate must be an axis and degrees"},
        {"layers:\n- {file: a.ply, rotate: z}", ":2:25: rotate must be an axis and degrees"},
        {"layers:\n- {file: a.ply, rotate: [z, far]}", ":2:29: rotate must be a number, not 'far'"},
        {"layers:\n- {file: a.ply, rotate: [0, 0, 0, 90]}", ":2:25: rotate needs an axis"},
        {"layers:\n- {spheres: [], file: a.ply}", ":2:3: a layer needs either"},
        {"layers:\n- {file: missing.ply}", "missing.ply: cannot open"},
        {"layers:\n- file: *.xyz", "put a value that begins with * in quotes"},
        {"layers:\n\t- file: a.xyz", ":2:1: found character that cannot start any token"},
        {"layers: {file: a.xyz}", ":1:9: layers must be a list"},
        {"layers: &a [*a]", ":1:13: no anchor &a comes before this"},
        {"camera: {}", ":1:1: the scene has no 'layers'"},
        {"# nothing\n", ":1:1: the file is empty"},
        {"# caf\xe9\n" BALL, "a scene is UTF-8 text"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(refusal(cases[i][0]), cases[i][1]);
    }
}

TEST(nesting_and_aliases_have_limits) {
    Text deep = {0};
    Text doubling = {0};
    text_append(&doubling, "- &a0 [1, 1]\n");
    for (int i = 0; i < 40; i++) {
        text_append(&deep, "[");
        text_append(&doubling, "- &a%d [*a%d, *a%d]\n", i + 1, i, i);
    }
    assert_contains(refusal(text_chars(&deep)), "nested more than 32 deep");
    assert_contains(refusal(text_chars(&doubling)), "at most 2000000 values");
    text_free(&deep);
    text_free(&doubling);
}

TEST(a_scene_reads_as_people_save_it) {
    orbray_scene *scene = scene_of(
        "\xef\xbb\xbf# A title\r\n\r\nrender:\r\n  size: 30X20\r\n  roulette: No\r\n  filter: Box\r\n"
        "layers:\r\n- file: 'a b.ply'\r\n  color: \"#F80\"\r\n  columns: [x, y, z]\r\n");
    const Settings *settings = &scene->settings;
    const LayerSettings *layer = settings->layers.items;
    assert_int_equal(settings->render.size[0], 30);
    assert_int_equal(settings->render.size[1], 20);
    assert_int_equal(settings->render.roulette, false);
    assert_int_equal(settings->render.filter, 0);
    assert_string_equal(layer->file, scratch_text("a b.ply", ""));
    assert_string_equal(layer->columns, "x,y,z");
    assert_near(layer->color.x, 1, 1e-12);
    assert_near(layer->color.y, 0.246201, 1e-6);
    orbray_scene_destroy(scene);
}

TEST(keys_reach_into_lists) {
    orbray_scene *scene = scene_of("layers: [a.ply, b.ply]");
    set(scene, "layers.*.radius", "2");
    set(scene, "layers.1.radius", "size");
    set(scene, "layers.2", "{file: c.ply, material: metal}");
    set(scene, "layers.0.file", "[draft] #1: *.ply");
    const LayerSettings *layers = scene->settings.layers.items;
    assert_int_equal(scene->settings.layers.count, 3);
    assert_near(layers[0].radius.number, 2, 0);
    assert_string_equal(layers[0].file, "[draft] #1: *.ply");
    assert_string_equal(layers[1].radius.column, "size");
    assert_false(is_set(layers[1].radius.number));
    assert_int_equal(layers[2].material.type, 2);
    set(scene, "layers.1.radius", "auto");
    assert_null(scene->settings.layers.items[1].radius.column);
    orbray_scene_destroy(scene);
}

/* Where a layer with those keys puts the point 1, 2, 3. */
static void assert_placed(const char *keys, Triple wanted, double tolerance) {
    orbray_scene *scene = scene_of("layers: [{file: a.ply, %s}]", keys);
    Affine placement = layer_placement(scene->settings.layers.items);
    Triple placed = affine_point(&placement, triple(1, 2, 3));
    for (int axis = 0; axis < 3; axis++) {
        assert_near(placed.at[axis], wanted.at[axis], tolerance);
    }
    orbray_scene_destroy(scene);
}

TEST(a_layer_is_scaled_then_rotated_then_translated) {
    assert_placed("", triple(1, 2, 3), 0);
    assert_placed("translate: [10, 20, 30], rotate: [0, 0, 1, 90], scale: 2", triple(6, 22, 36), 0);
    assert_placed("rotate: [49, 0, 0, 180]", triple(1, -2, -3), 0);
    assert_placed("rotate: [y, -450]", triple(-3, 2, 1), 0);
    assert_placed("rotate: '-Z, 270'", triple(-2, 1, 3), 0);
    assert_placed("rotate: [1, 2, 7, 720]", triple(1, 2, 3), 0);
    assert_placed("rotate: [1, 1, 1, 120]", triple(3, 1, 2), 1e-14);
    assert_placed("rotate: [z, 30]", triple(sqrt(0.75) - 1, 0.5 + sqrt(3), 3), 1e-14);
}

TEST(a_refused_change_leaves_the_scene_alone) {
    static const char *const changes[][2] = {{"render", "{spp: 9, size: 0x0}"},
                                             {"layers.5.radius", "1"},
                                             {"layers.1.nothing", "1"},
                                             {"render.spp.more", "1"},
                                             {"layers", "[{"},
                                             {"", ""},
                                             {"lights.*.angle", "1"}};
    orbray_scene *scene = scene_of(BALL "render: {spp: 7}");
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        assert_int_equal(orbray_scene_set(scene, changes[i][0], changes[i][1], NULL), ORBRAY_ERROR_ARGUMENT);
        assert_int_equal(scene->settings.render.spp, 7);
        assert_int_equal(scene->settings.layers.count, 1);
    }
    orbray_scene_destroy(scene);
}

TEST(arrays_that_are_not_finite_are_refused) {
    float values[2][3] = {{0, 0, 0}, {1, NAN, 1}};
    orbray_column columns[] = {{"x", &values[0][0], ORBRAY_FLOAT32, 12},
                               {"y", &values[0][1], ORBRAY_FLOAT32, 12},
                               {"z", &values[0][2], ORBRAY_FLOAT32, 12}};
    orbray_scene *scene = scene_of("layers: []");
    orbray_error error;
    assert_int_equal(orbray_scene_add_spheres(scene, 2, columns, 3, &error), ORBRAY_ERROR_INPUT);
    assert_string_equal(error.message, "y[1] is not finite");
    assert_int_equal(orbray_scene_add_spheres(scene, 1, columns, 2, &error), ORBRAY_ERROR_ARGUMENT);
    assert_int_equal(scene->settings.layers.count, 0);
    orbray_scene_destroy(scene);
}

TEST(float_arrays_are_linear_even_as_bytes_over_255) {
    const float values[] = {0, 200.0F / 255};
    const orbray_column columns[] = {
        {"x", values, ORBRAY_FLOAT32, 4},         {"y", values, ORBRAY_FLOAT32, 4},
        {"z", values, ORBRAY_FLOAT32, 4},         {"red", values + 1, ORBRAY_FLOAT32, 4},
        {"green", values + 1, ORBRAY_FLOAT32, 4}, {"blue", values + 1, ORBRAY_FLOAT32, 4}};
    orbray_scene *scene = scene_of(
        "{layers: [], shading: flat, outline: false, camera: {zoom: 20}, render: {size: 8x8, spp: 1}}");
    assert_int_equal(orbray_scene_add_spheres(scene, 1, columns, 6, NULL), ORBRAY_OK);
    assert_near(image_mean(render_on("cpu", scene), 0), 200.0 / 255, 0.005);
}

TEST(an_empty_array_needs_no_address) {
    const orbray_column columns[] = {{.name = "x"}, {.name = "y"}, {.name = "z"}};
    orbray_scene *scene = scene_of("layers: []");
    assert_int_equal(orbray_scene_add_spheres(scene, 1, columns, 3, NULL), ORBRAY_ERROR_ARGUMENT);
    assert_int_equal(orbray_scene_add_spheres(scene, 0, columns, 3, NULL), ORBRAY_OK);
    set(scene, "render", "{size: 8x8, spp: 1}");
    assert_true(image_mean(render_on("cpu", scene), 3) == 0);
}

TEST(a_value_that_does_not_fit_is_an_error) {
    char value[4];
    orbray_scene *scene = scene_of(BALL "render: {spp: 123, seed: 1234}");
    assert_int_equal(orbray_scene_get(scene, "render.seed", value, sizeof value, NULL),
                     ORBRAY_ERROR_ARGUMENT);
    assert_int_equal(orbray_scene_get(scene, "render.spp", value, sizeof value, NULL), ORBRAY_OK);
    assert_string_equal(value, "123");
    orbray_scene_destroy(scene);
}

TEST(a_cut_sky_map_is_refused) {
    static const char cut[] = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 8\n\x02\x02\x00\x08\x88\x80";
    orbray_scene *scene =
        scene_of(BALL "environment: {file: %s}", scratch_file("cut.hdr", cut, sizeof cut - 1));
    orbray_renderer *renderer = renderer_on("cpu", 1, ORBRAY_SPHERE_CACHE_AUTO);
    orbray_error error;
    assert_int_equal(orbray_renderer_load(renderer, scene, &error), ORBRAY_ERROR_INPUT);
    assert_contains(error.message, "truncated");
    assert_int_equal(orbray_renderer_add_samples(renderer, 1, NULL), ORBRAY_ERROR_ARGUMENT);
    orbray_renderer_destroy(renderer);
    orbray_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_give_line_column_and_cause),
        cmocka_unit_test(nesting_and_aliases_have_limits),
        cmocka_unit_test(a_scene_reads_as_people_save_it),
        cmocka_unit_test(keys_reach_into_lists),
        cmocka_unit_test(a_layer_is_scaled_then_rotated_then_translated),
        cmocka_unit_test(a_refused_change_leaves_the_scene_alone),
        cmocka_unit_test(arrays_that_are_not_finite_are_refused),
        cmocka_unit_test(float_arrays_are_linear_even_as_bytes_over_255),
        cmocka_unit_test(an_empty_array_needs_no_address),
        cmocka_unit_test(a_value_that_does_not_fit_is_an_error),
        cmocka_unit_test(a_cut_sky_map_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
