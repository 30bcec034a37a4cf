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

/* The table ends with a NULL name. A longer name comes before any name that it begins with, as <= does before
 * <. */
extern const Operator OPERATORS[];

/* Returns the operator of that name and level, which must exist. */
const Operator *operator_named(const char *name, Level level);

#endif
