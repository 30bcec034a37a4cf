/* The Neutral File Format, by its specification and as Tachyon takes it. */
#include "support/reading.h"

#include <string.h>

#define VIEW "v\nfrom 0 -5 0\nat 0 0 0\nup 0 0 1\nangle 90\nhither 1\nresolution 8 6\n"
#define PATH "tests/data/nff_glass_and_cone.nff"

TEST(follows_the_specification) {
    const Reading *read = read_path(PATH, 0);
    const Scenery *scenery = read->particles.scenery;
    assert_column(read, "x", "1.5");
    assert_true(!scenery->is_left_handed && fabs(scenery->camera.span - 2) < 1e-12);
    assert_true(scenery->light_count == 2 && scenery->lights[0].color.y == 1 &&
                scenery->lights[1].color.y == 0.5);
    assert_true(scenery->materials[scenery->material_count - 1].ior == 1.5);
    assert_true(scenery->tubes->radii[1] == 0);
    assert_int_equal(scenery->face_count, 3);
}

TEST(can_follow_tachyon_instead) {
    const Scenery *scenery = read_with(PATH, (SourceOptions){.format = "tachyon-nff"}, 0)->particles.scenery;
    assert_true(scenery->is_left_handed && scenery->camera.span == 1 && scenery->tubes->radii[1] == 1);
    assert_true(scenery->materials[scenery->material_count - 1].ior == 0);
}

TEST(covers_a_concave_polygon_once) {
    const Scenery *scenery = read_text(VIEW "p 4\n0 0 0\n1 1 0\n2 0 0\n1 2 0\n", 0)->particles.scenery;
    double area = 0;
    for (size_t i = 0; i < scenery->face_count; i++) {
        const uint32_t *rows = scenery->faces[i].face.rows;
        Triple first = scenery->vertices[rows[0]].point;
        area += triple_length(triple_cross(triple_sub(scenery->vertices[rows[1]].point, first),
                                           triple_sub(scenery->vertices[rows[2]].point, first))) /
                2;
    }
    assert_true(area == 1);
}

TEST(refuses_bad_input_at_its_line) {
    assert_contains(refusal_of(VIEW "s 0 0 0 1\nq 1\n"), ":9: expected one of v b l f c s p pp");
    assert_contains(refusal_of(VIEW "p 2\n"), ":8: expected a whole number from 3");
    assert_contains(refusal_of(VIEW "p 3\n0 0 0\n1 0 0\n"), ":10: truncated");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_the_specification),
        cmocka_unit_test(can_follow_tachyon_instead),
        cmocka_unit_test(covers_a_concave_polygon_once),
        cmocka_unit_test(refuses_bad_input_at_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
