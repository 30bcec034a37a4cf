#include "base/lines.h"

#include <stdio.h>

#include "base/text.h"

bool span_word(Span *text, Span *word) {
    const char *at = text->begin;
    while (at < text->end && is_blank(*at)) {
        at++;
    }
    word->begin = at;
    while (at < text->end && !is_blank(*at)) {
        at++;
    }
    word->end = text->begin = at;
    return word->begin < word->end;
}

Span span_until(Span *text, char separator) {
    const char *found = memchr(text->begin, separator, span_length(*text));
    Span piece = {text->begin, found ? found : text->end};
    text->begin = found ? found + 1 : text->end;
    return piece;
}

Span span_trim(Span span) {
    while (span.begin < span.end && is_blank(span.begin[0])) {
        span.begin++;
    }
    while (span.begin < span.end && is_blank(span.end[-1])) {
        span.end--;
    }
    return span;
}

Span span_columns(Span line, size_t first, size_t last) {
    size_t length = span_length(line);
    return span_trim((Span){first <= length ? line.begin + first - 1 : line.end,
                            last <= length ? line.begin + last : line.end});
}

static bool starts_with(Span span, Span prefix) {
    for (; prefix.begin < prefix.end; prefix.begin++, span.begin++) {
        if (span.begin == span.end || to_upper(*span.begin) != to_upper(*prefix.begin)) {
            return false;
        }
    }
    return true;
}

bool span_starts(Span span, const char *prefix) {
    return starts_with(span, span_of(prefix));
}

bool span_is(Span span, const char *word) {
    return span_length(span) == strlen(word) && span_starts(span, word);
}

bool span_among(Span span, const char *words) {
    for (Span rest = span_of(words), word; span_word(&rest, &word);) {
        if (span_length(word) == span_length(span) && starts_with(span, word)) {
            return true;
        }
    }
    return false;
}

bool span_count(Span span, uint64_t *count) {
    *count = 0;
    for (const char *at = span.begin; at < span.end; at++) {
        if (!is_digit(*at) || at - span.begin == 18) {
            return false;
        }
        *count = *count * 10 + (uint64_t)(*at - '0');
    }
    return span.begin < span.end;
}

Quote span_quote(Span span) {
    char start[41] = "";
    size_t length = 0;
    for (; length < span_length(span) && length + 1 < sizeof start; length++) {
        start[length] = (char)(span.begin[length] ? span.begin[length] : '?');
    }
    Text text = {0};
    Quote quote;
    text_append_quoted(&text, start);
    snprintf(quote.chars, sizeof quote.chars, "%s%s", text_chars(&text),
             length < span_length(span) ? "..." : "");
    text_free(&text);
    return quote;
}
