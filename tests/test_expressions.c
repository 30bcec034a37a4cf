/* The language of --select, --color-by and --radius. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "expression/expression.h"
#include "model/cell.h"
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

/* The rows that an expression selects, as a digit each, or else its error. */
static const char *rows_of(const Particles *particles, const char *text) {
    static char message[sizeof(orbray_error)];
    orbray_error error;
    Column column;
    if (!expression_evaluate((Formula){text, "select", {0}}, particles, 1, &column, &error)) {
        return orbray_error_format(&error, message, sizeof message);
    }
    for (size_t row = 0; row < particles->count; row++) {
        message[row] = column_value(&column, row) != 0 ? '1' : '0';
    }
    message[particles->count] = 0;
    column_free(&column);
    return message;
}

static void check_rows(const Particles *particles, const char *const cases[][2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *rows = rows_of(particles, cases[i][0]);
        if (strcmp(rows, cases[i][1]) != 0) {
            print_error("%s\n", cases[i][0]);
        }
        assert_string_equal(rows, cases[i][1]);
    }
}

TEST(values_follow_any_column) {
    static const char *const cases[][2] = {
        {"chain A", "1000"},
        {"chain A x", "1010"},
        {"chain 1 or name CA", "1001"},
        {"resname ala DG ABSENT ION", "1010"},
        {"resn ALA+DG & !name CA", "0010"},
        {"resname ALA, HOH", "1100"},
        {"resname == DG", "0010"},
        {"name O5' H", "0011"},
        {"name O*", "0110"},
        {"name c? \"O5'\"", "1010"},
        {"name [CH]*", "1001"},
        {"element In N", "0010"},
        {"element IN (N)", "0010"},
        {"z 10", "0010"},
        {"z 0 to 5 15", "1101"},
        {"z 5:10", "0110"},
        {"z 5-10+15", "0111"},
        {"z 5 - 10", "0110"},
        {"z 0-20 1-2 3", "1111"},
        {"x -1 to 0", "1001"},
        {"x 3 -1", "0101"},
        {"x -1", "1101"}, /* a subtraction */
        {"index 0 2:3", "1011"},
        {"c_s[1] 0 to 100", "1101"},
        {"not type 1 3", "0110"},
        {"max(type 1, 0) + min(chain x, 1)", "1010"},
        {"hydrogen | none", "0001"},
        {"noh", "1110"},
    };
    check_rows(sample(), cases, COUNT_OF(cases));
}

TEST(a_column_wins_over_a_keyword) {
    static const char *const cases[][2] = {
        {"within", "10"},    {"within 4", "10"},        {"within > 1 and ligand", "00"},
        {"same - 2", "01"},  {"resname + byres", "01"}, {"around == 1", "10"},
        {"resname 7", "01"},
    };
    check_rows(
        &read_text("x,y,z,within,ligand,same,resname,byres,around\n0,0,0,4,0,2,0,0,1\n1,0,0,0,1,3,7,0,2\n", 0)
             ->particles,
        cases, COUNT_OF(cases));
}

TEST(secondary_structure_has_other_programs_words) {
    static const char *const cases[][2] = {{"ss helix coil", "101"}, {"ss h+s", "110"}, {"ss sheet", "010"}};
    const Particles *particles =
        &read_text("3\nProperties=species:S:1:pos:R:3:ss:S:1\nC 0 0 0 helix\nC 1 0 0 strand\nC 2 0 0 coil\n",
                   0)
             ->particles;
    check_rows(particles, cases, COUNT_OF(cases));
    assert_contains(rows_of(particles, "ss helx"), "ss is helix, strand or coil");
}

TEST(selections_expand) {
    static const char *const cases[][2] = {
        {"within 1 of name CA", "1001"},
        {"within 0 of name CA", "1000"},
        {"within 1e300 of name CA", "1111"},
        {"within 9 of none", "0000"},
        {"not within 1 of name CA", "0110"},
        {"exwithin 1 of name CA", "0001"},
        {"around 1 name CA", "0001"},
        {"name CA around 1 or index 2", "0011"},
        {"name CA expand 1", "1001"},
        {"hydrogen or water within 1 of name CA", "0001"},
        {"within 1 of index 0 2 and name CA", "1001"},
        {"(within 1 of index 0 2) and name CA", "1000"},
        {"within 2 of within 1 of name CA", "1101"},
        {"same type as water", "0110"},
        {"0 < (same type as water) < 2", "0110"},
    };
    check_rows(&read_text("4\nProperties=species:S:1:pos:R:3:type:I:1:residue:S:1:name:S:1\n"
                          "C 0 0 0 1 ALA CA\nO 3 0 0 2 HOH O\nN 9 0 0 2 LIG N\nH 1 0 0 3 LIG H\n",
                          0)
                    ->particles,
               cases, COUNT_OF(cases));
}

