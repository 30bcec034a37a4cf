/* Expressions over a frame's columns, such as `type == 2 and z < 10` or `sqrt(vx^2 + vy^2)`.
 *
 * expression_parse.c compiles the text to steps on a stack, and expression.c runs them for each row. Truth is
 * 1 or 0. */
#ifndef ORBRAY_EXPRESSION_EXPRESSION_H
#define ORBRAY_EXPRESSION_EXPRESSION_H

#include "model/particles.h"

/* An expression, and where it stands. */
typedef struct Formula {
    const char *text;
    const char *key; /* the setting's name */
    Place place;
} Formula;

/* Fills `column`, which the caller frees, with a number for each row. */
bool expression_evaluate(Formula formula, const Particles *particles, int threads, Column *column,
                         orbray_error *error);

#endif
