/* PDB files, and the rules for atoms that other molecular formats share. */
#include "support/reading.h"

#include "base/labels.h"
#include "formats/parsing/atoms.h"

/* `start` is columns 1 to 27, and `x` one digit. */
#define ATOM(start, x) start "      " x ".000   0.000   0.000  1.00 20.00\n"
#define PAIR(x) ATOM("HETATM    1  C   CMO A   1 ", x) ATOM("HETATM    2  O   CMO A   1 ", x)
#define MODEL(x) "MODEL        " x "\n" PAIR(x) "ENDMDL\n"

TEST(reads_every_field) {
    const Reading *read =
        read_text("HETATM   17 FE   HEM B -12A    -11.500   2.250 300.125  0.50 99.90      SEG1FE3+\r\n"
                  "ATOM     18  D1  TIP3C12345      1.000   2.000   3.000                       D\r\n",
                  0);
    static const char *const columns[][2] = {
        {"x", "-11.5 1"},         {"z", "300.125 3"},      {"id", "17 18"},        {"name", "FE D1"},
        {"residue", "HEM TIP3"},  {"chain", "B C"},        {"resid", "-12 12345"}, {"insertion", "A "},
        {"occupancy", "0.5 nan"}, {"bfactor", "99.9 nan"}, {"segment", "SEG1 "},   {"element", "Fe H"},
        {"charge", "3 0"},        {"hetero", "1 0"}};
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++) {
        assert_column(read, columns[i][0], columns[i][1]);
    }
}

TEST(splits_frames_at_end) {
    const Reading *read = read_path("tests/data/pdb_end_frames.pdb", 1);
    assert_int_equal(read->frames, 2);
    assert_column(read, "x", "9.114 2.83 1.313");
    assert_column(read, "element", "N C Ca");
}

TEST(gives_every_model_the_cell_and_the_bonds) {
    for (size_t frame = 0; frame < 3; frame++) {
        const Reading *read =
            read_text("CRYST1   10.000   20.000   30.000  90.00  90.00 120.00 P 1\n" MODEL("0") MODEL("1")
                          MODEL("2") "CONECT    1    2    2\nCONECT    2    1    9\nEND\n",
                      frame);
        assert_int_equal(read->frames, 3);
        assert_near(column_value(column_of(read, "x"), 1), frame, 0);
        assert_string_equal(bonds_text(read), "0-1");
        assert_contains(read->notices, "1 CONECT links are left out");
        assert_near(read->particles.cell.vectors[1][0], -10, 1e-12);
        assert_near(read->particles.cell.vectors[1][1], 10 * sqrt(3), 1e-12);
        assert_near(read->particles.cell.vectors[2][2], 30, 1e-12);
    }
    assert_false(read_text("CRYST1    1.000    1.000    1.000  90.00  90.00  90.00\n" PAIR("1"), 0)
                     ->particles.cell.present);
}

TEST(keeps_the_first_alternate_location) {
    const Reading *read =
        read_text(ATOM("ATOM      1  CA BSER A   1 ", "1") ATOM("ATOM      2  CA CSER A   1 ", "2")
                      ATOM("ATOM      3  OG CSER A   1 ", "3") ATOM("ATOM      4  CA AGLY A   2 ", "4")
                          ATOM("ATOM      5  CB BALA A   2 ", "5")
                              ATOM("ATOM      6  CA BGLY B   2 ", "6") "CONECT    3    1    2    6\n",
                  0);
    assert_column(read, "x", "1 3 4 6");
    assert_string_equal(bonds_text(read), "0-1 1-3");
    assert_string_equal(read->notices, "");
}

TEST(decodes_overflowed_numbers) {
    const Reading *read = read_path("tests/data/pdb_overflow_numbers.pdb", 0);
    assert_column(read, "id", "99999 100000 100001 nan");
    assert_column(read, "resid", "9999 10000 10010 nan");
    assert_column(read, "y", "-398.585 -227.337 -276.64 -356.054");
    read = read_text(ATOM("ATOM  A0000  O   HOH AA00Z ", "1") ATOM("ATOM 100001  O   HOH Aa000 ", "1")
                         ATOM("ATOM  A0002  O   HOH A   1 ", "1") "CONECTA0000A0002\n",
                     0);
    assert_column(read, "id", "100000 100001 100002");
    assert_column(read, "resid", "10035 1223056 1");
    assert_string_equal(bonds_text(read), "0-2");
}

