#include "formats/points/points_totals.h"

#define TOTAL_WORDS "total totals subtotal sum mean average avg median minimum maximum stdev stddev"
/* These are names too, so they count only below one of the others. */
#define WEAK_WORDS "min max std sd count"

static bool is_edge(char c) {
    return is_blank(c) || c == ',' || c == ';' || c == '"' || c == ':';
}

static Span without_edges(Span text) {
    while (text.begin < text.end && is_edge(*text.begin)) {
        text.begin++;
    }
    while (text.end > text.begin && is_edge(text.end[-1])) {
        text.end--;
    }
    return text;
}

static bool is_wording(char c) {
    return is_letter(c) || c == ' ';
}

static bool is_among(Span label, const char *words) {
    label = span_trim(label);
    label.begin += span_starts(label, "grand ") ? strlen("grand ") : 0;
    return label.begin < label.end && span_among(label, words);
}

/* Whether the row's first or last cell is one of `words`. Asked of every row, so it looks at no more. */
static bool is_labelled(Span row, const char *words) {
    row = without_edges(row);
    const char *at = row.begin;
    while (at < row.end && is_wording(*at)) {
        at++;
    }
    if (at > row.begin && (at == row.end || is_edge(*at) || at[-1] == ' ') &&
        is_among((Span){row.begin, at}, words)) {
        return true;
    }
    for (at = row.end; at > row.begin && is_wording(at[-1]);) {
        at--;
    }
    return at > row.begin && at < row.end && (is_edge(at[-1]) || *at == ' ') &&
           is_among((Span){at, row.end}, words);
}

static bool is_total(Span row) {
    return is_labelled(row, TOTAL_WORDS);
}

/* A label in an inner cell shows only once the rows are parsed. */
static bool check_last_row(const Reader *reader, orbray_error *error) {
    const Table *table = &reader->table;
    for (size_t i = 0; i < table->field_count; i++) {
        const Field *field = &table->fields[i];
        if (field->type != FIELD_LABEL || table->rows < 2) {
            continue;
        }
        const uint32_t *values = field->values;
        size_t first = 0, last = table->rows - 1;
        while (values[first] != values[last]) {
            first++;
        }
        Span label = without_edges(span_of(field->labels.names[values[last]]));
        if (first == last && is_among(label, TOTAL_WORDS)) {
            return fail_at(error, stream_place(&reader->stream),
                           "the last row, %s, looks like a total; delete it, or rename it if it is a point",
                           span_quote(label).chars);
        }
    }
    return true;
}

bool totals_read_rows(Reader *reader, const Layout *layout, orbray_error *error) {
    Dialect dialect = layout->dialect;
    Span row;
    if (!rows_peek(reader, &dialect, &row, error)) {
        return false;
    }
    /* A first row has nothing to sum up, so there such words are labels like any other. */
    dialect.starts_frame = row.begin && is_total(row) ? NULL : is_total;
    if (!rows_read(reader, &dialect, ROWS_TO_END, error) || !rows_peek(reader, &dialect, &row, error)) {
        return false;
    }
    if (!row.begin) {
        return check_last_row(reader, error);
    }
    const Place place = stream_next_place(&reader->stream);
    const Quote first = span_quote(row);
    while (row.begin && is_labelled(row, TOTAL_WORDS " " WEAK_WORDS)) {
        if (!stream_line(&reader->stream, &row, error) || !rows_peek(reader, &dialect, &row, error)) {
            return false;
        }
    }
    if (row.begin) {
        return fail_at(
            error, place,
            "%s looks like a total, but more rows follow; delete it, or rename it if it is a point",
            first.chars);
    }
    notify_at(reader->notices, place, "the rows from %s on sum up the others, and are left out", first.chars);
    return true;
}
