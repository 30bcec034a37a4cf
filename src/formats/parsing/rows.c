/* Rows go in batches of one window. One thread finds the line ends and cuts the batch into pieces, each of
 * which then knows its first row and line, and all threads parse them. Skipping is the first step alone.
 * In a plain file the batches are small, and rows_direct.c takes the long stretches between them. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "formats/parsing/rows_batch.h"

enum {
    PIECE_BYTES = 1 << 16, /* small enough to balance the threads, large enough to hide its set-up */
    PIECES_A_THREAD = 16,
    MAX_PIECES = 256,
    PLAIN_FILE_PIECES = 2,
    SAMPLE_BYTES = 1 << 14,
    LONGEST_GAP = 1 << 26 /* bytes; a spreadsheet can save a million empty rows */
};

static void parse_pieces(void *context, size_t begin, size_t end) {
    const Batch *batch = context;
    for (size_t i = begin; i < end; i++) {
        piece_parse(batch, &batch->pieces[i]);
    }
}

static bool parse_batch(Batch *batch, orbray_error *error) {
    Table *table = &batch->reader->table;
    if (!table_reserve(table, batch->rows, batch->count, error)) {
        return false;
    }
    table->rows = batch->rows;
    parallel_for(batch->reader->threads, batch->piece_count, 1, parse_pieces, batch);
    return pieces_gather(table, batch->pieces, batch->piece_count, error);
}

/* Whether the last line of the input lacks values, or stops inside a number, as in "1.5e". */
static bool is_cut(const Batch *batch, Span line) {
    const Table *table = &batch->reader->table;
    if (table->field_count == 0 || line.end[-1] == batch->dialect->separator) {
        return dialect_cells(batch->dialect, line) < table->field_count;
    }
    return dialect_count(batch->dialect, line) < table->field_count ||
           (table->fields[table->field_count - 1].type <= FIELD_U8 && strchr("+-eE", line.end[-1]));
}

static bool ends_rows(const Batch *batch, Span line) {
    return batch->count == ROWS_TO_END && batch->dialect->starts_frame && batch->dialect->starts_frame(line);
}

static bool count_row(Batch *batch, Span line, orbray_error *error) {
    Reader *reader = batch->reader;
    if (stream_line_is_open(&reader->stream, line)) {
        if (is_cut(batch, line)) {
            return fail_truncated(reader, error, "the file ends inside the row %s", span_quote(line).chars);
        }
        reader->outcome = is_blank(line.end[-1]) ? FRAME_WHOLE : FRAME_OPEN_LINE;
    } else if (batch->count != ROWS_TO_END && batch->dialect->starts_frame &&
               batch->dialect->starts_frame(line)) {
        return fail_at(error, stream_place(&reader->stream),
                       "%s starts a new %s, but this one has only %zu of its %" PRIu64 " rows",
                       span_quote(line).chars, batch->is_section ? "section" : "frame", batch->rows,
                       batch->count);
    }
    batch->rows++;
    return true;
}

/* Takes the whole lines in the window, up to the rows wanted and the pieces allowed. */
static bool cut_batch(Batch *batch, orbray_error *error) {
    Stream *stream = &batch->reader->stream;
    bool more = true;
    for (batch->piece_count = 0; more && batch->piece_count < batch->piece_limit;) {
        const char *begin = stream->window.begin;
        int64_t lines_before = stream->line;
        size_t first_row = batch->rows;
        for (Span line; more && stream->window.begin - begin < PIECE_BYTES;) {
            more = batch->rows < batch->count && stream_buffered_line(stream, &line);
            if (!more || !dialect_is_row(batch->dialect, line)) {
                continue;
            }
            if (ends_rows(batch, line)) {
                stream_unread(stream, line);
                more = false;
            } else if (!count_row(batch, line, error)) {
                return false;
            }
        }
        if (!batch->pieces) {
            batch->piece_count++;
        } else if (batch->rows > first_row) {
            batch->pieces[batch->piece_count++] = (Piece){.text = {begin, stream->window.begin},
                                                          .lines_before = lines_before,
                                                          .first_row = first_row,
                                                          .end_row = batch->rows};
        }
    }
    return true;
}

