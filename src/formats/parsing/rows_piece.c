/* A piece is parsed straight into the columns. It numbers its labels by itself, and they are merged in
 * file order, so the result is the same for any thread count. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/number_scan.h"
#include "formats/parsing/rows_batch.h"

/* Lines read singly where rows_grid.c stops: enough to hide the cost of a block that it gives up. */
enum { LINES_BETWEEN_GRIDS = 256 };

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
 * the general path. */
__attribute__((always_inline)) static inline Field *
take_plain_numbers(const Dialect *dialect, Span *row, Field *field, const Field *last, size_t index) {
    const char separator = dialect->separator;
    const char also = (char)(separator == ' ' ? '\t' : separator);
    /* A decimal comma between commas is in quotes. */
    const char point = (char)(separator == ',' ? '.' : dialect->point);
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
        if (!dialect_value(dialect, &row, &value) &&
            (field + 1 < last || dialect->separator == ' ' || dialect_cells(dialect, line) != field_count)) {
            break;
        }
        if (field->type == FIELD_LIST
                ? !skip_list(dialect, &row, value, place, error)
                : field_is_kept(field) && !field_parse(field, index, value, dialect->point, place, error)) {
            return false;
        }
    }
    if (field < last || (row.begin < row.end && dialect_is_row(dialect, row))) {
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
    int64_t next_grid = line_number;
    for (Span text = piece->text, line;;) {
        if (line_number == next_grid) {
            Span rest = text; /* a copy, so that `text` can stay in registers */
            size_t taken = grid_take(batch, &rest, index, piece->end_row);
            text = rest;
            index += taken;
            line_number += (int64_t)taken;
            next_grid = line_number + LINES_BETWEEN_GRIDS;
        }
        if (!span_line(&text, &line)) {
            return true;
        }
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
}

void piece_parse(const Batch *batch, Piece *piece) {
    piece->failed = !parse_piece(batch, piece);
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

bool pieces_gather(Table *table, Piece *pieces, size_t count, orbray_error *error) {
    bool ok = true;
    for (Piece *piece = pieces; piece < pieces + count; piece++) {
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
