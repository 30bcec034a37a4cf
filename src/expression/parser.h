/* What the parts of the parser share: its state, reading words and numbers, and adding steps. */
#ifndef ORBRAY_EXPRESSION_PARSER_H
#define ORBRAY_EXPRESSION_PARSER_H

#include "base/lines.h"
#include "expression/operators.h"
#include "expression/steps.h"

typedef struct Parser {
    Formula formula;
    const Particles *particles;
    Program *program; /* that steps are added to */
    const char *at;
    int depth;
    bool is_in_call;                    /* directly, so that a comma ends a list of values */
    size_t steps, expansions, patterns; /* so far, for the limits */
    orbray_error *error;
} Parser;

static inline bool is_name_char(char c) {
    return is_letter(c) || is_digit(c) || c == '_' || (c & 0x80);
}

/* Fails with a message that shows the text, and a mark under the place of the fault. `more` may be empty. */
bool parser_refuse(const Parser *parser, const char *what, const char *more);

void parser_skip_blanks(Parser *parser);

/* Both skip blanks, and ignore letter case. A word must not be only the start of a longer one. */
bool parser_looks_at(Parser *parser, const char *word);
bool parser_takes(Parser *parser, const char *word);

/* Whether a number without a sign comes next. */
bool parser_looks_at_number(Parser *parser);

/* Takes a word in quotes, or else the next `bare` characters. */
bool parser_take_word(Parser *parser, size_t bare, Span *word);

/* Takes a word in quotes, or a bare name such as c_stress[2]. */
bool parser_take_name(Parser *parser, Span *name);

bool parser_take_number(Parser *parser, double *number);

/* The pointer lasts until the next step is added. It is NULL after a failure. */
Step *parser_emit(Parser *parser, Step step);

/* Adds a STEP_HAS_LABEL that no label passes yet. */
Step *parser_emit_label_test(Parser *parser, const Column *column);

bool parser_emit_operator(Parser *parser, const Operator *done);

static inline bool parser_emit_not(Parser *parser) {
    return parser_emit_operator(parser, operator_named("not", LEVEL_NOT));
}

#endif
