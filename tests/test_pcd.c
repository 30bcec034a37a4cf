/* PCD files. */
#include "support/bytes.h"
#include "support/reading.h"

#include <string.h>

#include "base/memory.h"

#define HEAD(color_type, points, data)                                                                       \
    "# .PCD v0.7\nVERSION .7\nFIELDS x y z rgb h\nSIZE 4 4 4 4 1\nTYPE F F F " color_type                    \
    " U\nCOUNT 1 1 1 1 2\nWIDTH " points "\nHEIGHT 1\nDATA " data "\n"

static void check_points(const Reading *read) {
    assert_column(read, "y", "2 5");
    assert_column(read, "red", "18 255");
    assert_column(read, "blue", "86 0");
    assert_column(read, "h_1", "8 10");
    assert_null(particles_find(&read->particles, "rgb"));
}

TEST(reads_text_with_either_kind_of_packed_colour) {
    check_points(read_text(
        HEAD("U", "3", "ascii") "1 2 3 1193046 7 8\nnan nan nan 0 0 0\n4 5 6 4294901760 9 10\n", 0));
    check_points(read_text(HEAD("F", "2", "ascii") "1 2 3 1.671813e-39 7 8\n4 5 6 2.34180515e-38 9 10\n", 0));
}

TEST(reads_records_and_compressed_fields) {
    static const char binary[] = HEAD("F", "2", "binary"), compressed[] = HEAD("F", "2", "binary_compressed");
    static const uint32_t colors[] = {0x123456, 0xffff0000};
    Bytes bytes = {0};
    bytes_add(&bytes, binary, strlen(binary));
    for (size_t row = 0; row < 2; row++) {
        for (size_t axis = 0; axis < 3; axis++) {
            bytes_add_real(&bytes, (double)(3 * row + axis + 1), 4);
        }
        bytes_add_integer(&bytes, colors[row], 4);
        bytes_add(&bytes, row ? "\11\12" : "\7\10", 2);
    }
    check_points(read_path(bytes_save(&bytes), 0));

    bytes.size = 0;
    bytes_add(&bytes, compressed, strlen(compressed));
    bytes_add_integer(&bytes, 38, 4);
    bytes_add_integer(&bytes, 36, 4);
    bytes_add_integer(&bytes, 31, 1); /* LZF: 32 bytes follow as they are */
    for (int i = 0; i < 6; i++) {
        bytes_add_real(&bytes, (double[]){1, 4, 2, 5, 3, 6}[i], 4);
    }
    bytes_add_integer(&bytes, colors[0], 4);
    bytes_add_integer(&bytes, colors[1], 4);
    bytes_add(&bytes, "\3\7\10\11\12", 5);
    check_points(read_path(bytes_save(&bytes), 0));
    bytes_set(&bytes, bytes.size - 5, 9, 1);
    assert_contains(bytes_refusal(&bytes), "damaged");
    bytes_set(&bytes, strlen(compressed) + 4, 4000000000, 4);
    assert_contains(bytes_refusal(&bytes), "calls for 36");
}

TEST(refuses_bad_files_with_their_place) {
    static const char *const cases[][2] = {
        {HEAD("U", "1", "ascii") "1 two 3 0 0 0\n", ":10: "},
        {HEAD("U", "1", "ascii") "1 2 3 0 0 0\n1 2 3 0 0 0\n", ":11: "},
        {HEAD("U", "2000000000", "binary") "short", "truncated"},
        {HEAD("U", "2000000001", "binary"), "limit"},
        {HEAD("U U", "1", "ascii"), ":5: \"TYPE\" must have"},
        {HEAD("Q", "1", "ascii"), "no number"},
        {HEAD("U", "1", "zipped"), ":9: DATA"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(refusal_of(cases[i][0]), cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_text_with_either_kind_of_packed_colour),
        cmocka_unit_test(reads_records_and_compressed_fields),
        cmocka_unit_test(refuses_bad_files_with_their_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
