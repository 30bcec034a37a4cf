#include "formats/molecules/pdb_records.h"

#include "base/memory.h"
#include "base/number.h"
#include "formats/molecules/pdb_atom.h"

Record record_of(Span line) {
    /* A six-digit serial runs into the record's name. */
    if (span_starts(line, "ATOM") ? span_length(line) == 4 || !is_letter(line.begin[4])
                                  : span_starts(line, "HETATM")) {
        return RECORD_ATOM;
    }
    static const char *const names[] = {"MODEL", "ENDMDL", "END", "CRYST1", "CONECT", "HEADER"};
    Span name = span_columns(line, 1, 6);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (span_is(name, names[i])) {
            return (Record)(RECORD_MODEL + i);
        }
    }
    return RECORD_OTHER;
}

bool record_number(Span line, size_t first, size_t last, double *value) {
    Span text = span_columns(line, first, last);
    return number_parse(text.begin, text.end, value);
}

bool record_has_coordinates(Span line) {
    return record_of(line) == RECORD_ATOM && pdb_atom_has_centre(line);
}

bool record_check(Span line, Record record, Place place, orbray_error *error) {
    if (memchr(line.begin, '\033', span_length(line))) {
        return fail_at(error, place,
                       "the line holds a terminal's escape code; save the file without colours");
    }
    /* A remark may quote an atom. After other words, only coordinates tell an atom from the word ATOM. */
    bool after_words = record == RECORD_ATOM;
    size_t length = span_starts(line, "REMARK") ? 0 : span_length(line);
    for (size_t at = after_words ? COORDINATES_END : 0; at + COORDINATES_END <= length; at++) {
        Span rest = {line.begin + at, line.end};
        char first = to_upper(*rest.begin);
        if ((first == 'A' || first == 'H') &&
            (after_words ? record_has_coordinates(rest) : record_of(rest) == RECORD_ATOM)) {
            return fail_at(error, place, "an atom's line must start in column 1, but %s comes before it",
                           span_quote((Span){line.begin, rest.begin}).chars);
        }
        after_words |= is_letter(first);
    }
    return true;
}
