/* Biological assemblies, from PDB and from mmCIF. */
#include "support/reading.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"

#define ATOMS                                                                                                \
    "ATOM      1  C   CMO A   1       1.000   0.000   0.000\n"                                               \
    "ATOM      2  O   CMO A   1       2.000   0.000   0.000\n"                                               \
    "ATOM      3  S   SO4 B   1       3.000   0.000   0.000\n"
#define REMARK(text) "REMARK 350 " text "\n"
#define APPLY(chains) REMARK("APPLY THE FOLLOWING TO CHAINS: " chains)
#define SHIFT(x) REMARK("  BIOMT1   1 1 0 0 " x) REMARK("  BIOMT2   1 0 1 0 0") REMARK("  BIOMT3   1 0 0 1 0")
#define TURN REMARK("  BIOMT1   2 0 -1 0 0") REMARK("  BIOMT2   2 1 0 0 0") REMARK("  BIOMT3   2 0 0 1 5")

static const char pdb[] = REMARK("BIOMOLECULE: 1") APPLY("A,") REMARK("     AND CHAINS: B") SHIFT("0")
    TURN REMARK("BIOMOLECULE: 2") APPLY("B") SHIFT("10") APPLY("A, Z") SHIFT("20") REMARK("BIOMOLECULE: 3")
        APPLY("B") SHIFT("30") "CRYST1   10.000   20.000   30.000  90.00  90.00  90.00\n"
                               "MODEL        1\n" ATOMS "ENDMDL\nMODEL        2\n" ATOMS
                               "ENDMDL\nCONECT    1    2\nCONECT    2    3\nEND\n";

static const Reading *assemble(const char *text, const char *name, size_t frame) {
    return read_with(scratch_text("input", text), (SourceOptions){.assembly = name}, frame);
}

static const char *refusal(const char *text, const char *name) {
    return refusal_with(scratch_text("input", text), (SourceOptions){.assembly = name});
}

/* Two models of two chains, with the assembly before or after them. */
static const char *mmcif(const char *expression, bool after) {
    static const char atoms[] =
        "loop_ _atom_site.label_asym_id _atom_site.auth_asym_id _atom_site.Cartn_x _atom_site.Cartn_y\n"
        "_atom_site.Cartn_z _atom_site.pdbx_PDB_model_num\nA P 1 0 0 1\nB A 7 0 0 1\nA P 2 0 0 2\nB A 7 0 0 "
        "2\n";
#define OPER(item) "_pdbx_struct_oper_list." item "\n"
#define OPER_ROW(i)                                                                                          \
    OPER("matrix[" i "][1]") OPER("matrix[" i "][2]") OPER("matrix[" i "][3]") OPER("vector[" i "]")
    static const char operators[] = "loop_\n" OPER("id") OPER_ROW("1") OPER_ROW("2")
        OPER_ROW("3") "1 1 0 0 0 0 1 0 0 0 0 1 0\n2 1 0 0 10 0 1 0 0 0 0 1 0\n3 1 0 0 20 0 1 0 0 0 0 1 0\n"
                      "X0 0 -1 0 0 1 0 0 0 0 0 1 0\n";
    static char text[4096];
    snprintf(
        text, sizeof text,
        "data_a\n%sloop_ _pdbx_struct_assembly_gen.assembly_id _pdbx_struct_assembly_gen.oper_expression\n"
        "_pdbx_struct_assembly_gen.asym_id_list\n1 '%s' A\nPAU 1\n;A,\nB\n;\n%s%s",
        after ? atoms : "", expression, operators, after ? "" : atoms);
    return text;
}

TEST(repeats_atoms_and_bonds) {
    for (size_t frame = 0; frame < 2; frame++) {
        const Reading *read = assemble(pdb, "1", frame);
        assert_column(read, "x", "1 2 3 0 0 0");
        assert_column(read, "y", "0 0 0 1 2 3");
        assert_column(read, "z", "0 0 0 5 5 5");
        assert_column(read, "chain", "A A B A A B");
        assert_column(read, "element", "C O S C O S");
        assert_column(read, "copy", "1 1 1 2 2 2");
        assert_string_equal(bonds_text(read), "0-1 1-2 3-4 4-5");
        assert_false(read->particles.cell.present);
    }
    assert_int_equal(read_text(pdb, 0)->particles.count, 3);
}

