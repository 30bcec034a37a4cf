/* GRO files. */
#include "support/reading.h"

#define OXYGEN "    1SOL     OW    1   0.100   0.200   0.300\n"
#define SODIUM "    2NA      NA    2   1.000   2.000   3.000\n"
#define BOX "   1.0   2.0   3.0\n"
#define FRAME(title) title "\n    2\n" OXYGEN SODIUM BOX

TEST(reads_fields_that_touch) {
    const Reading *read = read_path("tests/data/gro_touching_fields.gro", 0);
    assert_int_equal(read->particles.kind, PARTICLES_MOLECULE);
    assert_column(read, "z", "108.2 51.79 15.75");
    assert_column(read, "vx", "-125 -125 -125");
    assert_column(read, "vz", "-117.5 -117.5 -117.5");
    assert_column(read, "id", "99998 99999 0");
    assert_column(read, "resid", "20417 20417 20417");
    assert_column(read, "residue", "SOL SOL SOL");
    assert_column(read, "name", "OW HW1 HW2");
    assert_column(read, "element", "O H H");
}

TEST(takes_the_precision_from_the_points) {
    const Reading *read = read_path("tests/data/gro_high_precision.gro", 1);
    assert_int_equal(read->frames, 2);
    assert_column(read, "x", "56.6863 28.5769 80.7566");
    assert_null(particles_find(&read->particles, "vx"));
    assert_false(read->particles.has_time || read->particles.has_step);
}

TEST(reads_the_title) {
    const Reading *read = read_text(FRAME("first") FRAME("salt=3, t=  12.50000 step= 6250"), 1);
    assert_true(read->particles.has_time && read->particles.has_step);
    assert_near(read->particles.time, 12.5, 0);
    assert_near(read->particles.step, 6250, 0);
    read = read_text(FRAME("") FRAME("7") "\n" FRAME("") "\n\n", 2);
    assert_int_equal(read->frames, 3);
    assert_column(read, "element", "O Na");
}

TEST(reads_the_box) {
    const Cell *cell = &read_text("t\n1\n" OXYGEN "1 2 3 0 0 0.5 0 -0.25 0.75\n", 0)->particles.cell;
    static const double vectors[3][3] = {{10, 0, 0}, {5, 20, 0}, {-2.5, 7.5, 30}};
    for (int i = 0; i < 9; i++) {
        assert_near(cell->vectors[i / 3][i % 3], vectors[i / 3][i % 3], 0);
    }
    cell = &read_text("t\n1\n" OXYGEN "   5.000001000.000002000.00000\n", 0)->particles.cell;
    assert_near(cell->vectors[2][2], 20000, 0);
    assert_false(read_text("t\n1\n" OXYGEN "0 0 0\n", 0)->particles.cell.present);
}

TEST(drops_an_unfinished_frame) {
    const Reading *read = read_text(FRAME("a") "b\n2\n" OXYGEN SODIUM, 0);
    assert_int_equal(read->frames, 1);
    assert_contains(read->notices, "unfinished last frame");
}

TEST(refuses_with_the_line) {
    assert_contains(refusal_of("t\n1\n" OXYGEN SODIUM BOX), ":4: expected the box");
    assert_contains(refusal_of("t\n3\n" OXYGEN SODIUM BOX FRAME("t")), ":5: atom 3 lacks x, y and z");
    assert_contains(refusal_of("t\n2\n" OXYGEN " " SODIUM BOX), ":4: atom 2 lacks");
    assert_contains(refusal_of("t\n2\n" OXYGEN "    2NA      NA    2   1.0x0   2.000   3.000\n" BOX),
                    ":4: column \"x\"");
    assert_contains(refusal_of("t\n1000000000\n" OXYGEN BOX), "truncated");
    assert_contains(refusal_of("more\n" FRAME("t")), ":2: expected the number of atoms");
}

TEST(reads_a_box_whose_numbers_touch) {
    const Cell *cell = &read_text("t\n1\n" OXYGEN "12000.00000  13.0000014000.00000\n", 0)->particles.cell;
    assert_true(cell->vectors[0][0] == 120000 && cell->vectors[1][1] == 130 && cell->vectors[2][2] == 140000);
    assert_true(read_text("t\n1\n" OXYGEN "0 0 0 1 1 1 1 1 1\n", 0)->particles.cell.present);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_fields_that_touch),
        cmocka_unit_test(takes_the_precision_from_the_points),
        cmocka_unit_test(reads_the_title),
        cmocka_unit_test(reads_the_box),
        cmocka_unit_test(drops_an_unfinished_frame),
        cmocka_unit_test(refuses_with_the_line),
        cmocka_unit_test(reads_a_box_whose_numbers_touch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
