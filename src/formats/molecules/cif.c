/* Between calls, `rest` is empty or starts at a token, so the kind of the next one shows without taking it.
 * Values are copied, because a row can span lines and the stream's window moves. */
#include "formats/molecules/cif.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "formats/parsing/rows.h"

enum {
    ROW_LOOKAHEAD = 1 << 14, /* bytes: far more than an atom's row takes */
    LONGEST_TEXT_FIELD = 1 << 24
};

static const Dialect commented = {.separator = ' ', .comment = '#'};

static bool add_chars(CifStrings *strings, Span text, char ending, orbray_error *error) {
    size_t length = strings->length + span_length(text) + 1;
    if (length > strings->capacity && !array_reserve(&strings->chars, &strings->capacity, length, 1, error)) {
        return false;
    }
    memcpy(strings->chars + strings->length, text.begin, span_length(text));
    strings->chars[length - 1] = ending;
    strings->length = length;
    return true;
}

static bool add_string(CifStrings *strings, Span text, orbray_error *error) {
    if (!add_chars(strings, text, '\0', error)) {
        return false;
    }
    strings->starts[++strings->count] = strings->length;
    return true;
}

static Place place_of(const Cif *cif) {
    return stream_place(&cif->reader->stream);
}

/* Goes on at `at`, past blanks and any comment. */
static void resume(Cif *cif, const char *at) {
    while (at < cif->rest.end && is_blank(*at)) {
        at++;
    }
    cif->rest.begin = at < cif->rest.end && *at == '#' ? cif->rest.end : at;
}

/* Finds the next token, without taking it. */
static bool peek(Cif *cif, CifKind *kind, orbray_error *error) {
    Stream *stream = &cif->reader->stream;
    if (cif_ends_line(cif)) {
        if (!rows_next(cif->reader, &commented, &cif->rest, error)) {
            return false;
        }
        if (!cif->rest.begin) {
            *kind = CIF_END;
            return true;
        }
        cif->line_start = cif->rest.begin;
        cif->open_line = stream_line_is_open(stream, cif->rest);
        resume(cif, cif->rest.begin);
    }
    bool reserved = span_length(cif->rest) >= 5 && cif->rest.begin[4] == '_';
    *kind = *cif->rest.begin == '_'                       ? CIF_TAG
            : reserved && span_starts(cif->rest, "loop_") ? CIF_LOOP
            : reserved && span_starts(cif->rest, "data_") ? CIF_BLOCK
                                                          : CIF_VALUE;
    return true;
}

static Span take_word(Cif *cif) {
    Span word;
    span_word(&cif->rest, &word);
    resume(cif, word.end);
    return word;
}

/* The lines up to the next that starts with a semicolon, joined by blanks. */
static bool take_text_field(Cif *cif, orbray_error *error) {
    Stream *stream = &cif->reader->stream;
    int64_t first = stream->line;
    Span line = {cif->rest.begin + 1, cif->rest.end};
    cif->rest = (Span){0};
    do {
        if (cif->values.length - cif->values.starts[cif->values.count] + span_length(line) >
            LONGEST_TEXT_FIELD) {
            return fail_at(error, place_of(cif),
                           "the text field that starts on line %lld is longer than the limit of %d MiB",
                           (long long)first, LONGEST_TEXT_FIELD >> 20);
        }
        if (!add_chars(&cif->values, line, ' ', error) || !stream_line(stream, &line, error)) {
            return false;
        }
        if (!line.begin) {
            return fail_truncated(cif->reader, error, "the text field that starts on line %lld has no end",
                                  (long long)first);
        }
    } while (!span_starts(line, ";"));
    cif->rest = line;
    resume(cif, line.begin + 1);
    cif->values.length--;
    return add_string(&cif->values, span_of(""), error);
}

static bool take_value(Cif *cif, orbray_error *error) {
    Span rest = cif->rest;
    char first = *rest.begin;
    if (first == ';' && rest.begin == cif->line_start) {
        return take_text_field(cif, error);
    }
    if (first != '"' && first != '\'') {
        Span word = take_word(cif);
        bool missing = span_length(word) == 1 && (first == '.' || first == '?');
        return add_string(&cif->values, missing ? span_of("") : word, error);
    }
    /* A quote closes only before a blank, so 'O5'' is O5'. */
    for (const char *at = rest.begin + 1; at < rest.end; at++) {
        if (*at == first && (at + 1 == rest.end || is_blank(at[1]))) {
            resume(cif, at + 1);
            return add_string(&cif->values, (Span){rest.begin + 1, at}, error);
        }
    }
    return cif->open_line ? fail_truncated(cif->reader, error, "the file ends inside a quoted value")
                          : fail_at(error, place_of(cif), "the quote in %s is not closed on its line",
                                    span_quote(rest).chars);
}

/* Takes the next tag, unless it is of another category and outside a loop. */
static bool take_tag(Cif *cif, bool *taken, orbray_error *error) {
    Span rest = cif->rest, item;
    span_word(&rest, &item);
    item.begin += span_length(item) > 1;
    Span category = cif->has_whole_tags ? item : span_until(&item, '.');
    if (cif->items.count == 0) {
        snprintf(cif->category, sizeof cif->category, "%.*s", (int)span_length(category), category.begin);
    }
    *taken = cif->items.count == 0 || cif->looped || span_is(category, cif->category);
    if (!*taken) {
        return true;
    }
    if (cif->items.count == MAX_FIELDS) {
        return fail_at(error, place_of(cif), "there are more columns than the limit of %d", MAX_FIELDS);
    }
    take_word(cif);
    if (!add_string(&cif->items, item, error)) {
        return false;
    }
    char *dot = strchr(cif->items.chars + cif->items.starts[cif->items.count - 1], '.');
    if (dot && cif->has_whole_tags) {
        *dot = '_';
    }
    return true;
}

