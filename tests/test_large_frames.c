/* Frames large enough for every thread to read and sum up a part. */
#include "support/reading.h"

#include <stdio.h>

#include "base/text.h"
#include "formats/summary.h"

enum { ROWS = 70000, TYPES = 200, NO_ROW = -1 };

/* Two frames, whose rows have an empty line after every thousandth, and `odd` in place of one. */
static const char *write_dump(const char *ending, int odd_row, const char *odd) {
    Text text = {0};
    for (int frame = 0; frame < 2; frame++) {
        text_append(&text, "ITEM: NUMBER OF ATOMS\n%d\nITEM: ATOMS type element x y z\n", ROWS);
        for (int row = 0; row < ROWS; row++) {
            if (row == odd_row) {
                text_append(&text, "%s%s", odd, ending);
            } else {
                text_append(&text, "%d %s %d.5 %d -1%s", row % TYPES, row < ROWS / 2 ? "O" : "Fe", row, frame,
                            ending);
            }
            text_append(&text, "%s", row % 1000 == 999 ? ending : "");
        }
    }
    const char *path = scratch_text("large", text_chars(&text));
    text_free(&text);
    return path;
}

TEST(reads_every_row_on_any_threads) {
    static const char *const endings[] = {"\n", "\r\n", "\r"};
    static char wide[200000]; /* longer than what one thread reads */
    snprintf(wide, sizeof wide, "0 O 30000.5 1 %*d", (int)sizeof wide - 20, -1);
    for (int i = 0; i < 3; i++) {
        const char *path = write_dump(endings[i], i == 1 ? 30000 : NO_ROW, wide);
        const Reading *read = read_with(path, (SourceOptions){.threads = 1 + 2 * i}, 1);
        assert_int_equal(read->frames, 2);
        assert_int_equal(read->particles.count, ROWS);
        const Column *x = column_of(read, "x"), *y = column_of(read, "y"),
                     *element = column_of(read, "element");
        for (size_t row = 0; row < ROWS; row++) {
            assert_near(column_value(x, row), (double)row + 0.5, 0);
            assert_near(column_value(y, row), 1, 0);
            assert_string_equal(element->labels[(size_t)column_value(element, row)],
                                row < ROWS / 2 ? "O" : "Fe");
        }
    }
}

TEST(names_the_line_of_a_fault_far_in) {
    const SourceOptions options = {.threads = 4};
    assert_contains(refusal_with(write_dump("\r\n", 40000, "1 O 2 x 4"), options), ":40044: column \"y\"");
    assert_contains(refusal_with(write_dump("\n", 40000, "ITEM: TIME"), options),
                    ":40044: \"ITEM: TIME\" starts a new frame");
}

/* Cells of many shapes and widths, so that each comes at every place in a block and in a view. */
static const char *cell_for(size_t row, size_t column) {
    static const char *const cells[] = {"7",
                                        "-0",
                                        ".5",
                                        "5.",
                                        "-.25",
                                        "12345678",
                                        "-12345678",
                                        "123456789",
                                        "0.000001",
                                        "-1234.567",
                                        "+1.5",
                                        "2.5e-7",
                                        "0.1",
                                        "007",
                                        "9999999.",
                                        ".9999999",
                                        "0.30000000000000004"};
    return cells[(row * (column + 1) + row / 100) % (sizeof cells / sizeof *cells)];
}

/* Nothing but numbers between blanks, with `odd` in place of row 5000 unless it is NULL. */
static const char *write_numbers(const char *ending, const char *odd) {
    Text text = {0};
    text_append(&text, "ITEM: NUMBER OF ATOMS\n%d\nITEM: ATOMS x y z radius\n", ROWS);
    for (size_t row = 0; row < ROWS; row++) {
        if (odd && row == 5000) {
            text_append(&text, "%s%s", odd, ending);
        } else {
            text_append(&text, "%*s\t%s %*s %zu%s", (int)(row % 13), cell_for(row, 0), cell_for(row, 1),
                        (int)(row % 47), cell_for(row, 2), row, ending);
        }
    }
    const char *path = scratch_text("numbers", text_chars(&text));
    text_free(&text);
    return path;
}

TEST(reads_blocks_of_numbers_exactly) {
    static const char *const endings[] = {"\n", " \r\n", "\r"};
    static const char *const names[] = {"x", "y", "z"};
    for (int i = 0; i < 3; i++) {
        const Reading *read =
            read_with(write_numbers(endings[i], NULL), (SourceOptions){.threads = 1 + i}, 0);
        assert_int_equal(read->particles.count, ROWS);
        for (size_t column = 0; column < 3; column++) {
            const double *values = column_of(read, names[column])->values;
            for (size_t row = 0; row < ROWS; row++) {
                double expected = strtod(cell_for(row, column), NULL);
                assert_memory_equal(&values[row], &expected, sizeof expected);
            }
        }
    }
}

TEST(refuses_a_fault_in_a_block_of_numbers) {
    static const char *const rows[] = {"1 2 3",    "1 2 3 4 5",   "1 2 3 -4",  "1 . 3 4",   "1 - 3 4",
                                       "1 -. 3 4", "1 2.3.4 3 4", "1 2-3 3 4", "1 nan 3 4", "1 2: 3 4"};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        assert_contains(refusal_with(write_numbers("\n", rows[i]), (SourceOptions){.threads = 2}), ":5004: ");
    }
}

TEST(sums_up_across_blocks) {
    const Reading *read = read_path(write_dump("\n", ROWS - 1, "nan O -3 0 0"), 0);
    Summary summary;
    orbray_error error;
    assert_ok(summarize(&read->particles, 3, &summary, &error), &error);
    assert_int_equal(summary.ranges[0].missing, 1);
    assert_near(summary.ranges[0].ends[1], TYPES - 1, 0);
    assert_near(summary.ranges[2].ends[0], -3, 0);
    assert_near(summary.ranges[2].ends[1], ROWS - 1.5, 0);
    assert_true(summary.tally.more);
    for (size_t i = 0; i < MOST_LISTED; i++) {
        assert_near(summary.tally.values[i], i, 0);
        assert_int_equal(summary.tally.counts[i], ROWS / TYPES);
    }
    free(summary.ranges);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_row_on_any_threads),
        cmocka_unit_test(names_the_line_of_a_fault_far_in),
        cmocka_unit_test(reads_blocks_of_numbers_exactly),
        cmocka_unit_test(refuses_a_fault_in_a_block_of_numbers),
        cmocka_unit_test(sums_up_across_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
