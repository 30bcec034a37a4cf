/* Small-molecule CIF. */
#include "support/reading.h"

#include "base/memory.h"

#define CELL "data_a\n_cell_length_a 10.0(2)\n_cell_length_b 10\n_cell_length_c 10\n"
#define OPERATIONS(list) "loop_\n_symmetry_equiv_pos_as_xyz\n" list "\n"
#define SITES "loop_\n_atom_site_label\n_atom_site_fract_x\n_atom_site_fract_y\n_atom_site_fract_z\n"
#define DISORDER SITES "_atom_site_occupancy\n_atom_site_disorder_group\n"

TEST(applies_symmetry_without_doubling_special_positions) {
    const Reading *read =
        read_text(CELL SITES "Fe1 0 0.5 0.99999\nO1 0.1(1) 0.2 1.3\n" OPERATIONS("x,y,z '-X, 1 - y, -z'"), 0);
    assert_column(read, "name", "Fe1 O1 O1");
    assert_column(read, "element", "Fe O O");
    assert_column(read, "x", "0 1 9");
    assert_column(read, "z", "9.9999 3 7");
    assert_string_equal(read->notices, "");
    read = read_text(CELL OPERATIONS("+x,+y,+z 1/2+y-x,y+.25,-z") SITES "C1 0.1 0.2 0.3\n", 0);
    assert_column(read, "x", "1 6");
    assert_column(read, "y", "2 4.5");
}

TEST(reads_dotted_tags_and_the_first_block_with_atoms) {
    const Reading *read =
        read_text("data_global\n_cell_length_a 1\ndata_b\n_cell.length_a 4\n_cell.length_b 4\n"
                  "_cell.length_c 4\n_cell.angle_gamma 120\nloop_\n_atom_site.type_symbol\n"
                  "_atom_site.fract_x\n_atom_site.fract_y\n_atom_site.fract_z\n"
                  "Si4+ 0 0.5 0\n" CELL SITES "C1 0 0 0\n",
                  0);
    assert_column(read, "element", "Si");
    assert_column(read, "x", "-1");
    assert_contains(read->notices, "only the first data block");
}

TEST(tells_elements_from_labels) {
    const Reading *read = read_text(
        CELL SITES
        "CA1 0 0 0\nHO1 .2 0 0\nCL2 .4 0 0\nOw .6 0 0\nWat1 .8 0 0\n_chemical_formula_sum 'C H Cl O2'\n",
        0);
    assert_column(read, "element", "C H Cl O O");
}

TEST(draws_the_most_occupied_and_says_so) {
    const Reading *read = read_text(CELL DISORDER "Mg1 0 0 0 0.3 .\nFe1 0 0 0 0.7 .\nC1A .5 .5 .5 .4 1\n"
                                                  "C1B .6 .5 .5 .6 2\nO1 .2 .2 .2 .1 .\nH1 ? ? ? 1 .\n",
                                    0);
    assert_column(read, "name", "Fe1 C1B O1");
    assert_column(read, "occupancy", "0.7 0.6 0.1");
    assert_contains(read->notices, "left out 1 of the 6 sites, for having no position");
    assert_contains(read->notices, "left out 2 of the 6 sites");
    assert_contains(read->notices, "partly occupied");
}

TEST(never_ignores_a_space_group) {
    assert_contains(refusal_of(CELL "_symmetry_space_group_name_H-M 'F m -3 m'\n" SITES "Cu 0 0 0\n"),
                    ":5: the space group is \"F m -3 m\", but its symmetry operations are not listed");
    assert_contains(refusal_of(CELL "_space_group_IT_number 14\n" SITES "Cu 0 0 0\n"), "not listed");
    assert_contains(
        read_text(CELL "_space_group_IT_number 14\n" OPERATIONS("x,y,z") SITES "Cu 0 0 0\n", 0)->notices,
        "only one operation");
    assert_string_equal(read_text(CELL "_space_group_name_H-M_alt 'P 1'\n" SITES "Cu 0 0 0\n", 0)->notices,
                        "");
}

TEST(refuses_faults_by_their_line) {
    static const char *const cases[][2] = {
        {CELL OPERATIONS("x,y") SITES "C 0 0 0\n", ":7: \"x,y\" is not a symmetry operation"},
        {CELL OPERATIONS("x,x,z") SITES "C 0 0 0\n", ":7: \"x,x,z\" is not"},
        {CELL OPERATIONS("x,y,z+1/0") SITES "C 0 0 0\n", ":7:"},
        {CELL SITES "C 0 half 0\n", ":10: _atom_site_fract_y holds \"half\""},
        {CELL SITES "C 0 0", "truncated"},
        {"data_a\n" SITES "C 0 0 0\n", ":7: the sites need a cell"},
        {CELL, "holds no structure"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(refusal_of(cases[i][0]), cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(applies_symmetry_without_doubling_special_positions),
        cmocka_unit_test(reads_dotted_tags_and_the_first_block_with_atoms),
        cmocka_unit_test(tells_elements_from_labels),
        cmocka_unit_test(draws_the_most_occupied_and_says_so),
        cmocka_unit_test(never_ignores_a_space_group),
        cmocka_unit_test(refuses_faults_by_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
