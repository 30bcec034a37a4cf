/* mmCIF files: the syntax, the atoms, and models as frames. */
#include "support/reading.h"

#define SITES                                                                                                \
    "loop_\n_atom_site.label_atom_id\n_atom_site.Cartn_x\n_atom_site.Cartn_y\n_atom_site.Cartn_z\n"          \
    "_atom_site.pdbx_PDB_model_num\n"
#define START "data_test\n" SITES
#define MODEL(n) "N " n " 0 0 " n "\nCA " n " 1 0 " n "\n"
#define CELL "_cell.length_a 10.0(2)\n_cell.length_b 20\n_cell.length_c\n30\n_cell.angle_gamma 120\n"

TEST(reads_models_as_frames) {
    const Reading *read = read_path("tests/data/mmcif_models_quotes.cif", 1);
    assert_int_equal(read->frames, 2);
    assert_int_equal(read->particles.kind, PARTICLES_MOLECULE);
    assert_column(read, "x", "-7.625 16.377 -5.958");
    assert_column(read, "name", "O5' C5' P");
    assert_column(read, "element", "O C P");
    assert_column(read, "chain", "A A A");
}

TEST(reads_every_item_in_any_order) {
    const Reading *read = read_text(
        "# a comment\r\nDATA_x\r\nLOOP_\r\n_atom_site.Cartn_z _atom_site.cartn_y _ATOM_SITE.Cartn_x\r\n"
        "_atom_site.label_asym_id _atom_site.auth_asym_id _atom_site.label_seq_id _atom_site.auth_seq_id\n"
        "_atom_site.label_atom_id _atom_site.label_comp_id _atom_site.type_symbol _atom_site.group_PDB\n"
        "_atom_site.id _atom_site.occupancy _atom_site.B_iso_or_equiv _atom_site.pdbx_formal_charge\n"
        "_atom_site.pdbx_PDB_ins_code _atom_site.note\n"
        "3 2 1.5(3) C AA . -12 FE HEM FE3+ HETATM 17 0.5 99.9 3 A 'it's #1' # more\n\n"
        "6\t5 4 A ? 7 ? 'O5'' '.' ? ATOM 18 ? . ? ?\n;loop_\n_text\n;\n",
        0);
    static const char *const columns[][2] = {
        {"x", "1.5 4"},     {"z", "3 6"},        {"chain", "AA A"},         {"segment", "C A"},
        {"resid", "-12 7"}, {"name", "FE O5'"},  {"residue", "HEM ."},      {"element", "Fe O"},
        {"hetero", "1 0"},  {"id", "17 18"},     {"occupancy", "0.5 nan"},  {"bfactor", "99.9 nan"},
        {"charge", "3 0"},  {"insertion", "A "}, {"label_seq_id", "nan 7"}, {"note", "it's #1 loop_ _text"}};
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++) {
        assert_column(read, columns[i][0], columns[i][1]);
    }
}

TEST(reads_rows_however_they_lie_on_lines) {
    assert_column(read_text(START "N 1 0 0 1 N 2 0\n0 2 CA 3 0 0 2 N 4 0 0 3\n", 1), "x", "2 3");
    const Reading *read =
        read_text("data_a\n_atom_site.Cartn_x 1\n_atom_site.Cartn_y 2\n_atom_site.Cartn_z 3\n" CELL, 0);
    assert_column(read, "y", "2");
    assert_int_equal(read->frames, 1);
    assert_true(read->particles.cell.present);
}

TEST(keeps_the_first_alternate_location) {
    assert_column(read_text(START "_atom_site.label_alt_id\n_atom_site.auth_seq_id\n"
                                  "N 1 0 0 1 . 1\nCA 2 0 0 1 B 1\nCA 3 0 0 1 C 1\nCA 4 0 0 1 C 2\n",
                            0),
                  "x", "1 2 4");
}

TEST(gives_every_model_the_cell) {
    static const char *const texts[] = {"data_test\n" CELL SITES MODEL("1") MODEL("2"),
                                        START MODEL("1") MODEL("2") CELL};
    for (size_t i = 0; i < 4; i++) {
        const Reading *read = read_text(texts[i / 2], i % 2);
        assert_near(column_value(column_of(read, "x"), 1), i % 2 + 1, 0);
        assert_near(read->particles.cell.vectors[0][0], 10, 0);
        assert_near(read->particles.cell.vectors[1][0], -10, 1e-12);
        assert_near(read->particles.cell.vectors[2][2], 30, 1e-12);
    }
}

