/* A recursive-descent parser, with one call for each level of precedence. A column of labels can only be
 * compared for equality. The word that it is compared with is a label even if a column has that name, as in
 * `chain == x`. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/labels.h"
#include "base/lines.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/quantile.h"
#include "base/suggestion.h"
#include "base/text.h"
#include "expression/operators.h"
#include "expression/steps.h"
#include "model/residues.h"

enum { LONGEST_NAME = 127, SHOWN_AROUND = 50 };

typedef struct Parser {
    Formula formula;
    const Particles *particles;
    Program *program;
    const char *at;
    int depth;
    orbray_error *error;
} Parser;

/* Fails with a message that shows the text, and a mark under the place of the fault. */
static bool refuse(const Parser *parser, const char *what, const char *more) {
    int before = (int)(parser->at - parser->formula.text);
    int shown = before < SHOWN_AROUND ? before : SHOWN_AROUND;
    return fail_at(parser->error, parser->formula.place, "%s: %s\n    %.*s\n    %*s^%s%s",
                   parser->formula.key, what, shown + SHOWN_AROUND, parser->at - shown, shown, "",
                   *more ? "\n" : "", more);
}

static bool is_name_char(char c) {
    return isalnum((unsigned char)c) || c == '_' || (c & 0x80);
}

static void skip_blanks(Parser *parser) {
    parser->at += strspn(parser->at, " \t\r\n");
}

static bool looks_at(Parser *parser, const char *word) {
    size_t length = strlen(word);
    skip_blanks(parser);
    return strncasecmp(parser->at, word, length) == 0 &&
           !(is_name_char(word[0]) && is_name_char(parser->at[length]));
}

static bool takes(Parser *parser, const char *word) {
    bool found = looks_at(parser, word);
    parser->at += found ? strlen(word) : 0;
    return found;
}

static const Operator *take_operator(Parser *parser, Level level) {
    for (const Operator *candidate = OPERATORS; candidate->name; candidate++) {
        if (candidate->level == level && takes(parser, candidate->name)) {
            return candidate;
        }
    }
    return NULL;
}

static Step *emit(Parser *parser, Step step) {
    Program *program = parser->program;
    if (!array_reserve(&program->steps, &program->capacity, program->count + 1, sizeof step, parser->error)) {
        return NULL;
    }
    program->steps[program->count] = step;
    return &program->steps[program->count++];
}

static bool emit_operator(Parser *parser, const Operator *done) {
    return emit(
        parser,
        (Step){.kind = done->unary ? STEP_UNARY : STEP_BINARY, .unary = done->unary, .binary = done->binary});
}

/* Takes a word in quotes, or else the next `bare` characters. */
static bool take_word(Parser *parser, size_t bare, Span *word) {
    bool quoted = *parser->at && strchr("'\"`", *parser->at);
    size_t length = quoted ? strcspn(parser->at + 1, (char[]){*parser->at, 0}) : bare;
    *word = (Span){parser->at + quoted, parser->at + quoted + length};
    if (quoted ? !*word->end : length == 0) {
        return refuse(parser, quoted ? "this quote is not closed" : "a value is missing", "");
    }
    parser->at = word->end + quoted;
    return true;
}

static bool take_number(Parser *parser, double *number) {
    skip_blanks(parser);
    const char *end = parser->at + (*parser->at == '-');
    end += strspn(end, "0123456789.");
    if (*end == 'e' || *end == 'E') {
        end += 1 + (end[1] == '-' || end[1] == '+');
        end += strspn(end, "0123456789");
    }
    if (is_name_char(*end) || !number_parse(parser->at, end, number)) {
        return refuse(parser, "this is not a number", "");
    }
    parser->at = end;
    return true;
}

static Step *emit_label_test(Parser *parser, const Column *column) {
    Step *step = emit(parser, (Step){.kind = STEP_HAS_LABEL, .column = column});
    return step && (step->labels = array_zeroed(column->label_count, sizeof(bool), parser->error)) ? step
                                                                                                   : NULL;
}

