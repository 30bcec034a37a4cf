/* SDF and MOL files, V2000 and V3000. */
#include <stdio.h>

#include "support/reading.h"

#define TITLES "name\n  program\n\n"
#define COUNTS "  3  2  0  0  0  0  0  0  0  0999 V2000\n"
#define ATOMS                                                                                                \
    "    0.0000    0.0000    0.5000 C   0  0  0  0  0  0\n"                                                  \
    "-1001.2000-1000.0000    0.0000 Cl  0  5  0  0  0  0\n"                                                  \
    "    1.4000    0.0000    0.0000 R#  0  0\n"
#define BONDS "  1  2  2  0\n  3  1  4  0\n"
#define MOL TITLES COUNTS ATOMS BONDS "M  END\n"
#define V3000(counts, rest)                                                                                  \
    TITLES "  0  0  0     0  0            999 V3000\nM  V30 BEGIN CTAB\nM  V30 COUNTS " counts " 0 0 0\n"    \
           "M  V30 BEGIN ATOM\nM  V30 10 N 1.5 0 0 0 CHG=1\nM  V30 7 D 2.-\nM  V30 25 0 1 0\n"               \
           "M  V30 3 NOT [C,N] 0 1 0 0\nM  V30 END ATOM\n" rest "M  V30 END CTAB\nM  END\n"
#define V3000_BONDS(to) "M  V30 BEGIN BOND\nM  V30 1 3 10 " to " CFG=1\nM  V30 2 10 7 3\nM  V30 END BOND\n"

static void assert_molecule(const Reading *read) {
    assert_column(read, "x", "0 -1001.2 1.4");
    assert_column(read, "element", "C Cl X");
    assert_column(read, "charge", "0 -1 0");
    assert_string_equal(bonds_text(read), "0=1 0:2");
}

TEST(reads_v2000_however_its_header_was_saved) {
    assert_molecule(read_text(MOL, 0));
    assert_molecule(read_text("\n\n\n" COUNTS ATOMS BONDS "M  END", 0));
    assert_molecule(read_text("  program\n" COUNTS ATOMS BONDS "M END\r\n\r\n", 0));
    assert_molecule(read_text("\n\n12 34\n\n\n" COUNTS ATOMS BONDS "$$$$\n", 0));
    assert_molecule(read_text(TITLES "  3  2\n" ATOMS BONDS "M  END\n", 0));
    assert_molecule(read_text(
        TITLES "3 2 0 0 999 V2000\n0 0 0.5 C\n-1001.2 -1000 0 CL 0 5\n1.4 0 0 *\n1 2 2 0 0\n3 1 4\nM END\n",
        0));
}

TEST(reads_records_as_frames) {
    const char *text = MOL "> <quoted>\n" MOL "\n$$$$\n\n\n\n" COUNTS ATOMS BONDS
                           "M  CHG  2   1   2   3  -3\nM  END\n$$$$\n\n";
    assert_int_equal(read_text(text, 0)->frames, 2);
    assert_column(read_text(text, 1), "charge", "2 0 -3");
    const Reading *read = read_text(MOL "$$$$\n" TITLES COUNTS ATOMS, 0);
    assert_int_equal(read->frames, 1);
    assert_contains(read->notices, "truncated");
}

TEST(reads_numbers_that_touch) {
    static char text[8192];
    int length = snprintf(text, sizeof text, TITLES "120  1  0  0  0  0  0  0  0  0999 V2000\n");
    for (int i = 0; i < 120; i++) {
        length +=
            snprintf(text + length, sizeof text - (size_t)length, "%10.4f    0.0000    0.0000 C\n", 1.5 * i);
    }
    snprintf(text + length, sizeof text - (size_t)length, "119120  3  0\nM  END\n");
    assert_string_equal(bonds_text(read_text(text, 0)), "118#119");
    assert_true(read_text(text, 0)->particles.is_diagram);
}

TEST(reads_v3000) {
    const Reading *read = read_text(
        V3000("3 2", V3000_BONDS("3") "M  V30 BEGIN SGROUP\nM  V30 1 SUP 0\nM  V30 END SGROUP\n"), 0);
    assert_column(read, "x", "1.5 2.25 0");
    assert_column(read, "element", "N H X");
    assert_column(read, "charge", "1 0 0");
    assert_string_equal(bonds_text(read), "0#2");
}

TEST(says_what_is_wrong_and_where) {
    assert_contains(refusal_of(TITLES COUNTS ATOMS "  1  2  1\n  1  9  1\nM  END\n"),
                    ":9: the bond is to atom \"9\"");
    assert_contains(refusal_of(TITLES COUNTS ATOMS "  1  2  1\nM  END\n"), ":9: bond 2 of the 2");
    assert_contains(refusal_of(TITLES COUNTS ATOMS BONDS "  2  3  1\nM  END\n"), ":10: there are more");
    assert_contains(refusal_of(TITLES COUNTS "0 0 0 C\n" BONDS "M  END\n"), ":6: atom 2 of the 3");
    assert_contains(refusal_of(TITLES COUNTS "0 zero 0 C\n"), ":5: column \"y\"");
    assert_contains(refusal_of(TITLES COUNTS ATOMS BONDS "M  CHG  1   4   1\nM  END\n"), ":10: the charge");
    assert_contains(refusal_of(TITLES COUNTS ATOMS BONDS), "truncated");
    assert_contains(refusal_of(MOL MOL), ":14: another molecule");
    assert_contains(refusal_of(TITLES COUNTS "0 0 0 C\n0 0 0 C\n0 0 0 C\n" BONDS "M  END\n"),
                    "no coordinates");
    assert_contains(refusal_of(V3000("3 2", V3000_BONDS("4"))), ":14: the bond is to atom \"4\"");
    assert_contains(refusal_of(V3000("4 0", "")), "has 3 atoms and 0 bonds, but declares 4");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_v2000_however_its_header_was_saved),
        cmocka_unit_test(reads_records_as_frames),
        cmocka_unit_test(reads_numbers_that_touch),
        cmocka_unit_test(reads_v3000),
        cmocka_unit_test(says_what_is_wrong_and_where),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
