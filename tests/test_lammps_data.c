/* LAMMPS data files. */
#include "support/reading.h"

#include <stdio.h>

#define HEADER "title\n\n2 atoms\n2 atom types\n0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n"
#define ATOMS "Atoms\n1 1 3 0 0\n2 2 4 0 0\n"
#define BONDED HEADER "1 bonds\nAtoms\n1 1 1 3 0 0\n2 1 2 4 0 0\n"

TEST(joins_the_sections_by_id) {
    const Reading *read = read_path("tests/data/lammps_water.data", 0);
    assert_int_equal(read->particles.kind, PARTICLES_SIMULATION);
    assert_column(read, "id", "7 12 30 5000");
    assert_column(read, "type", "1 2 2 3");
    assert_column(read, "element", "O H H Na");
    assert_column(read, "mass", "15.9994 1.008 1.008 23");
    assert_column(read, "q", "-0.82 0.41 0.41 1");
    assert_column(read, "x", "0 0.8 -0.8 4");
    assert_column(read, "iy", "0 -1 0 0");
    assert_column(read, "vx", "1 2 3 4");
    assert_string_equal(bonds_text(read), "0-1 0-2");
    assert_near(read->particles.step, 500, 0);
    const double vectors[3][3] = {{10, 0, 0}, {2, 12, 0}, {0, -1, 8}};
    assert_memory_equal(read->particles.cell.vectors, vectors, sizeof vectors);
    assert_near(read->particles.cell.origin[0], -5, 0);
}

TEST(reads_a_general_box) {
    const Reading *read =
        read_text("\n2 atoms\n3 1 0 avec\n0 4 1 bvec\n1 0 5 cvec\n7 8 9 abc origin\n" ATOMS, 0);
    const double vectors[3][3] = {{3, 1, 0}, {0, 4, 1}, {1, 0, 5}};
    assert_memory_equal(read->particles.cell.vectors, vectors, sizeof vectors);
    assert_near(read->particles.cell.origin[2], 9, 0);
}

