/* NumPy arrays, written here byte by byte. */
#include "support/reading.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"

static const char *array_file(int version, const char *descr, const char *order, const char *shape,
                              const void *data, size_t size) {
    char bytes[512] = "\x93NUMPY";
    size_t start = version == 1 ? 10 : 12;
    int length = snprintf(bytes + start, 256, "{'descr': %s, 'fortran_order': %s, 'shape': (%s), }  \n",
                          descr, order, shape);
    bytes[6] = (char)version;
    bytes[8] = (char)length;
    memcpy(bytes + start + length, data, size);
    return scratch_file("array", bytes, start + (size_t)length + size);
}

static const char counting[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18};

TEST(reads_each_type_and_version) {
    static const struct {
        const char *descr, *data, *x, *z;
        size_t size;
    } cases[] = {
        {"'<f2'", "\x00\xbe\x00\x00\x01\x00", "-1.5", "5.960464478e-08", 6},
        {"'>f2'", "\x7b\xff\x00\x00\x3c\x00", "65504", "1", 6},
        {"'>f4'", "\xbf\xc0\0\0\0\0\0\0\x40\0\0\0", "-1.5", "2", 12},
        {"'<f8'", "\0\0\0\0\0\0\xf8\xbf\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x40", "-1.5", "2", 24},
        {"'>i2'", "\xff\xfe\0\0\x01\x00", "-2", "256", 6},
        {"'|u1'", "\xff\0\x07", "255", "7", 3},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        const Reading *read =
            read_path(array_file(1 + (int)i % 3, cases[i / 2].descr, i % 2 ? "True" : "False", "1L, 3L",
                                 cases[i / 2].data, cases[i / 2].size),
                      0);
        assert_column(read, "x", cases[i / 2].x);
        assert_column(read, "z", cases[i / 2].z);
    }
}

TEST(reads_frames_in_either_order) {
    const Reading *read = read_path(array_file(1, "'|i1'", "False", "3, 2, 3", counting, 18), 1);
    assert_int_equal(read->frames, 3);
    assert_column(read, "y", "8 11");
    static const char *const spread[] = {"7 10", "8 11", "9 12"};
    for (size_t frame = 0; frame < 3; frame++) {
        read = read_path(array_file(1, "'|i1'", "True", "3, 2, 3", counting, 18), frame);
        assert_int_equal(read->frames, 3);
        assert_column(read, "y", spread[frame]);
    }
    assert_int_equal(read_path("tests/data/npy_fortran_order.npy", 0)->particles.count, 4);
    read = read_path(array_file(1, "'|i1'", "False", "3, 2, 3", counting, 17), 0);
    assert_int_equal(read->frames, 2);
    assert_contains(read->notices, "dropped");
}

TEST(names_every_frame_as_the_first) {
    static const char data[] = {0, 0, 0, 1, 9, 9, 9, 2, 0, 0, 0, 90, 1, 1, 1, 99};
    const char *path = array_file(1, "'|i1'", "False", "2, 2, 4", data, sizeof data);
    const Reading *read = read_path(path, 1);
    assert_column(read, "radius", "90 99");
    assert_contains(read->notices, "--columns x,y,z,radius");
    assert_column(read_with(path, (SourceOptions){.columns = "-,x,y,z"}, 0), "z", "1 2");
    assert_column(read_path(array_file(1, "'|u1'", "True", "3, 6", counting, 18), 0), "red", "10 11 12");
}

TEST(reads_structured_arrays) {
    const char *descr = "[('id', '<u2'), ('pos', '|i1', (3,)), ('Radius', '|u1')]";
    const Reading *read = read_path(array_file(3, descr, "False", "2,", counting, 12), 0);
    assert_column(read, "id", "513 2055");
    assert_column(read, "z", "5 11");
    assert_column(read, "radius", "6 12");
}

TEST(refuses_with_the_cause) {
    static const char *const cases[][4] = {
        {"'|i1'", "False", "3, 5", "transpose"},
        {"'|i1'", "False", "18,", "reshape"},
        {"'|i1'", "False", "7, 3", "truncated"},
        {"'|i1'", "True", "4, 2, 3", "truncated"},
        {"'<f8'", "False", "999999999999999999, 3", "truncated"},
        {"'|i1'", "False", "999999999999, 0, 3", "no particles"},
        {"'<U2'", "False", "1, 3", "type \"<U2\""},
        {"'|O'", "False", "1, 3", "type \"|O\""},
        {"'|i1'", "Maybe", "6, 3", "damaged"},
        {"[('a', '|i1'), ('b', '|i1')]", "False", "9,", "--columns"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = array_file(1, cases[i][0], cases[i][1], cases[i][2], counting, 18);
        assert_contains(refusal_with(path, (SourceOptions){0}), cases[i][3]);
    }
    const char *infinite = array_file(1, "'<f2'", "False", "1, 3", "\0\0\0\x7c\0\0", 6);
    assert_contains(refusal_with(infinite, (SourceOptions){0}), "no point has a centre");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_type_and_version),    cmocka_unit_test(reads_frames_in_either_order),
        cmocka_unit_test(names_every_frame_as_the_first), cmocka_unit_test(reads_structured_arrays),
        cmocka_unit_test(refuses_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
