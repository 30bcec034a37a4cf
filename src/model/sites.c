#include "model/sites.h"

#include <stdlib.h>

#include "base/memory.h"
#include "model/cell.h"

/* In cubic angstrom. A bead of Martini's water has 120 to itself, and an atom of tungsten 16. */
#define LEAST_BEAD_VOLUME 50

static const struct {
    NameTrait trait;
    const char *names;
} TRAITS[] = {
    {NAME_VIRTUAL, "MW MW1 MW2 MW4 EPW EP EP1 EP2 DUM"},
    {NAME_VIRTUAL_IF_KNOWN, "OM"},
    {NAME_BEAD, "BB BAS BB1 BB2 BB3 SC1 SC2 SC3 SC4 NC3 PO4 GL1 GL2 AM1 AM2 ROH"},
    {NAME_ATOM, "N CA C O P OW OH2 H H1 HW1 O1 O2 O3 O11 O12"},
    {NAME_LEADS_AMINO_ACID, "CA BB BAS"},
    {NAME_LEADS_NUCLEOTIDE, "P BB1"},
    {NAME_ENDS_PROTEIN, "OXT OC2 OT2 O2"},
    {NAME_ENDS_STRAND, "H3T"},
};

static uint8_t traits_of(Span name) {
    unsigned traits = span_starts(name, "LP") ? NAME_VIRTUAL : 0;
    /* GROMACS names a dummy mass with M, and CHARMM a Drude particle with D, before the name of its atom. */
    traits |= span_starts(name, "M") ||
                      (span_starts(name, "D") && span_length(name) > 1 && is_letter(name.begin[1]))
                  ? NAME_VIRTUAL_IF_KNOWN
                  : 0;
    for (size_t i = 0; i < COUNT_OF(TRAITS); i++) {
        traits |= span_among(name, TRAITS[i].names) ? TRAITS[i].trait : 0;
    }
    return (uint8_t)traits;
}

bool sites_bind(Sites *sites, const Particles *particles, orbray_error *error) {
    const Column *names = particles_labels(particles, "name");
    const Column *residues = particles_labels(particles, "residue");
    const Column *chains = particles_labels(particles, "chain");
    const Column *segments = particles_labels(particles, "segment");
    *sites = (Sites){.particles = particles,
                     .names = names,
                     .residues = residues,
                     .elements = particles_labels(particles, "element"),
                     .numbers = particles_find(particles, "resid"),
                     .chains = segments && (!chains || (chains->label_count < 2 && segments->label_count > 1))
                                   ? segments
                                   : chains,
                     .frames = particles->is_overlay ? particles_find(particles, FRAME_COLUMN) : NULL,
                     .kind_of_residue = array_new(residues ? residues->label_count : 0, 1, error),
                     .traits_of_name = array_new(names ? names->label_count : 0, 1, error)};
    if (!sites->kind_of_residue || !sites->traits_of_name) {
        return false;
    }
    for (size_t i = 0; residues && i < residues->label_count; i++) {
        sites->kind_of_residue[i] = (uint8_t)residue_kind(span_of(residues->labels[i]));
    }
    for (size_t i = 0; names && i < names->label_count; i++) {
        sites->traits_of_name[i] = traits_of(span_of(names->labels[i]));
    }
    return true;
}

void sites_free(Sites *sites) {
    free(sites->kind_of_residue);
    free(sites->traits_of_name);
    *sites = (Sites){0};
}

bool site_is_virtual(const Sites *sites, size_t row) {
    ResidueKind kind = site_kind(sites, row);
    bool is_named = site_has(sites, row, NAME_VIRTUAL) ||
                    (kind != RESIDUE_OTHER && site_has(sites, row, NAME_VIRTUAL_IF_KNOWN));
    return kind == RESIDUE_MARKER ||
           (is_named && sites->elements && strcmp(column_label(sites->elements, row), "X") == 0);
}

static bool agree(const Column *column, size_t row, size_t other) {
    return !column || !(fabs(column_value(column, row) - column_value(column, other)) > 0);
}

bool sites_share_chain(const Sites *sites, size_t row, size_t other) {
    return agree(sites->chains, row, other) && agree(sites->frames, row, other);
}

bool sites_share_residue(const Sites *sites, size_t row, size_t other) {
    return agree(sites->numbers, row, other) && agree(sites->residues, row, other) &&
           sites_share_chain(sites, row, other);
}

bool sites_are_beads(const Sites *sites) {
    size_t beads = 0;
    size_t atoms = 0;
    size_t waters = 0;
    for (size_t row = 0; sites->names && sites->residues && row < sites->particles->count; row++) {
        ResidueKind kind = site_kind(sites, row);
        /* SC1 in a residue that the table lacks may well be scandium. */
        beads += site_has(sites, row, NAME_BEAD) &&
                 (kind != RESIDUE_OTHER || !span_starts(span_of(column_label(sites->names, row)), "SC"));
        atoms += site_has(sites, row, NAME_ATOM);
        waters += kind == RESIDUE_WATER && span_starts(span_of(column_label(sites->names, row)), "W");
    }
    return beads + waters > atoms &&
           (beads > 0 || cell_volume(&sites->particles->cell) > LEAST_BEAD_VOLUME * (double)waters);
}