TEST(drops_an_unfinished_model) {
    const Reading *read =
        read_text(MODEL("1") "MODEL        2\n" ATOM("HETATM    1  C   CMO A   1 ", "2"), 0);
    assert_int_equal(read->frames, 1);
    assert_contains(read->notices, "unfinished last frame");
    assert_int_equal(read_text(PAIR("1") "END\n" PAIR("2"), 0)->frames, 2);
    assert_contains(read_text("HEADER    GAS\n" PAIR("1"), 0)->notices, "may be truncated");
    assert_contains(read_text("MODEL        1\n" PAIR("1"), 0)->notices, "no ENDMDL");
}

TEST(refuses_with_the_line) {
    assert_contains(refusal_of(PAIR("1") ATOM("ATOM      3  O   HOH A   2 ", "?")), ":3:34: column \"x\"");
    assert_contains(refusal_of(PAIR("1") "ATOM 3 O HOH A 2 1.0 2.0 3.0\n"), ":3: the line ends at column 28");
    assert_contains(refusal_of(PAIR("1") "ATOM      3  O   HOH A   2       1.000   2.0"), ":3: truncated");
    assert_contains(refusal_of(PAIR("1") " " PAIR("2")), ":3: an atom's line must start in column 1");
    assert_contains(refusal_of("REMARK nothing\nEND\n"), "holds no particles");
}

TEST(lets_no_stray_bytes_hide_an_atom) {
    assert_contains(refusal_of(PAIR("1") "\033[0m" PAIR("2")), ":3: the line holds a terminal's escape code");
    assert_contains(refusal_of(PAIR("1") "\033[1mEND\n" PAIR("2")), ":3: the line holds a terminal's");
    assert_contains(refusal_of(PAIR("1") "12:" PAIR("2")), ":3: an atom's line must start in column 1");
    assert_contains(refusal_of(PAIR("1") "TER" PAIR("2")), "but \"TER\" comes before it");
    assert_contains(
        refusal_of("ATOM      1  C   CMO A   1       0.000   0.000   0.000  1.00 20.00" PAIR("2")),
        ":1: an atom's line must start in column 1");
    assert_int_equal(read_text("REMARK   1 " PAIR("1"), 0)->particles.count, 1);
}

