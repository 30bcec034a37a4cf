#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "expression/steps.h"
#include "structure/atom_roles.h"

typedef struct Run {
    const Program *program;
    const uint8_t *roles;
    double *values;
} Run;

static bool is_among(const Step *step, double value) {
    size_t first = 0;
    for (size_t span = step->count; span > 1; span -= span / 2) {
        first += step->ranges[first + span / 2].low <= value ? span / 2 : 0;
    }
    return step->ranges[first].low <= value && value <= step->ranges[first].high;
}

static void run_rows(void *context, size_t begin, size_t end) {
    const Run *run = context;
    double stack[MAX_STACK] = {0};
    for (size_t row = begin; row < end; row++) {
        double *top = stack;
        for (const Step *step = run->program->steps; step < run->program->steps + run->program->count;
             step++) {
            switch (step->kind) {
            case STEP_NUMBER:
                *++top = step->number;
                break;
            case STEP_COLUMN:
                *++top = column_value(step->column, row);
                break;
            case STEP_INDEX:
                *++top = (double)row;
                break;
            case STEP_HAS_LABEL:
                *++top = step->labels[(size_t)column_value(step->column, row)];
                break;
            case STEP_AMONG:
                *top = is_among(step, *top);
                break;
            case STEP_HAS_ROLE:
                *++top = (run->roles[row] & step->roles) != 0;
                break;
            case STEP_EXPAND:
                *++top = step->rows[row];
                break;
            case STEP_UNARY:
                *top = step->unary(*top);
                break;
            case STEP_BINARY:
                top--;
                *top = step->binary(top[0], top[1]);
            }
        }
        run->values[row] = *top;
    }
}

typedef struct Evaluation {
    const Particles *particles;
    int threads;
    uint8_t *roles; /* NULL until a step needs them */
    double *values; /* of the program that ran last */
    orbray_error *error;
} Evaluation;

static bool run_program(Evaluation *evaluation, Program *program);

static bool run_expansion(Evaluation *evaluation, Step *step) {
    size_t count = evaluation->particles->count;
    if (!run_program(evaluation, &step->operand) ||
        !(step->rows = array_new(count, sizeof(bool), evaluation->error))) {
        return false;
    }
    for (size_t row = 0; row < count; row++) {
        step->rows[row] = fabs(evaluation->values[row]) > 0;
    }
    return expansion_apply(&step->expansion, evaluation->particles, evaluation->threads, step->rows,
                           evaluation->error);
}

/* The steps that depend on other rows get their answers first. Then each row runs by itself. */
static bool run_program(Evaluation *evaluation, Program *program) {
    for (size_t i = 0; i < program->count; i++) {
        Step *step = &program->steps[i];
        if ((step->kind == STEP_EXPAND && !run_expansion(evaluation, step)) ||
            (step->kind == STEP_HAS_ROLE && !evaluation->roles &&
             !(evaluation->roles = atom_roles_find(evaluation->particles, evaluation->error)))) {
            return false;
        }
    }
    parallel_for(evaluation->threads, evaluation->particles->count, 1 << 14, run_rows,
                 &(Run){program, evaluation->roles, evaluation->values});
    return true;
}

bool expression_evaluate(Formula formula, const Particles *particles, int threads, Column *column,
                         orbray_error *error) {
    Program program = {0};
    *column = (Column){.type = COLUMN_F64};
    if (expression_parse(&program, formula, particles, error)) {
        column->values = array_new(particles->count, sizeof(double), error);
    }
    Evaluation evaluation = {particles, threads, NULL, column->values, error};
    if (column->values && !run_program(&evaluation, &program)) {
        column_free(column);
    }
    free(evaluation.roles);
    program_free(&program);
    return column->values != NULL;
}

void program_free(Program *program) {
    for (size_t i = 0; i < program->count; i++) {
        free(program->steps[i].labels);
        free(program->steps[i].ranges);
        free(program->steps[i].rows);
        program_free(&program->steps[i].operand);
    }
    free(program->steps);
    *program = (Program){0};
}
