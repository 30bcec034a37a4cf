/* Pairing the rows of a frame with those of a topology. */
#include "support/reading.h"

#include <stdio.h>

#include "formats/trajectory.h"

#define DUMP(names) "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n3\nITEM: ATOMS " names "\n"
#define UNSORTED DUMP("id x y z") "30 3 0 0\n7 1 0 0\n12 2 0 0\n"
#define DATA                                                                                                 \
    "title\n3 atoms\n2 atom types\n1 bonds\nAtoms # molecular\n12 1 2 0 0 0\n30 1 2 0 0 0\n7 1 1 0 0 "       \
    "0\nBonds\n1 1 7 30\n"

static SourceOptions lent_by(const char *text) {
    static char path[4096];
    snprintf(path, sizeof path, "%s", scratch_text("topology", text));
    return (SourceOptions){.topology = path};
}

static const Reading *pair(const char *frames, const char *topology) {
    SourceOptions options = lent_by(topology);
    return read_with(scratch_text("input", frames), options, 0);
}

static const char *refusal(const char *frames, const char *topology) {
    SourceOptions options = lent_by(topology);
    return refusal_with(scratch_text("input", frames), options);
}

TEST(sorts_a_frame_by_id) {
    const Reading *read = pair(UNSORTED, DATA);
    assert_column(read, "x", "1 2 3");
    assert_column(read, "type", "1 2 2");
    assert_string_equal(bonds_text(read), "0-2");
    read = pair("3\nProperties=species:S:1:id:I:1:pos:R:3\nH 30 3 0 0\nO 7 1 0 0\nH 12 2 0 0\n", DATA);
    assert_column(read, "element", "O H H");
    assert_column(read, "type", "1 2 2");
}

TEST(sorts_a_topology_by_id) {
    static const char charges[] = DUMP("id x y z q") "12 0 0 0 -2\n30 0 0 0 -3\n7 0 0 0 -1\n";
    const Reading *read = pair(UNSORTED, charges);
    assert_column(read, "x", "1 2 3");
    assert_column(read, "q", "-1 -2 -3");
    assert_column(pair(DUMP("x y z") "2 0 0\n3 0 0\n1 0 0\n", charges), "q", "-2 -3 -1");

    /* An XTC frame of three atoms at the origin. */
    static const unsigned char xtc[56 + 36] = {[2] = 0x07, [3] = 0xcb, [7] = 3, [55] = 3};
    SourceOptions options = lent_by(charges);
    assert_column(read_with(scratch_file("input", xtc, sizeof xtc), options, 0), "q", "-1 -2 -3");
}

TEST(refuses_other_ids) {
    assert_contains(refusal(DUMP("id x y z") "30 3 0 0\n7 1 0 0\n13 2 0 0\n", DATA),
                    "frame 0 has the id \"13\" where the topology has \"12\"");
    assert_contains(refusal("id,x,y,z\na,1,0,0\nb,2,0,0\n", "id,x,y,z,q\nb,0,0,0,2\na,0,0,0,1\n"),
                    "the id \"a\" where the topology has \"b\"");
}

TEST(takes_serials_for_no_ids) {
    SourceOptions options = {.topology = "tests/data/pdb_end_frames.pdb"};
    const Reading *read = read_with(scratch_text("input", UNSORTED), options, 0);
    assert_column(read, "x", "1 2 3");
    assert_column(read, "residue", "GLY GLY CA");
}

TEST(lends_radii_and_colours) {
    const Reading *read =
        pair("1 0 0\n2 0 0\n", "x,y,z,diameter,red,green,blue\n0,0,0,3,255,0,0\n0,0,0,5,0,128,0\n");
    assert_column(read, "radius", "1.5 2.5");
    assert_int_equal(read->particles.color_coding, COLOR_SRGB_8BIT);
}

TEST(lends_its_origin_and_unit_to_bare_coordinates) {
    const Reading *read =
        read_with("tests/data/lj.xtc", (SourceOptions){.topology = "tests/data/lj.data"}, 0);
    assert_near(read->particles.cell.origin[1], -2, 1e-6);
    assert_near(read->particles.cell.vectors[1][1], 4, 1e-6);
    assert_near(column_value(column_of(read, "x"), 1), -1, 1e-6);
    read = read_with("tests/data/origin.dcd", (SourceOptions){.topology = "tests/data/origin.data"}, 0);
    assert_near(read->particles.cell.origin[2], -6.75, 0);
}

/* The last frame of two files, which must hold `frames` in all. */
static const Reading *last_of(const char *first, const char *second, size_t frames) {
    static Reading read;
    particles_free(&read.particles);
    orbray_error error;
    bool found;
    Trajectory *trajectory =
        trajectory_open((const char *[]){first, second}, 2, &(SourceOptions){.threads = 1}, &error);
    assert_ok(trajectory && trajectory_count(trajectory, SIZE_MAX, &read.frames, &error) &&
                  trajectory_read(trajectory, read.frames - 1, &read.particles, &found, &error),
              &error);
    assert_int_equal(read.frames, frames);
    trajectory_close(trajectory);
    return &read;
}

TEST(takes_the_first_file_of_a_series) {
    static const unsigned char bytes[56 + 36] = {[2] = 0x07, [3] = 0xcb, [7] = 3, [55] = 3};
    const char *xtc = scratch_file("run.xtc", bytes, sizeof bytes), *pdb = "tests/data/pdb_end_frames.pdb";
    assert_column(last_of(pdb, xtc, 3), "residue", "GLY GLY CA");
    assert_string_equal(bonds_text(last_of(scratch_text("start", DATA), scratch_text("run", UNSORTED), 2)),
                        "0-2");
    const char *psf =
        scratch_text("a.psf", "PSF\n3 !NATOM\n1 A 1 W O O 0 16\n2 A 1 W H H 0 1\n3 A 1 W H H 0 1\n");
    assert_column(last_of(psf, xtc, 1), "element", "O H H");
    const char *other = scratch_text("other.xyz", "3\n\nO 0 0 0\nH 1 0 0\nH 0 1 0\n");
    assert_null(particles_find(&last_of(pdb, other, 3)->particles, "residue"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_a_frame_by_id),
        cmocka_unit_test(sorts_a_topology_by_id),
        cmocka_unit_test(refuses_other_ids),
        cmocka_unit_test(takes_serials_for_no_ids),
        cmocka_unit_test(lends_radii_and_colours),
        cmocka_unit_test(lends_its_origin_and_unit_to_bare_coordinates),
        cmocka_unit_test(takes_the_first_file_of_a_series),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
