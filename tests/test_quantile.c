#include <string.h>

#include "base/memory.h"
#include "base/quantile.h"
#include "support/check.h"

enum { MOST_VALUES = 700, ORDERS = 6 };

/* Scattered, rising, falling, all alike, of three kinds, and mostly infinite. */
static double value_in(int order, size_t i) {
    double scattered = (double)(i * 7919 % 1009);
    const double values[ORDERS] = {scattered, (double)i,       -(double)i,
                                   4,         (double)(i % 3), i % 5 ? (double)INFINITY : scattered};
    return values[order];
}

TEST(a_value_of_any_rank_is_the_one_that_sorting_puts_there) {
    static const size_t counts[] = {1, 2, 119, 120, MOST_VALUES};
    for (size_t trial = 0; trial < COUNT_OF(counts) * ORDERS; trial++) {
        size_t count = counts[trial / ORDERS];
        double given[MOST_VALUES];
        double sorted[MOST_VALUES];
        for (size_t i = 0; i < count; i++) {
            given[i] = sorted[i] = value_in((int)(trial % ORDERS), i);
        }
        sort_ascending(sorted, count);
        for (size_t rank = 0; rank < count; rank++) {
            double values[MOST_VALUES];
            memcpy(values, given, count * sizeof *values);
            assert_true(value_of_rank(values, count, rank) == sorted[rank]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_of_any_rank_is_the_one_that_sorting_puts_there)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
