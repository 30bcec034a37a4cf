/* XTC, plain and compressed. */
#include "support/bytes.h"
#include "support/reading.h"

/* MDAnalysis wrote this file from `expected`, with 1,000 grid points to the nanometre. */
#define WATERS "tests/data/xtc_waters.xtc"

enum {
    ATOMS = 60,
    AT_RECOUNT = 52,
    AT_PRECISION = 56,
    AT_MOST = 72,
    AT_HOP_BITS = 84,
    AT_SIZE = 88,
    AT_DATA = 92
};

/* In angstrom. Atoms lie in threes, which are far enough apart in frame 1 for a point to take over 64 bits,
 * and in frame 2 for each coordinate to have its own field. */
static double expected(size_t frame, size_t atom, size_t axis) {
    const double spreads[] = {0.3, 1000, 3000};
    size_t molecule = atom / 3;
    double centre = (double)((molecule * molecule * (37 + 16 * axis) + 11 * axis) % 101) - 50;
    size_t tenths = atom % 3 * (axis + 3) % 7 * (1 + molecule / 4);
    return centre * spreads[frame] + (double)tenths / 10;
}

static void assert_frame(const Reading *read, size_t frame) {
    assert_int_equal(read->particles.count, ATOMS);
    for (size_t axis = 0; axis < 3; axis++) {
        const Column *column = column_of(read, (char[]){(char)('x' + axis), 0});
        for (size_t atom = 0; atom < ATOMS; atom++) {
            double wanted = expected(frame, atom, axis);
            assert_near(column_value(column, atom), wanted, 1e-5 + 3e-7 * fabs(wanted));
        }
    }
}

static Bytes *waters(void) {
    static Bytes file;
    file = (Bytes){.big_endian = true};
    bytes_add_file(&file, WATERS);
    return &file;
}

static size_t first_data_size(const Bytes *file) {
    return (size_t)(uint8_t)file->data[AT_DATA - 2] << 8 | (uint8_t)file->data[AT_DATA - 1];
}

static size_t first_frame_size(const Bytes *file) {
    return AT_DATA + (first_data_size(file) + 3) / 4 * 4;
}

TEST(unpacks_every_kind_of_point) {
    for (size_t frame = 0; frame < 3; frame++) {
        const Reading *read = read_path(WATERS, frame);
        assert_int_equal(read->frames, 3);
        assert_frame(read, frame);
        assert_near(read->particles.step, 500 * frame, 0);
        assert_near(read->particles.time, 2 * frame, 0);
        assert_true(read->particles.cell.present);
        assert_near(read->particles.cell.vectors[1][0], 5, 0);
        assert_near(read->particles.cell.vectors[2][2], 40, 0);
        assert_contains(read->notices, "--topology");
    }
    assert_frame(read_path(bytes_save_gzip(waters()), 2), 2);
}

TEST(reads_the_header_of_large_systems) {
    const Bytes *small = waters();
    Bytes large = {.big_endian = true};
    bytes_add(&large, small->data, AT_SIZE);
    bytes_add_integer(&large, 0, 4);
    bytes_add(&large, small->data + AT_SIZE, small->size - AT_SIZE);
    bytes_set(&large, 0, 2023, 4);
    const Reading *read = read_path(bytes_save(&large), 0);
    assert_frame(read, 0);
    assert_int_equal(read->frames, 3);
}

TEST(reads_few_atoms_as_floats) {
    Bytes file = {.big_endian = true};
    for (int frame = 0; frame < 2; frame++) {
        const int header[14] = {1995, 9, frame, [13] = 9};
        for (int i = 0; i < 14; i++) {
            bytes_add_integer(&file, header[i], 4);
        }
        for (int i = 0; i < 27; i++) {
            bytes_add_real(&file, frame * 100 + i * 0.5, 4);
        }
    }
    SourceOptions options = {.topology = scratch_text("ethanol.xyz",
                                                      "9\n\nC 0 0 0\nC 0 0 0\nO 0 0 0\nH 0 0 0\nH 0 0 0\n"
                                                      "H 0 0 0\nH 0 0 0\nH 0 0 0\nH 0 0 0\n")};
    const Reading *read = read_with(bytes_save(&file), options, 1);
    assert_column(read, "y", "1005 1020 1035 1050 1065 1080 1095 1110 1125");
    assert_column(read, "element", "C C O H H H H H H");
    assert_false(read->particles.cell.present);
    assert_string_equal(read->notices, "");
}

TEST(ignores_the_placeholder_cell) {
    Bytes *file = waters();
    for (size_t i = 0; i < 3; i++) {
        bytes_set(file, 16 + 16 * i, 0x3dcccccd /* 0.1f */, 4);
    }
    assert_false(read_path(bytes_save(file), 0)->particles.cell.present);
}

TEST(drops_an_unfinished_last_frame) {
    Bytes *file = waters();
    file->size--;
    const Reading *read = read_path(bytes_save(file), 1);
    assert_int_equal(read->frames, 2);
    assert_contains(read->notices, "unfinished last frame");
    file->size = first_frame_size(file) - 4;
    assert_contains(bytes_refusal(file), "truncated");
    assert_contains(refusal_with(bytes_save_gzip(file), (SourceOptions){0}), "truncated");
}

static const char *refusal_after(size_t offset, uint32_t word) {
    Bytes *file = waters();
    bytes_set(file, offset, word, 4);
    return bytes_refusal(file);
}

TEST(refuses_corrupt_frames) {
    assert_contains(refusal_after(first_frame_size(waters()), 0), "frame 1 does not start");
    assert_contains(refusal_after(AT_RECOUNT, ATOMS + 1), "frame 0 does not start");
    assert_contains(refusal_after(AT_PRECISION, 0), "precision");
    assert_contains(refusal_after(AT_MOST, 0x80000000), "corrupt");
    assert_contains(refusal_after(AT_HOP_BITS, 1000), "corrupt");
    assert_contains(refusal_after(AT_SIZE, first_data_size(waters()) - 1), "corrupt");
    assert_contains(refusal_after(AT_SIZE, 3), "60 atoms in 3 bytes");
    assert_contains(refusal_after(AT_DATA + 4, UINT32_MAX), "corrupt");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unpacks_every_kind_of_point),    cmocka_unit_test(reads_the_header_of_large_systems),
        cmocka_unit_test(reads_few_atoms_as_floats),      cmocka_unit_test(ignores_the_placeholder_cell),
        cmocka_unit_test(drops_an_unfinished_last_frame), cmocka_unit_test(refuses_corrupt_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
