/* POSCAR, CONTCAR and XDATCAR. */
#include "support/reading.h"

#include "base/memory.h"

#define CUBE "2 0 0\n0 2 0\n0 0 2\n"
#define SALT "salt\n1.0\n" CUBE "Na Cl\n1 1\n"
#define ROWS "0 0 0\n0.5 0.5 0.25\n"
#define STEP(number) "Direct configuration=     " number "\n" ROWS

TEST(reads_fractions_of_a_tilted_cell) {
    const Reading *read = read_text("t\n2.0 ! scale\n1 0 0\n0.5 1 0\n0 0 3\nFe_pv O/7a1b\n1 2\nd\n"
                                    "0 0 0 Fe\n0.5 0.5 0.5 O\n0 1 0 ! last\n",
                                    0);
    assert_int_equal(read->particles.kind, PARTICLES_MOLECULE);
    assert_column(read, "element", "Fe O O");
    assert_column(read, "x", "0 1.5 1");
    assert_column(read, "z", "0 3 0");
    assert_near(read->particles.cell.vectors[1][0], 1, 0);
}

TEST(scales_cartesian_coordinates) {
    assert_column(read_text("t\n3\n" CUBE "Na Cl\n1 1\nCartesian\n" ROWS, 0), "x", "0 1.5");
    assert_column(read_text("t\n-64\n" CUBE "Na Cl\n1 1\nK\n" ROWS, 0), "x", "0 1");
    const Reading *read = read_text("t\n1 2 4\n2 0 0\n2 2 0\n0 0 2\nNa Cl\n1 1\ncart\n" ROWS, 0);
    assert_column(read, "y", "0 1");
    assert_column(read, "z", "0 1");
    assert_near(read->particles.cell.vectors[1][0], 2, 0);
    assert_near(read->particles.cell.vectors[1][1], 4, 0);
}

TEST(reads_selective_dynamics_and_passes_over_velocities) {
    const Reading *read = read_text(
        SALT "Selective dynamics\nDirect\n0 0 0 T T F\n.5 .5 .5 F T F\n \n1 2 3\n4 5 6\n\n1\n2.0\n", 0);
    assert_int_equal(read->frames, 1);
    assert_column(read, "free_a", "1 0");
    assert_column(read, "free_c", "0 0");
}

TEST(names_the_species_of_vasp_4) {
    const Reading *read = read_text("# Mn4 O4 relaxed\n1\n" CUBE "1 1\nDirect\n" ROWS, 0);
    assert_column(read, "element", "Mn O");
    assert_contains(read->notices, "from the title");
    assert_column(read_text("TiO2\n1\n" CUBE "1 1\nDirect\n" ROWS, 0), "type", "1 2");
    read = read_text("Cubic cell\n1\n" CUBE "1 1\nDirect\n" ROWS, 0);
    assert_null(particles_find(&read->particles, "element"));
    assert_contains(read->notices, "numbered as types");
    assert_column(read_text("t\n1\n" CUBE "Na\nCl\n1\n1\nDirect\n" ROWS, 0), "element", "Na Cl");
}

TEST(reads_trajectories) {
    const Reading *read = read_text(SALT STEP("10") STEP("20") STEP("30") "\n", 1);
    assert_int_equal(read->frames, 3);
    assert_near(read->particles.step, 20, 0);
    const char *growing = SALT STEP("1") "salt\n2.0\n" CUBE "Na Cl\n1 1\n" STEP("2") STEP("3");
    assert_column(read_text(growing, 0), "x", "0 1");
    assert_column(read_text(growing, 1), "x", "0 2");
    assert_column(read_text(growing, 2), "x", "0 2");
    assert_int_equal(read_text(SALT "\n" ROWS "\n" ROWS, 1)->frames, 2);
    read = read_text(SALT STEP("1") "Direct configuration= 2\n0 0 0\n0.5", 0);
    assert_int_equal(read->frames, 1);
    assert_contains(read->notices, "unfinished last frame");
}

TEST(refuses_faults_by_their_line) {
    static const char *const cases[][2] = {
        {"t\n0\n" CUBE "Na\n1\nDirect\n0 0 0\n", ":2: expected a scale"},
        {"t\n1\n2 0 0\n0 two 0\n0 0 2\nNa\n1\nDirect\n0 0 0\n", ":4: expected the three numbers"},
        {"t\n1\n2 0 0\n2 0 0\n0 0 2\nNa\n1\nDirect\n0 0 0\n", ":5: the three lattice vectors enclose no"},
        {"t\n1\n" CUBE "Na\n1 1\nDirect\n" ROWS, ":7: expected the species' names"},
        {SALT "Direct\n0 0 0\n0 nan 0\n", ":10: expected an atom's three"},
        {SALT "S\nDirect\n" ROWS, ":10: expected an atom's three coordinates, and T or F"},
        {SALT "Direct\n" ROWS "1 1 1\n", ":11: the counts add up to 2"},
        {SALT "Direct\n0 0 0\n", "truncated"},
        {"t\n1\n" CUBE "Na\n2000000000\nDirect\n0 0 0\n", "truncated"},
        {SALT STEP("1") "t\n1\n" CUBE "K Cl\n1 1\n" STEP("2"), ":17: the atoms are not those"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(refusal_of(cases[i][0]), cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_fractions_of_a_tilted_cell),
        cmocka_unit_test(scales_cartesian_coordinates),
        cmocka_unit_test(reads_selective_dynamics_and_passes_over_velocities),
        cmocka_unit_test(names_the_species_of_vasp_4),
        cmocka_unit_test(reads_trajectories),
        cmocka_unit_test(refuses_faults_by_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
