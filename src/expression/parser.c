#include "expression/parser.h"

#include <strings.h>

#include "base/memory.h"
#include "base/number.h"

enum { SHOWN_AROUND = 50 };

bool parser_refuse(const Parser *parser, const char *what, const char *more) {
    int before = (int)(parser->at - parser->formula.text);
    int shown = before < SHOWN_AROUND ? before : SHOWN_AROUND;
    return fail_at(parser->error, parser->formula.place, "%s: %s\n    %.*s\n    %*s^%s%s",
                   parser->formula.key, what, shown + SHOWN_AROUND, parser->at - shown, shown, "",
                   *more ? "\n" : "", more);
}

void parser_skip_blanks(Parser *parser) {
    parser->at += strspn(parser->at, " \t\r\n");
}

bool parser_looks_at(Parser *parser, const char *word) {
    size_t length = strlen(word);
    parser_skip_blanks(parser);
    return strncasecmp(parser->at, word, length) == 0 &&
           !(is_name_char(word[0]) && is_name_char(parser->at[length]));
}

bool parser_takes(Parser *parser, const char *word) {
    bool found = parser_looks_at(parser, word);
    parser->at += found ? strlen(word) : 0;
    return found;
}

bool parser_looks_at_number(Parser *parser) {
    parser_skip_blanks(parser);
    return is_digit(*parser->at) || *parser->at == '.';
}

bool parser_take_word(Parser *parser, size_t bare, Span *word) {
    bool quoted = *parser->at && strchr("'\"`", *parser->at);
    size_t length = quoted ? strcspn(parser->at + 1, (char[]){*parser->at, 0}) : bare;
    *word = (Span){parser->at + quoted, parser->at + quoted + length};
    if (quoted ? !*word->end : length == 0) {
        return parser_refuse(parser, quoted ? "this quote is not closed" : "a value is missing", "");
    }
    parser->at = word->end + quoted;
    return true;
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

bool parser_take_name(Parser *parser, Span *name) {
    parser_skip_blanks(parser);
    return parser_take_word(parser, name_length(parser->at), name);
}

bool parser_take_number(Parser *parser, double *number) {
    parser_skip_blanks(parser);
    const char *end = parser->at + (*parser->at == '-');
    end += strspn(end, "0123456789.");
    if (*end == 'e' || *end == 'E') {
        end += 1 + (end[1] == '-' || end[1] == '+');
        end += strspn(end, "0123456789");
    }
    if (is_name_char(*end) || !number_parse(parser->at, end, number)) {
        return parser_refuse(parser, "this is not a number", "");
    }
    parser->at = end;
    return true;
}

Step *parser_emit(Parser *parser, Step step) {
    Program *program = parser->program;
    if (!array_reserve(&program->steps, &program->capacity, program->count + 1, sizeof step, parser->error)) {
        return NULL;
    }
    parser->steps++;
    program->steps[program->count] = step;
    return &program->steps[program->count++];
}

bool parser_emit_operator(Parser *parser, const Operator *done) {
    return parser_emit(
        parser,
        (Step){.kind = done->unary ? STEP_UNARY : STEP_BINARY, .unary = done->unary, .binary = done->binary});
}

Step *parser_emit_label_test(Parser *parser, const Column *column) {
    Step *step = parser_emit(parser, (Step){.kind = STEP_HAS_LABEL, .column = column});
    return step && (step->labels = array_zeroed(column->label_count, sizeof(bool), parser->error)) ? step
                                                                                                   : NULL;
}
