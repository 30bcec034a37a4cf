/* XYZ and extended XYZ, and through them the ways that people write rows. */
#include "support/reading.h"

TEST(reads_each_frame) {
    const Reading *read = read_path("tests/data/xyz_blank_lines.xyz", 1);
    assert_int_equal(read->frames, 2);
    assert_int_equal(read->particles.kind, PARTICLES_MOLECULE);
    assert_column(read, "element", "O H N");
    assert_column(read, "z", "-4.741 -6.78 -0.374");
    assert_string_equal(read->notices, "");
}

TEST(reads_every_style_of_exponent) {
    const Reading *read = read_path("tests/data/xyz_exponents.xyz", 0);
    assert_column(read, "x", "0.0075 -1.5 -0.75");
    assert_column(read, "y", "1.25 40 -3");
    assert_column(read, "z", "-0.5 0.25 -0.0625");
}

TEST(reads_the_same_however_it_is_saved) {
    static const char *const files[] = {
        "2\nsalt\nNa 0.5 1 -2\nCl 3 4.25 5\n",
        "\uFEFF2\r\nsalt\r\nNa 0.5 1 -2\r\nCl 3 4.25 5\r\n",
        "2\rsalt\rNa 0.5 1 -2\rCl 3 4.25 5\r",
        "\n# made by hand\n 2 atoms\n\n\n NA\t+.5  1. -2e0 \n\ncl 3 4.25 5 # last",
        "2,,,\nsalt,,,\n\"Na\",0.5,1,-2\n,,,\nCl, 3, 4.25, \"5\",\n",
        "2;;;\nsalt\nNa;0,5;1;-2\nCl;3;4,25;5\n",
        "2\nsalt\nNa\t0,5\t1\t-2\nCl\t3\t4,25\t5\n\x1a",
        "2\nBob's \"salt\n11 0.5 1 -2\n17 3 4.25 5\n",
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        const Reading *read = read_text(files[i], 0);
        assert_int_equal(read->frames, 1);
        assert_column(read, "element", "Na Cl");
        assert_column(read, "x", "0.5 3");
        assert_column(read, "y", "1 4.25");
        assert_column(read, "z", "-2 5");
    }
}

TEST(follows_properties) {
    const Reading *read = read_path("tests/data/extxyz_column_order.extxyz", 1);
    assert_column(read, "element", "O H N C S");
    assert_column(read, "x", "-7.026 1.858 -5.931 -4.403 -3.2");
    assert_column(read, "velo_z", "58.578 54.512 48.68 59.282 45.591");
    assert_column(read, "radius", "0.6 0.6 0.6 0.6 0.6");
    read = read_text(
        "2\nnote=\"Properties=no\" properties = Z:I:1:pos:R:3:fixed:L:1:color:R:3:s:R:2:Diameter:R:1\n"
        "79 0 0 1 T 1 0.5 0 7 8 3\n8 0 0 2 False 0 0 1 9 10 1\n",
        0);
    assert_column(read, "element", "Au O");
    assert_column(read, "z", "1 2");
    assert_column(read, "fixed", "1 0");
    assert_column(read, "green", "0.5 0");
    assert_column(read, "s_2", "8 10");
    assert_column(read, "radius", "1.5 0.5");
    assert_int_equal(read->particles.color_coding, COLOR_LINEAR);
}

TEST(reads_the_cell) {
    const Cell *cell =
        &read_text("1\nLattice=[[1, 0, 0], [2, 3, 0], [4, 5, 6]] pbc=\"T F T\" Origin='-1 0 7'\nH 0 0 0\n", 0)
             ->particles.cell;
    assert_true(cell->present && cell->periodic[0] && !cell->periodic[1] && cell->periodic[2]);
    assert_near(cell->vectors[1][0], 2, 0);
    assert_near(cell->vectors[2][1], 5, 0);
    assert_near(cell->origin[2], 7, 0);
}

TEST(tells_elements_from_types) {
    const Reading *read = read_text("3\n\nOW 0 0 0\nHW1 0 0 0\nFe2+ 0 0 0\n", 0);
    assert_column(read, "element", "O H Fe");
    assert_column(read, "type", "OW HW1 Fe2+");
    read = read_text("2\n\nA 0 0 0\nB 0 0 0\n", 0);
    assert_column(read, "type", "A B");
    assert_int_equal(read->particles.kind, PARTICLES_SIMULATION);
    read = read_text("2\nAtoms. Timestep: 0\n1 0 0 0\n2 0 0 0\n", 0);
    assert_column(read, "type", "1 2");
    assert_null(particles_find(&read->particles, "element"));
}

