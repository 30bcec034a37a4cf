#include "formats/lammps.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"

static const Dialect spaced = LAMMPS_DIALECT(NULL);

void lammps_box_to_cell(const LammpsBox *box, Cell *cell) {
    memset(cell->vectors, 0, sizeof cell->vectors);
    for (int axis = 0; axis < 3; axis++) {
        cell->origin[axis] = box->ends[axis][0];
        cell->vectors[axis][axis] = box->ends[axis][1] - box->ends[axis][0];
    }
    cell->vectors[1][0] = box->tilts[0];
    cell->vectors[2][0] = box->tilts[1];
    cell->vectors[2][1] = box->tilts[2];
}

bool lammps_numbers(Span text, double *values, size_t count, const char *what, Place place,
                    orbray_error *error) {
    bool ok = dialect_count(&spaced, text) == count;
    Span rest = text, word;
    for (size_t i = 0; ok && i < count; i++) {
        ok = dialect_value(&spaced, &rest, &word) &&
             number_parse_data(word.begin, word.end, '.', &values[i]) && isfinite(values[i]);
    }
    return ok || fail_at(error, place, "expected %zu finite number%s for %s, but found %s", count,
                         count == 1 ? "" : "s", what, span_quote(span_trim(text)).chars);
}

bool lammps_line(Reader *reader, Span *line, orbray_error *error) {
    if (!rows_peek(reader, &spaced, line, error) || !stream_line(&reader->stream, line, error)) {
        return false;
    }
    *line = line->begin && !span_is(*line, "\x1a") ? span_trim(*line) : (Span){0};
    return true;
}

bool lammps_take_words(Span *text, const char *words) {
    Span rest = *text, found;
    for (Span wanted = span_of(words), word; span_word(&wanted, &word);) {
        if (!span_word(&rest, &found) || span_length(found) != span_length(word) ||
            strncasecmp(found.begin, word.begin, span_length(word)) != 0) {
            return false;
        }
    }
    *text = rest;
    return true;
}

bool lammps_check_keyword(Span keyword, Place place, orbray_error *error) {
    for (const char *at = keyword.begin; at < keyword.end; at++) {
        if (*at & 0x80) {
            return fail_at(error, place, "%s holds a character that is not ASCII, such as a no-break space",
                           span_quote(span_trim(keyword)).chars);
        }
    }
    return true;
}

bool lammps_add_unnamed(Table *table, size_t count, Place place, orbray_error *error) {
    bool ok = true;
    while (ok && table->field_count < count) {
        char name[32];
        snprintf(name, sizeof name, "column%zu", table->field_count + 1);
        ok = table_add(table, span_of(name), FIELD_F64, place, error);
    }
    return ok;
}

bool lammps_add_labels(Particles *particles, const char *name, Column from, const char *const *names,
                       orbray_error *error) {
    Column column = {.type = COLUMN_LABEL, .values = array_new(particles->count, sizeof(uint32_t), error)};
    uint32_t *known = array_zeroed(from.label_count, sizeof *known, error); /* an index plus 1 */
    Labels labels = {0};
    bool ok = column.values && known;
    for (size_t row = 0; ok && row < particles->count; row++) {
        uint32_t old = ((const uint32_t *)from.values)[row];
        if (!known[old]) {
            ok = labels_intern(&labels, span_of(names[old]), &known[old], error);
            known[old]++;
        }
        ((uint32_t *)column.values)[row] = known[old] - 1;
    }
    free(known);
    column.labels = labels_release(&labels, &column.label_count);
    if (!ok) {
        column_free(&column);
    }
    return ok && particles_adopt(particles, name, column, error);
}
