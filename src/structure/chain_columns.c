#include "structure/chain_columns.h"

#include "structure/polymer.h"

/* AlphaFold writes percentages, and ESMFold and others write fractions. */
bool chain_columns_add_plddt(Layer *layer, int threads __attribute__((unused)), orbray_error *error) {
    const Column *found = layer_numbers(layer, "plddt", "bfactor", error);
    if (!found) {
        return false;
    }
    const Column bfactors = *found; /* adding a column moves the others */
    double highest = 0;
    for (size_t row = 0; row < layer->count; row++) {
        double value = column_value(&bfactors, row);
        if (value < 0 || value > 100) {
            return fail_at(error, layer_place(layer),
                           "the B-factors include %g, so they are not pLDDT, which runs from 0 to 100",
                           value);
        }
        highest = fmax(highest, value);
    }
    if (highest == 0 && layer->count > 0) {
        return fail_at(error, layer_place(layer),
                       "the B-factors are all 0 or missing, so they hold no pLDDT");
    }
    Column *column = particles_add(&layer->own, "plddt", COLUMN_F32, error);
    for (size_t row = 0; column && row < layer->count; row++) {
        ((float *)column->values)[row] = (float)(column_value(&bfactors, row) * (highest <= 1 ? 100 : 1));
    }
    return column != NULL;
}

/* A chain goes on across a gap, but not into the next copy of an assembly. */
static bool starts_chain(const Polymer *polymer, const Column *copies, const Monomer *monomer) {
    uint32_t before = monomer[-1].first_row;
    uint32_t row = monomer->first_row;
    return !sites_share_chain(&polymer->sites, before, row) ||
           monomer[-1].is_nucleotide != monomer->is_nucleotide ||
           (copies && column_value(copies, before) != column_value(copies, row));
}

static void number_chain(float *shares, const Monomer *monomers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        for (uint32_t row = monomers[i].first_row; row < monomers[i].end_row; row++) {
            shares[row] = count > 1 ? (float)i / (float)(count - 1) : 0;
        }
    }
}

bool chain_columns_add_rainbow(Layer *layer, int threads __attribute__((unused)), orbray_error *error) {
    Column *column = particles_add(&layer->own, "rainbow", COLUMN_F32, error);
    if (!column) {
        return false;
    }
    for (size_t row = 0; row < layer->count; row++) {
        ((float *)column->values)[row] = NAN;
    }
    Polymer polymer;
    const Column *copies = particles_find(&layer->own, "copy");
    bool ok = polymer_find(&polymer, &layer->own, error);
    for (size_t first = 0, end = 1; ok && end <= polymer.count; end++) {
        if (end == polymer.count || starts_chain(&polymer, copies, &polymer.monomers[end])) {
            number_chain(column->values, &polymer.monomers[first], end - first);
            first = end;
        }
    }
    ok = ok && (polymer.count > 0 || layer->count == 0 ||
                fail_at(error, layer_place(layer),
                        "a rainbow runs along a protein or a nucleic acid, and the data has neither"));
    polymer_free(&polymer);
    return ok;
}
