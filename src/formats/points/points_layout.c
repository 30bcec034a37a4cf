/* The separator is known only once the rows are found, so the lines above them are judged by their words,
 * cut at any separator. A line that could be a damaged row is never taken for a title: it becomes the first
 * row, and is refused with its line number. */
#include "formats/points/points_layout.h"

#include "base/number.h"
#include "formats/parsing/column_names.h"
#include "formats/reader.h"

enum {
    MOST_TITLES = 64,     /* above a header that names the centre */
    MOST_BARE_TITLES = 3, /* above anything else; more are the header of another format */
    SAMPLE_BYTES = 1 << 16,
    FEWEST_UNDER_NUMBERS = 4 /* rows of fractions that show 0,1,2 to be a header */
};

/* Lines that other formats put right above rows of numbers. */
#define FOREIGN_WORDS "end_header property OFF COFF NOFF ITEM: Atoms Velocities Direct Cartesian"
/* Words that tell a header from a title. */
#define COLUMN_WORDS "id index type mass radius diameter t vx vy vz lat lon latitude longitude ra dec"
#define CELL_ERRORS "#N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL!"
#define UNIT_WORDS "- m km cm mm um nm ft px s kg g K"

typedef struct Words {
    size_t count, numbers, units;
    Span first;
    bool starts_with_number;
    bool has_column_word;
} Words;

static bool is_break(char c) {
    return is_blank(c) || c == ',' || c == ';' || c == '"';
}

static bool next_word(Span *line, Span *word) {
    while (line->begin < line->end && is_break(*line->begin)) {
        line->begin++;
    }
    word->begin = line->begin;
    while (line->begin < line->end && !is_break(*line->begin)) {
        line->begin++;
    }
    word->end = line->begin;
    return word->begin < word->end;
}

static Words words_of(Span line) {
    Words words = {0};
    for (Span word; next_word(&line, &word); words.count++) {
        double value;
        bool number = number_parse_data(word.begin, word.end, '.', &value);
        words.first = words.count ? words.first : word;
        words.starts_with_number |= number && words.count == 0;
        words.numbers += number;
        words.units += *word.begin == '[' || *word.begin == '(' || span_among(word, UNIT_WORDS);
        words.has_column_word |= span_among(word, COLUMN_WORDS);
    }
    return words;
}

static bool could_be_row(Words words) {
    return words.starts_with_number || (words.numbers >= 2 && 3 * words.numbers >= words.count);
}

bool layout_count(Span line, uint64_t *count) {
    Span word;
    if (!next_word(&line, &word) || !span_count(word, count)) {
        return false;
    }
    while (next_word(&line, &word)) {
        if (!span_among(word, "number of points")) {
            return false;
        }
    }
    return true;
}

/* Takes off the mark of numpy, CloudCompare or MATLAB, and a label such as "columns:". */
static bool strip_comment_mark(Span *line) {
    Span text = span_trim(*line);
    if (!span_starts(text, "#") && !span_starts(text, "//") && !span_starts(text, "%")) {
        return false;
    }
    while (text.begin < text.end && strchr("#/% ", *text.begin)) {
        text.begin++;
    }
    Span rest = text, word;
    *line = span_word(&rest, &word) && word.end[-1] == ':' ? rest : text;
    return true;
}

bool layout_name(char separator, Span *header, Span *name) {
    const Dialect dialect = {.separator = separator};
    if (!dialect_value(&dialect, header, name)) {
        return false;
    }
    Span rest = *header, unit;
    if (separator == ' ' && span_word(&rest, &unit) && (*unit.begin == '[' || *unit.begin == '(')) {
        name->end = unit.end;
        *header = rest;
    }
    return true;
}

/* The separator that cuts an x and a y out of the line, or 0. `*x_at` is the place of the x. */
static char centre_separator(Span line, size_t *x_at) {
    for (const char *separator = ";,\t "; *separator; separator++) {
        bool found[3] = {0};
        Span rest = line, name;
        for (size_t i = 0; i < MAX_FIELDS && layout_name(*separator, &rest, &name); i++) {
            int axis = column_names_axis(name);
            *x_at = axis == 0 ? i : *x_at;
            found[axis < 0 ? 2 : axis] = true;
        }
        if (found[0] && found[1]) {
            return *separator;
        }
    }
    return 0;
}

