#include "expression/values.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/labels.h"
#include "base/memory.h"
#include "expression/words.h"

enum { LONGEST_VALUE = 127 };

static const char *take_opener(Parser *parser) {
    const char *closer = parser_takes(parser, "[") ? "]" : parser_takes(parser, "(") ? ")" : NULL;
    if (!closer) {
        parser_refuse(parser, "a list such as (1, 2) must follow 'in'", "");
    }
    return closer;
}

static bool take_closer(Parser *parser, const char *closer) {
    return parser_takes(parser, closer) ||
           parser_refuse(parser, "a comma or the end of the list is missing", "");
}

/* ---- Numbers ---- */

static bool add_range(Parser *parser, Step *step, size_t *capacity, Range range) {
    if (!array_reserve(&step->ranges, capacity, step->count + 1, sizeof range, parser->error)) {
        return false;
    }
    step->ranges[step->count++] = range;
    return true;
}

static int by_start(const void *a, const void *b) {
    double first = ((const Range *)a)->low;
    double second = ((const Range *)b)->low;
    return (first > second) - (first < second);
}

static void sort_ranges(Step *step) {
    qsort(step->ranges, step->count, sizeof(Range), by_start);
    for (size_t i = 1; i < step->count; i++) {
        step->ranges[i].high = fmax(step->ranges[i].high, step->ranges[i - 1].high);
    }
}

bool parse_numbers_in_brackets(Parser *parser) {
    Step *step = parser_emit(parser, (Step){.kind = STEP_AMONG});
    const char *closer = step ? take_opener(parser) : NULL;
    size_t capacity = 0;
    bool ok = closer != NULL;
    for (bool more = true; ok && more; more = ok && parser_takes(parser, ",")) {
        double number;
        ok = parser_take_number(parser, &number) &&
             add_range(parser, step, &capacity, (Range){number, number});
    }
    if (ok) {
        sort_ranges(step);
    }
    return ok && take_closer(parser, closer);
}

static bool looks_at_negative(Parser *parser) {
    return parser_looks_at(parser, "-") && is_digit(parser->at[1]);
}

/* `resid -5` is a subtraction. It begins a list only if what comes next could not go on with arithmetic. */
static bool begins_numbers(Parser *parser) {
    if (!looks_at_negative(parser)) {
        return parser_looks_at_number(parser);
    }
    Parser ahead = *parser;
    ahead.at += 1 + strspn(ahead.at + 1, "0123456789.");
    return parser_looks_at(&ahead, "to") || parser_looks_at(&ahead, ":") || parser_looks_at_number(&ahead);
}

static bool take_value(Parser *parser, const Column *column, double *number) {
    parser_skip_blanks(parser);
    const char *after = parser->at + strspn(parser->at, "0123456789");
    if (column && strcmp(column->name, "resid") == 0 && after > parser->at && is_letter(*after) &&
        !is_name_char(after[1])) {
        return parser_refuse(parser, "an insertion code is tested apart, as in resid 52 and insertion A", "");
    }
    if (!parser_take_number(parser, number)) {
        return false;
    }
    if (column && column->type == COLUMN_F32) { /* which holds only the nearest float to 0.1 */
        *number = (double)(float)*number;
    }
    return true;
}

/* `1-5` and `1 - 5` are ranges, and `1 -5` is two values. */
static bool take_range(Parser *parser, const Column *column, Range *range) {
    parser_skip_blanks(parser);
    const char *start = parser->at;
    if (!take_value(parser, column, &range->low)) {
        return false;
    }
    range->high = range->low;
    bool has_dash = *parser->at == '-' || !looks_at_negative(parser);
    if ((parser_takes(parser, "to") || parser_takes(parser, ":") ||
         (has_dash && parser_takes(parser, "-"))) &&
        !take_value(parser, column, &range->high)) {
        return false;
    }
    if (range->high < range->low) {
        parser->at = start;
        return parser_refuse(parser, "this range ends before it begins", "");
    }
    return true;
}

