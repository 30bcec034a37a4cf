/* Gaussian cube files. */
#include "support/reading.h"

#define BOHR 0.529177210903
#define TITLES "water\n\n"
#define AXES "2 1.0 0.0 0.0\n1 0.5 2.0 0.0\n3 0.0 0.0 3.0\n"
#define ATOMS "8 8.0 0.0 0.0 0.0\n1 1.0 2.0 0.0 0.0\n"
#define HEADER TITLES "2 1.0 2.0 3.0\n" AXES ATOMS

static float value_at(const Reading *read, int x, int y, int z) {
    return grid_value(read->particles.grid, (int64_t[]){z, y, x});
}

TEST(reads_atoms_and_values_in_angstrom) {
    const Reading *read = read_text(HEADER "1.0E+00 2.0D0 3\r\n\r\n-4.0e0 5.12345-101 6.0", 0);
    assert_int_equal(read->frames, 1);
    assert_column(read, "element", "O H");
    assert_near(column_value(column_of(read, "x"), 1), 2 * BOHR, 1e-12);
    assert_near(value_at(read, 0, 0, 1), 2, 0);
    assert_near(value_at(read, 1, 0, 0), -4, 0);
    assert_near(value_at(read, 1, 0, 1), 0, 0);
    assert_true(isnan(value_at(read, 2, 0, 0)));
    Triple point = affine_point(&read->particles.grid->placement, triple(2, 1, 1));
    assert_near(triple_length(triple_sub(point, triple_scale(triple(2.5, 4, 9), BOHR))), 0, 1e-12);
}

TEST(a_negative_count_of_points_means_angstrom) {
    const Reading *read = read_path(
        scratch_text("a.cube", TITLES
                     "1 0.0 0.0 0.0\n-1 1.0 0.0 0.0\n1 0.0 1.0 0.0\n1 0.0 0.0 1.0\n6 2.0 0.0 0.0\n7\n"),
        0);
    assert_column(read, "x", "2");
}

TEST(several_values_at_a_point_are_frames) {
    static const char *const files[] = {TITLES "-2 0.0 0.0 0.0\n" AXES ATOMS
                                               "2 5\n6\n1 2 3 4 5 6 7 8 9 10 11 12\n",
                                        TITLES "0 0.0 0.0 0.0 2\n" AXES "1 2 3 4 5 6\n7 8 9 10 11 12\n"};
    for (size_t i = 0; i < 4; i++) {
        const Reading *read = read_text(files[i / 2], i % 2);
        assert_int_equal(read->frames, 2);
        assert_int_equal(read->particles.grid->kind, i < 2 ? GRID_ORBITAL : GRID_COMPUTED);
        assert_near(value_at(read, 1, 0, 0), 7 + i % 2, 0);
    }
}

TEST(refuses_bad_files) {
    assert_contains(refusal_of(HEADER "1 2 3\n4 5\n"), ":10: truncated: the file has 5 of its 6 values");
    assert_contains(refusal_of(HEADER "1 2 3 4 5 6\n7\n"), ":10: the file goes on after the 6 values");
    assert_contains(refusal_of(HEADER "1 2 3\n4 NaN 6\n"), ":10: value 5 is");
    assert_contains(refusal_of(TITLES "2 0.0 0.0 0.0\n" AXES "8 8.0 0.0 0.0 0.0\n0.1 0.2 0.3 0.4 0.5\n"),
                    ":8: expected an atom's number");
    assert_contains(refusal_of(TITLES "-2 0.0 0.0 0.0\n" AXES ATOMS "0.1 0.2\n"),
                    ":9: the atom count is negative");
    assert_contains(refusal_of(TITLES "2 0.0 0.0 0.0\n2000 1.0 0 0\n2000 0 1.0 0\n2000 0 0 1.0\n" ATOMS),
                    ":6: a grid of 2000 x 2000 x 2000 points passes the limit");
    assert_contains(refusal_of(TITLES "2 0.0 0.0 0.0\n2 1.0 0 0\n2 2.0 0 0\n2 0 0 1.0\n" ATOMS),
                    "span no volume");
}

TEST(a_table_of_four_columns_is_no_cube) {
    const Reading *read = read_text("# a\n# b\n1 1.0 0 0\n2 0 1.0 0\n3 0 0 1.0\n4 1.0 1 1\n5 2.0 2 2\n", 0);
    assert_int_equal(read->particles.count, 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_atoms_and_values_in_angstrom),
        cmocka_unit_test(a_negative_count_of_points_means_angstrom),
        cmocka_unit_test(several_values_at_a_point_are_frames),
        cmocka_unit_test(refuses_bad_files),
        cmocka_unit_test(a_table_of_four_columns_is_no_cube),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
