/* STL as text and binary. */
#include "support/bytes.h"
#include "support/reading.h"

#include <string.h>

#define FACET(vertices) "facet normal 0 0 1\nouter loop\n" vertices "endloop\nendfacet\n"
#define TWO "vertex 0 0 0\nvertex 1 0 0\n"

enum { COUNT_AT = 80, FIRST_X_AT = 96 };

/* A row of triangles, each of which shares a corner with the next. The attributes take turns. */
static Bytes binary(const char *title, size_t count, unsigned even, unsigned odd) {
    Bytes bytes = {.size = COUNT_AT};
    memcpy(bytes.data, title, strlen(title));
    bytes_add_integer(&bytes, count, 4);
    for (size_t i = 0; i < count; i++) {
        const double x = (double)i, values[12] = {0, 0, 1, x, 0, 0, x + 1, 0, 0, x, 1, 0};
        for (int k = 0; k < 12; k++) {
            bytes_add_real(&bytes, values[k], 4);
        }
        bytes_add_integer(&bytes, i % 2 ? odd : even, 2);
    }
    return bytes;
}

TEST(welds_text_in_double_precision) {
    const Reading *read = read_path("tests/data/stl_two_solids.stl", 0);
    assert_int_equal(read->particles.kind, PARTICLES_MESH);
    assert_column(read, "x", "5712404.125 5712405.125 5712404.125 5712405.125");
    assert_string_equal(faces_text(read), "0-1-2 1-3-2");
    assert_string_equal(read->notices, "");
}

TEST(reads_text_as_it_is_written) {
    const Reading *read =
        read_text("My part\r\n\r\nSOLID\r\nFACET NORMAL -1.#IND nan 0 OUTER LOOP\r\nVERTEX\t0,5 0 0\r"
                  "VERTEX +1 0 0\nVertex 1 1 0 vertex 0 1 0\nENDLOOP\nENDFACET\nEND SOLID\n\x1a",
                  0);
    assert_column(read, "x", "0.5 1 1 0");
    assert_string_equal(faces_text(read), "0-1-2 0-2-3");
    assert_contains(read_text("solid\n" FACET(TWO "vertex 0 1 0\n"), 0)->notices, "no endsolid");
    assert_int_equal(read_text("solid a\nendsolid a\n", 0)->particles.count, 0);
}

TEST(refuses_bad_text) {
    assert_contains(refusal_of("solid\n" FACET(TWO) "endsolid\n"), ":7: the facet has only 2");
    assert_contains(refusal_of("solid\n" FACET(TWO "vertex 0 nan 0\n")), ":6: expected a finite number");
    assert_contains(refusal_of("solid\n" FACET(TWO "vertex 0 1\n")), "z, but found the end of the line");
    assert_contains(refusal_of("solid\n" FACET(TWO "vertex 0 1 0 7\n")), ":6: expected vertex");
    assert_contains(refusal_of("solid\nfacet normal 0 0 1\nouter loop\n" TWO), "truncated");
    assert_contains(refusal_of("solid\nfacet normal 0 0 1\nouter loop\n" TWO "vert"), "truncated");
}

TEST(reads_binary_whatever_its_title) {
    Bytes bytes = binary("solid part\nfacet normal", 2, 0, 0);
    const Reading *read = read_path(bytes_save(&bytes), 0);
    assert_column(read, "x", "0 1 0 2 1");
    assert_string_equal(faces_text(read), "0-1-2 1-3-4");
    bytes = binary("solid part", 300, 0, 0);
    bytes.size += 100;
    read = read_path(bytes_save_gzip(&bytes), 0);
    assert_int_equal(read->particles.count, 601);
    assert_int_equal(read->particles.mesh.face_count, 300);
}

TEST(reads_colors_only_where_the_convention_is_clear) {
    Bytes bytes = binary("", 2, 0x801f, 0xfc00);
    assert_memory_equal(read_path(bytes_save(&bytes), 0)->particles.mesh.face_colors,
                        ((float[]){0, 0, 1, 1, 0, 0}), sizeof(float[6]));
    bytes = binary("COLOR=\xff\xff", 2, 0x001f, 0x8000);
    assert_memory_equal(read_path(bytes_save(&bytes), 0)->particles.mesh.face_colors,
                        ((float[]){1, 0, 0, 1, 1, 0}), sizeof(float[6]));
    bytes = binary("COLOR=\x7f\x7f\x7f", 2, 0, 0);
    assert_null(read_path(bytes_save(&bytes), 0)->particles.mesh.face_colors);
    bytes = binary("", 2, 1, 2);
    const Reading *read = read_path(bytes_save(&bytes), 0);
    assert_null(read->particles.mesh.face_colors);
    assert_contains(read->notices, "attributes are left out");
}

TEST(refuses_bad_binary) {
    Bytes bytes = binary("", 3, 0, 0);
    bytes_set(&bytes, COUNT_AT, 4000000000, 4);
    assert_contains(bytes_refusal(&bytes), "truncated: the file holds 3 of the 4000000000 triangles");
    bytes_set(&bytes, COUNT_AT, 1, 4);
    assert_contains(bytes_refusal(&bytes), "more data than the 1 triangles");
    bytes_set(&bytes, COUNT_AT, 3, 4);
    bytes_set(&bytes, FIRST_X_AT + 50, 0x7f800000, 4);
    assert_contains(bytes_refusal(&bytes), "triangle 2 has a corner that is not finite");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(welds_text_in_double_precision),
        cmocka_unit_test(reads_text_as_it_is_written),
        cmocka_unit_test(refuses_bad_text),
        cmocka_unit_test(reads_binary_whatever_its_title),
        cmocka_unit_test(reads_colors_only_where_the_convention_is_clear),
        cmocka_unit_test(refuses_bad_binary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
