/* The parts of an expression whose answer for a row depends on other rows: `within` and `same`. */
#ifndef ORBRAY_EXPRESSION_EXPANSION_H
#define ORBRAY_EXPRESSION_EXPANSION_H

#include "model/particles.h"

typedef enum ExpansionKind { EXPAND_DISTANCE, EXPAND_RESIDUE, EXPAND_VALUE } ExpansionKind;

typedef struct Expansion {
    ExpansionKind kind;
    const Column *column; /* whose value is shared */
    double distance;
    bool leaves_out_selection;
    bool crosses_any_cell; /* even that of a solved structure */
} Expansion;

/* `rows` comes with the selection, and leaves with its expansion. */
bool expansion_apply(const Expansion *how, const Particles *particles, int threads, bool *rows,
                     orbray_error *error);

#endif
