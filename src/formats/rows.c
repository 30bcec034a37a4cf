/* Rows go in batches of one window. One thread finds the line ends and cuts the batch into pieces, each of
 * which then knows its first row and line; all threads parse pieces straight into the columns. A piece
 * numbers its labels by itself, and they are merged in file order, so the result and the first error are
 * the same for any thread count. Skipping is the first step alone. */
#include "formats/rows.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number_scan.h"
#include "base/threads.h"

enum {
    PIECE_BYTES = 1 << 16, /* small enough to balance the threads, large enough to hide its set-up */
    PIECES_A_THREAD = 16,
    MAX_PIECES = 256,
    SAMPLE_BYTES = 1 << 14
};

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
    uint64_t count; /* rows wanted, over all batches */
    size_t rows;    /* rows found, over all batches */
    Piece *pieces;  /* NULL when skipping */
    size_t piece_count;
    size_t piece_limit;
} Batch;

static bool skip_list(const Dialect *dialect, Span *row, Span length, Place place, orbray_error *error) {
    uint64_t left;
    if (!span_count(length, &left)) {
        return fail_at(error, place, "the length of a list is %s, not a whole number",
                       span_quote(length).chars);
    }
    for (Span item; left > 0; left--) {
        if (!dialect_value(dialect, row, &item)) {
            return fail_at(error, place, "the row ends inside a list");
        }
    }
    return true;
}

/* Takes plain decimals off `row` for as many fields as it can, and returns the first that it leaves to
 * the general path. Nearly all the time of a large file is spent here. */
__attribute__((always_inline)) static inline Field *
take_plain_numbers(const Dialect *dialect, Span *row, Field *field, const Field *last, size_t index) {
    const char separator = dialect->separator;
    const char also = (char)(separator == ' ' ? '\t' : separator);
    const char point = dialect->point;
    const char *at = row->begin;
    const char *end = row->end;
    for (; field < last && field->type <= FIELD_U8 && at < end; field++) {
        while (*at == ' ') {
            at++;
        }
        double value;
        const char *stop = number_scan(at, point, &value);
        if (!stop || (*stop != separator && *stop != also && stop != end) ||
            !field_set(field, index, value)) {
            break;
        }
        at = stop + 1;
    }
    row->begin = at < end ? at : end;
    return field;
}

/* Reads the `row` that is left of `line`, from `field` on, whatever its values look like. */
static bool finish_row(const Batch *batch, Piece *piece, Span line, Span row, Field *field, size_t index,
                       int64_t line_number) {
    const Place place = {.file = batch->reader->stream.name, .line = line_number};
    const Dialect *dialect = batch->dialect;
    const size_t field_count = batch->reader->table.field_count;
    orbray_error *error = &piece->error;
    const Field *last = piece->fields + field_count;
    for (; field < last; field = take_plain_numbers(dialect, &row, field + 1, last, index)) {
        Span value = {line.end, line.end};
        bool last_is_empty =
            field + 1 == last && dialect->separator != ' ' && line.end[-1] == dialect->separator;
        if (!dialect_value(dialect, &row, &value) && !last_is_empty) {
            break;
        }
        if (field->type == FIELD_LIST
                ? !skip_list(dialect, &row, value, place, error)
                : field_is_kept(field) && !field_parse(field, index, value, dialect->point, place, error)) {
            return false;
        }
    }
    if (field < last || (row.begin < row.end && !dialect->ragged && dialect_is_row(dialect, row))) {
        return fail_at(error, place, "expected %zu values, but found %zu in %s", field_count,
                       dialect_count(dialect, line), span_quote(line).chars);
    }
    return true;
}

static bool parse_piece(const Batch *batch, Piece *piece) {
    const Table *table = &batch->reader->table;
    piece->fields = array_new(table->field_count, sizeof(Field), &piece->error);
    if (!piece->fields) {
        return false;
    }
    for (size_t i = 0; i < table->field_count; i++) {
        piece->fields[i] = table->fields[i];
        piece->fields[i].labels = (Labels){0};
    }
    int64_t line_number = piece->lines_before;
    size_t index = piece->first_row;
    const Dialect dialect = *batch->dialect;
    Field *fields = piece->fields;
    const Field *last = fields + table->field_count;
    for (Span text = piece->text, line; span_line(&text, &line);) {
        line_number++;
        if (dialect_is_row(&dialect, line)) {
            Span row = line;
            Field *field = take_plain_numbers(&dialect, &row, fields, last, index);
            if ((field < last || row.begin < row.end) &&
                !finish_row(batch, piece, line, row, field, index, line_number)) {
                return false;
            }
            index++;
        }
    }
    return true;
}

static void parse_pieces(void *context, size_t begin, size_t end) {
    const Batch *batch = context;
    for (size_t i = begin; i < end; i++) {
        batch->pieces[i].failed = !parse_piece(batch, &batch->pieces[i]);
    }
}

static bool merge_labels(Field *field, const Labels *own, const Piece *piece, orbray_error *error) {
    uint32_t *merged = array_new(own->count, sizeof *merged, error);
    bool ok = merged;
    for (size_t i = 0; ok && i < own->count; i++) {
        ok = labels_intern(&field->labels, span_of(own->names[i]), &merged[i], error);
    }
    uint32_t *values = field->values;
    for (size_t row = piece->first_row; ok && row < piece->end_row; row++) {
        values[row] = merged[values[row]];
    }
    free(merged);
    return ok;
}

