/* The language of --select, --color-by and --radius. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "expression/expression.h"
#include "support/reading.h"

static const Particles *sample(void) {
    return &read_text("4\nProperties=species:S:1:pos:R:3:type:I:1:chain:S:1:residue:S:1:name:S:1:c_s[1]:R:1:"
                      "Points-0:R:1\n"
                      "C 0 0 0 1 A ALA CA 5 1\nO 3 4 5 2 a HOH O 6 2\nN 1 0 10 2 x DG O5' nan 3\nH -1 0 15 3 "
                      "1 LIG H 8 4\n",
                      0)
                ->particles;
}

static const char *values_of(const char *text) {
    static char message[sizeof(orbray_error)];
    orbray_error error;
    Column column;
    Text values = {0};
    if (!expression_evaluate((Formula){text, "select", {0}}, sample(), 1, &column, &error)) {
        return orbray_error_format(&error, message, sizeof message);
    }
    for (size_t row = 0; row < 4; row++) {
        text_append(&values, "%s%g", row ? " " : "", column_value(&column, row));
    }
    memcpy(message, text_chars(&values), values.length + 1);
    text_free(&values);
    column_free(&column);
    return message;
}

TEST(expressions_have_their_values) {
    static const char *const cases[][2] = {
        {"type == 2 and z < 10", "0 1 0 0"},
        {"type = 1 OR z >= 15", "1 0 0 1"},
        {"not type == 2 && !(z > 0)", "1 0 0 0"},
        {"type == 1 or type == 2 and z > 5", "1 0 1 0"},
        {"0 < z <= 10", "0 1 1 0"},
        {"type in (3, 1)", "1 0 0 1"},
        {"x not in [-1, 0]", "0 1 1 0"},
        {"chain == A", "1 0 0 0"},
        {"chain == x", "0 0 1 0"},
        {"chain != 1", "1 1 1 0"},
        {"element in (c, 'N')", "1 0 1 0"},
        {"chain in (X, a, absent)", "0 1 1 0"},
        {"(name == O5')", "0 0 1 0"},
        {"residue not in (ALA,DG)", "0 1 0 1"},
        {"protein or nucleic", "1 0 1 0"},
        {"not water", "1 0 1 1"},
        {"all", "1 1 1 1"},
        {"index % 2", "0 1 0 1"},
        {"sqrt(x^2 + y**2)", "0 5 1 1"},
        {"-2^2 + 2^-1 * 4", "-2 -2 -2 -2"},
        {"2^3^2", "512 512 512 512"},
        {"10 - 2 - z / 5", "8 7 6 5"},
        {"max(x, y, 0.5)", "0.5 4 1 0.5"},
        {"log10(1e2) + .5", "2.5 2.5 2.5 2.5"},
        {"c_s[1] > 5", "0 1 0 1"},
        {"`Points-0` * 2", "2 4 6 8"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(values_of(cases[i][0]), cases[i][1]);
    }
}

TEST(errors_point_at_the_place) {
    static const char *const cases[][2] = {
        {"z < 1 and tpye == 2", "no column 'tpye'; did you mean 'type'?\n    z < 1 and tpye == 2\n           "
                                "   ^\nthe columns are "},
        {"z <", "a value is missing\n    z <\n       ^"},
        {"z y", "an operator such as"},
        {"(z < 1", "closing bracket"},
        {"chain < 3", "holds words"},
        {"chain == 'A", "quote is not closed"},
        {"z > 1.2.3", "not a number"},
        {"z > 3x", "not a number"},
        {"type in 3", "must follow 'in'"},
        {"type in (1 2)", "a comma"},
        {"min(x)", "second value"},
        {"z not 3", "'in' must follow"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(values_of(cases[i][0]), cases[i][1]);
    }
}

TEST(depth_has_a_limit_and_length_is_cheap) {
    Text deep = {0};
    Text chained = {0};
    Text flat = {0};
    for (int i = 0; i < 5000; i++) {
        text_append(&deep, "(-");
        text_append(&flat, "1 + ");
    }
    for (int i = 0; i < 120; i++) {
        text_append(&chained, i < 60 ? "0 < (" : i == 60 ? "1) < 2" : ") < 2");
    }
    text_append(&flat, "x");
    assert_contains(values_of(text_chars(&deep)), "nested more than 64 deep");
    assert_contains(values_of(text_chars(&chained)), "too many chained comparisons");
    assert_string_equal(values_of(text_chars(&flat)), "5000 5003 5001 4999");
    text_free(&deep);
    text_free(&chained);
    text_free(&flat);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_have_their_values),
        cmocka_unit_test(errors_point_at_the_place),
        cmocka_unit_test(depth_has_a_limit_and_length_is_cheap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
