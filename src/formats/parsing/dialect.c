/* A comma can separate values or mark decimals. It marks decimals only where something else separates
 * the values, or quotes surround them, and no number has a point. Whatever is chosen holds for the whole
 * frame, so a row written the other way is refused and never misread. */
#include "formats/parsing/dialect.h"

#include "base/number.h"

enum { SAMPLE_ROWS = 64 };

bool dialect_next_row(const Dialect *dialect, Span *text, Span *row) {
    while (span_line(text, row)) {
        if (dialect_is_row(dialect, *row)) {
            return true;
        }
    }
    return false;
}

Span dialect_sample(Span text, size_t size) {
    if (span_length(text) >= size) {
        text.end = text.begin + size;
        while (text.end > text.begin && text.end[-1] != '\n' && text.end[-1] != '\r') {
            text.end--;
        }
    }
    return text;
}

static bool holds(Span text, char c) {
    return memchr(text.begin, c, span_length(text));
}

static bool has_mark(Span value, char mark) {
    double number;
    return holds(value, mark) && number_parse_data(value.begin, value.end, mark, &number);
}

/* What separates the values of one row. Quoted text has no say. */
static char separator_of(const Dialect *spaced, Span row) {
    bool quoted = false;
    bool comma = false;
    for (const char *at = row.begin; at < row.end && (quoted || *at != spaced->comment); at++) {
        quoted ^= *at == '"';
        comma |= !quoted && *at == ',';
        if (!quoted && *at == ';') {
            return ';';
        }
    }
    size_t words = 0;
    for (Span word; comma && dialect_value(spaced, &row, &word); words++) {
        if (holds(word, ',') && !(has_mark(word, ',') && is_digit(word.end[-1]) && *word.begin != ',')) {
            return ',';
        }
    }
    return words == 1 ? ',' : ' ';
}

/* As in 1,234, but not in 0,234 or 1,23. */
static bool could_group_thousands(Span value) {
    value.begin += *value.begin == '-';
    return *value.begin != '0' && span_length(value) > 4 && span_length(value) < 8 && value.end[-4] == ',';
}

void dialect_detect_point(Dialect *dialect, Span text, uint64_t rows) {
    bool comma = false;
    dialect->point = '.';
    Span row, value;
    for (uint64_t seen = 0; seen < rows && !(comma && seen >= SAMPLE_ROWS); seen++) {
        if (!dialect_next_row(dialect, &text, &row)) {
            break;
        }
        while (dialect_value(dialect, &row, &value)) {
            if (has_mark(value, '.')) {
                return;
            }
            comma |= has_mark(value, ',') && !(dialect->separator == ',' && could_group_thousands(value));
        }
    }
    dialect->point = comma ? ',' : '.';
}

/* The rows vote, so that a fault is reported in the row that differs from the others. */
void dialect_detect(Dialect *dialect, Span text, uint64_t rows) {
    size_t seen = 0, semicolons = 0, commas = 0;
    dialect->separator = ' ';
    Span rest = text;
    for (Span row; seen < rows && seen < SAMPLE_ROWS && dialect_next_row(dialect, &rest, &row); seen++) {
        char separator = separator_of(dialect, row);
        semicolons += separator == ';';
        commas += separator == ',';
    }
    if (2 * (semicolons + commas) > seen) {
        dialect->separator = semicolons > commas ? ';' : ',';
    }
    dialect_detect_point(dialect, text, rows);
}

/* The closing quote of the value that opens at `at`, or NULL. Two quotes together stand for one. */
static const char *closing_quote(const char *at, const char *end) {
    for (at++; at < end; at++) {
        if (*at == '"' && (at + 1 == end || *++at != '"')) {
            return *at == '"' ? at : at - 1;
        }
    }
    return NULL;
}

bool dialect_value(const Dialect *dialect, Span *row, Span *value) {
    const char separator = dialect->separator;
    const char *at = row->begin;
    while (at < row->end && is_blank(*at) && (*at != separator || separator == ' ')) {
        at++;
    }
    if (at == row->end || (dialect->comment && *at == dialect->comment)) {
        return false;
    }
    const char *begin = at;
    const char *quote = *at == '"' ? closing_quote(at, row->end) : NULL;
    at = quote ? quote : at;
    while (at < row->end && *at != separator && (separator != ' ' || *at != '\t')) {
        at++;
    }
    *value = span_trim((Span){begin, at});
    if (quote && quote + 1 == value->end) {
        *value = span_trim((Span){begin + 1, quote});
    }
    row->begin = at + (at < row->end);
    return true;
}

size_t dialect_count(const Dialect *dialect, Span row) {
    size_t count = 0;
    Span value;
    for (size_t seen = 1; dialect_value(dialect, &row, &value); seen++) {
        count = value.begin < value.end ? seen : count;
    }
    return count;
}

size_t dialect_cells(const Dialect *dialect, Span row) {
    const char *end = row.end;
    while (end > row.begin && end[-1] == ' ') {
        end--;
    }
    size_t count = end > row.begin && end[-1] == dialect->separator;
    for (Span value; dialect_value(dialect, &row, &value);) {
        count++;
    }
    return count;
}

bool dialect_is_number(const Dialect *dialect, Span value) {
    double number;
    return number_parse_data(value.begin, value.end, dialect->point, &number);
}
