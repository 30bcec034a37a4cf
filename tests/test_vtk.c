/* Legacy VTK files. */
#include "support/bytes.h"
#include "support/reading.h"

#include <string.h>

#include "base/memory.h"

#define HEAD(version, type) "# vtk DataFile Version " version "\n\nASCII\nDATASET " type "\n"
#define POINTS "POINTS 4 float\n0 0 0 1 0 0\n1 1 0 0 1 4000000.125\n"
#define POLY HEAD("3.0", "POLYDATA") POINTS
#define GRID HEAD("3.0", "UNSTRUCTURED_GRID") POINTS

TEST(names_the_arrays_of_points) {
    const Reading *read = read_text(
        HEAD("4.2",
             "POLYDATA") "FIELD f 1\nTIME 1 1 double\n2.5\n" POINTS
                         "METADATA\nCOMPONENT_NAMES\na\n\n\nINFORMATION 0\n\n"
                         "VERTICES 1 2\n1 0\nPOINT_DATA 4\nSCALARS Radius float\nLOOKUP_TABLE default\n1 2 3 "
                         "4\n"
                         "SCALARS bare int 2\n1 2 3 4 5 6 7 8\nVECTORS v float\n1 2 3 4 5 6 7 8 9 10 11 12\n"
                         "FIELD f 3\nnote 1 4 string\na\nb\n\nd\nmy%20force 3 4 double\n1 2 3 4 5 6 7 8 9 10 "
                         "11 nan\n"
                         "paint 3 4 unsigned_char\n1 2 3 4 5 6 7 8 9 10 11 12\n",
        0);
    assert_column(read, "z", "0 0 0 4000000.125");
    assert_column(read, "radius", "1 2 3 4");
    assert_column(read, "bare_1", "2 4 6 8");
    assert_column(read, "vy", "2 5 8 11");
    assert_column(read, "my force_x", "1 4 7 10");
    assert_column(read, "blue", "3 6 9 12");
    assert_near(read->particles.time, 2.5, 0);
    assert_int_equal(read->particles.kind, PARTICLES_SIMULATION);
    assert_contains(read->notices, "arrays of text");
}

TEST(makes_a_mesh_of_polygons_and_says_what_is_left_out) {
    assert_string_equal(faces_text(read_text(POLY "TRIANGLE_STRIPS 1 6\n5 0 1 3 2 0\n", 0)),
                        "0-1-3 3-1-2 3-2-0");
    const Reading *read =
        read_text(HEAD("5.1", "POLYDATA") POINTS
                  "POLYGONS 3 6\nOFFSETS vtktypeint64\n0 3 6\n"
                  "CONNECTIVITY vtktypeint64\n0 1 2 0 2 3\nCELL_DATA 2\nSCALARS a int\n1 2\n",
                  0);
    assert_string_equal(faces_text(read), "0-1-2 0-2-3");
    assert_int_equal(read->particles.kind, PARTICLES_MESH);
    assert_contains(read->notices, "over cells");
    read = read_text(GRID "CELLS 3 12\n2 0 1\n4 0 1 2 3\n3 2 1 0\nCELL_TYPES 3\n3 10 5\n", 0);
    assert_string_equal(faces_text(read), "2-1-0");
    assert_contains(read->notices, "volume cells (1)");
    assert_contains(read->notices, "lines (1)");
}

static void add_text(Bytes *bytes, const char *text) {
    bytes_add(bytes, text, strlen(text));
}

TEST(reads_binary_values_that_look_like_line_ends) {
    Bytes bytes = {.big_endian = true};
    add_text(&bytes, "# vtk DataFile Version 2.0\ntitle\nBINARY\nDATASET POLYDATA\nPOINTS 1 double\n");
    for (int i = 0; i < 3; i++) {
        bytes_add_real(&bytes, i - 0.5, 8);
    }
    add_text(&bytes, "\nPOINT_DATA 1\nCOLOR_SCALARS c 3\n\n\r \nSCALARS id short\nLOOKUP_TABLE t\n\xff\xfe");
    for (int zipped = 0; zipped < 2; zipped++) {
        const Reading *read = read_path(zipped ? bytes_save_gzip(&bytes) : bytes_save(&bytes), 0);
        assert_column(read, "z", "1.5");
        assert_column(read, "green", "13");
        assert_column(read, "id", "-2");
    }
    bytes.size--;
    assert_contains(bytes_refusal(&bytes), "truncated");
}

TEST(refuses_bad_files_with_their_place) {
    static const char *const cases[][2] = {
        {HEAD("3.0", "POLYDATA") "POINTS 2 float\n1 2 3\n4 five 6\n", ":7: value 5"},
        {HEAD("3.0", "POLYDATA") "POINTS 2000000000 float\n1 2 3\n", "truncated"},
        {HEAD("3.0", "POLYDATA") "POINTS 2000000001 float\n", "limit"},
        {HEAD("3.0", "POLYDATA") "POINTS 1 float\n1 2 3 4 5 6\n", ":6: expected a keyword"},
        {HEAD("3.0", "STRUCTURED_POINTS"), "ParaView"},
        {POLY "POLYGONS 1 4\n3 0 1 4\n", ":8: a cell names point 4"},
        {POLY "POLYGONS 2 4\n3 0 1 2\n", "cell 1 does not lie"},
        {POLY "POINT_DATA 3\n", "there are 4"},
        {GRID "CELLS 1 2\n1 0\n", "before CELL_TYPES"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(refusal_of(cases[i][0]), cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_the_arrays_of_points),
        cmocka_unit_test(makes_a_mesh_of_polygons_and_says_what_is_left_out),
        cmocka_unit_test(reads_binary_values_that_look_like_line_ends),
        cmocka_unit_test(refuses_bad_files_with_their_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
