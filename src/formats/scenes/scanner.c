#include "formats/scenes/scanner.h"

#include <float.h>
#include <stdarg.h>
#include <stdio.h>

#include "formats/meshes/words.h"

bool scan_has_more(Scanner *scanner) {
    while (!scanner->failed && (!skip_blanks(&scanner->line) || *scanner->line.begin == '#')) {
        if (!scan_check(scanner, stream_line(scanner->stream, &scanner->line, scanner->error)) ||
            !scanner->line.begin) {
            scanner->line = span_of("");
            return false;
        }
    }
    return !scanner->failed;
}

void scan_refuse(Scanner *scanner, const char *format, ...) {
    char message[512];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    if (!scanner->failed) {
        error_set_at(scanner->error, stream_place(scanner->stream), "%s", message);
    }
    scanner->failed = true;
}

static void refuse_next(Scanner *scanner, const char *kind, const char *wanted) {
    if (scan_has_more(scanner)) {
        scan_refuse(scanner, "expected %s%s, but found %s", kind, wanted, quote_next(scanner->line).chars);
    } else {
        scan_refuse(scanner, "truncated: expected %s%s, but the file ends", kind, wanted);
    }
}

void scan_notice(Scanner *scanner, const char *message) {
    size_t known = scanner->told.count;
    uint32_t index;
    if (!scanner->failed &&
        scan_check(scanner, labels_intern(&scanner->told, span_of(message), &index, scanner->error)) &&
        index == known) {
        notify_at(scanner->notices, stream_place(scanner->stream), "%s", message);
    }
}

Span scan_word(Scanner *scanner, const char *wanted) {
    Span word = span_of("");
    if (scan_has_more(scanner)) {
        span_word(&scanner->line, &word);
    } else {
        refuse_next(scanner, "", wanted);
    }
    return word;
}

static bool accept_span(Scanner *scanner, Span word) {
    if (!scan_has_more(scanner)) {
        return false;
    }
    const char *at = scanner->line.begin;
    for (; word.begin < word.end; word.begin++, at++) {
        if (at == scanner->line.end || to_upper(*at) != to_upper(*word.begin)) {
            return false;
        }
    }
    bool ends = at == scanner->line.end || is_blank(*at);
    scanner->line.begin = ends ? at : scanner->line.begin;
    return ends;
}

bool scan_accept(Scanner *scanner, const char *word) {
    return accept_span(scanner, span_of(word));
}

void scan_expect(Scanner *scanner, const char *word) {
    if (word && !scan_accept(scanner, word)) {
        refuse_next(scanner, "", word);
    }
}

int scan_choice(Scanner *scanner, const char *words) {
    Span rest = span_of(words);
    Span word;
    for (int place = 0; span_word(&rest, &word); place++) {
        if (accept_span(scanner, word)) {
            return place;
        }
    }
    refuse_next(scanner, "one of ", words);
    return 0;
}

bool scan_has_number(Scanner *scanner) {
    double value;
    return scan_has_more(scanner) && take_number(&(Span){scanner->line.begin, scanner->line.end}, &value);
}

double scan_number(Scanner *scanner, const char *label) {
    double value = 0;
    scan_expect(scanner, label);
    bool has_more = scan_has_more(scanner);
    Span rest = scanner->line;
    if (!has_more || !take_number(&rest, &value) || !(fabs(value) <= (double)FLT_MAX)) {
        refuse_next(scanner, "", "a finite number");
        return 0;
    }
    scanner->line = rest;
    return value;
}

Triple scan_triple(Scanner *scanner, const char *label) {
    Triple value;
    for (int axis = 0; axis < 3; axis++) {
        value.at[axis] = scan_number(scanner, axis ? NULL : label);
    }
    return value;
}

int scan_integer(Scanner *scanner, const char *label, int least, int most) {
    double value = scan_number(scanner, label);
    if (value < least || value > most || value != floor(value)) {
        scan_refuse(scanner, "expected a whole number from %d to %d, but found %.10g", least, most, value);
    }
    return scanner->failed ? 0 : (int)value;
}

Triple scan_direction(Scanner *scanner, const char *label) {
    Triple value = scan_triple(scanner, label);
    if (!(triple_length(value) > 1e-30)) {
        scan_refuse(scanner, "this direction has no length");
    }
    return scanner->failed ? triple(0, 0, 1) : triple_unit(value);
}

bool head_word(Span *text, Span *word) {
    for (Span rest = *text, line; span_line(&rest, &line);) {
        if (span_word(&line, word) && *word->begin != '#') {
            text->begin = line.begin;
            return true;
        }
    }
    return false;
}