TEST(finds_the_atom_style) {
    static const char *const cases[][3] = {
        {HEADER "Atoms\n1 1 3 0 0 0 0 1\n2 2 4 0 0 0 0 -1\n", "iz", "1 -1"},
        {HEADER "Atoms\n1 1 1 3 0 0\n2 2 -1 4 0 0\n", "q", "1 -1"},
        {HEADER "Atoms\n1 1 1 3 0 0\n2 3 2 4 0 0\n", "mol", "1 3"},
        {HEADER "1 bond types\nAtoms\n1 1 1 3 0 0\n2 1 2 4 0 0\n", "mol", "1 1"},
        {HEADER "Atoms\n1 1 1 0.5 3 0 0\n2 1 2 -0.5 4 0 0\n", "q", "0.5 -0.5"},
        {HEADER "Atoms\n1 1 1.0 2 3 0 0\n2 2 3.0 2 4 0 0\n", "radius", "0.5 1.5"},
        {HEADER "Atoms\n1 1 0.0 3 0 0 0.5 0 0\n2 2 0.0 4 0 0 1.5 0 0\n", "mux", "0.5 1.5"},
        {HEADER "Atoms # charge/kk\n1 1 1 3 0 0\n2 1 2 4 0 0\n", "q", "1 2"},
        {HEADER "Atoms # hybrid sphere bond\n1 1 3 0 0 2 1 5\n2 1 4 0 0 2 1 6\n", "mol", "5 6"},
        {HEADER "Atoms # hybrid sphere 1 bond\n1 1 3 0 0 2 1 5\n2 1 4 0 0 2 1 6\n", "mol", "5 6"},
        {HEADER "Atoms # rheo/thermal\n1 1 0 1 5 3 0 0\n2 1 0 1 6 4 0 0\n", "esph", "5 6"},
        {HEADER "Atoms # hybrid\n1 1 3 0 0 5\n2 1 4 0 0 6\n", "column6", "5 6"},
        {HEADER "Atoms # sphere\n1 1 1 1 3 0 0\n2 1 1 1 4 0 0\nVelocities\n2 0 0 0 0 0 8\n1 0 0 0 0 0 7\n",
         "omegaz", "7 8"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const Reading *read = read_text(cases[i][0], 0);
        assert_column(read, "x", "3 4");
        assert_column(read, cases[i][1], cases[i][2]);
    }
}

TEST(reads_the_columns_that_write_data_writes) {
    assert_column(read_path("tests/data/lammps_template.data", 0), "type", "2 3 2 3 2 3");
    const char *const paths[] = {"tests/data/lammps_dielectric.data", "tests/data/lammps_rheo.data"};
    for (size_t i = 0; i < 2; i++) {
        const Reading *read = read_path(paths[i], 0);
        assert_column(read, "type", "2 3");
        assert_column(read, "x", "5 7");
        assert_column(read, "z", "1 2");
    }
}

#define SPINNING "Velocities\n1 0 0 0 0 0 0\n2 0 0 0 0 0 0\n"

TEST(finds_a_hybrids_diameters_or_says_how_to_name_them) {
    const Reading *read = read_path("tests/data/lammps_hybrid_sphere.data", 0);
    assert_column(read, "radius", "2 0.25 0.25");
    assert_contains(read->notices, "--columns id,type,x,y,z,diameter,density");
    read =
        read_text(HEADER "1 bond types\nAtoms # hybrid\n1 1 3 0 0 7 4 0.5\n2 1 4 0 0 7 3 0.5\n" SPINNING, 0);
    assert_column(read, "diameter", "4 3");
    static const char *const unclear[][2] = {
        {HEADER "Atoms # hybrid\n1 1 3 0 0 7 4 1\n2 1 4 0 0 7 3 1\n" SPINNING,
         "or --columns id,type,x,y,z,column6,diameter,density"},
        {HEADER "Atoms # hybrid\n1 1 3 0 0 4 1\n2 1 4 0 0 3 1\n", "--columns"},
        {HEADER "2 ellipsoids\nAtoms # hybrid\n1 1 3 0 0 1 1\n2 1 4 0 0 1 1\n" SPINNING,
         "drawn as spheres: ellipsoids (2)"},
    };
    for (size_t i = 0; i < sizeof unclear / sizeof *unclear; i++) {
        read = read_text(unclear[i][0], 0);
        assert_null(particles_find(&read->particles, "radius"));
        assert_contains(read->notices, unclear[i][1]);
    }
}

TEST(names_the_fix_for_an_ambiguous_style) {
    const char *path = scratch_text("either", HEADER "Atoms\n1 1 1 3 0 0\n2 1 2 4 0 0\n");
    const char *message = refusal_with(path, (SourceOptions){0});
    assert_contains(message, ":8: the atom style is ambiguous");
    assert_contains(message, "\"Atoms # charge\"");
    assert_contains(message, "\"Atoms # molecular\"");
    assert_column(read_with(path, (SourceOptions){.columns = "id,mol,type,x,y,z"}, 0), "type", "1 2");
}

TEST(infers_elements_only_where_they_are_clear) {
    static const char *const cases[][2] = {
        {"Masses\n1 63.55\n2 12\n", "Cu C"},
        {"Masses\n1 16 # OW\n2 1 # HW\n", "O H"},
        {"Masses\n1 40.08 # CA\n2 12.011 # CA\n", "Ca C"},
        {"Atom Type Labels\n1 Si\n2 O\n", "Si O"},
        {"Masses\n1 1.0\n2 1.0\n", NULL},
        {"Masses\n1 14.027 # CH2\n2 15.999\n", NULL},
        {"Atom Type Labels\n1 A\n2 B\n", NULL},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[256];
        snprintf(text, sizeof text, HEADER ATOMS "%s", cases[i][0]);
        const Reading *read = read_text(text, 0);
        if (cases[i][1]) {
            assert_column(read, "element", cases[i][1]);
        } else {
            assert_null(particles_find(&read->particles, "element"));
        }
    }
}

TEST(takes_a_type_by_number_or_label) {
    const Reading *read = read_text(HEADER "Atom Type Labels\n1 c3\n2 hc\nMasses\nc3 12.01\n2 1.008\n"
                                           "Atoms\n2 hc 4 0 0\n1 1 3 0 0\n",
                                    0);
    assert_column(read, "type", "c3 hc");
    assert_column(read, "mass", "12.01 1.008");
    assert_column(read, "element", "C H");
}

TEST(refuses_with_the_line) {
    assert_contains(refusal_of(HEADER "1\u00a0bonds\n" ATOMS), "no-break space");
    assert_contains(refusal_of(BONDED), "truncated: the file ends without the section Bonds");
    assert_contains(refusal_of(BONDED "Bonds\n1 1 1 3\n"), ":12: row 1 of this section names the atom 3");
    assert_contains(refusal_of(HEADER ATOMS "3 1 0 0 0\n"), ":11: the header declares 2 atoms");
    assert_contains(refusal_of(HEADER "Atoms\n1 1 0 0 0\n\nVelocities\n1 0 0 0\n"),
                    ":11: \"Velocities\" starts a new section");
    assert_contains(refusal_of(HEADER "Atoms # full\n1 1 0 0 0\n2 1 0 0 0\n"),
                    ":9: the atom style \"full\" has 7");
    assert_contains(refusal_of(HEADER "Atoms # atomic\n1 1 0 0 0\n2 3 0 0 0\n"), "declares 2 atom types");
    assert_contains(refusal_of(HEADER "Atoms\n1 1 0 0 0\n2 1 0 o 0\n"), ":10: column \"y\"");
    assert_contains(refusal_of(HEADER "Atoms\n1 1 0 0 0\n1 1 0 0 0\nVelocities\n"),
                    "two particles have the id 1");
    assert_contains(refusal_of(HEADER "0 1O 0 xy xz yz\n" ATOMS), ":8: expected 3 finite numbers");
    assert_contains(refusal_of(HEADER "Masses\n1 heavy\n" ATOMS), ":9: expected 1 finite number");
}

TEST(finds_the_step_in_any_title) {
    assert_near(read_text("run,\u00a0timestep\u00a0=\u00a0500, " HEADER ATOMS, 0)->particles.step, 500, 0);
    assert_near(read_text("2nd run, timestep=70 " HEADER ATOMS, 0)->particles.step, 70, 0);
    assert_false(read_text("timestep = 0.5 fs " HEADER ATOMS, 0)->particles.has_step);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joins_the_sections_by_id),
        cmocka_unit_test(reads_a_general_box),
        cmocka_unit_test(finds_the_atom_style),
        cmocka_unit_test(reads_the_columns_that_write_data_writes),
        cmocka_unit_test(finds_a_hybrids_diameters_or_says_how_to_name_them),
        cmocka_unit_test(names_the_fix_for_an_ambiguous_style),
        cmocka_unit_test(infers_elements_only_where_they_are_clear),
        cmocka_unit_test(takes_a_type_by_number_or_label),
        cmocka_unit_test(refuses_with_the_line),
        cmocka_unit_test(finds_the_step_in_any_title),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
