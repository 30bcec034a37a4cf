/* How the values of a text row are written, and how a row is cut into them. */
#ifndef ORBRAY_FORMATS_PARSING_DIALECT_H
#define ORBRAY_FORMATS_PARSING_DIALECT_H

#include "base/lines.h"

typedef struct Dialect {
    char separator; /* ',', ';' or '\t', around which blanks are ignored; ' ' for any run of blanks */
    char point;     /* the decimal mark: '.' or ',' */
    char comment;   /* starts a comment, where a value could start; 0 for none */

    /* Optional. Knows the first line of a frame, so that a short frame is found without parsing it.
     * Rows that have no count end before such a line. */
    bool (*starts_frame)(Span line);
} Dialect;

/* How R, spreadsheets, SQL and Python write a value that is missing. */
#define MISSING_WORDS "NA N/A #N/A null None"

#define PLAIN_DIALECT ((Dialect){.separator = ' ', .point = '.'})

/* The whole lines in the first `size` bytes of `text`, or all of a shorter text. What is chosen from them
 * does not depend on how the bytes arrived. */
Span dialect_sample(Span text, size_t size);

/* Sets the separator and the decimal mark from the first `rows` rows of `text`, or a sample of them. */
void dialect_detect(Dialect *dialect, Span text, uint64_t rows);

/* Sets the decimal mark alone, for a separator that is known. */
void dialect_detect_point(Dialect *dialect, Span text, uint64_t rows);

/* Takes lines off the front of `text`, up to and with the next row. False when none is left. */
bool dialect_next_row(const Dialect *dialect, Span *text, Span *row);

/* Takes one value off the front of `row`, without blanks or double quotes around it. False when none is
 * left. Between two separators it is empty. */
bool dialect_value(const Dialect *dialect, Span *row, Span *value);

/* The values in `row`, up to the last that is not empty. */
size_t dialect_count(const Dialect *dialect, Span row);

/* The values in `row`, with the empty ones at its end. */
size_t dialect_cells(const Dialect *dialect, Span row);

bool dialect_is_number(const Dialect *dialect, Span value);

/* False for a line of nothing but blanks, separators and a comment. */
static inline bool dialect_is_row(const Dialect *dialect, Span line) {
    while (line.begin < line.end && (is_blank(*line.begin) || *line.begin == dialect->separator)) {
        line.begin++;
    }
    return line.begin < line.end && (!dialect->comment || *line.begin != dialect->comment);
}

#endif