static bool parse_batch(Batch *batch, orbray_error *error) {
    Table *table = &batch->reader->table;
    if (!table_reserve(table, batch->rows, batch->count, error)) {
        return false;
    }
    table->rows = batch->rows;
    parallel_for(batch->reader->threads, batch->piece_count, 1, parse_pieces, batch);
    bool ok = true;
    for (Piece *piece = batch->pieces; piece < batch->pieces + batch->piece_count; piece++) {
        if (ok && piece->failed) {
            *error = piece->error;
            ok = false;
        }
        for (size_t i = 0; piece->fields && i < table->field_count; i++) {
            Labels *own = &piece->fields[i].labels;
            ok = ok && (own->count == 0 || merge_labels(&table->fields[i], own, piece, error));
            labels_free(own);
        }
        free(piece->fields);
    }
    return ok;
}

/* Whether the last line of the input lacks values, or stops inside a number, as in "1.5e". */
static bool is_cut(const Batch *batch, Span line) {
    const Table *table = &batch->reader->table;
    if (table->field_count == 0 || line.end[-1] == batch->dialect->separator) {
        return dialect_count(batch->dialect, line) + (batch->dialect->separator != ' ') < table->field_count;
    }
    return dialect_count(batch->dialect, line) < table->field_count ||
           (table->fields[table->field_count - 1].type <= FIELD_U8 && strchr("+-eE", line.end[-1]));
}

static bool count_row(Batch *batch, Span line, orbray_error *error) {
    Reader *reader = batch->reader;
    if (stream_line_is_open(&reader->stream, line)) {
        if (is_cut(batch, line)) {
            return fail_truncated(reader, error, "the file ends inside the row %s", span_quote(line).chars);
        }
        reader->outcome = is_blank(line.end[-1]) ? FRAME_WHOLE : FRAME_OPEN_LINE;
    } else if (batch->dialect->starts_frame && batch->dialect->starts_frame(line)) {
        return fail_at(error, stream_place(&reader->stream),
                       "%s starts a new frame, but this one has only %zu of its %" PRIu64 " rows",
                       span_quote(line).chars, batch->rows, batch->count);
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
            if (more && dialect_is_row(batch->dialect, line) && !count_row(batch, line, error)) {
                return false;
            }
        }
        if (batch->pieces && batch->rows > first_row) {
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
    while (batch->rows < batch->count) {

        size_t wanted = batch->pieces ? (batch->piece_limit - 1) * PIECE_BYTES : 0;
        Span row;
        if (!stream_fill(&reader->stream, wanted, error) || !rows_peek(reader, batch->dialect, &row, error)) {
            return false;
        }
        if (!row.begin) {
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

bool rows_read(Reader *reader, const Dialect *dialect, uint64_t count, orbray_error *error) {
    size_t field_count = reader->table.field_count;
    if (dialect->point == ',') {
        notify_at(reader->notices, (Place){.file = reader->stream.name}, "commas are read as decimal marks");
    }
    bool fits = true;
    /* The shortest row is a character and a separator for each value; only a separator, if it may be empty.
     */
    size_t row_bytes = dialect->separator == ' ' && field_count > 0 ? 2 * field_count - 1 : field_count;
    if (count != ROWS_TO_END && !frame_claim(reader, count, row_bytes, &fits, error)) {
        return false;
    }
    /* Passing over the rows finds which is at fault: the end of the file, or a frame that starts early. */
    if (!fits) {
        Place place = stream_place(&reader->stream);
        return rows_skip(reader, dialect, count, error) &&
               fail_at(error, place, "the rows below have fewer than %zu values", field_count);
    }
    /* About four bytes of window for each value, so that it stays smaller than the columns. */
    size_t limit = (size_t)reader->threads * PIECES_A_THREAD;
    size_t needed = count == ROWS_TO_END ? limit : 1 + count / (PIECE_BYTES / 4) * field_count;
    limit = limit < needed ? limit : needed;
    Batch batch = {.reader = reader,
                   .dialect = dialect,
                   .count = count,
                   .piece_limit = limit < MAX_PIECES ? limit : MAX_PIECES};
    batch.pieces = array_new(batch.piece_limit, sizeof(Piece), error);
    bool ok = batch.pieces && run_batches(&batch, error);
    free(batch.pieces);
    return ok;
}

bool rows_peek(Reader *reader, const Dialect *dialect, Span *row, orbray_error *error) {
    do {
        if (!stream_line(&reader->stream, row, error)) {
            return false;
        }
    } while (row->begin && !dialect_is_row(dialect, *row));
    stream_unread(&reader->stream, *row);
    return true;
}

bool rows_detect(Reader *reader, Dialect *dialect, uint64_t count, Span *row, orbray_error *error) {
    Stream *stream = &reader->stream;
    if (!rows_peek(reader, dialect, row, error) || !stream_fill(stream, SAMPLE_BYTES, error)) {
        return false;
    }
    /* Whole lines of a fixed span, so that the choice does not depend on how the bytes arrived. */
    Span sample = stream->window;
    if (span_length(sample) >= SAMPLE_BYTES) {
        sample.end = sample.begin + SAMPLE_BYTES;
        while (sample.end > sample.begin && sample.end[-1] != '\n' && sample.end[-1] != '\r') {
            sample.end--;
        }
    }
    dialect_detect(dialect, sample.begin < sample.end ? sample : stream->window,
                   sample.begin < sample.end ? count : 1);
    return rows_peek(reader, dialect, row, error);
}