/* A chain with a residue that no table has and one with odd names, then the things around it. */
static const Particles *complex_after(const char *header) {
    static const struct {
        const char *name, *residue, *number;
        double x;
    } atoms[] = {
        {"N", "ALA", "1 ", 0},     {"CA", "ALA", "1 ", 1.4}, {"CB", "ALA", "1 ", 2},
        {"HA", "ALA", "1 ", 2},    {"C", "ALA", "1 ", 2.8},  {"N", "ZZZ", "2 ", 4.2},
        {"CA", "ZZZ", "2 ", 5.6},  {"SG", "ZZZ", "2 ", 6},   {"C", "ZZZ", "2 ", 7},
        {"N1", "CRO", "3 ", 8.4},  {"C3", "CRO", "3 ", 9.8}, {"N", "GLY", "4 ", 11.2},
        {"CA", "GLY", "4 ", 12.6}, {"N", "GLY", "4A", 15},   {"CA", "GLY", "4A", 16.4},
        {"P", "DA", "5 ", 20},     {"C1'", "DA", "5 ", 21},  {"N9", "DA", "5 ", 22},
        {"C1", "LIG", "6 ", 38},   {"C1", "PLM", "7 ", 30},  {"O", "HOH", "8 ", 31},
        {"NA", "NA", "9 ", 32},
    };
    Text text = {0};
    text_append(&text, "%s", header);
    for (size_t i = 0; i < COUNT_OF(atoms); i++) {
        text_append(&text, "ATOM  %5zu  %-3s %3s A%5s   %8.3f   0.000   0.000  1.00  0.00\n", i + 1,
                    atoms[i].name, atoms[i].residue, atoms[i].number, atoms[i].x);
    }
    const Particles *particles = &read_text(text_chars(&text), 0)->particles;
    text_free(&text);
    return particles;
}

TEST(atoms_have_their_roles) {
    static const char *const cases[][2] = {
        {"polymer", "1111111111111111110000"},
        {"backbone", "1100111010011111100000"},
        {"sidechain", "0010000101100000010000"},
        {"ligand", "0000000000000000001100"},
        {"byres index 12", "0000000000011000000000"},
        {"same resid as index 12", "0000000000011110000000"},
        {"sidechain and same residue as within 16 of resname LIG", "0000000000000000010000"},
    };
    const Particles *particles = complex_after("");
    check_rows(particles, cases, COUNT_OF(cases));
    assert_contains(rows_of(particles, "resid 4A"), "insertion code");
}

#define CRYST1 "CRYST1   40.000   40.000   40.000  90.00  90.00  90.00 "
#define CIF_ATOMS                                                                                            \
    "_cell.length_a 40\n_cell.length_b 40\n_cell.length_c 40\nloop_\n_atom_site.type_symbol\n"               \
    "_atom_site.label_atom_id\n_atom_site.label_comp_id\n_atom_site.Cartn_x\n_atom_site.Cartn_y\n_atom_"     \
    "site.Cartn_z\nC C LIG 0 0 0\nO O LIG 38 0 0\n"

