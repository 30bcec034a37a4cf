/* A compiled expression: the steps of a stack machine. */
#ifndef ORBRAY_EXPRESSION_STEPS_H
#define ORBRAY_EXPRESSION_STEPS_H

#include "expression/expansion.h"
#include "expression/expression.h"

enum {
    MAX_EXPRESSION_DEPTH = 64,
    MAX_EXPRESSION_LENGTH = 1 << 20,
    MAX_STACK = 10 * MAX_EXPRESSION_DEPTH,
    MAX_EXPANSIONS = 64,
    MAX_PATTERNS = 256
};

typedef enum StepKind {
    STEP_NUMBER,
    STEP_COLUMN,
    STEP_INDEX,
    STEP_HAS_LABEL, /* whether the row's label is one of `labels` */
    STEP_AMONG,     /* whether the top of the stack is in one of `ranges` */
    STEP_HAS_ROLE,  /* whether the row has one of `roles` */
    STEP_EXPAND,    /* whether the row is in the `expansion` of what `operand` selects */
    STEP_UNARY,
    STEP_BINARY
} StepKind;

/* It includes both ends. */
typedef struct Range {
    double low, high;
} Range;

/* It starts zeroed. */
typedef struct Program {
    struct Step *steps;
    size_t count, capacity;
} Program;

typedef struct Step {
    StepKind kind;
    double number;
    const Column *column;
    bool *labels;  /* owned */
    Range *ranges; /* owned; both their ends ascend */
    size_t count;
    unsigned roles; /* AtomRole bits */
    Expansion expansion;
    Program operand; /* owned */
    bool *rows;      /* owned: the expansion's answers, once it has run */
    double (*unary)(double);
    double (*binary)(double, double);
} Step;

/* Free the program even after a failure. */
bool expression_parse(Program *program, Formula formula, const Particles *particles, orbray_error *error);

void program_free(Program *program);

#endif
