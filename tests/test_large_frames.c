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
        cmocka_unit_test(sums_up_across_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