TEST(distances_cross_a_box_but_not_the_cell_of_a_solved_structure) {
    const char *text = "index 0 and within 3 of x 38";
    assert_int_equal(*rows_of(complex_after(CRYST1 "P 1\n"), text), '1');
    assert_int_equal(*rows_of(complex_after(CRYST1 "\n"), text), '1');
    assert_int_equal(*rows_of(complex_after("EXPDTA    X-RAY DIFFRACTION\n" CRYST1 "P 1\n"), text), '0');
    assert_int_equal(*rows_of(complex_after(CRYST1 "P 21 21 21\n"), text), '0');
    assert_int_equal(*rows_of(complex_after(CRYST1 "P 21 21 21\n"), "pbwithin 3 of x 38"), '1');
    static const char *const files[][2] = {
        {"data_a\n_symmetry.space_group_name_H-M 'P 1'\n" CIF_ATOMS, "10"},
        {"data_a\n_symmetry.space_group_name_H-M 'P 61'\n" CIF_ATOMS, "00"},
        {"data_a\n" CIF_ATOMS "_exptl.method 'X-RAY DIFFRACTION'\n", "00"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_string_equal(rows_of(&read_text(files[i][0], 0)->particles, text), files[i][1]);
    }
}

static double nearest_squared(const Lattice *lattice, const Triple *sources, int count, Triple place) {
    double least = INFINITY;
    for (int i = 0; i < count; i++) {
        Triple step = lattice_short_way(lattice, triple_sub(sources[i], place));
        for (int image = 0; image < 11 * 11 * 3; image++) {
            int line = image / 11;
            int sheet = line / 11;
            Triple cells = triple(image % 11 - 5, line % 11 - 5, lattice->periodic[2] ? sheet - 1 : 0);
            Triple apart = lattice_shift(lattice, step, cells, 1);
            least = fmin(least, triple_dot(apart, apart));
        }
    }
    return least;
}

/* The cell is so skewed that rounding a step to whole cells often misses the nearest image. */
TEST(within_agrees_with_trying_every_image) {
    enum { ATOMS = 150, SOURCES = 40 };
    for (int is_closed = 0; is_closed < 2; is_closed++) {
        Text text = {0};
        Triple at[ATOMS];
        text_append(&text, "%d\nLattice=\"30 0 0 26 9 0 5 7 40\" pbc=\"T T %c\"\n", ATOMS,
                    is_closed ? 'T' : 'F');
        for (uint32_t i = 0; i < 3 * ATOMS; i++) {
            at[i / 3].at[i % 3] = (((i + 1) * i * 2654435761U >> 12) % 1600) / 16.0 - 30;
            text_append(&text, "%s %.4f%s", i % 3 ? "" : "C", at[i / 3].at[i % 3], i % 3 == 2 ? "\n" : "");
        }
        const Particles *particles = &read_text(text_chars(&text), 0)->particles;
        Lattice lattice = lattice_of(&particles->cell);
        text_free(&text);
        for (int distance = 1; distance < 40; distance *= 2) {
            int sources = distance < 8 ? SOURCES : 1;
            text_append(&text, "within %d of index < %d", distance, sources);
            const char *rows = rows_of(particles, text_chars(&text));
            text_free(&text);
            for (int i = 0; i < ATOMS; i++) {
                assert_int_equal(rows[i] - '0',
                                 nearest_squared(&lattice, at, sources, at[i]) <= distance * distance);
            }
        }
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
        {"name CA and ligadn", "did you mean 'ligand'?\n    name CA and ligadn\n                ^"},
        {"resnmae ALA", "did you mean 'resname'?"},
        {"witin 4 of water", "did you mean 'within'?"},
        {"within 4 water", "'of' is missing"},
        {"within of water", "a distance is missing"},
        {"same chian as water", "did you mean 'chain'?"},
        {"same chain water", "'as' is missing"},
        {"name CA protein", "is missing\n    name CA protein\n            ^"},
        {"name CA adn chain A", "is missing"},
        {"name and water", "holds words"},
        {"name CA,", "a value is missing"},
        {"name \"C.*\"", "regular expressions"},
        {"chain A to C", "no ranges"},
        {"residue 10-20", "write resid"},
        {"helix", "write ss helix"},
        {"z 5 to 1", "ends before it begins"},
        {"z 5 to", "not a number"},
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
    text_free(&deep);
    text_free(&chained);
    for (int i = 0; i < 300; i++) {
        text_append(&deep, i ? " around 1" : "water");
        text_append(&chained, i ? " C*" : "name");
    }
    assert_contains(values_of(text_chars(&deep)), "more than 64 times");
    assert_contains(values_of(text_chars(&chained)), "more than 256 values have wildcards");
    assert_string_equal(values_of(text_chars(&flat)), "5000 5003 5001 4999");
    text_free(&deep);
    text_free(&chained);
    text_free(&flat);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_have_their_values),
        cmocka_unit_test(values_follow_any_column),
        cmocka_unit_test(a_column_wins_over_a_keyword),
        cmocka_unit_test(secondary_structure_has_other_programs_words),
        cmocka_unit_test(selections_expand),
        cmocka_unit_test(atoms_have_their_roles),
        cmocka_unit_test(distances_cross_a_box_but_not_the_cell_of_a_solved_structure),
        cmocka_unit_test(within_agrees_with_trying_every_image),
        cmocka_unit_test(errors_point_at_the_place),
        cmocka_unit_test(depth_has_a_limit_and_length_is_cheap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
