/* A compiled expression: the steps of a stack machine. */
#ifndef ORBRAY_EXPRESSION_STEPS_H
#define ORBRAY_EXPRESSION_STEPS_H

#include "expression/expression.h"

enum { MAX_EXPRESSION_DEPTH = 64, MAX_EXPRESSION_LENGTH = 1 << 20, MAX_STACK = 10 * MAX_EXPRESSION_DEPTH };

typedef enum StepKind {
    STEP_NUMBER,
    STEP_COLUMN,
    STEP_INDEX,
    STEP_HAS_LABEL, /* whether the row's label is one of `labels` */
    STEP_AMONG,     /* whether the top of the stack is one of `numbers` */
    STEP_UNARY,
    STEP_BINARY
} StepKind;

typedef struct Step {
    StepKind kind;
    double number;
    const Column *column;
    bool *labels;    /* owned */
    double *numbers; /* owned, and sorted */
    size_t count;
    double (*unary)(double);
    double (*binary)(double, double);
} Step;

/* It starts zeroed. */
typedef struct Program {
    Step *steps;
    size_t count, capacity;
} Program;

/* Free the program even after a failure. */
bool expression_parse(Program *program, Formula formula, const Particles *particles, orbray_error *error);

void program_free(Program *program);

#endif