TEST(infers_elements_from_names) {
    static const char *const cases[][3] = {
        {"CA", "ALA", "C"},   {"CA", "CA", "Ca"},   {"HG", "SER", "H"},   {"HG", "HG", "Hg"},
        {"1HB2", "ALA", "H"}, {"NE2", "HIS", "N"},  {"NA", "HEM", "N"},   {"NA+", "NA+", "Na"},
        {"FE", "HEM", "Fe"},  {"SE", "MSE", "Se"},  {"SOD", "SOD", "Na"}, {"CLA", "CLA", "Cl"},
        {"CL1", "LIG", "Cl"}, {"Co1", "LIG", "Co"}, {"O5'", "DA", "O"},   {"OW", "SOL", "O"},
        {"MW", "SOL", "X"},   {"F12", "LIG", "F"},  {"CO", "B12", "Co"},  {"NI", "F43", "Ni"},
        {"CU1", "CUA", "Cu"}, {"ZND", "ZNM", "Zn"}, {"MN1", "LYS", "X"},  {"MN1", "OEC", "Mn"},
        {"OM", "TIP4", "X"},  {"NA", "SOD", "Na"},  {"NA", "CLA", "N"},   {"CL", "ALAD", "C"},
        {"W", "W", "W"},      {"", "", "X"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_string_equal(atom_element_of_name(span_of(cases[i][0]), span_of(cases[i][1]), false)->symbol,
                            cases[i][2]);
    }
    const Reading *read =
        read_text(ATOM("HETATM    1  CO  LIG A   1 ", "1") ATOM("HETATM    2 CO   LIG A   1 ", "1")
                      ATOM("HETATM    3 HG11 B12 A   1 ", "1"),
                  0);
    assert_column(read, "element", "C Co H");
}

TEST(infers_a_whole_column) {
    Reading named = {.particles.count = 2};
    orbray_error error;
    Labels names = {0};
    uint32_t *values = calloc(2, sizeof *values);
    assert_ok(labels_intern(&names, span_of("OW"), values, &error) &&
                  labels_intern(&names, span_of("HW1"), values + 1, &error),
              &error);
    Column column = {.type = COLUMN_LABEL, .values = values};
    column.labels = labels_release(&names, &column.label_count);
    assert_ok(particles_adopt(&named.particles, "name", column, &error) &&
                  atoms_infer_elements(&named.particles, &error),
              &error);
    assert_column(&named, "element", "O H");
    particles_free(&named.particles);
}

TEST(knows_the_elements) {
    assert_near(element_find("c")->vdw_radius, 1.70, 1e-6);
    assert_near(element_find("C")->covalent_radius, 0.76, 1e-6);
    assert_int_equal(element_find("O")->color, 0xff0d0d);
    assert_int_equal(element_find("AU")->color, 0xffd123);
    assert_string_equal(element_by_number(26)->symbol, "Fe");
    assert_null(element_find("Qq"));
    assert_null(element_find(""));
    assert_null(element_by_number(-1));
    assert_null(element_by_number(119));
    for (int number = 0; number <= 118; number++) {
        const Element *element = element_by_number(number);
        assert_ptr_equal(element_find(element->symbol), element);
        assert_true(element->vdw_radius > 1 && element->covalent_radius > 0.25F);
    }
}

TEST(blames_the_columns_of_a_file_with_only_shifted_atoms) {
    assert_contains(refusal_of("ATOM      1  C   CMO A   1       11.0000 12.0000 13.1250\n"),
                    ":1:39: column \"y\"");
}

TEST(follows_a_line_that_a_wide_value_has_shifted) {
    const Reading *read =
        read_text("ATOM      1  CA  GLY A   1     250.500-1203.125-512.750  1.00  7.00           C\n"
                  "ATOM      2  CA  GLY A   2    10002.7251040.2501000.125  1.00  7.00           C\n"
                  "ATOM      3  CA  GLY A   3   -1002.725   2.000   3.000  1.00  7.00           C\n"
                  "ATOM      4  OW  SOL  10000      17.125  22.250  33.500  1.00  7.00           O\n"
                  "ATOM  100000 ZN    ZN B10001A     17.125  22.250  33.500  1.00  7.00          ZN\n"
                  "HETATM    6  N1  A1LU6 C  12       1.000   2.000   3.000  1.00  7.00           N\n"
                  "ATOM      7  CA  GLY A   7    10002.7251040.25 1000.12  1.00  7.00           C\n",
                  0);
    assert_column(read, "x", "250.5 10002.725 -1002.725 17.125 17.125 1 10002.72");
    assert_column(read, "y", "-1203.125 1040.25 2 22.25 22.25 2 51040.25");
    assert_column(read, "z", "-512.75 1000.125 3 33.5 33.5 3 1000.12");
    assert_column(read, "bfactor", "7 7 7 7 7 7 7");
    assert_column(read, "element", "C C C O Zn N C");
    assert_column(read, "id", "1 2 3 4 100000 6 7");
    assert_column(read, "residue", "GLY GLY GLY SOL ZN A1LU6 GLY");
    assert_column(read, "chain", "A A A  B C A");
    assert_column(read, "resid", "1 2 3 10000 10001 12 7");
}

#define NAMED(start) start "       0.000   0.000   0.000  1.00 20.00           C\n"

TEST(tells_long_chains_from_long_residues) {
    const Reading *read = read_text(NAMED("ATOM      1  CA  ALAAA   1") NAMED("HETATM    2  C1  HEMBA   2")
                                        NAMED("HETATM    3  C1  HEM C   3"),
                                    0);
    assert_column(read, "residue", "ALA HEM HEM");
    assert_column(read, "chain", "AA BA C");
    read = read_text(NAMED("ATOM      1  CA  LYSHA   1") NAMED("ATOM      2  C1  POPCB   2"), 0);
    assert_column(read, "residue", "LYSH POPC");
    assert_column(read, "chain", "A B");
}

#define CUBE(edge) "CRYST1   " edge ".000   " edge ".000   " edge ".000  90.00  90.00  90.00\n"

TEST(pairs_each_model_with_its_cell) {
    static const char *const files[] = {CUBE("10") MODEL("0") CUBE("11") MODEL("1") CUBE("12") MODEL("2"),
                                        MODEL("0") CUBE("10") MODEL("1") CUBE("11") MODEL("2") CUBE("12")};
    for (size_t i = 0; i < 6; i++) {
        const Reading *read = read_text(files[i / 3], i % 3);
        assert_int_equal(read->frames, 3);
        assert_near(read->particles.cell.vectors[0][0], 10 + i % 3, 0);
        assert_int_equal(read->particles.has_more_models, i % 3 < 2);
    }
}

TEST(joins_the_models_of_an_assembly_file) {
    const Reading *read =
        read_path(scratch_text("1abc.pdb12.gz", CUBE("10") MODEL("1") MODEL("2") "END\n"), 0);
    assert_int_equal(read->frames, 1);
    assert_column(read, "x", "1 1 2 2");
    assert_column(read, "copy", "1 1 2 2");
    assert_false(read->particles.cell.present);
    assert_int_equal(
        read_path(scratch_text("a.pdb1", "EXPDTA    SOLUTION NMR\n" MODEL("1") MODEL("2")), 0)->frames, 2);
}

TEST(reads_pqr) {
    const Reading *read = read_text("ATOM      1  N   ALA     1       1.392  -0.703  -0.870 -0.3000 1.8500\n"
                                    "HETATM10000 HD11NLEU A1000B   -100.125-200.2501000.500  0.0900 0.0000\n"
                                    "ATOM 3 CL1 LIG B 7 1.5 2.5 3 -1 1.75 Cl\n",
                                    0);
    static const char *const columns[][2] = {{"y", "-0.703 -200.25 2.5"}, {"z", "-0.87 1000.5 3"},
                                             {"radius", "1.85 0 1.75"},   {"id", "1 10000 3"},
                                             {"name", "N HD11 CL1"},      {"residue", "ALA NLEU LIG"},
                                             {"chain", " A B"},           {"resid", "1 1000 7"},
                                             {"insertion", " B "},        {"element", "N H Cl"}};
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++) {
        assert_column(read, columns[i][0], columns[i][1]);
    }
    assert_near(column_value(column_of(read, "charge"), 0), -0.3, 1e-7);
    assert_column(read_path(scratch_text("a.pqr", PAIR("1")), 0), "radius", "20 20");
    assert_null(particles_find(&read_text(PAIR("1"), 0)->particles, "radius"));
}

