#include "formats/simulations/lammps.h"

#include "base/number.h"
#include "formats/parsing/column_names.h"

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
    if (!rows_next(reader, &spaced, line, error)) {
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
        ok = column_names_add_unnamed(table, FIELD_F64, place, error);
    }
    return ok;
}
