#include "base/memory.h"
#include "base/text.h"
#include "image/ticks.h"
#include "support/check.h"

TEST(ticks_are_round_and_lie_where_they_say) {
    static const struct {
        double low, high;
        bool log;
        const char *texts;
        double first_share;
    } cases[] = {
        {0, 1, false, "0.0, 0.2, 0.4, 0.6, 0.8, 1.0", 0},
        {-0.3, 3.1, false, "0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0", 0.3 / 3.4},
        {-40, 40, false, "−40, −20, 0, 20, 40", 0},
        {0, 4e-7, false, "0, 1×10⁻⁷, 2×10⁻⁷, 3×10⁻⁷, 4×10⁻⁷", 0},
        {1000.01, 1000.05, false, "1000.01, 1000.02, 1000.03, 1000.04, 1000.05", 0},
        {1, 1000, true, "1, 10, 100, 1000", 0},
        {0.5, 20, true, "0.5, 1, 2, 5, 10, 20", 0},
        {1e-9, 1e9, true, "10⁻⁹, 10⁻⁶, 10⁻³, 10⁰, 10³, 10⁶, 10⁹", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Tick ticks[MAX_TICKS];
        Text texts = {0};
        size_t count = ticks_choose(ticks, cases[i].low, cases[i].high, cases[i].log);
        for (size_t tick = 0; tick < count; tick++) {
            text_append_item(&texts, ticks[tick].text);
        }
        assert_string_equal(text_chars(&texts), cases[i].texts);
        assert_near(ticks[0].share, cases[i].first_share, 1e-6);
        text_free(&texts);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ticks_are_round_and_lie_where_they_say)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
