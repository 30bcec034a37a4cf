#include "structure/bond_rule.h"

#include <stdlib.h>

#include "base/memory.h"

/* In angstrom. Atoms bond within their covalent radii plus the tolerance. Nearer than the least, they are two
 * positions of one atom. */
#define BOND_TOLERANCE 0.45
#define LEAST_BOND 0.4

static bool measure_reaches(BondRule *rule, const Layer *layer, orbray_error *error) {
    const Column *elements = rule->elements = layer_labels(layer, "element");
    if (!elements) {
        return fail_at(error, layer_place(layer),
                       "bonds by distance need elements, and the data names none; give a bond_cutoff");
    }
    rule->species = array_new(elements->label_count, sizeof(Species), error);
    for (size_t i = 0; rule->species && i < elements->label_count; i++) {
        const Element *element = element_or_unknown(elements->labels[i]);
        rule->species[i] =
            (Species){(double)element->covalent_radius + BOND_TOLERANCE / 2, element_family(element)};
        rule->longest = fmax(rule->longest, 2 * rule->species[i].reach);
    }
    rule->is_ionic = layer->settings->ionic_bonds == true;
    return rule->species && (!rule->is_ionic || kinds_bind_centres(&rule->centres, layer, error));
}

bool bond_rule_make(BondRule *rule, const Layer *layer, orbray_error *error) {
    Amount given = layer->settings->bond_cutoff;
    Cutoffs *cutoffs = &rule->cutoffs;
    cutoffs->others = given.number;
    if (given.column) {
        cutoffs_parse(given.column, cutoffs); /* it was checked when it was set */
    }
    rule->longest = or_else(cutoffs->others, 0);
    for (size_t i = 0; i < cutoffs->count; i++) {
        rule->longest = fmax(rule->longest, cutoffs->lengths[i]);
    }
    rule->longest = rule->longest > 0 ? rule->longest : BOND_TOLERANCE;
    return kinds_bind(&rule->paired, layer, cutoffs->names, 2 * cutoffs->count, "bond_cutoff", error) &&
           (is_set(cutoffs->others) || measure_reaches(rule, layer, error));
}

/* In an ionic crystal a metal is as near to the next cation as their covalent radii suggest, but an anion
 * lies between them. Among polyhedra, a metal that has none sits loose in the gaps. */
static bool is_parted(const BondRule *rule, size_t row, ElementFamily own, ElementFamily other) {
    return own == FAMILY_METAL && (other == FAMILY_METAL || other == FAMILY_CATION ||
                                   (rule->centres.of_label && !kinds_include(&rule->centres, row)));
}

bool bond_rule_joins(const BondRule *rule, size_t row, size_t other, double squared) {
    KindBits one = kinds_of(&rule->paired, row), two = kinds_of(&rule->paired, other);
    uint64_t pairs = (one.first & two.second) | (one.second & two.first);
    if (pairs || !rule->elements) { /* a pair that is given twice takes its later length */
        double most = pairs ? rule->cutoffs.lengths[63 - __builtin_clzll(pairs)] : rule->cutoffs.others;
        return squared > 0 && squared <= most * most;
    }
    const Species *a = &rule->species[column_label_index(rule->elements, row)];
    const Species *b = &rule->species[column_label_index(rule->elements, other)];
    double most = a->reach + b->reach;
    return squared > LEAST_BOND * LEAST_BOND && squared <= most * most &&
           !(rule->is_ionic &&
             (is_parted(rule, row, a->family, b->family) || is_parted(rule, other, b->family, a->family)));
}

void bond_rule_free(BondRule *rule) {
    kinds_free(&rule->paired);
    kinds_free(&rule->centres);
    free(rule->species);
}
