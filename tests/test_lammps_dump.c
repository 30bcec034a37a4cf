/* LAMMPS and LIGGGHTS dumps. */
#include "support/reading.h"

#define START(count) "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n" #count "\n"
#define BOX "ITEM: BOX BOUNDS pp fs pp\n-1 1\n0 4\n2 10\n"
#define ONE_ATOM START(1) BOX "ITEM: ATOMS id x y z\n1 0.5 1 3\n"

TEST(takes_the_tilts_out_of_the_bounds) {
    const Reading *read = read_path("tests/data/lammps_triclinic_scaled.lammpstrj", 0);
    const Cell expected = {.origin = {-4, 2, -7}, .vectors = {{10, 0, 0}, {-3, 8, 0}, {1.5, -2, 12}}};
    assert_memory_equal(read->particles.cell.origin, expected.origin, sizeof expected.origin);
    assert_memory_equal(read->particles.cell.vectors, expected.vectors, sizeof expected.vectors);
    assert_column(read, "x", "-1.3995 1.87 1.0815 2.6425");
    assert_column(read, "xs", "0.298 0.689 0.505 0.782");
    read = read_path("tests/data/lammps_general_triclinic.lammpstrj", 0);
    assert_column(read, "x", "7.5605 1.539 3.855");
    assert_column(read, "z", "10.437 12.078 9.826");
}

TEST(reads_each_frame_anew) {
    const Reading *read = read_path("tests/data/lammps_granular.dump", 1);
    assert_int_equal(read->frames, 3);
    assert_int_equal(read->particles.kind, PARTICLES_SIMULATION);
    assert_column(read, "id", "3 16 23 37 11");
    assert_column(read, "radius", "0.0004 0.0004 0.0004 0.0004 0.0004");
    assert_int_equal(read_path("tests/data/lammps_granular.dump", 2)->particles.count, 0);
    read = read_path("tests/data/lammps_units_time.dump", 1);
    assert_true(read->particles.has_step && read->particles.has_time);
    assert_near(read->particles.step, 100, 0);
    assert_near(read->particles.time, 0.5, 0);
    read = read_text(ONE_ATOM START(1) BOX "ITEM: ATOMS diameter zsu ysu xsu\n3 2 -1 0.5\n", 1);
    assert_column(read, "radius", "1.5");
    assert_column(read, "y", "-4");
    assert_column(read, "z", "18");
    assert_true(read->particles.cell.periodic[0] && !read->particles.cell.periodic[1]);
}

TEST(prefers_a_full_set_of_plain_coordinates) {
    assert_column(read_text(START(1) BOX "ITEM: ATOMS xu yu zu x y z\n7 8 9 1 2 3\n", 0), "x", "1");
    assert_column(read_text(START(1) BOX "ITEM: ATOMS xs ys zs xu yu zu\n0 0 0 7 8 9\n", 0), "x", "7");
    const Reading *read = read_text(START(1) BOX "ITEM: ATOMS x xu yu zu\n1 7 8 9\n", 0);
    assert_column(read, "x", "1");
    assert_column(read, "y", "8");
    read = read_text(START(1) BOX "ITEM: ATOMS x ys\n7 0.5\n", 0);
    assert_column(read, "y", "2");
    assert_column(read, "z", "0");
    assert_contains(read->notices, "no z");
}

TEST(reads_elements_and_labels) {
    const Reading *read =
        read_text(START(2) BOX "ITEM: ATOMS type element x y z\nc1 C 0 0 0\n2 Fe 1 1 1\n", 0);
    assert_column(read, "type", "c1 2");
    assert_column(read, "element", "C Fe");
    read = read_text(START(2) BOX "ITEM: ATOMS element x y z\nOW 0 0 0\nCL 1 1 1\n", 0);
    assert_column(read, "type", "OW CL");
    assert_column(read, "element", "O Cl");
    read = read_text(START(2) BOX "ITEM: ATOMS element x y z\nA 0 0 0\nB 1 1 1\n", 0);
    assert_null(particles_find(&read->particles, "element"));
}

TEST(reads_the_same_however_it_is_saved) {
    const Reading *read =
        read_text("\uFEFFMy run\r\n\r\n item:  number\tof atoms \r\n 1\r\n\r\nITEM: BOX BOUNDS\r\n"
                  "0\t1\r\n0 1\r\n0 1\r\nITEM: ATOMS ID XS YS ZS\r\n\r\n1\t.5 1 3\r\n\r\n",
                  0);
    assert_column(read, "x", "0.5");
    const char *path = scratch_text("old", START(1) BOX "ITEM: ATOMS\n1 2 0.5 0.5 0.5\n");
    assert_contains(refusal_with(path, (SourceOptions){0}), "--columns");
    assert_column(read_with(path, (SourceOptions){.columns = "id,type,xs,ys,zs"}, 0), "z", "6");
}

TEST(drops_a_last_frame_cut_anywhere) {
    const char whole[] = ONE_ATOM ONE_ATOM;
    for (size_t size = sizeof ONE_ATOM; size < sizeof whole - 1; size++) {
        const Reading *read = read_path(scratch_file("cut", whole, size), 0);
        assert_int_equal(read->frames, 1);
        assert_contains(read->notices, "unfinished");
    }
}

TEST(refuses_with_the_line) {
    assert_contains(refusal_with("tests/data/refuse_short_frame.lammpstrj", (SourceOptions){0}), ":13: ");
    assert_contains(refusal_of(START(1) "ITEM: BOX\u00a0BOUNDS\n0 1\n"), "no-break space");
    assert_contains(refusal_of(ONE_ATOM "2 0 0 0\n"), ":11: the frame declares 1 atoms");
    assert_contains(refusal_of(START(1) BOX "ITEM: ATOMS xs ys zs\n0 nan 0\n"), ":10: column \"ys\"");
    assert_contains(refusal_of(START(1) BOX "ITEM: ATOMS x y z vx\n0 0 0 fast\n"), ":10: column \"vx\"");
    assert_contains(refusal_of(START(1) "ITEM: BOX BOUNDS\n0 1 2\n0 1\n"), ":6: expected 2 finite numbers");
    assert_contains(refusal_of(START(1) "ITEM: ATOMS xs ys zs\n0 0 0\n"), "no ITEM: BOX BOUNDS");
    assert_contains(
        refusal_of(START(1) "ITEM: BOX BOUNDS xy xz yz\n0 3 1\n0 1 0\n0 1 0\nITEM: ATOMS xs y z\n0 0 0\n"),
        "needs ys");
    assert_contains(refusal_of(START(1999999999) BOX "ITEM: ATOMS x y z\n0 0 0\n"), "truncated");
    assert_contains(refusal_of("ITEM: TIMESTEP\n0\nITEM: NUMBER OF ENTRIES\n1\n"), "holds no atoms");
}

TEST(says_that_lines_are_drawn_as_spheres) {
    const Reading *read =
        read_text("ITEM: NUMBER OF ATOMS\n1\nITEM: ATOMS x y z end1x end1y\n0 0 0 1 2\n", 0);
    assert_contains(read->notices, "lines or triangles are drawn as spheres");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_the_tilts_out_of_the_bounds),
        cmocka_unit_test(reads_each_frame_anew),
        cmocka_unit_test(prefers_a_full_set_of_plain_coordinates),
        cmocka_unit_test(reads_elements_and_labels),
        cmocka_unit_test(reads_the_same_however_it_is_saved),
        cmocka_unit_test(drops_a_last_frame_cut_anywhere),
        cmocka_unit_test(refuses_with_the_line),
        cmocka_unit_test(says_that_lines_are_drawn_as_spheres),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