static bool run_batches(Batch *batch, orbray_error *error) {
    Reader *reader = batch->reader;
    const uint64_t start = stream_mark(&reader->stream).offset;
    while (batch->rows < batch->count) {
        uint64_t taken = stream_mark(&reader->stream).offset - start;
        if (batch->rows > 0 && !rows_take_direct(batch, (double)taken / (double)batch->rows, error)) {
            return false;
        }
        size_t wanted = batch->pieces ? (batch->piece_limit - 1) * PIECE_BYTES : 0;
        Span row;
        if (!stream_fill(&reader->stream, wanted, error) || !rows_peek(reader, batch->dialect, &row, error)) {
            return false;
        }
        if (!row.begin || ends_rows(batch, row)) {
            return batch->count == ROWS_TO_END ||
                   fail_truncated(reader, error, "the file ends after %zu of %" PRIu64 " rows", batch->rows,
                                  batch->count);
        }
        if (!cut_batch(batch, error) || (batch->pieces && !parse_batch(batch, error))) {
            return false;
        }
    }
    return true;
}

bool rows_skip(Reader *reader, const Dialect *dialect, uint64_t count, orbray_error *error) {
    Batch batch = {.reader = reader, .dialect = dialect, .count = count, .piece_limit = 1};
    return run_batches(&batch, error);
}

static bool read_batches(Batch batch, orbray_error *error) {
    Reader *reader = batch.reader;
    const Dialect *dialect = batch.dialect;
    const uint64_t count = batch.count;
    size_t field_count = reader->table.field_count;
    if (dialect->point == ',') {
        notify_at(reader->notices, (Place){.file = reader->stream.name}, "commas are read as decimal marks");
    }
    bool fits = true;
    /* The shortest row has a separator for each value, and a character too unless it may be empty. */
    size_t row_bytes = dialect->separator == ' ' && field_count > 0 ? 2 * field_count - 1 : field_count;
    if (count != ROWS_TO_END && !frame_claim(reader, count, row_bytes, &fits, error)) {
        return false;
    }
    /* Passing over the rows finds which is at fault: the end of the file, or a frame that starts early. */
    if (!fits) {
        Place place = stream_place(&reader->stream);
        batch.piece_limit = 1;
        return run_batches(&batch, error) &&
               fail_at(error, place, "the rows below have fewer than %zu values", field_count);
    }
    /* About four bytes of window for each value, so that it stays smaller than the columns. */
    size_t limit =
        stream_is_plain(&reader->stream) ? PLAIN_FILE_PIECES : (size_t)reader->threads * PIECES_A_THREAD;
    size_t needed = count == ROWS_TO_END ? limit : 1 + count / (PIECE_BYTES / 4) * field_count;
    limit = limit < needed ? limit : needed;
    batch.piece_limit = limit < MAX_PIECES ? limit : MAX_PIECES;
    batch.pieces = array_new(batch.piece_limit, sizeof(Piece), error);
    bool ok = batch.pieces && run_batches(&batch, error);
    free(batch.pieces);
    return ok;
}

bool rows_read(Reader *reader, const Dialect *dialect, uint64_t count, orbray_error *error) {
    return read_batches((Batch){.reader = reader, .dialect = dialect, .count = count}, error);
}

bool rows_read_section(Reader *reader, const Dialect *dialect, uint64_t count, orbray_error *error) {
    return read_batches((Batch){.reader = reader, .dialect = dialect, .is_section = true, .count = count},
                        error);
}

bool rows_next(Reader *reader, const Dialect *dialect, Span *row, orbray_error *error) {
    for (size_t gap = 0; stream_line(&reader->stream, row, error);) {
        if (!row->begin || dialect_is_row(dialect, *row)) {
            return true;
        }
        gap += span_length(*row) + 1;
        if (gap > LONGEST_GAP) {
            return fail_at(error, stream_place(&reader->stream),
                           "the run of empty lines or comments is longer than the limit of %d MiB",
                           LONGEST_GAP >> 20);
        }
    }
    return false;
}

bool rows_peek(Reader *reader, const Dialect *dialect, Span *row, orbray_error *error) {
    if (!rows_next(reader, dialect, row, error)) {
        return false;
    }
    stream_unread(&reader->stream, *row);
    return true;
}

bool rows_detect(Reader *reader, Dialect *dialect, uint64_t count, Span *row, orbray_error *error) {
    Stream *stream = &reader->stream;
    if (!rows_peek(reader, dialect, row, error) || !stream_fill(stream, SAMPLE_BYTES, error)) {
        return false;
    }
    Span sample = dialect_sample(stream->window, SAMPLE_BYTES);
    dialect_detect(dialect, sample.begin < sample.end ? sample : stream->window,
                   sample.begin < sample.end ? count : 1);
    return rows_peek(reader, dialect, row, error);
}