bool cif_is_core(Span head) {
    bool in_block = false, has_fractions = false;
    for (Span line; span_line(&head, &line);) {
        line = span_trim(line);
        in_block = in_block || span_starts(line, "data_");
        if (span_starts(line, "_atom_site.Cartn_x")) {
            return false;
        }
        has_fractions = has_fractions || span_starts(line, "_atom_site.fract_x") ||
                        span_starts(line, "_cell_length_a") || span_starts(line, "_atom_site_fract_x") ||
                        span_starts(line, "_atom_site_Cartn_x");
    }
    return in_block && has_fractions;
}

static bool fail_short(Cif *cif, CifKind kind, orbray_error *error) {
    Quote item = span_quote(cif_string(&cif->items, cif->values.count));
    return kind == CIF_END
               ? fail_truncated(cif->reader, error, "the file ends before a value of %s", item.chars)
               : fail_at(error, place_of(cif), "the last row before this line has no value for %s",
                         item.chars);
}

static bool read_tags(Cif *cif, orbray_error *error) {
    for (CifKind kind; peek(cif, &kind, error);) {
        bool taken = false;
        if (kind == CIF_TAG && !take_tag(cif, &taken, error)) {
            return false;
        }
        if (!taken) {
            return kind == CIF_END && cif->looped
                       ? fail_truncated(cif->reader, error, "the file ends before a loop's values")
                       : cif->items.count > 0 || fail_at(error, place_of(cif), "loop_ has no tags");
        }
        if (!cif->looped && !(peek(cif, &kind, error) &&
                              (kind == CIF_VALUE ? take_value(cif, error) : fail_short(cif, kind, error)))) {
            return false;
        }
        if (!cif->looped && cif->has_whole_tags) {
            return true;
        }
    }
    return false;
}

bool cif_skip_values(Cif *cif, orbray_error *error) {
    for (CifKind kind; peek(cif, &kind, error);) {
        cif->values.count = cif->values.length = 0;
        if (kind != CIF_VALUE || !take_value(cif, error)) {
            return kind != CIF_VALUE;
        }
    }
    return false;
}

bool cif_next_category(Cif *cif, orbray_error *error) {
    for (bool found = true; found;) {
        if (!cif_next_row(cif, &found, error)) {
            return false;
        }
    }
    cif->items.count = cif->items.length = cif->values.count = cif->values.length = 0;
    cif->category[0] = '\0';
    cif->looped = false;
    for (CifKind kind; peek(cif, &kind, error);) {
        if (kind == CIF_END) {
            return true;
        }
        if (kind == CIF_VALUE) {
            return fail_at(error, place_of(cif),
                           "%s belongs to no tag; quote a value that has blanks, and start a comment with #",
                           span_quote(cif->rest).chars);
        }
        if (kind != CIF_TAG) {
            take_word(cif);
        }
        if (kind != CIF_BLOCK) {
            cif->looped = kind == CIF_LOOP;
            cif->row_waits = !cif->looped;
            return read_tags(cif, error);
        }
        cif->blocks++;
    }
    return false;
}

bool cif_next_row(Cif *cif, bool *found, orbray_error *error) {
    *found = cif->row_waits;
    cif->row_waits = false;
    if (!cif->looped) {
        return true;
    }
    cif->values.count = cif->values.length = 0;
    while (cif->values.count < cif->items.count) {
        CifKind kind;
        if (!peek(cif, &kind, error)) {
            return false;
        }
        if (kind != CIF_VALUE) {
            return cif->values.count == 0 || fail_short(cif, kind, error);
        }
        if (!take_value(cif, error)) {
            return false;
        }
    }
    *found = true;
    return true;
}

int cif_find(const Cif *cif, const char *item) {
    for (size_t i = 0; i < cif->items.count; i++) {
        if (span_is(cif_string(&cif->items, i), item)) {
            return (int)i;
        }
    }
    return CIF_ABSENT;
}

Span cif_bare_number(Span text) {
    Span rest = text;
    Span number = text.begin < text.end && text.end[-1] == ')' ? span_until(&rest, '(') : text;
    return number.begin < number.end ? number : text;
}

bool cif_number(const Cif *cif, const char *item, double *value, orbray_error *error) {
    Span text = cif_bare_number(cif_value(cif, cif_find(cif, item)));
    return (number_parse(text.begin, text.end, value) && isfinite(*value)) ||
           fail_at(error, place_of(cif), "_%s%s%s holds %s, but must be a finite number",
                   cif->has_whole_tags ? "" : cif->category, cif->has_whole_tags ? "" : ".", item,
                   span_quote(text).chars);
}

bool cif_mark(Cif *cif, Mark *mark, orbray_error *error) {
    Stream *stream = &cif->reader->stream;
    *mark = stream_mark(stream);
    if (cif_ends_line(cif)) {
        return stream_fill(stream, ROW_LOOKAHEAD, error);
    }
    mark->offset -= (uint64_t)(stream->window.begin - cif->rest.begin);
    mark->line--;
    return true;
}

bool cif_seek(Cif *cif, Mark mark, orbray_error *error) {
    cif->rest = (Span){0};
    return stream_seek(&cif->reader->stream, mark, error);
}

void cif_free(Cif *cif) {
    free(cif->items.chars);
    free(cif->values.chars);
}
