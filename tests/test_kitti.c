/* KITTI's sweeps, which have no header. */
#include "support/bytes.h"
#include "support/reading.h"

TEST(reads_four_floats_or_as_many_as_are_named) {
    Bytes bytes = {0};
    for (int i = 0; i < 20; i++) {
        bytes_add_real(&bytes, i, 4);
    }
    SourceOptions options = {.format = "kitti"};
    assert_column(read_with(bytes_save_gzip(&bytes), options, 0), "intensity", "3 7 11 15 19");
    assert_contains(refusal_with(scratch_file("sweep.bin", bytes.data, bytes.size), (SourceOptions){0}),
                    "--format kitti");
    assert_contains(refusal_with(scratch_file("cut.bin", bytes.data, 70), options), "not a whole number");
    options.columns = "x,y,z,-,ring";
    assert_column(read_with(bytes_save(&bytes), options, 0), "ring", "4 9 14 19");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_four_floats_or_as_many_as_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