TEST(reads_the_elements_of_autodock_types) {
    assert_column(
        read_text("HETATM    1  X   UNL     1       0.000   0.000   0.000  0.00  0.00    -0.084 Cl\n"
                  "HETATM    2  X   UNL     1       1.000   0.000   0.000  0.00  0.00    -0.084 NA\n",
                  0),
        "element", "Cl N");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_field),
        cmocka_unit_test(splits_frames_at_end),
        cmocka_unit_test(gives_every_model_the_cell_and_the_bonds),
        cmocka_unit_test(keeps_the_first_alternate_location),
        cmocka_unit_test(decodes_overflowed_numbers),
        cmocka_unit_test(drops_an_unfinished_model),
        cmocka_unit_test(refuses_with_the_line),
        cmocka_unit_test(lets_no_stray_bytes_hide_an_atom),
        cmocka_unit_test(infers_elements_from_names),
        cmocka_unit_test(infers_a_whole_column),
        cmocka_unit_test(knows_the_elements),
        cmocka_unit_test(blames_the_columns_of_a_file_with_only_shifted_atoms),
        cmocka_unit_test(follows_a_line_that_a_wide_value_has_shifted),
        cmocka_unit_test(tells_long_chains_from_long_residues),
        cmocka_unit_test(pairs_each_model_with_its_cell),
        cmocka_unit_test(joins_the_models_of_an_assembly_file),
        cmocka_unit_test(reads_pqr),
        cmocka_unit_test(reads_the_elements_of_autodock_types),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