static int by_letters(const void *a, const void *b) {
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

/* Letter case is ignored only for a word that no label matches exactly. */
static bool mark_labels(Step *step, const Labels *words, orbray_error *error) {
    const Column *column = step->column;
    const char **loose = array_new(words->count, sizeof *loose, error);
    if (!loose) {
        return false;
    }
    memcpy(loose, words->names, words->count * sizeof *loose);
    for (size_t i = 0; i < column->label_count; i++) {
        uint32_t word;
        step->labels[i] = labels_find(words, column->labels[i], &word);
        if (step->labels[i]) {
            loose[word] = NULL;
        }
    }
    size_t count = 0;
    for (size_t word = 0; word < words->count; word++) {
        loose[count] = loose[word];
        count += loose[word] != NULL;
    }
    qsort(loose, count, sizeof *loose, by_letters);
    for (size_t i = 0; i < column->label_count; i++) {
        step->labels[i] =
            step->labels[i] || bsearch(&column->labels[i], loose, count, sizeof *loose, by_letters);
    }
    free(loose);
    return true;
}

static bool take_label(Parser *parser, Labels *words) {
    Span word;
    uint32_t unused;
    skip_blanks(parser);
    return take_word(parser, strcspn(parser->at, " \t\r\n,()[]&|"), &word) &&
           labels_intern(words, word, &unused, parser->error);
}

/* Parses the list after `in`. Labels go into `words`. If that is NULL, the list holds numbers, which go into
 * the step. */
static bool parse_members(Parser *parser, Step *step, Labels *words) {
    const char *closer = takes(parser, "[") ? "]" : takes(parser, "(") ? ")" : NULL;
    size_t capacity = 0;
    if (!closer) {
        return refuse(parser, "a list such as (1, 2) must follow 'in'", "");
    }
    bool ok;
    do {
        ok = words
                 ? take_label(parser, words)
                 : array_reserve(&step->numbers, &capacity, step->count + 1, sizeof(double), parser->error) &&
                       take_number(parser, &step->numbers[step->count++]);
    } while (ok && takes(parser, ","));
    if (ok && !words) {
        sort_ascending(step->numbers, step->count);
    }
    return ok && (takes(parser, closer) || refuse(parser, "a comma or the end of the list is missing", ""));
}

static bool parse_label_test(Parser *parser, const Column *column) {
    bool negated = takes(parser, "not");
    Step *step = emit_label_test(parser, column);
    Labels words = {0};
    bool ok = step != NULL;
    if (ok && takes(parser, "in")) {
        ok = parse_members(parser, step, &words);
    } else if (ok && !negated &&
               ((negated = takes(parser, "!=")) || takes(parser, "==") || takes(parser, "="))) {
        ok = take_label(parser, &words);
    } else if (ok) {
        ok = refuse(parser, "the column before this holds words, so ==, != or 'in' must follow it", "");
    }
    ok = ok && mark_labels(step, &words, parser->error);
    labels_free(&words);
    return ok && (!negated || emit_operator(parser, operator_named("not", LEVEL_NOT)));
}

static bool refuse_name(Parser *parser, const char *name) {
    Suggestion suggestion = {.typed = name};
    Text what = {0};
    Text columns = {0};
    for (size_t i = 0; i < parser->particles->column_count; i++) {
        text_append(&columns, "%s%s", i ? ", " : "the columns are ", parser->particles->columns[i].name);
        suggestion_offer(&suggestion, parser->particles->columns[i].name);
    }
    text_append(&what, "there is no column '%s'", name);
    if (suggestion.best && strlen(name) > 1) {
        text_append(&what, "; did you mean '%s'?", suggestion.best);
    }
    refuse(parser, text_chars(&what), text_chars(&columns));
    text_free(&what);
    text_free(&columns);
    return false;
}

static bool refuse_function(Parser *parser) {
    Text functions = {0};
    for (const Operator *known = OPERATORS; known->name; known++) {
        if (known->level == LEVEL_CALL) {
            text_append(&functions, "%s%s", functions.length ? ", " : "the functions are ", known->name);
        }
    }
    refuse(parser, "there is no such function", text_chars(&functions));
    text_free(&functions);
    return false;
}

/* A name may end in an index, as those of LAMMPS do: c_stress[2]. */
static size_t name_length(const char *text) {
    size_t length = 0;
    while (is_name_char(text[length])) {
        length++;
    }
    size_t digits = length && text[length] == '[' ? strspn(text + length + 1, "0123456789") : 0;
    return digits && text[length + digits + 1] == ']' ? length + digits + 2 : length;
}

static bool parse_name(Parser *parser) {
    const char *start = parser->at;
    Span word;
    if (!take_word(parser, name_length(start), &word)) {
        return false;
    }
    char name[LONGEST_NAME + 1];
    snprintf(name, sizeof name, "%.*s", (int)span_length(word), word.begin);
    const Column *column = particles_find(parser->particles, name);
    if (!column && span_is(span_of(name), "index")) {
        column = particles_find(parser->particles, FILE_ROW_COLUMN);
    }
    if (column) {
        return column->type == COLUMN_LABEL
                   ? parse_label_test(parser, column)
                   : emit(parser, (Step){.kind = STEP_COLUMN, .column = column}) != NULL;
    }
    if (span_among(span_of(name), "index all")) {
        return emit(parser,
                    (Step){.kind = span_is(span_of(name), "all") ? STEP_NUMBER : STEP_INDEX, .number = 1});
    }
    const Column *residues = particles_find(parser->particles, "residue");
    if (!residues && strcasecmp(name, "water") == 0) { /* so that "not water" suits every panel of a grid */
        return emit(parser, (Step){.kind = STEP_NUMBER});
    }
    for (ResidueKind kind = 0; residues && residues->type == COLUMN_LABEL && kind < RESIDUE_OTHER; kind++) {
        if (strcasecmp(name, RESIDUE_KIND_NAMES[kind]) == 0) {
            Step *step = emit_label_test(parser, residues);
            for (size_t i = 0; step && i < residues->label_count; i++) {
                step->labels[i] = residue_kind(span_of(residues->labels[i])) == kind;
            }
            return step != NULL;
        }
    }
    bool is_called = looks_at(parser, "(");
    parser->at = start;
    return is_called ? refuse_function(parser) : refuse_name(parser, name);
}

static bool parse_level(Parser *parser, Level level);

static bool parse_nested(Parser *parser, Level level) {
    if (++parser->depth > MAX_EXPRESSION_DEPTH) {
        return refuse(parser, "nested more than 64 deep", "");
    }
    bool ok = parse_level(parser, level);
    parser->depth--;
    return ok;
}

/* min, max and hypot take two or more values, and atan2 takes exactly two. */
static bool parse_atom(Parser *parser) {
    skip_blanks(parser);
    const char *start = parser->at;
    const Operator *function = take_operator(parser, LEVEL_CALL);
    if (!takes(parser, "(")) {
        parser->at = start;
        double number;
        return isdigit((unsigned char)*start) || *start == '.'
                   ? take_number(parser, &number) &&
                         emit(parser, (Step){.kind = STEP_NUMBER, .number = number})
                   : parse_name(parser);
    }
    bool ok = parse_nested(parser, LEVEL_OR);
    if (function && function->binary) {
        ok = ok && (looks_at(parser, ",") || refuse(parser, "a second value is missing", ""));
        for (bool takes_more = true; ok && takes_more && takes(parser, ",");) {
            ok = parse_nested(parser, LEVEL_OR) && emit_operator(parser, function);
            takes_more = strcmp(function->name, "atan2") != 0;
        }
    } else if (function) {
        ok = ok && emit_operator(parser, function);
    }
    return ok && (takes(parser, ")") || refuse(parser, "a closing bracket is missing", ""));
}

/* In `0 < z < 10` the middle is compiled twice, once for each comparison. */
static bool parse_comparisons(Parser *parser) {
    bool negated = takes(parser, "not");
    if (takes(parser, "in")) {
        Step *step = emit(parser, (Step){.kind = STEP_AMONG});
        return step && parse_members(parser, step, NULL) &&
               (!negated || emit_operator(parser, operator_named("not", LEVEL_NOT)));
    }
    if (negated) {
        return refuse(parser, "'in' must follow this 'not'", "");
    }
    for (bool chained = false;; chained = true) {
        const Operator *comparison = take_operator(parser, LEVEL_COMPARE);
        const char *right = parser->at;
        if (!comparison) {
            return true;
        }
        if (!parse_level(parser, LEVEL_SUM) || !emit_operator(parser, comparison) ||
            (chained && !emit_operator(parser, operator_named("and", LEVEL_AND)))) {
            return false;
        }
        if (take_operator(parser, LEVEL_COMPARE)) {
            parser->at = right;
            if (parser->program->count > MAX_EXPRESSION_LENGTH) {
                return refuse(parser, "too many chained comparisons", "");
            }
            if (!parse_level(parser, LEVEL_SUM)) {
                return false;
            }
        }
    }
}

static bool parse_level(Parser *parser, Level level) {
    if (level == LEVEL_CALL) {
        return parse_atom(parser);
    }
    if (level == LEVEL_NOT || level == LEVEL_SIGN) {
        const Operator *prefix = take_operator(parser, level);
        return prefix ? parse_nested(parser, level) && emit_operator(parser, prefix)
                      : parse_level(parser, level + 1);
    }
    bool ok = parse_level(parser, level + 1);
    if (level == LEVEL_COMPARE) {
        return ok && parse_comparisons(parser);
    }
    for (const Operator *infix; ok && (infix = take_operator(parser, level));) {
        ok = (level == LEVEL_POWER ? parse_nested(parser, LEVEL_SIGN) : parse_level(parser, level + 1)) &&
             emit_operator(parser, infix);
    }
    return ok;
}

bool expression_parse(Program *program, Formula formula, const Particles *particles, orbray_error *error) {
    Parser parser = {formula, particles, program, formula.text, 0, error};
    if (strlen(formula.text) > MAX_EXPRESSION_LENGTH) {
        return fail_at(error, formula.place, "%s is longer than %d bytes", formula.key,
                       MAX_EXPRESSION_LENGTH);
    }
    if (!parse_level(&parser, LEVEL_OR)) {
        return false;
    }
    skip_blanks(&parser);
    return !*parser.at || refuse(&parser, "an operator such as ==, 'and' or 'or' is missing", "");
}
