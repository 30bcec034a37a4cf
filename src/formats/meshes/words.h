/* Numbers among the blank-separated words of a line in a stream's window, whose padding they rely on. */
#ifndef ORBRAY_FORMATS_MESHES_WORDS_H
#define ORBRAY_FORMATS_MESHES_WORDS_H

#include <math.h>

#include "base/number.h"
#include "base/number_scan.h"

/* Takes the blanks off the front of `line`. False if nothing else is left. */
static inline bool skip_blanks(Span *line) {
    while (line->begin < line->end && is_blank(*line->begin)) {
        line->begin++;
    }
    return line->begin < line->end;
}

/* Takes the next word if it is a number. A comma in it is a decimal mark, as programs write in some locales.
 */
static inline bool take_number(Span *line, double *value) {
    if (!skip_blanks(line)) {
        return false;
    }
    const char *end = number_scan(line->begin, '.', value);
    if (end && (end == line->end || (end < line->end && is_blank(*end)))) {
        line->begin = end;
        return true;
    }
    Span rest = *line, word;
    span_word(&rest, &word);
    bool ok = number_parse_data(word.begin, word.end, '.', value) ||
              number_parse_data(word.begin, word.end, ',', value);
    line->begin = ok ? rest.begin : line->begin;
    return ok;
}

/* The next word in quotes, for a message. */
static inline Quote quote_next(Span line) {
    Span word;
    return span_word(&line, &word) ? span_quote(word) : (Quote){"the end of the line"};
}

#endif