bool parse_bare_numbers(Parser *parser, const Column *column) {
    if (!begins_numbers(parser)) {
        return true;
    }
    Step *step = parser_emit(parser, (Step){.kind = STEP_AMONG});
    size_t capacity = 0;
    do {
        Range range = {0};
        if (!step || !take_range(parser, column, &range) || !add_range(parser, step, &capacity, range)) {
            return false;
        }
    } while (parser_takes(parser, "+") || (!parser->is_in_call && parser_takes(parser, ",")) ||
             parser_looks_at_number(parser) || looks_at_negative(parser));
    sort_ranges(step);
    return true;
}

/* ---- Labels ---- */

static int by_letters(const void *a, const void *b) {
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

/* Letter case is ignored only for a word that no label matches exactly. */
static bool mark_labels(Step *step, const Labels *words, orbray_error *error) {
    const Column *column = step->column;
    if (words->count == 0) {
        return true;
    }
    const char **loose = array_new(words->count, sizeof *loose, error);
    if (!loose) {
        return false;
    }
    memcpy(loose, words->names, words->count * sizeof *loose);
    for (size_t i = 0; i < column->label_count; i++) {
        uint32_t word;
        if (labels_find(words, column->labels[i], &word)) {
            step->labels[i] = true;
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
    parser_skip_blanks(parser);
    return parser_take_word(parser, strcspn(parser->at, " \t\r\n,()[]&|"), &word) &&
           labels_intern(words, word, &unused, parser->error);
}

static bool parse_labels_in_brackets(Parser *parser, Labels *words) {
    const char *closer = take_opener(parser);
    bool ok = closer && take_label(parser, words);
    while (ok && parser_takes(parser, ",")) {
        ok = take_label(parser, words);
    }
    return ok && take_closer(parser, closer);
}

/* A bare list of labels that is being read. */
typedef struct LabelList {
    Step *step;
    Labels *words; /* those of its values that are no patterns */
    Labels known;  /* the column's labels */
} LabelList;

static bool is_known(const LabelList *list, const char *word) {
    uint32_t unused;
    return labels_find(&list->known, word, &unused);
}

/* As for a plain word, letter case is ignored only if nothing matches otherwise. */
static bool mark_pattern(Parser *parser, Step *step, const char *pattern) {
    if (++parser->patterns > MAX_PATTERNS) {
        return parser_refuse(parser, "more than 256 values have wildcards", "");
    }
    bool found = false;
    for (int pass = 0; !found && pass < 2; pass++) {
        for (size_t i = 0; i < step->column->label_count; i++) {
            if (fnmatch(pattern, step->column->labels[i], pass ? FNM_CASEFOLD : 0) == 0) {
                step->labels[i] = found = true;
            }
        }
    }
    return true;
}

/* The label of the column `ss` for a word of PyMOL, VMD or DSSP, or NULL. */
static const char *secondary_label(Span word) {
    return span_among(word, "helix H")            ? "helix"
           : span_among(word, "strand sheet S E") ? "strand"
           : span_among(word, "coil loop L C")    ? "coil"
                                                  : NULL;
}

/* Adds a value that is not a label as it stands. Where other programs would read it differently, selecting
 * nothing would hide the mistake, so it is refused. */
static bool add_other_value(Parser *parser, LabelList *list, const char *value) {
    const char *column = list->step->column->name;
    uint64_t number;
    uint32_t unused;
    if (*parser->at == '"' && strpbrk(value, ".|^$\\")) {
        return parser_refuse(
            parser, "regular expressions are not read; use the wildcards * and ?, as in name C*", "");
    }
    if (strpbrk(value, "*?[")) {
        return mark_pattern(parser, list->step, value);
    }
    if (strcmp(value, "to") == 0) {
        return parser_refuse(parser, "this column holds words, which have no ranges", "");
    }
    Span rest = span_of(value);
    if (strcmp(column, "residue") == 0 &&
        span_count(span_until(&rest, strchr(value, ':') ? ':' : '-'), &number)) {
        return parser_refuse(parser, "no residue has this name; for a residue's number, write resid", "");
    }
    if (strcmp(column, "ss") == 0 && is_known(list, "helix") && !(value = secondary_label(span_of(value)))) {
        return parser_refuse(parser, "ss is helix, strand or coil", "");
    }
    return labels_intern(list->words, span_of(value), &unused, parser->error);
}

static void copy_value(char value[LONGEST_VALUE + 1], Span word) {
    snprintf(value, LONGEST_VALUE + 1, "%.*s", (int)span_length(word), word.begin);
}

/* The length of the value without quotes that comes next, or 0 if the list ends here. PyMOL joins values
 * with +, but NA+ is one. */
static size_t bare_length(Parser *parser, const LabelList *list, bool is_first) {
    char value[LONGEST_VALUE + 1];
    const char *at = parser->at;
    size_t length = 0;
    while (length <= LONGEST_VALUE && !strchr(" \t\r\n,()&|<>=!", at[length])) {
        length++;
    }
    copy_value(value, (Span){at, at + length});
    if (span_among(span_of(value), "and or not within pbwithin exwithin around expand")) {
        return is_first && is_known(list, value) ? length : 0;
    }
    if (is_known(list, value)) {
        return length;
    }
    for (size_t i = 1; i + 1 < length; i++) {
        if (at[i] == '+' && at[i + 1] != '+') {
            return i;
        }
    }
    return is_first || !word_begins_test(parser->particles, value) ? length : 0;
}

static bool take_bare_value(Parser *parser, LabelList *list, size_t length) {
    Parser at_start = *parser;
    Span word;
    char value[LONGEST_VALUE + 1];
    uint32_t unused;
    if (!parser_take_word(parser, length, &word)) {
        return false;
    }
    if (span_length(word) > LONGEST_VALUE) {
        return parser_refuse(&at_start, "a value this long needs == before it", "");
    }
    copy_value(value, word);
    bool ok = is_known(list, value) ? labels_intern(list->words, word, &unused, parser->error)
                                    : add_other_value(&at_start, list, value);
    parser->patterns = at_start.patterns;
    return ok;
}

static bool parse_bare_labels(Parser *parser, Step *step, Labels *words) {
    LabelList list = {.step = step, .words = words};
    bool ok = true;
    for (size_t i = 0; ok && i < step->column->label_count; i++) {
        uint32_t unused;
        ok = labels_intern(&list.known, span_of(step->column->labels[i]), &unused, parser->error);
    }
    parser_skip_blanks(parser);
    size_t length = bare_length(parser, &list, true);
    ok = ok &&
         (length > 0 ||
          parser_refuse(parser,
                        "the column before this holds words, so a word, ==, != or 'in' must follow it", ""));
    for (bool more = true; ok && more;) {
        ok = take_bare_value(parser, &list, length);
        bool is_joined = parser_takes(parser, "+") || (!parser->is_in_call && parser_takes(parser, ","));
        parser_skip_blanks(parser);
        length = bare_length(parser, &list, is_joined);
        more = is_joined || length > 0;
    }
    labels_free(&list.known);
    return ok;
}

/* In capitals and without a bracket after it, the word is a value: `element In` is indium. */
static bool takes_in(Parser *parser) {
    Parser ahead = *parser;
    bool is_operator = parser_takes(&ahead, "in") &&
                       (ahead.at[-2] == 'i' || parser_looks_at(&ahead, "(") || parser_looks_at(&ahead, "["));
    return is_operator && parser_takes(parser, "in");
}

bool parse_label_test(Parser *parser, const Column *column) {
    bool negated = parser_takes(parser, "not");
    Step *step = parser_emit_label_test(parser, column);
    Labels words = {0};
    bool ok = step != NULL;
    if (ok && takes_in(parser)) {
        ok = parse_labels_in_brackets(parser, &words);
    } else if (ok && negated) {
        ok = parser_refuse(parser, "'in' must follow this 'not'", "");
    } else if (ok && ((negated = parser_takes(parser, "!=")) || parser_takes(parser, "==") ||
                      parser_takes(parser, "="))) {
        ok = take_label(parser, &words);
    } else if (ok) {
        ok = parse_bare_labels(parser, step, &words);
    }
    ok = ok && mark_labels(step, &words, parser->error);
    labels_free(&words);
    return ok && (!negated || parser_emit_not(parser));
}