/* Looks for the last line above the rows that names the centre. Titles above it may hold numbers. */
static void find_named_header(Span text, Layout *layout, bool *commented) {
    size_t titles = 0, x_at = 0;
    bool under_count = false;
    for (Span line; titles <= MOST_TITLES && span_line(&text, &line);) {
        bool comment = strip_comment_mark(&line);
        Words words = words_of(line);
        char separator = centre_separator(line, &x_at);
        bool is_firm = layout->header.begin && !*commented;
        if (separator && words.numbers < words.count - 1 && !words.starts_with_number &&
            !(comment && is_firm)) {
            /* Words under a count are the comment of an XYZ file. */
            if (under_count && !comment && separator == ' ') {
                *layout = (Layout){0};
                return;
            }
            *layout = (Layout){.header = line,
                               .header_separator = separator,
                               .names_centre = true,
                               .titles = titles,
                               .body = text};
            *commented = comment;
        } else if (!comment && words.count > 1 &&
                   (layout->header.begin ? words.numbers > 1 : words.numbers == words.count)) {
            return;
        }
        uint64_t count;
        under_count = !comment && layout_count(line, &count);
        titles += !comment && words.count > 0;
    }
}

/* Whether the next line that is not empty has two numbers, which shows a line above it to be a bad row. */
static bool starts_with_numbers(Span text) {
    Words words = {0};
    for (Span line; words.count == 0 && span_line(&text, &line);) {
        words = words_of(line);
    }
    return words.numbers >= 2;
}

/* Goes through `body` to the first row. `*above` is the last title or comment on the way. */
static bool find_rows(Layout *layout, bool titles_allowed, Span *above, bool *commented) {
    Span text = layout->body;
    for (Span line; span_line(&text, &line);) {
        Span bare = line;
        uint64_t count;
        bool comment = strip_comment_mark(&bare) && !span_among(words_of(line).first, CELL_ERRORS);
        Words words = words_of(bare);
        if (words.count == 0 || (comment && layout->counted)) {
            continue;
        }
        /* Under pandas' header, "0,,," is the index of a point that is missing. */
        bool has_index = layout->names_centre && span_starts(layout->header, ",");
        if (!comment && !layout->counted && !has_index && layout_count(line, &count)) {
            layout->counted = true;
            layout->body.begin = line.begin;
        } else if (comment || (!layout->counted &&
                               (titles_allowed ? !could_be_row(words) : words.units == words.count))) {
            layout->titles += !comment && titles_allowed;
            layout->body = text;
            if (!comment || layout->titles == 0) {
                *above = bare;
                *commented = comment;
            }
        } else {
            layout->rows = (Span){line.begin, text.end};
            if (words.numbers < 2 && !has_index && !starts_with_numbers(text)) {
                return false;
            }
            /* Text under a count is the comment of an XYZ file, or an atom. */
            return !layout->counted ||
                   (layout->names_centre ? words.numbers > 1 : words.starts_with_number && words.count > 1);
        }
    }
    return false;
}

static size_t count_tabs(Span line) {
    size_t tabs = 0;
    for (; line.begin < line.end; line.begin++) {
        tabs += *line.begin == '\t';
    }
    return tabs;
}

/* Whether each tab separates two cells, as in TSV, where a cell can be empty or hold blanks. Otherwise tabs
 * are blanks that line up the columns. */
static bool tabs_separate(const Layout *layout) {
    const Dialect tabbed = {.separator = '\t', .point = '.', .comment = '#'};
    Span text = layout->rows, row, cell;
    if (layout->header_separator == '\t') {
        Span names = span_trim(layout->header);
        size_t tabs = count_tabs(layout->header);
        bool fits = false;
        while (!fits && dialect_next_row(&tabbed, &text, &row)) {
            fits = count_tabs(row) == tabs;
        }
        return fits && !memmem(names.begin, span_length(names), "\t\t", 2);
    }
    bool padded = true;
    while (dialect_next_row(&tabbed, &text, &row)) {
        size_t empty = 0;
        bool gap = false;
        if (count_tabs(row) == 0) {
            return false;
        }
        while (dialect_value(&tabbed, &row, &cell)) {
            Span rest = cell, word;
            if (span_word(&rest, &word) && dialect_is_number(&tabbed, word) &&
                (span_starts(span_trim(rest), "#") || dialect_is_number(&tabbed, span_trim(rest)))) {
                return false;
            }
            gap |= empty > 0 && cell.begin < cell.end;
            empty += cell.begin == cell.end;
        }
        padded = padded && gap;
    }
    return !padded && layout->dialect.separator == ' ';
}

/* In a spreadsheet's cells # starts colours and errors, so a comment has to show that it is one. */
static bool has_comments(const Dialect *dialect, Span text) {
    for (Span line; span_line(&text, &line);) {
        line = span_trim(line);
        if (span_starts(line, "# ") ||
            (span_starts(line, "#") && !memchr(line.begin, dialect->separator, span_length(line)))) {
            return true;
        }
    }
    return false;
}

