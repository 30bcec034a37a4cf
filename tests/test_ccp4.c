/* CCP4 and MRC maps. */
#include <stdio.h>

#include "support/bytes.h"
#include "support/reading.h"

/* 3 columns, 2 rows and 2 sections, of a cell with 4, 6 and 8 points along its edges. The values count
 * from 1. */
typedef struct Style {
    bool big_endian;
    int mode;
    const int *axes;
    int group;
    double beta, origin;
    const char *operators; /* one line */
} Style;

enum { AT_MODE = 12, AT_CELL = 40, AT_AXES = 64, AT_EXTENSION = 92, AT_VALUES = 1024 };

static void add_values(Bytes *file, int mode) {
    static const uint16_t halves[] = {0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600,
                                      0x4700, 0x4800, 0x4880, 0x4900, 0x4980, 0x4a00};
    for (int i = 1; i <= 12; i++) {
        if (mode == 2) {
            bytes_add_real(file, i, 4);
        } else if (mode != 101) {
            bytes_add_integer(file, mode == 12 ? halves[i - 1] : i, mode == 0 ? 1 : 2);
        } else if (i % 3 != 2) {
            bytes_add_integer(file, i % 3 ? i | (i + 1) << 4 : i, 1);
        }
    }
}

static Bytes *compose(Style style) {
    static Bytes file;
    file = (Bytes){.big_endian = style.big_endian};
    const int *axes = style.axes ? style.axes : (const int[]){1, 2, 3};
    const int whole[256] = {3,
                            2,
                            2,
                            style.mode,
                            1,
                            0,
                            -1,
                            4,
                            6,
                            8,
                            [16] = axes[0],
                            axes[1],
                            axes[2],
                            [22] = style.group,
                            style.operators ? 80 : 0};
    const double real[256] = {
        [10] = 4, 12, 24, 90, style.beta > 0 ? style.beta : 90, 90, [49] = style.origin};
    for (int i = 0; i < 256; i++) {
        if (i == 52) {
            bytes_add(&file, "MAP ", 4);
        } else if (real[i] != 0) {
            bytes_add_real(&file, real[i], 4);
        } else {
            bytes_add_integer(&file, whole[i], 4);
        }
    }
    if (style.operators) {
        char line[81];
        snprintf(line, sizeof line, "%-80s", style.operators);
        bytes_add(&file, line, 80);
    }
    add_values(&file, style.mode);
    return &file;
}

static const Grid *grid_of(const Bytes *file) {
    return read_path(bytes_save(file), 0)->particles.grid;
}

static void assert_point(const Grid *grid, Triple indices, Triple point) {
    assert_near(triple_length(triple_sub(affine_point(&grid->placement, indices), point)), 0, 1e-6);
}

TEST(reads_every_mode_in_either_byte_order) {
    const int modes[] = {0, 1, 2, 6, 12, 101};
    for (int i = 0; i < 12; i++) {
        const Grid *grid = grid_of(compose((Style){.big_endian = i % 2, .mode = modes[i / 2]}));
        for (int k = 0; k < 12; k++) {
            assert_near(grid->values[k], k + 1, 0);
        }
        assert_near(grid->mean, 6.5, 1e-12);
        assert_near(grid->deviation, sqrt(143.0 / 12), 1e-12);
    }
}

TEST(bytes_are_signed_unless_the_header_shows_otherwise) {
    Bytes *file = compose((Style){0});
    file->data[AT_VALUES] = (char)200;
    assert_near(grid_of(file)->values[0], -56, 0);
    bytes_set(file, 80, 0x43480000, 4); /* a greatest value of 200 */
    assert_near(grid_of(file)->values[0], 200, 0);
}

TEST(places_points_by_axis_order_starts_tilt_and_origin) {
    assert_point(grid_of(compose((Style){0})), triple(2, 1, 0), triple(3, 2, -3));
    assert_point(grid_of(compose((Style){.axes = (int[]){3, 1, 2}})), triple(2, 1, 0), triple(1, -2, 9));
    assert_point(grid_of(compose((Style){.beta = 120})), triple(2, 1, 0), triple(4.5, 2, -1.5 * sqrt(3)));
    assert_point(grid_of(compose((Style){.origin = 50})), triple(2, 1, 0), triple(52, 2, 0));
}

TEST(only_a_crystal_goes_on_beyond_its_box) {
    const int64_t cells_away[3] = {2 - 4, 1 + 12, 0};
    assert_true(isnan(grid_value(grid_of(compose((Style){.group = 1})), cells_away)));
    const Grid *grid = grid_of(compose((Style){.group = 4, .operators = "X,Y,Z * -x, 1/2+y, -z"}));
    assert_near(grid_value(grid, cells_away), 6, 0);
    /* The sixth value is at (3, 1, -1) in the cell, which the screw axis takes to (-3, 4, 1). */
    assert_near(grid_value(grid, (int64_t[]){-3 - 1, 4, 1 + 1}), 6, 0);
    assert_true(isnan(grid_value(grid, (int64_t[]){0, 0, 4})));
}

static const char *refusal_after(size_t offset, uint64_t word) {
    Bytes *file = compose((Style){.mode = 2});
    bytes_set(file, offset, word, 4);
    return bytes_refusal(file);
}

TEST(refuses_bad_files) {
    assert_contains(refusal_after(0, 0), "declares 0 x 2 x 2 points");
    assert_contains(refusal_after(0, 4), "truncated");
    assert_contains(refusal_after(0, 1 << 30), "passes the limit");
    assert_contains(refusal_after(AT_MODE, 4), "mode 4, a Fourier transform");
    assert_contains(refusal_after(AT_CELL, 0x7fc00000), "no volume");
    assert_contains(refusal_after(AT_AXES, 2), "the axes 1, 2 and 3");
    assert_contains(refusal_after(AT_EXTENSION, 1 << 30), "truncated");
    assert_contains(refusal_after(AT_VALUES + 4 * 10, 0x7fc00000),
                    "column 2, row 2 and section 2 is not finite");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_mode_in_either_byte_order),
        cmocka_unit_test(bytes_are_signed_unless_the_header_shows_otherwise),
        cmocka_unit_test(places_points_by_axis_order_starts_tilt_and_origin),
        cmocka_unit_test(only_a_crystal_goes_on_beyond_its_box),
        cmocka_unit_test(refuses_bad_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
