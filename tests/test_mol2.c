/* Tripos MOL2 files. */
#include "support/reading.h"

#define HEAD(counts) "@<TRIPOS>MOLECULE\n12\n" counts "\nSMALL\nNO_CHARGES\n\n@<TRIPOS>ATOM\n"
#define ATOMS                                                                                                \
    " 5 CA 0 0 1 C.3 1 ALA12 -0.25 BACKBONE\n# a note\n 7 CA 1.5 0 0 Ca 2 CA\n 9 X1 3 0 0 Cl 3 A1B2\n"
#define BONDS "@<TRIPOS>BOND\n1 5 7 ar\n2 9 7 2\n3 5 9 nc\n"
#define MOLECULE HEAD("3 3") ATOMS BONDS

TEST(reads_atoms_bonds_chains_and_the_cell) {
    const Reading *read =
        read_text("# first\n\n" MOLECULE "@<TRIPOS>SUBSTRUCTURE\n1 ALA12 5 RESIDUE 4 H ALA\n"
                  "2 CA 7 GROUP 4 L\n3 A1B2 9 GROUP 0 ****\n@<TRIPOS>CRYSIN\n10 20 30 90 90 90 1 1\n",
                  0);
    assert_column(read, "x", "0 1.5 3");
    assert_column(read, "element", "C Ca Cl");
    assert_column(read, "residue", "ALA CA A1B2");
    assert_column(read, "resid", "12 2 3");
    assert_column(read, "chain", "H L ");
    assert_column(read, "charge", "-0.25 nan nan");
    assert_string_equal(bonds_text(read), "0:1 1=2");
    assert_near(read->particles.cell.vectors[1][1], 20, 1e-12);
}

TEST(knows_the_types_of_amber) {
    assert_column(
        read_text(
            HEAD("9") "1 CL1 0 0 0 ca\n2 C2 1 0 0 cl\n3 N1 2 0 0 na\n4 H1 3 0 0 ho\n5 CG 4 0 0 CA 1 PHE\n"
                      "6 O3' 5 0 0 OS 2 DA\n7 ZN 6 0 0 ZN\n8 D1 7 0 0 Du\n9 B1 8 0 0 br\n",
            0),
        "element", "C Cl N H C O Zn X Br");
}

TEST(reads_molecules_as_frames) {
    const Reading *read =
        read_text(MOLECULE "@<tripos>molecule\r\n\r\n1 0\r\n@<TRIPOS>ATOM\r\n1 O 4 0 0 O.3", 1);
    assert_int_equal(read->frames, 2);
    assert_column(read, "x", "4");
    read = read_text(MOLECULE HEAD("3 3") ATOMS, 0);
    assert_int_equal(read->frames, 1);
    assert_contains(read->notices, "truncated");
}

TEST(says_what_is_wrong_and_where) {
    assert_contains(refusal_of(HEAD("2 3") ATOMS BONDS), ":1: the molecule has 3 atoms");
    assert_contains(refusal_of(HEAD("4 3") ATOMS BONDS), ":1: the molecule has 3 atoms");
    assert_contains(refusal_of(HEAD("many") ATOMS), ":3: the line after");
    assert_contains(refusal_of(HEAD("1") "1 C 0 0 C.3\n"), ":8: an atom must");
    assert_contains(refusal_of(HEAD("1") "1 C 0 nan 0 C.3\n"), ":8: column \"y\"");
    assert_contains(refusal_of(HEAD("2") "1 C 0 0 0 C.3\n1 C 1 0 0 C.3\n"), ":9: two atoms");
    assert_contains(refusal_of(HEAD("3 1") ATOMS "@<TRIPOS>BOND\n1 5 6 1\n"),
                    ":13: the bond is to atom \"6\"");
    assert_contains(refusal_of(HEAD("2") "1 C 0 0 0 C.3\n2 C 1"), "truncated");
    assert_contains(refusal_of("@<TRIPOS>ATOM\n" ATOMS), ":1: @<TRIPOS>MOLECULE must");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_atoms_bonds_chains_and_the_cell),
        cmocka_unit_test(knows_the_types_of_amber),
        cmocka_unit_test(reads_molecules_as_frames),
        cmocka_unit_test(says_what_is_wrong_and_where),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
