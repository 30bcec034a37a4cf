/* What PDB and mmCIF files say beside their atoms: secondary structure, and the orders of bonds. */
#include "support/reading.h"

/* `place` is the chain, the number and the insertion code, in six columns. */
#define CA(serial, residue, place)                                                                           \
    "ATOM      " serial "  CA  " residue " " place "      " serial ".000   0.000   0.000\n"
#define ALA(place) CA("1", "ALA", place)
#define HELIX(chain, from, to, class) "HELIX    1   1 ALA " chain " " from " ALA " chain " " to class "\n"
#define SHEET(chain, from, to) "SHEET    1   A 2 ALA " chain from " ALA " chain to " 0\n"
#define CHAIN ALA("A   1 ") ALA("A   2 ") ALA("A   3 ") ALA("A   4 ") ALA("A   5 ")

TEST(gives_every_model_the_records) {
    const char *text =
        HELIX("A", "   1 ", "   2 ", " 1") SHEET("A", "   4 ", "   5 ") "MODEL        1\n" CHAIN ALA("B   1 ")
            CA("1", "HOH", "A   1 ") "ENDMDL\nMODEL        2\n" CHAIN ALA("B   1 ")
                CA("1", "LIG", "A   2 ") "ENDMDL\n";
    for (size_t frame = 0; frame < 2; frame++) {
        assert_column(read_text(text, frame), "ss", "helix helix coil strand strand coil coil");
    }
}

TEST(follows_the_files_order_and_not_the_numbers) {
    assert_column(read_text(HELIX("A", "   1A", "1001 ", " 1") ALA("A   1B") ALA("A   1A") ALA("A   1 ")
                                ALA("A1001 ") ALA("A1002 ") ALA("A   7 "),
                            0),
                  "ss", "coil helix helix helix coil coil");
}

TEST(numbers_records_that_abut_or_overlap) {
    assert_column(read_text(HELIX("A", "   3 ", "   5 ", " 1") HELIX("A", "   1 ", "   3 ", " 5")
                                HELIX("A", "   4 ", "   4 ", " 1") CHAIN,
                            0),
                  "ss_record", "2 2 1 1 1");
}

TEST(takes_what_is_left_of_a_record) {
    assert_column(read_text(HELIX("A", "  -5 ", "   1 ", " 1") SHEET("A", "   4 ", "  40 ")
                                HELIX("A", "   2 ", "   3 ", "10") "HELIX  nonsense\n" CHAIN,
                            0),
                  "ss", "helix coil coil strand strand");
    const Reading *read = read_text(HELIX("A", "  11 ", "  15 ", " 1") CHAIN, 0);
    assert_null(particles_find(&read->particles, "ss"));
    assert_contains(read->notices, "fit none of the residues");
}

TEST(copies_them_into_an_assembly) {
    const char *path = scratch_text(
        "a.pdb", "REMARK 350 BIOMOLECULE: 1\nREMARK 350 APPLY THE FOLLOWING TO CHAINS: A\n"
                 "REMARK 350   BIOMT1   1  1 0 0 0\nREMARK 350   BIOMT2   1  0 1 0 0\nREMARK 350   BIOMT3   "
                 "1  0 0 1 0\n"
                 "REMARK 350   BIOMT1   2  1 0 0 9\nREMARK 350   BIOMT2   2  0 1 0 0\nREMARK 350   BIOMT3   "
                 "2  0 0 1 0\n" HELIX("A", "   2 ", "   2 ", " 1") CA("1", "ALA", "A   1 ")
                     CA("2", "ALA", "A   2 ") "CONECT    1    2    2\n");
    const Reading *read = read_with(path, (SourceOptions){.assembly = "1"}, 0);
    assert_column(read, "ss", "coil helix coil helix");
    assert_string_equal(bonds_text(read), "0=1 2=3");
}

TEST(counts_repeated_links) {
    assert_string_equal(
        bonds_text(read_text(CA("1", "LIG", "A   1 ") CA("2", "LIG", "A   1 ") CA("3", "LIG", "A   1 ")
                                 CA("4", "LIG", "A   1 ") "CONECT    1    2    2    3    3\nCONECT    1    3 "
                                                          "   4\nCONECT    4    1\nCONECT    4    1\n",
                             0)),
        "0=1 0#2 0-3");
}

#define SITES                                                                                                \
    "data_a\n_cell.length_a 9\nloop_\n_atom_site.label_atom_id _atom_site.label_comp_id "                    \
    "_atom_site.label_asym_id\n"                                                                             \
    "_atom_site.label_seq_id _atom_site.auth_asym_id _atom_site.auth_seq_id _atom_site.pdbx_PDB_ins_code\n"  \
    "_atom_site.Cartn_x _atom_site.Cartn_y _atom_site.Cartn_z _atom_site.pdbx_PDB_model_num\n"
#define MODEL(n)                                                                                             \
    "C ALA A 1 H 7 ? 0 0 0 " n "\nO ALA A 1 H 7 ? 1 0 0 " n "\nC ALA A 2 H 7 A 2 0 0 " n "\n"                \
    "O ALA A 3 H 8 ? 3 0 0 " n "\nC ALA A 3 H 8 ? 4 0 0 " n "\nC GLY A 4 H 9 ? 5 0 0 " n                     \
    "\nO GLY A 4 H 9 ? 6 0 0 " n "\n"

TEST(reads_mmcifs_categories_even_after_the_models) {
    const char *text = SITES MODEL("1") MODEL(
        "2") "loop_\n_struct_conf.conf_type_id _struct_conf.beg_auth_asym_id _struct_conf.beg_auth_seq_id\n"
             "_struct_conf.pdbx_beg_PDB_ins_code _struct_conf.end_auth_asym_id _struct_conf.end_auth_seq_id\n"
             "HELX_RH_AL_P H 7 A H 8\nTURN_TY1_P H 7 ? H 7\nSTRN H 9 ? H 9\n"
             "loop_\n_chem_comp_bond.comp_id _chem_comp_bond.atom_id_1 _chem_comp_bond.atom_id_2 "
             "_chem_comp_bond.value_order\n"
             "ALA C O doub\nALA C OXT sing\n";
    for (size_t frame = 0; frame < 2; frame++) {
        assert_column(read_text(text, frame), "ss", "coil coil helix helix helix strand strand");
        assert_string_equal(bonds_text(read_text(text, frame)), "0=1 3=4");
    }
}

TEST(falls_back_on_mmcifs_labels) {
    assert_column(
        read_text(
            SITES MODEL(
                "1") "_struct_sheet_range.beg_label_asym_id A\n_struct_sheet_range.beg_label_seq_id 2\n"
                     "_struct_sheet_range.end_label_asym_id A\n_struct_sheet_range.end_label_seq_id 3\n",
            0),
        "ss", "coil coil strand strand strand coil coil");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_every_model_the_records),
        cmocka_unit_test(follows_the_files_order_and_not_the_numbers),
        cmocka_unit_test(numbers_records_that_abut_or_overlap),
        cmocka_unit_test(takes_what_is_left_of_a_record),
        cmocka_unit_test(copies_them_into_an_assembly),
        cmocka_unit_test(counts_repeated_links),
        cmocka_unit_test(reads_mmcifs_categories_even_after_the_models),
        cmocka_unit_test(falls_back_on_mmcifs_labels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
