/* What the files behind rows.h share. */
#ifndef ORBRAY_FORMATS_PARSING_ROWS_BATCH_H
#define ORBRAY_FORMATS_PARSING_ROWS_BATCH_H

#include "formats/parsing/rows.h"

/* Whole lines that one thread parses. */
typedef struct Piece {
    Span text;
    int64_t lines_before;
    size_t first_row;
    size_t end_row;
    Field *fields; /* the table's, with labels of its own */
    bool failed;
    orbray_error error;
} Piece;

typedef struct Batch {
    Reader *reader;
    const Dialect *dialect;
    bool is_section; /* of a frame, and not all of it */
    uint64_t count;  /* rows wanted, over all batches */
    size_t rows;     /* rows found, over all batches */
    Piece *pieces;   /* NULL when skipping */
    size_t piece_count;
    size_t piece_limit;
} Batch;

/* Parses a piece into the table, which has room for it. Threads may do so at once. */
void piece_parse(const Batch *batch, Piece *piece);

/* Parses lines off the front of `text` into the rows from `first_row` on, while each is just a row of
 * numbers, and returns how many. It may take none, and may write to any row before `end_row`. */
size_t grid_take(const Batch *batch, Span *text, size_t first_row, size_t end_row);

/* Merges the labels of parsed pieces into the table's, frees them, and gives the first one's error. */
bool pieces_gather(Table *table, Piece *pieces, size_t count, orbray_error *error);

/* Takes the rows that come next in a plain file, of about `row_bytes` each, with every thread reading for
 * itself. It may take none, and always leaves the last line of the file. */
bool rows_take_direct(Batch *batch, double row_bytes, orbray_error *error);

#endif
