/* Picking on the objects of a scene file and on the copies of a group. test_objects.py has the rest. */
#include "support/render.h"

DEVICE_TEST(picking_names_the_object_in_any_copy) {
    static const struct {
        double x, center, distance;
        const char *text;
    } cases[] = {{5, -1.5, 4.5, "row 1 of layer 0\nx  0\ny  0\nz  0\nobject  box"},
                 {25, 0.5, 4.5, "row 1 of layer 0\nx  0\ny  0\nz  0\nobject  box"},
                 {35, 1.5, 5, "row 0 of layer 0\nx  1\ny  0\nz  0\nobject  quad"}};
    orbray_error error;
    orbray_scene *scene =
        scene_of("camera: {position: [0, -5, 0], look_at: [0, 0, 0], orthographic: true, height: 4}\n"
                 "render: {size: 40x40}\nlayers:\n"
                 "  - group: a\n"
                 "    boxes: [[-0.5, -0.5, -1, 0.5, 0.5, 1]]\n"
                 "    quads: [[0.75, 0, -1, 0.5, 0, 0, 0, 0, 2]]\n"
                 "  - copies: [{of: a, translate: [-1.5, 0, 0]}, {of: a, translate: [0.5, 0, 0]}]\n");
    orbray_renderer *renderer = picker_on(device, scene);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        orbray_pick pick;
        assert_ok(!orbray_renderer_pick(renderer, cases[i].x, 18, &pick, sizeof pick, &error), &error);
        assert_true(pick.found);
        assert_near(pick.center[0], cases[i].center, 1e-4);
        assert_near(pick.distance, cases[i].distance, 1e-4);
        assert_contains(pick.text, cases[i].text);
    }
    orbray_renderer_destroy(renderer);
    orbray_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {ON_BOTH(picking_names_the_object_in_any_copy)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
