/* NumPy's archives. NumPy wrote the files in tests/data. */
#include "support/bytes.h"
#include "support/reading.h"

#include <string.h>

TEST(reads_a_lone_array_as_npy) {
    const Reading *read = read_path("tests/data/npz_lone.npz", 1);
    assert_int_equal(read->frames, 2);
    assert_column(read, "y", "13 16 19 22");
}

TEST(gives_columns_to_the_arrays_over_the_points) {
    const Reading *read = read_path("tests/data/npz_named.npz", 1);
    assert_int_equal(read->frames, 2);
    assert_column(read, "y", "13 16 19 22");
    assert_column(read, "velocity_z", "-14 -17 -20 -23");
    assert_column(read, "radius", "0.5 1 1.5 2");
    assert_contains(read->notices, "\"title\"");
}

TEST(refuses_what_is_unclear_or_damaged) {
    assert_contains(refusal_with("tests/data/npz_unclear.npz", (SourceOptions){0}), "\"a\", \"b\"");
    Bytes bytes = {0};
    bytes_add_file(&bytes, "tests/data/npz_lone.npz");
    bytes.data[200] ^= 1;
    assert_contains(bytes_refusal(&bytes), "is damaged");
    const char *entry = memmem(bytes.data, bytes.size, "PK\1\2", 4);
    bytes_set(&bytes, (size_t)(entry - bytes.data) + 24, 4000000000, 4);
    assert_contains(bytes_refusal(&bytes), "cannot unpack");
    bytes.size -= 30;
    assert_contains(bytes_refusal(&bytes), "truncated");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_a_lone_array_as_npy),
        cmocka_unit_test(gives_columns_to_the_arrays_over_the_points),
        cmocka_unit_test(refuses_what_is_unclear_or_damaged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
