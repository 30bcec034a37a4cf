/* The operators and functions of expressions. */
#ifndef ORBRAY_EXPRESSION_OPERATORS_H
#define ORBRAY_EXPRESSION_OPERATORS_H

#include <stddef.h>

/* From the loosest binding to the tightest. */
typedef enum Level {
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_COMPARE,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_SIGN,
    LEVEL_POWER,
    LEVEL_CALL
} Level;

typedef struct Operator {
    const char *name;
    Level level;
    double (*unary)(double);
    double (*binary)(double, double);
} Operator;

/* Ends with a NULL name. A name comes before any that it begins with. */
extern const Operator OPERATORS[];

/* The one of that name and level. */
const Operator *operator_named(const char *name, Level level);

#endif