TEST(gives_each_list_of_chains_its_operators) {
    const Reading *read = assemble(pdb, "2", 0);
    assert_column(read, "x", "13 21 22");
    assert_column(read, "copy", "1 2 2");
    assert_string_equal(bonds_text(read), "1-2");
    assert_contains(read->notices, "no atoms in the file; the first is \"Z\"");
    assert_int_equal(column_of(assemble(pdb, "3", 0), "chain")->label_count, 1);
}

TEST(expands_expressions_before_or_after_the_atoms) {
    for (int after = 0; after < 2; after++) {
        assert_column(assemble(mmcif("(1-3)", after), "1", 0), "x", "1 11 21");
        assert_column(assemble(mmcif("3,1-2", after), "1", 1), "x", "22 2 12");
        assert_column(assemble(mmcif("(X0)(1-3)", after), "1", 0), "y", "1 11 21");
        const Reading *read = assemble(mmcif("(2,3)(1,X0)", after), "1", 0);
        assert_column(read, "x", "11 10 21 20");
        assert_column(read, "chain", "P P P P");
        assert_column(read, "copy", "1 2 3 4");
        assert_column(assemble(mmcif("1", after), "PAU", 0), "x", "1 7");
    }
}

TEST(refuses_with_the_cause) {
    assert_contains(refusal(pdb, "4"), "no assembly \"4\"; the file has 1, 2, 3");
    assert_contains(refusal(mmcif("1", true), "2"), "the file has 1, PAU");
    assert_contains(refusal(ATOMS, "1"), "no biological assembly");
    assert_contains(refusal(APPLY("Q") SHIFT("0") ATOMS, "1"), ":1: no atom is in");
    assert_contains(refusal(APPLY("A") SHIFT("x") ATOMS, "1"), ":2: expected BIOMT1");
    assert_contains(refusal(APPLY("A") REMARK("BIOMT1 1 1 0 0 0") ATOMS, "1"), "lack BIOMT2");
    assert_contains(refusal(mmcif("(1-99999999999)", false), "1"),
                    ":4: the assembly uses the operator \"4\"");
    assert_contains(refusal(mmcif("(1)(2", false), "1"), "lists in brackets");
}

TEST(refuses_past_each_limit) {
#define TWELVE "(1-3,1-3,1-3,1-3)"
    assert_contains(refusal(mmcif(TWELVE TWELVE TWELVE TWELVE TWELVE TWELVE, false), "1"),
                    "more copies than the limit of 1000000");
    assert_column(assemble(mmcif("(2)(2)(2)(2)(2)(2)(2)(2)", false), "1", 0), "x", "81");
    assert_contains(refusal(mmcif("(2)(2)(2)(2)(2)(2)(2)(2)(2)", false), "1"), "up to 8 lists");

    /* 12^5 copies of 402 atoms are 100,030,464. */
    Text text = {0};
    const char *file = mmcif(TWELVE TWELVE TWELVE TWELVE TWELVE, false);
    text_append(&text, "%.*s", (int)(strstr(file, "A P 1 0 0 1") - file), file);
    for (int atom = 0; atom < 402; atom++) {
        text_append(&text, "A P %d 0 0 1\n", atom);
    }
    assert_contains(refusal(text_chars(&text), "1"), "more atoms than the limit of 100000000");
    text_free(&text);

    text = (Text){0};
    for (int part = 0; part <= 4096; part++) {
        text_append(&text, APPLY("A") SHIFT("0"));
    }
    text_append(&text, ATOMS);
    assert_contains(refusal(text_chars(&text), "1"), "more lists of chains than the limit of 4096");
    text_free(&text);
}

TEST(keeps_the_order_of_the_file_whatever_that_of_the_list) {
    const Reading *read = assemble(APPLY("B, A, B") SHIFT("0") APPLY("A") SHIFT("10") ATOMS
                                   "HETATM    4 ZN    ZN A   2       4.000   0.000   0.000\n"
                                   "CONECT    4    1    3\n",
                                   "1", 0);
    assert_column(read, "x", "1 2 3 4 11 12 14");
    assert_string_equal(bonds_text(read), "0-3 2-3 4-6");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repeats_atoms_and_bonds),
        cmocka_unit_test(gives_each_list_of_chains_its_operators),
        cmocka_unit_test(expands_expressions_before_or_after_the_atoms),
        cmocka_unit_test(refuses_with_the_cause),
        cmocka_unit_test(refuses_past_each_limit),
        cmocka_unit_test(keeps_the_order_of_the_file_whatever_that_of_the_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
