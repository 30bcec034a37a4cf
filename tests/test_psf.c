/* PSF files, as the topology of bare coordinates. */
#include "support/reading.h"

#include <stdio.h>

#define TITLE "\n\n       1 !NTITLE\n* holds !NATOM\n\n"
#define WATER                                                                                                \
    "PSF CMAP" TITLE "       3 !NATOM\n"                                                                     \
    "       1 WAT  5    TIP3 OH2    75  -0.834000       15.9994           0\n"                               \
    "       2 WAT  5    TIP3 H1      4   0.417000       1.00800           0\n"                               \
    "       3      -6A  TIP3 H2      4   0.417000E-01   1.00800           0\n"

static const char *points(void) {
    return scratch_text("points.xyz", "3\n\n0 0 0\n1 0 0\n2 0 0\n");
}

static const Reading *read_psf(const char *text) {
    return read_with(points(), (SourceOptions){.topology = scratch_text("topology", text)}, 0);
}

static const char *refusal(const char *text) {
    return refusal_with(points(), (SourceOptions){.topology = scratch_text("topology", text)});
}

TEST(reads_atoms_and_bonds) {
    const Reading *read =
        read_psf(WATER "\n       2 !NBOND: bonds\n       3       1       1\n 2\n\n 0 !NTHETA\n");
    static const char *const columns[][2] = {{"id", "1 2 3"},
                                             {"segment", "WAT WAT "},
                                             {"resid", "5 5 -6"},
                                             {"insertion", "  A"},
                                             {"residue", "TIP3 TIP3 TIP3"},
                                             {"name", "OH2 H1 H2"},
                                             {"type", "75 4 4"},
                                             {"element", "O H H"},
                                             {"charge", "-0.834 0.417 0.0417"},
                                             {"mass", "15.9994 1.008 1.008"}};
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++) {
        assert_column(read, columns[i][0], columns[i][1]);
    }
    assert_string_equal(bonds_text(read), "0-1 0-2");
    assert_int_equal(read->particles.kind, PARTICLES_MOLECULE);
    assert_contains(read_psf(WATER)->notices, "no !NBOND");
}

TEST(takes_elements_from_masses_and_names) {
    static const char *const cases[][3] = {
        {"CA", "12.011", "C"}, {"CA", "40.08", "Ca"}, {"CB", "14.027", "C"}, {"N", "12.015", "N"},
        {"HA", "3.024", "H"},  {"OM", "0", "X"},      {"DOH2", "0.4", "X"},  {"Q1", "35.453", "Cl"},
        {"SG", "33.068", "S"}, {"BB", "72", "X"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[512], elements[16];
        snprintf(text, sizeof text,
                 "PSF EXT XPLOR NAMD" TITLE "3 !NATOM\r\n"
                 "         1 PROTEINA 100000   LIGAND   O1       OG2D1   -0.5  15.999  0  0.0 -0.3E-02\r\n"
                 "2\tA 1 LIG %s T 0.0 %s 0\n3 A 1 LIG H1 HGA3 0 1.008\n\n0 !NBOND\n",
                 cases[i][0], cases[i][1]);
        snprintf(elements, sizeof elements, "O %s H", cases[i][2]);
        assert_column(read_psf(text), "element", elements);
    }
}

TEST(refuses_with_the_line) {
    assert_contains(refusal_of(WATER), "has no coordinates");
    assert_contains(refusal(WATER "1 !NBOND\n1 4\n"), ":11: bond 1 of 1 names \"4\"");
    assert_contains(refusal(WATER "1 !NBOND\n1 2 1 3\n"), ":11: there are more bonds");
    assert_contains(refusal(WATER "2 !NBOND\n1 2\n"), "truncated");
    assert_contains(refusal(WATER "4 A 1 LIG H1 H 0 1.008\n"), ":10: expected a section");
    assert_contains(refusal("PSF\n1 !NATOM\n1 A 1 LIG H1 H 0 heavy\n"), ":3: column \"mass\"");
    assert_contains(refusal("PSF\n1000000000 !NATOM\n"), "truncated");
}

TEST(reads_atoms_with_no_type) {
    const Reading *read = read_psf("PSF\n3 !NATOM\n"
                                   "       1 A    1    ALA  N           0.100000       14.0070           0\n"
                                   "       2 7    2    ALA  CA          0.200000       12.0110           0\n"
                                   "       3      3    ALA  O           0.300000       15.9990           0\n"
                                   "0 !NBOND\n");
    assert_column(read, "segment", "A 7 ");
    assert_column(read, "resid", "1 2 3");
    assert_column(read, "charge", "0.1 0.2 0.3");
    assert_column(read, "element", "N C O");
    assert_null(particles_find(&read->particles, "type"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_atoms_and_bonds),
        cmocka_unit_test(takes_elements_from_masses_and_names),
        cmocka_unit_test(refuses_with_the_line),
        cmocka_unit_test(reads_atoms_with_no_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
