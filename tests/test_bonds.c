#include <stdio.h>
#include <stdlib.h>

#include "kernel/random.h"
#include "model/residues.h"
#include "settings/table.h"
#include "structure/bonds.h"
#include "support/check.h"
#include "support/reading.h"

#define CUBE(side) "Lattice=\"" side " 0 0 0 " side " 0 0 0 " side "\" Properties=species:S:1:pos:R:3\n"

typedef struct Tally {
    size_t all, through_walls;
} Tally;

static LayerSettings rules(BondSource source, bool periodic, bool ionic) {
    LayerSettings settings = {0};
    orbray_error error;
    assert_ok(group_init(&LAYER_TABLE, &settings, &error), &error);
    settings.bonds = (int)source;
    settings.periodic_bonds = periodic;
    settings.ionic_bonds = ionic;
    return settings;
}

static Tally tally(const Particles *particles, LayerSettings settings) {
    Layer layer = {0};
    Bonds bonds = {0};
    orbray_error error;
    assert_ok(layer_bind(&layer, &settings, particles, &error) && bonds_find(&bonds, &layer, &error), &error);
    Tally found = {bonds.count, 0};
    for (size_t i = 0; i < bonds.count; i++) {
        const int32_t *cells = bonds.items[i].cells;
        found.through_walls += cells[0] || cells[1] || cells[2];
    }
    free(bonds.items);
    layer_free(&layer);
    return found;
}

TEST(a_ring_closes_through_a_wall) {
    const Particles *ring = &read_path("tests/data/wall-bonds.xyz", 0)->particles;
    Tally found = tally(ring, rules(BONDS_BY_DISTANCE, true, false));
    assert_int_equal(found.all, 6);
    assert_int_equal(found.through_walls, 2);
    assert_int_equal(tally(ring, rules(BONDS_BY_DISTANCE, false, false)).all, 4);
}

TEST(a_perovskite_has_no_bonds_between_cations) {
    const Particles *cell = &read_path("tests/data/sto.xyz", 0)->particles;
    assert_int_equal(tally(cell, rules(BONDS_BY_DISTANCE, true, true)).all, 6 + 12); /* Ti-O and Sr-O */
    assert_int_equal(tally(cell, rules(BONDS_BY_DISTANCE, true, false)).all,
                     6 + 12 + 8 + 3); /* Sr-Ti, Sr-Sr */
}

TEST(an_atom_bonds_to_its_own_images) {
    const Particles *cell = &read_text("1\n" CUBE("3.3") "Po -40 7 0.5\n", 0)->particles;
    assert_int_equal(tally(cell, rules(BONDS_BY_DISTANCE, true, false)).all, 0);
    cell = &read_text("1\n" CUBE("3.2") "Po -40 7 0.5\n", 0)->particles;
    assert_int_equal(tally(cell, rules(BONDS_BY_DISTANCE, true, false)).all, 3);
}

/* The atoms lie in and around a skewed cell that is thinner than the cutoff, and is not periodic along c. */
TEST(the_search_agrees_with_trying_every_image) {
    enum { ATOMS = 20, REACH = 12 };
    char text[2000];
    int length = snprintf(text, sizeof text, "%d\nLattice=\"5 0 0 4 1.5 0 1 1 6\" pbc=\"T T F\"\n", ATOMS);
    Triple at[ATOMS];
    for (uint32_t i = 0; i < ATOMS; i++) {
        at[i] = triple(hash(3 * i) % 640 / 64.0, hash(3 * i + 1) % 640 / 64.0, hash(3 * i + 2) % 640 / 64.0);
        length +=
            snprintf(text + length, sizeof text - (size_t)length, "C %f %f %f\n", at[i].x, at[i].y, at[i].z);
    }
    LayerSettings settings = rules(BONDS_BY_DISTANCE, true, false);
    settings.bond_cutoff.number = 2.1;
    size_t ends = 0;
    for (int pair = 0; pair < ATOMS * ATOMS; pair++) {
        for (int a = -REACH; a <= REACH; a++) {
            for (int b = -REACH; b <= REACH; b++) {
                Triple step = triple_sub(at[pair / ATOMS], at[pair % ATOMS]);
                double apart = triple_length(triple_sub(step, triple(5 * a + 4 * b, 1.5 * b, 0)));
                ends += apart > 0 && apart <= settings.bond_cutoff.number;
            }
        }
    }
    assert_true(ends > 100);
    assert_int_equal(2 * tally(&read_text(text, 0)->particles, settings).all, ends);
}

TEST(a_backbone_joins_each_residue_to_the_next_of_its_chain) {
    LayerSettings backbone = rules(BONDS_BACKBONE, false, false);
    assert_int_equal(tally(&read_path("tests/data/ca-only.pdb", 0)->particles, backbone).all, 2 * 29);
    assert_int_equal(tally(&read_path("tests/data/martini.gro", 0)->particles, backbone).all, 29 + 30);
}

TEST(residues_are_known_by_the_names_of_each_force_field) {
    static const char *const names[RESIDUE_KINDS] = {[RESIDUE_WATER] = "HOH TP3 tip3 SOL T4P W",
                                                     [RESIDUE_PROTEIN] =
                                                         "ALA HSD HIE CYX NALA CHIE LYSH SEP NME",
                                                     [RESIDUE_NUCLEIC] = "DA RU5 DT3 GUA PSU",
                                                     [RESIDUE_ION] = "NA Na+ SOD CLA ZN2 CA2+ Cl- ION",
                                                     [RESIDUE_LIPID] = "POPC DPPC SAPI24 CHL1 OL",
                                                     [RESIDUE_SUGAR] = "NAG BGLC 4YB",
                                                     [RESIDUE_MARKER] = "DUM",
                                                     [RESIDUE_OTHER] = "LIG HEM ATP CO2 NADP UNL HEPE"};
    for (int kind = 0; kind < RESIDUE_KINDS; kind++) {
        for (Span rest = span_of(names[kind]), name; span_word(&rest, &name);) {
            assert_int_equal(residue_kind(name), kind);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ring_closes_through_a_wall),
        cmocka_unit_test(a_perovskite_has_no_bonds_between_cations),
        cmocka_unit_test(an_atom_bonds_to_its_own_images),
        cmocka_unit_test(the_search_agrees_with_trying_every_image),
        cmocka_unit_test(a_backbone_joins_each_residue_to_the_next_of_its_chain),
        cmocka_unit_test(residues_are_known_by_the_names_of_each_force_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