TEST(names_columns_as_told) {
    const char *path = scratch_text("five.xyz", "1\n\nC 1 2 3 0.5 up\n");
    const Reading *read = read_path(path, 0);
    assert_column(read, "column6", "up");
    assert_contains(read->notices, "--columns");
    read = read_with(path, (SourceOptions){.columns = "-, Z,y,x,radius"}, 0);
    assert_column(read, "x", "3");
    assert_column(read, "radius", "0.5");
    assert_int_equal(read->particles.column_count, 5);
    assert_contains(refusal_with(path, (SourceOptions){.columns = "x,y,z"}), ":3: column \"x\" holds \"C\"");
    assert_contains(refusal_with(path, (SourceOptions){.columns = "a,b,c,d,e,f,g"}), "has 6 columns");
    assert_contains(refusal_with(path, (SourceOptions){.columns = "a,x,x"}), "two columns");
    assert_contains(refusal_with(path, (SourceOptions){.columns = "a,b"}), "no column is called x");
}

TEST(refuses_with_the_line) {
    static const char *const cases[][2] = {
        {"2\n\nH 0 0 0\nH 0 nan 0\n", ":4: column \"y\" holds \"nan\", but must be a finite"},
        {"2\n\nH 0 0 0\nH 0 1e999 0\n", ":4: column \"y\""},
        {"2\n\nH 0 0 0\nH 0 1.5.2 0\n", ":4: column \"y\""},
        {"2\n\nH,0,0,0\nH,0,,0\n", ":4: column \"y\" holds \"\""},
        {"2\n\nH 0.5 0 0\nH 1,234 0 0\n", "one decimal mark"},
        {"2\n\nH 0 0 0\nH 0 0\n", ":4: expected 4 values, but found 3"},
        {"2\n\nH 0 0 0\nH 0 0 0 0\n", ":4: expected 4 values, but found 5"},
        {"1\n\nH 0 0 0\nH 0 0 0\n", ":4: the frame's count is 1"},
        {"2\n\nH 0 0 0\n1\n\nH 0 0 0\n", ":4: \"1\" starts a new frame"},
        {"1\n\nH 0 0 0\n9\n\nH 0 0 0\n1\n\nH 0 0 0\n", ":7: \"1\" starts a new frame"},
        {"999999999999999\n\nH 0 0 0\n", ":3: truncated"},
        {"1\nProperties=pos:R:3:radius:R:1\n0 0 0 -1\n", ":3: column \"radius\" holds \"-1\""},
        {"1\nProperties=pos:Q:3\n0 0 0\n", ":2: \"pos:Q:3\" in Properties"},
        {"1\nProperties=pos:R:99999999\n0 0 0\n", "limit of 1024"},
        {"1\nLattice=5 0 0 0 5 0 0 0 5\nH 0 0 0\n", ":2: Lattice must be nine"},
        {"1\n\nH 0 0 0\nVEC1 1 2\n", ":4: VEC1 must have three"},
        {"1\nLattice=\"1 2 3 4\"\nH 0 0 0\n", ":2: Lattice must be nine"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_contains(refusal_of(cases[i][0]), cases[i][1]);
    }
    assert_contains(refusal_with("tests/data/refuse_bad_number.xyz", (SourceOptions){0}),
                    "xyz:11: column \"y\"");
}

TEST(reads_the_step_and_the_time) {
    const Reading *read = read_text("1\nProperties=species:S:1:pos:R:3 Time=2.5 step=40\nH 0 0 0\n", 0);
    assert_true(read->particles.has_step && read->particles.has_time);
    assert_near(read->particles.time, 2.5, 0);
    assert_near(read->particles.step, 40, 0);
    assert_near(read_text("1\nAtoms. Timestep: 300\n1 0 0 0\n", 0)->particles.step, 300, 0);
    assert_false(read_text("1\ntime=noon\nH 0 0 0\n", 0)->particles.has_time);
}

TEST(reads_the_comments_of_other_programs) {
    const Particles *read = &read_text("1\n Atoms. Timestep: 7 Time: 0.035\n1 0 0 0\n", 0)->particles;
    assert_true(read->has_time && read->time == 0.035 && read->step == 7);
    read = &read_text("1\n i =       12, time =        6.000, E =  -17.1\nH 0 0 0\n", 0)->particles;
    assert_true(read->has_step && read->time == 6 && read->step == 12);
    read = &read_text("1\n# CELL(abcABC): 20 20 10 90 90 90 Step: 3 Bead: 0 positions{atomic_unit} "
                      "cell{atomic_unit}\nH 2 0 0\n",
                      0)
                ->particles;
    assert_near(column_value(particles_find(read, "x"), 0), 1.0583544, 1e-6);
    assert_near(read->cell.vectors[2][2], 5.291772, 1e-6);
    assert_near(read->step, 3, 0);
    read = &read_text("1\n# CELL{H}: 1 2 0 0 3 0 0 0 4 x_centroid{angstrom} cell{nanometer}\nH 2 0 0\n", 0)
                ->particles;
    assert_near(column_value(particles_find(read, "x"), 0), 2, 0);
    assert_near(read->cell.vectors[1][0], 20, 0);
    assert_false(read_text("1\nno Lattice= or Properties= keys\nCu 0 0 0\n", 0)->particles.cell.present);
    assert_false(read_text("1\nsilicon, lattice=5.43 A\nSi 0 0 0\n", 0)->particles.cell.present);
    assert_near(read_text("1\nLattice=\"5 6 7\"\nC 0 0 0\n", 0)->particles.cell.vectors[1][1], 6, 0);
}

TEST(reads_a_cell_after_the_rows) {
    const Reading *read = read_text("1\n\nH 0 0 0\nVEC1 1 0 0\n1\n\nH 0 0 0\nVEC1 2 0 0\nVEC2 1 3 0\n", 1);
    const Cell *cell = &read->particles.cell;
    assert_int_equal(read->frames, 2);
    assert_true(cell->present && cell->periodic[1] && !cell->periodic[2] && cell->vectors[1][1] == 3);
}

TEST(keeps_any_label) {
#define LABELLED "2\nProperties=species:S:1:pos:R:3:lab:S:1\n"
    assert_column(read_text(LABELLED "H 0 0 0 a\nH 1 0 0 #b\n", 0), "lab", "a #b");
    assert_column(read_text(LABELLED "H 0 0 0 a,b\nH 1 0 0 c,d\n", 0), "lab", "a,b c,d");
    assert_column(read_text(LABELLED "H 0 0 0 a # note\nH 1 0 0 b\n", 0), "lab", "a b");
}

TEST(tells_a_whole_species_from_x) {
    const Reading *read = read_text("3\nspins\n-1 0 0 10\n1 4 0 10\n2 0 5 16\n", 0);
    assert_column(read, "type", "-1 1 2");
    assert_column(read, "z", "10 10 16");
    assert_null(particles_find(&read->particles, "element"));
    assert_column(read_text("2\nbeads\n1 0 0 0.5\n1.5 4 0 0.5\n", 0), "x", "1 1.5");
}

TEST(reads_rows_with_no_count) {
    const Reading *read = read_text("C, 0.0, 0.0, 0.0\nN, 1.5, 1.5, 0.0\n", 0);
    assert_column(read, "element", "C N");
    assert_column(read, "x", "0 1.5");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_frame),
        cmocka_unit_test(reads_every_style_of_exponent),
        cmocka_unit_test(reads_the_same_however_it_is_saved),
        cmocka_unit_test(follows_properties),
        cmocka_unit_test(reads_the_cell),
        cmocka_unit_test(tells_elements_from_types),
        cmocka_unit_test(names_columns_as_told),
        cmocka_unit_test(refuses_with_the_line),
        cmocka_unit_test(reads_the_step_and_the_time),
        cmocka_unit_test(reads_the_comments_of_other_programs),
        cmocka_unit_test(reads_a_cell_after_the_rows),
        cmocka_unit_test(keeps_any_label),
        cmocka_unit_test(tells_a_whole_species_from_x),
        cmocka_unit_test(reads_rows_with_no_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