static void find_dialect(Layout *layout) {
    Span *rows = &layout->rows;
    if (span_length(*rows) > SAMPLE_BYTES) {
        rows->end = line_end((Span){rows->begin + SAMPLE_BYTES, rows->end});
    }
    Dialect *dialect = &layout->dialect;
    *dialect = (Dialect){.comment = '#'};
    dialect_detect(dialect, *rows, UINT64_MAX);
    char named = layout->header_separator;
    if (tabs_separate(layout)) {
        dialect->separator = '\t';
    } else if ((named == ',' || named == ';') &&
               memchr(rows->begin, named, (size_t)(line_end(*rows) - rows->begin)) &&
               (named == ';' || dialect->point == '.')) {
        dialect->separator = named;
    }
    dialect->comment = dialect->separator == ' ' || has_comments(dialect, layout->body) ? '#' : 0;
    dialect_detect_point(dialect, *rows, UINT64_MAX);
}

size_t layout_name_count(char separator, Span header) {
    size_t count = 0;
    Span name;
    for (size_t seen = 1; layout_name(separator, &header, &name); seen++) {
        count = name.begin < name.end ? seen : count;
    }
    return count;
}

static size_t first_width(const Layout *layout) {
    return dialect_count(&layout->dialect, (Span){layout->rows.begin, line_end(layout->rows)});
}

/* pandas heads unnamed columns with their numbers. Under an index they follow an empty cell; without one
 * they could be a point, unless every row below has a fraction in every value. */
static void find_numbered_header(Layout *layout) {
    const Dialect *dialect = &layout->dialect;
    Span text = layout->rows, line, row, cell;
    span_line(&text, &line);
    bool indexed = *line.begin == dialect->separator;
    Span rest = {line.begin + indexed, line.end}, body = text;
    for (uint64_t i = 0, number; dialect_value(dialect, &rest, &cell); i++) {
        if (!span_count(cell, &number) || number != i) {
            return;
        }
    }
    size_t rows = 0;
    for (; dialect_next_row(dialect, &text, &row); rows++) {
        for (size_t i = 0; i < 3 && !indexed && dialect_value(dialect, &row, &cell); i++) {
            if (!memchr(cell.begin, dialect->point, span_length(cell))) {
                return;
            }
        }
    }
    if (rows >= (indexed ? 1 : FEWEST_UNDER_NUMBERS)) {
        layout->numbered = true;
        layout->indexed = indexed;
        layout->header = line;
        layout->body.begin = layout->rows.begin = body.begin;
    }
}

/* With no header that names the centre, the line above the rows can still be a header. */
static bool find_bare(Span head, Layout *layout) {
    Span above = {0};
    bool commented = false;
    *layout = (Layout){.body = head};
    if (!find_rows(layout, true, &above, &commented)) {
        return false;
    }
    find_dialect(layout);
    char separator = layout->header_separator = layout->dialect.separator;
    Words words = words_of(above);
    bool fits = above.begin && layout_name_count(separator, above) == first_width(layout);
    if (!commented && words.count > 0 && span_among(words.first, FOREIGN_WORDS)) {
        return false;
    }
    if (commented ? fits && words.numbers == 0 && (separator != ' ' || words.has_column_word)
                  : fits || (words.has_column_word && words.count >= 3 && separator != ' ')) {
        layout->header = above;
        layout->titles -= !commented;
    } else if (separator != ' ' && !layout->counted) {
        find_numbered_header(layout);
    }
    return first_width(layout) > 1 &&
           layout->titles <= (layout->header.begin ? MOST_TITLES : MOST_BARE_TITLES);
}

bool layout_find(Span head, Layout *layout) {
    head = dialect_sample(head, HEAD_SIZE);
    if (memchr(head.begin, '\0', span_length(head) < 1024 ? span_length(head) : 1024)) {
        return false;
    }
    Span above;
    bool commented = false, ignored;
    size_t x_at = 0;
    *layout = (Layout){0};
    find_named_header(head, layout, &commented);
    if (!layout->header.begin || !find_rows(layout, false, &above, &ignored)) {
        return find_bare(head, layout);
    }
    find_dialect(layout);
    /* A comment that does not fit the rows is prose, unless that would move the centre. */
    size_t width = first_width(layout);
    char separator = layout->header_separator;
    bool is_prose = commented && (separator == ' ' || separator != layout->dialect.separator) &&
                    layout_name_count(separator, layout->header) != width;
    centre_separator(layout->header, &x_at);
    return is_prose && (x_at == 0 || width <= 3) ? find_bare(head, layout) : true;
}
