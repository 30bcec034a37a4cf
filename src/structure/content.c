#include "structure/content.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/quantile.h"
#include "model/cell.h"
#include "model/sites.h"
#include "structure/spacing.h"

enum {
    LEAST_CHAIN_ATOMS = 150,
    LEAST_CHAIN_RESIDUES = 4, /* where each has only a site or a few */
    LEAST_DILUTION = 20       /* atoms of water to each of a small solute; with fewer it is a mixture */
};

#define LEAST_CELL_FILL 0.25

/* In angstrom. */
#define LEAST_ATOM_SPACING 0.5 /* H2 has 0.74 */
#define LONGEST_BOND 4.0
#define WIDEST_CRYSTAL_GAP 4.5 /* between layers of atoms; caesium has 4.3 */
#define LEAST_ATOM_VOLUME 2.0  /* diamond has 5.7, so a tighter cell is only a placeholder */

static bool survey_residues(Content *content, const Particles *particles, orbray_error *error) {
    Sites sites;
    size_t leaders = 0;
    bool ok = sites_bind(&sites, particles, error);
    for (size_t row = 0; ok && sites.residues && row < particles->count; row++) {
        ResidueKind kind = site_kind(&sites, row);
        bool is_virtual = site_is_virtual(&sites, row);
        content->rows_of[kind] += !is_virtual || kind == RESIDUE_MARKER;
        content->virtual_sites += is_virtual;
        leaders += site_leads_residue(&sites, row);
    }
    sites_free(&sites);
    size_t polymer = content_polymer_rows(content);
    content->is_backbone = leaders >= LEAST_CHAIN_RESIDUES && 4 * leaders >= 3 * polymer;
    content->has_chains = polymer >= LEAST_CHAIN_ATOMS || content->is_backbone ||
                          (particles->are_beads && leaders >= LEAST_CHAIN_RESIDUES);
    content->has_membrane = lipids_make_membrane(particles, content->rows_of[RESIDUE_LIPID]) ||
                            (content->has_chains && content->rows_of[RESIDUE_MARKER] > 0);
    size_t others =
        content->rows_of[RESIDUE_OTHER] + content->rows_of[RESIDUE_SUGAR] + content->rows_of[RESIDUE_LIPID];
    content->has_solute = polymer > 0 || content->has_membrane ||
                          (others > 0 && content->rows_of[RESIDUE_WATER] >= LEAST_DILUTION * others);
    return ok;
}

/* Counts the rows of each family of elements. */
static bool count_families(const Layer *layer, size_t counts[FAMILY_COUNT], orbray_error *error) {
    const Column *elements = layer_labels(layer, "element");
    size_t *of_label = array_zeroed(elements ? elements->label_count : 0, sizeof *of_label, error);
    if (of_label && elements) {
        for (size_t row = 0; row < layer->count; row++) {
            of_label[column_label_index(elements, row)]++;
        }
        for (size_t i = 0; i < elements->label_count; i++) {
            counts[element_family(element_or_unknown(elements->labels[i]))] += of_label[i];
        }
    }
    bool ok = of_label != NULL;
    free(of_label);
    return ok;
}

/* The least and the greatest coordinate of a sample along an axis of the cell, which runs from 0 to 1. */
static void span_in_cell(const Layer *layer, const Lattice *lattice, int axis, double span[2]) {
    size_t size = sample_size(layer->count, SAMPLE_SIZE);
    span[0] = INFINITY;
    span[1] = -INFINITY;
    for (size_t i = 0; i < size; i++) {
        Triple center = layer_center(layer, sample_index(i, size, layer->count));
        double place = triple_dot(triple_sub(center, lattice->origin), lattice->duals[axis]);
        span[0] = fmin(span[0], place);
        span[1] = fmax(span[1], place);
    }
}

/* Notes whether the particles span enough of the cell to draw it, where a direction in which they are flat
 * counts as full. Returns the narrowest empty gap between them and their images beyond a periodic wall. */
static double survey_cell(Content *content, const Layer *layer) {
    Lattice lattice = lattice_of(&layer->particles->cell);
    double gap = INFINITY;
    double filled = layer->count > 1;
    if (layer->count == 0 || !(triple_length(lattice.duals[0]) > 0)) {
        return gap;
    }
    for (int axis = 0; axis < 3; axis++) {
        double span[2];
        span_in_cell(layer, &lattice, axis, span);
        filled *= span[1] == span[0]      ? 1
                  : layer->settings->wrap ? fmin(span[1] - span[0], 1)
                                          : fmax(fmin(span[1], 1) - fmax(span[0], 0), 0);
        if (lattice.periodic[axis]) {
            gap = fmin(gap, (1 - (span[1] - span[0])) / triple_length(lattice.duals[axis]));
        }
    }
    content->fills_cell = filled >= LEAST_CELL_FILL;
    return gap;
}

