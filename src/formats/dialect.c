/* A comma can separate values or mark decimals. It marks decimals only where something else separates
 * the values, every comma stands between two digits, and no point does. Whatever is chosen holds for the
 * whole frame, so a row written the other way is refused and never misread. */
#include "formats/dialect.h"

#include "base/number.h"

enum { SAMPLE_ROWS = 64 };

typedef struct Signs {
    bool semicolon;
    bool inner_comma; /* between two digits */
    bool other_comma;
    bool point;
} Signs;

static void gather_signs(Signs *signs, Span row, char comment) {
    for (const char *at = row.begin; at < row.end && *at != comment; at++) {
        bool inner = at > row.begin && at + 1 < row.end && is_digit(at[-1]) && is_digit(at[1]);
        signs->semicolon |= *at == ';';
        signs->inner_comma |= *at == ',' && inner;
        signs->other_comma |= *at == ',' && !inner;
        signs->point |= *at == '.' && inner;
    }
}

void dialect_detect(Dialect *dialect, Span text, uint64_t rows) {
    Signs signs = {0};
    size_t words = 0;
    dialect->separator = ' ';
    Span line;
    for (uint64_t seen = 0; seen < rows && seen < SAMPLE_ROWS && span_line(&text, &line);) {
        if (dialect_is_row(dialect, line)) {
            gather_signs(&signs, line, dialect->comment);
            words = seen++ ? words : dialect_count(dialect, line);
        }
    }
    if (signs.semicolon) {
        dialect->separator = ';';
    } else if (words < 3 ? signs.inner_comma || signs.other_comma : signs.other_comma) {
        dialect->separator = ',';
    }
    dialect->point = dialect->separator != ',' && signs.inner_comma && !signs.point ? ',' : '.';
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

bool dialect_is_number(const Dialect *dialect, Span value) {
    double number;
    return number_parse_data(value.begin, value.end, dialect->point, &number);
}
