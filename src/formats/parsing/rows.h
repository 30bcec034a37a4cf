/* Delimited text rows, parsed into the reader's table. Empty lines and comments are not rows. */
#ifndef ORBRAY_FORMATS_PARSING_ROWS_H
#define ORBRAY_FORMATS_PARSING_ROWS_H

#include "formats/parsing/dialect.h"
#include "formats/reader.h"

#define ROWS_TO_END UINT64_MAX

/* Takes the next line that is a row. At the end `row->begin` is NULL. The lines passed over are limited,
 * because a small compressed file can hold any number. */
bool rows_next(Reader *reader, const Dialect *dialect, Span *row, orbray_error *error);

/* Takes the next line that is not empty, for a format whose lines are not delimited rows. */
static inline bool rows_next_line(Reader *reader, Span *line, orbray_error *error) {
    return rows_next(reader, &PLAIN_DIALECT, line, error);
}

/* Shows the next row without taking it, so it is line `stream.line + 1`. */
bool rows_peek(Reader *reader, const Dialect *dialect, Span *row, orbray_error *error);

/* Sets the dialect's separator and decimal mark from the `count` rows that come next, and peeks. */
bool rows_detect(Reader *reader, Dialect *dialect, uint64_t count, Span *row, orbray_error *error);

/* Reads `count` rows, or ROWS_TO_END, into an unfilled table that has one field for each value. */
bool rows_read(Reader *reader, const Dialect *dialect, uint64_t count, orbray_error *error);

/* As rows_read, for one of several tables in a frame. The dialect's `starts_frame` knows their headings. */
bool rows_read_section(Reader *reader, const Dialect *dialect, uint64_t count, orbray_error *error);

/* Passes over rows by their line ends alone. The table's fields, if any, tell a cut last row. */
bool rows_skip(Reader *reader, const Dialect *dialect, uint64_t count, orbray_error *error);

#endif
