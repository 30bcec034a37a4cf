#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "expression/steps.h"

typedef struct Run {
    const Program *program;
    double *values;
} Run;

static bool is_among(const Step *step, double value) {
    size_t first = 0;
    for (size_t span = step->count; span > 1; span -= span / 2) {
        first += step->numbers[first + span / 2] <= value ? span / 2 : 0;
    }
    return step->numbers[first] == value;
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

bool expression_evaluate(Formula formula, const Particles *particles, int threads, Column *column,
                         orbray_error *error) {
    Program program = {0};
    *column = (Column){.type = COLUMN_F64};
    if (expression_parse(&program, formula, particles, error)) {
        column->values = array_new(particles->count, sizeof(double), error);
    }
    if (column->values) {
        parallel_for(threads, particles->count, 1 << 14, run_rows, &(Run){&program, column->values});
    }
    program_free(&program);
    return column->values != NULL;
}

void program_free(Program *program) {
    for (size_t i = 0; i < program->count; i++) {
        free(program->steps[i].labels);
        free(program->steps[i].numbers);
    }
    free(program->steps);
    *program = (Program){0};
}