TEST(reads_one_data_block) {
    const Reading *read =
        read_text("data_other\n" CELL START MODEL("1") "data_more\n" CELL SITES MODEL("2"), 0);
    assert_column(read, "x", "1 1");
    assert_false(read->particles.cell.present);
    assert_contains(read->notices, "only the first data block");
}

TEST(drops_an_unfinished_model) {
    static const char *const texts[] = {START MODEL("1") MODEL("2") "N 3 0 0 3\n",
                                        START MODEL("1") MODEL("2") "N 3 0"};
    for (size_t i = 0; i < 2; i++) {
        const Reading *read = read_text(texts[i], 0);
        assert_int_equal(read->frames, 2);
        assert_contains(read->notices, "unfinished last frame");
    }
    assert_int_equal(read_text(START MODEL("1") "N 3 0 0 3\n#\n", 0)->frames, 2);
}

TEST(refuses_with_the_line) {
    static const char *const cases[][2] = {
        {START MODEL("1") "O ? 0 0 1\n", ":10: column \"x\""},
        {START MODEL("1") "O 1,5 0 0 1\n", ":10: column \"x\" holds \"1,5\""},
        {START MODEL("1") "O 0 0 1\n" MODEL("1"), ":11: this row or the one before"},
        {START MODEL("1") "O 0 0 1\n" CELL, ":11: the last row before this line has no value"},
        {START MODEL("1") "O 0 0", ":10: truncated"},
        {START MODEL("1") "'O 0 0 0 1\n", ":10: the quote"},
        {START MODEL("1") MODEL("2") MODEL("1"), ":12: model \"1\" comes again"},
        {"data_a\n_struct.title\n;open\n", "truncated: the text field that starts on line 3"},
        {"data_a\n_struct.title two words\n", ":2: \"words\" belongs to no tag"},
        {"data_a\n" CELL, "no _atom_site.Cartn_x"},
        {"data_a\nloop_\n_atom_site_label\nC1\n", "small-molecule"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_contains(refusal_of(cases[i][0]), cases[i][1]);
    }
}

TEST(reads_ids_that_are_not_numbers) {
    const Reading *read =
        read_text("data_x\nloop_\n_atom_site.id\n_atom_site.auth_seq_id\n_atom_site.label_seq_id\n"
                  "_atom_site.Cartn_x\n_atom_site.Cartn_y\n_atom_site.Cartn_z\n"
                  "C12 27A 1 0 0 0\n2 H100 2 0 0 0\n3 -4 3 0 0 0\n",
                  0);
    assert_column(read, "id", "nan 2 3");
    assert_column(read, "resid", "27 2 -4");
    assert_column(read, "insertion", "A  ");
}

#define COMPONENT                                                                                            \
    "data_HOH\nloop_\n_chem_comp_atom.atom_id\n_chem_comp_atom.type_symbol\n_chem_comp_atom.model_Cartn_x\n" \
    "_chem_comp_atom.model_Cartn_y\n_chem_comp_atom.model_Cartn_z\n_chem_comp_atom.pdbx_model_Cartn_x_"      \
    "ideal\n"                                                                                                \
    "_chem_comp_atom.pdbx_model_Cartn_y_ideal\n_chem_comp_atom.pdbx_model_Cartn_z_ideal\n"                   \
    "O O 9 9 9 0 0 0\nH1 H ? ? ? 1 0 0\nH2 H 8 9 9 0 1 0\n"                                                  \
    "loop_\n_chem_comp_bond.atom_id_1\n_chem_comp_bond.atom_id_2\nO H1\nH2 O\n"

TEST(reads_a_chemical_component) {
    const Reading *read = read_text(COMPONENT COMPONENT, 0);
    assert_column(read, "x", "0 1 0");
    assert_column(read, "element", "O H H");
    assert_string_equal(bonds_text(read), "0-1 0-2");
    assert_contains(read->notices, "only the first chemical component");
    assert_column(read_text(COMPONENT SITES MODEL("1"), 0), "name", "N CA");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_models_as_frames),
        cmocka_unit_test(reads_every_item_in_any_order),
        cmocka_unit_test(reads_rows_however_they_lie_on_lines),
        cmocka_unit_test(keeps_the_first_alternate_location),
        cmocka_unit_test(gives_every_model_the_cell),
        cmocka_unit_test(reads_one_data_block),
        cmocka_unit_test(drops_an_unfinished_model),
        cmocka_unit_test(refuses_with_the_line),
        cmocka_unit_test(reads_ids_that_are_not_numbers),
        cmocka_unit_test(reads_a_chemical_component),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
