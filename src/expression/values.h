/* The values that a column is tested against: `== A`, `in (1, 2)`, and the bare lists of molecular programs,
 * such as `name CA C*` and `resid 10 to 20 35`. */
#ifndef ORBRAY_EXPRESSION_VALUES_H
#define ORBRAY_EXPRESSION_VALUES_H

#include "expression/parser.h"

/* Parses what follows a column of labels, which can only be tested for equality. A word that it is compared
 * with is a label even if a column has that name, as in `chain == x`. */
bool parse_label_test(Parser *parser, const Column *column);

/* Parses the numbers after `in`, as a test of the value before it. */
bool parse_numbers_in_brackets(Parser *parser);

/* If numbers or ranges come next, parses them as a test of the column before them, which is NULL for the
 * index. */
bool parse_bare_numbers(Parser *parser, const Column *column);

#endif
