/* Says whether two particles are near enough for a bond: by the layer's cutoffs, or by their elements. */
#ifndef ORBRAY_STRUCTURE_BOND_RULE_H
#define ORBRAY_STRUCTURE_BOND_RULE_H

#include "model/elements.h"
#include "structure/kinds.h"

typedef struct Species {
    double reach;
    ElementFamily family;
} Species;

/* It starts zeroed, and must not be moved. */
typedef struct BondRule {
    double longest; /* of any bond; above 0 */
    Cutoffs cutoffs;
    Kinds paired;           /* by the names in `cutoffs` */
    const Column *elements; /* NULL unless some pairs go by their radii */
    Species *species;       /* for each of its labels */
    bool is_ionic;
    Kinds centres; /* of polyhedra */
} BondRule;

/* Free it even after a failure. */
bool bond_rule_make(BondRule *rule, const Layer *layer, orbray_error *error);

/* `squared` is the square of their distance. */
bool bond_rule_joins(const BondRule *rule, size_t row, size_t other, double squared);

void bond_rule_free(BondRule *rule);

#endif
