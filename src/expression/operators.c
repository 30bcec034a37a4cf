#include "expression/operators.h"

#include <math.h>
#include <string.h>

/* A missing value, NaN, is false and equal to nothing. */
#define TRUE(value) (fabs(value) > 0)
#define BINARY(name, result)                                                                                 \
    static double name(double a, double b) {                                                                 \
        return result;                                                                                       \
    }

BINARY(either, TRUE(a) || TRUE(b))
BINARY(both, TRUE(a) && TRUE(b))
BINARY(equal, a == b)
BINARY(unequal, a != b)
BINARY(at_most, a <= b)
BINARY(at_least, a >= b)
BINARY(below, a < b)
BINARY(above, a > b)
BINARY(plus, a + b)
BINARY(minus, a - b)
BINARY(times, (a * b))
BINARY(over, a / b)
BINARY(modulo, a - b * floor(a / b))

static double opposite(double value) {
    return !TRUE(value);
}

static double square(double value) {
    return value * value;
}

static double negative(double value) {
    return -value;
}

static double itself(double value) {
    return value;
}

const Operator OPERATORS[] = {{"or", LEVEL_OR, NULL, either},        {"||", LEVEL_OR, NULL, either},
                              {"and", LEVEL_AND, NULL, both},        {"&&", LEVEL_AND, NULL, both},
                              {"|", LEVEL_OR, NULL, either},         {"&", LEVEL_AND, NULL, both},
                              {"==", LEVEL_COMPARE, NULL, equal},    {"=", LEVEL_COMPARE, NULL, equal},
                              {"!=", LEVEL_COMPARE, NULL, unequal},  {"<=", LEVEL_COMPARE, NULL, at_most},
                              {">=", LEVEL_COMPARE, NULL, at_least}, {"<", LEVEL_COMPARE, NULL, below},
                              {">", LEVEL_COMPARE, NULL, above},     {"not", LEVEL_NOT, opposite, NULL},
                              {"!", LEVEL_NOT, opposite, NULL},      {"+", LEVEL_SUM, NULL, plus},
                              {"-", LEVEL_SUM, NULL, minus},         {"**", LEVEL_POWER, NULL, pow},
                              {"^", LEVEL_POWER, NULL, pow},         {"*", LEVEL_PRODUCT, NULL, times},
                              {"/", LEVEL_PRODUCT, NULL, over},      {"%", LEVEL_PRODUCT, NULL, modulo},
                              {"-", LEVEL_SIGN, negative, NULL},     {"+", LEVEL_SIGN, itself, NULL},
                              {"abs", LEVEL_CALL, fabs, NULL},       {"sqrt", LEVEL_CALL, sqrt, NULL},
                              {"sqr", LEVEL_CALL, square, NULL},     {"exp", LEVEL_CALL, exp, NULL},
                              {"log10", LEVEL_CALL, log10, NULL},    {"log", LEVEL_CALL, log, NULL},
                              {"sin", LEVEL_CALL, sin, NULL},        {"cos", LEVEL_CALL, cos, NULL},
                              {"floor", LEVEL_CALL, floor, NULL},    {"min", LEVEL_CALL, NULL, fmin},
                              {"max", LEVEL_CALL, NULL, fmax},       {"hypot", LEVEL_CALL, NULL, hypot},
                              {"atan2", LEVEL_CALL, NULL, atan2},    {NULL, LEVEL_OR, NULL, NULL}};

const Operator *operator_named(const char *name, Level level) {
    const Operator *found = OPERATORS;
    while (found->name && (found->level != level || strcmp(found->name, name) != 0)) {
        found++;
    }
    return found;
}