/* A format of atoms means angstrom, but many of them are also written in nanometres. Virtual sites lie close
 * to their atoms in any unit, so with those the distances tell nothing. */
static bool check_unit(Content *content, const Layer *layer, Notices notices, orbray_error *error) {
    double spacing = 0;
    bool is_in_doubt = !layer->particles->is_unit_certain && content->virtual_sites == 0;
    if (content->has_atoms && (is_in_doubt || !content->has_chains) &&
        !layer_spacing(layer, &spacing, error)) {
        return false;
    }
    content->is_scattered = spacing > LONGEST_BOND && !layer->particles->is_diagram;
    if (is_in_doubt && spacing > 0 && spacing < LEAST_ATOM_SPACING) {
        notify_at(notices, layer_place(layer),
                  "the atoms are %.2g apart, so the unit is not taken to be angstrom", spacing);
        content->has_atoms = false;
    }
    content->in_angstrom =
        layer->particles->are_beads || (content->has_atoms && layer->particles->kind == PARTICLES_MOLECULE);
    return true;
}

/* Programs that draw formulas give every bond one length, of their own choosing. A molecule that is merely
 * flat has bonds near the sum of their atoms' radii. */
static double measure_diagram(const Layer *layer) {
    const Particles *particles = layer->particles;
    const Column *elements = layer_labels(layer, "element");
    double ratios[SAMPLE_SIZE];
    size_t size = particles->is_diagram && elements ? sample_size(particles->bond_count, SAMPLE_SIZE) : 0;
    for (size_t i = 0; i < size; i++) {
        const uint32_t *rows = particles->bonds[sample_index(i, size, particles->bond_count)].rows;
        float real = element_or_unknown(column_label(elements, rows[0]))->covalent_radius +
                     element_or_unknown(column_label(elements, rows[1]))->covalent_radius;
        ratios[i] = triple_length(triple_sub(layer_center(layer, rows[0]), layer_center(layer, rows[1]))) /
                    (double)real;
    }
    double median = size ? quantile(ratios, size, 0.5) : 1;
    return median > 0 && median < 1e6 && fabs(median - 1) > 0.25 ? median : 1;
}

static ContentKind kind_of(const Content *content, const Particles *particles, double gap) {
    if (particles->are_beads) {
        return CONTENT_COARSE_GRAINED;
    }
    if (content->has_chains || content->has_membrane) {
        return CONTENT_BIOMOLECULE;
    }
    if (particles->kind != PARTICLES_MOLECULE) {
        return particles->kind == PARTICLES_SIMULATION ? CONTENT_SIMULATION : CONTENT_CLOUD;
    }
    /* A peptide from the Protein Data Bank has its crystal's cell, and a solute its box, but each is shown as
     * a molecule. */
    bool is_crystal = content->in_angstrom && gap < WIDEST_CRYSTAL_GAP && !content->has_solute &&
                      cell_volume(&particles->cell) >= LEAST_ATOM_VOLUME * (double)particles->count;
    return is_crystal ? CONTENT_CRYSTAL : CONTENT_MOLECULE;
}

bool content_survey(Layer *layer, Notices notices, orbray_error *error) {
    const Particles *particles = layer->particles;
    Content *content = &layer->content;
    size_t families[FAMILY_COUNT] = {0};
    *content = (Content){.has_atoms = layer_labels(layer, "element") && !particles->are_beads &&
                                      (particles->kind == PARTICLES_MOLECULE ||
                                       style_has_sticks(layer->settings->style) ||
                                       layer->settings->surface == SURFACE_MOLECULAR)};
    if (!survey_residues(content, particles, error) || !count_families(layer, families, error) ||
        !check_unit(content, layer, notices, error)) {
        return false;
    }
    content->drawn_scale = measure_diagram(layer);
    content->kind = kind_of(content, particles, survey_cell(content, layer));
    content->is_metal =
        2 * (families[FAMILY_METAL] + families[FAMILY_OTHER]) > layer->count + content->virtual_sites;
    content->is_ionic = (content->kind == CONTENT_CRYSTAL || layer->settings->polyhedra) &&
                        families[FAMILY_METAL] > 0 && 3 * families[FAMILY_ANION] >= families[FAMILY_METAL];
    return true;
}
