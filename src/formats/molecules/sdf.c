/* MOL and SDF files, V2000 and V3000, as BIOVIA's "CTfile Formats" describes them.
 *
 * A record is three lines of titles, a line of counts, the atoms and bonds, and "M  END". In an SDF file,
 * data items and "$$$$" follow. Each record is a frame. */
#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"
#include "formats/molecules/connections.h"
#include "formats/parsing/atoms.h"
#include "formats/parsing/rows.h"

enum { TITLE_LINES = 3, HYDROGEN_BOND = 10 /* a type of bond */ };
enum { ELEMENT = 3, CHARGE, FIELDS };

static const FieldLayout LAYOUT[] = {{"element", FIELD_LABEL}, {"charge", FIELD_F32}};

typedef struct Counts {
    uint64_t atoms, bonds;
    bool has_version, is_v3000;
} Counts;

typedef struct Record {
    Reader *reader;
    Connections connections;
    Counts counts;
    bool has_charge_lines; /* they supersede all the charges among the atoms */
    Text joined;           /* a V3000 line with its continuations */
} Record;

/* V2000's whole numbers are three columns wide, so large ones touch. Those of a line that has lost its
 * columns are taken as words. */
static bool split_numbers(Span line, Span *texts, uint64_t *numbers, size_t count) {
    bool fits = span_length(line) >= 3 * count;
    for (size_t i = 0; fits && i < count; i++) {
        texts[i] = span_columns(line, 3 * i + 1, 3 * i + 3);
        fits = is_digit(line.begin[3 * i + 2]) && span_count(texts[i], &numbers[i]);
    }
    for (size_t i = 0; !fits && i < count; i++) {
        if (!span_word(&line, &texts[i]) || !span_count(texts[i], &numbers[i])) {
            return false;
        }
    }
    return true;
}

static bool parse_counts(Span line, Counts *counts) {
    Span texts[2];
    uint64_t numbers[2];
    if (!split_numbers(line, texts, numbers, 2)) {
        return false;
    }
    line = span_trim(line);
    Span version = {span_length(line) > 5 ? line.end - 5 : line.begin, line.end};
    *counts = (Counts){numbers[0], numbers[1], span_among(version, "V2000 V3000"), span_is(version, "V3000")};
    return true;
}

static bool has_atom_columns(Span line) {
    return span_length(line) > 31 && line.begin[5] == '.' && line.begin[15] == '.' && line.begin[25] == '.' &&
           line.begin[30] == ' ';
}

/* Empty titles are easily lost or added, so counts that give the version are known wherever they stand. */
static Match detect(Span head) {
    Span line;
    for (int number = 1, titles = 0; titles <= TITLE_LINES && span_line(&head, &line); number++) {
        Counts counts;
        bool has_counts = parse_counts(line, &counts);
        if (has_counts && counts.has_version) {
            return MATCH_CERTAIN;
        }
        Span rest = head, atom;
        if (has_counts && number == TITLE_LINES + 1 && span_line(&rest, &atom) && has_atom_columns(atom) &&
            is_letter(atom.begin[31])) {
            return MATCH_CERTAIN;
        }
        titles += span_length(span_trim(line)) > 0;
    }
    return MATCH_NO;
}

static bool read_counts(Record *record, orbray_error *error) {
    Reader *reader = record->reader;
    int64_t expected = reader->stream.line + TITLE_LINES + 1;
    Span line;
    for (int titles = 0; rows_next_line(reader, &line, error); titles++) {
        if (!line.begin && titles == 0) {
            reader->outcome = FRAME_ABSENT;
            return true;
        }
        if (!line.begin || stream_line_is_open(&reader->stream, line)) {
            return fail_truncated(reader, error, "the file ends inside a record's header");
        }
        if (parse_counts(line, &record->counts) &&
            (record->counts.has_version || reader->stream.line == expected)) {
            return true;
        }
        if (titles == TITLE_LINES) {
            return fail_at(error, (Place){.file = reader->stream.name, .line = expected},
                           "the fourth line of a record must give the numbers of its atoms and bonds");
        }
    }
    return false;
}

/* "M  END" and its like, however they are spaced. `*rest` is what follows the keyword. */
static bool is_property(Span line, const char *keyword, Span *rest) {
    Span words[2];
    *rest = line;
    return span_starts(line, "M") && connections_split(rest, words, 2) == 2 && span_is(words[0], "M") &&
           span_is(words[1], keyword);
}

static bool ends_table(Span line) {
    Span rest;
    return span_starts(line, "$$$$") || is_property(line, "END", &rest);
}

static bool next_in_table(Reader *reader, Span *line, orbray_error *error) {
    return rows_next_line(reader, line, error) &&
           ((line->begin && (!stream_line_is_open(&reader->stream, *line) || ends_table(*line))) ||
            fail_truncated(reader, error, "the file ends before a record's \"M  END\""));
}

/* An R group, a list of elements or another kind of query has no element. */
static Span symbol_of(Span type) {
    const Element *element = atom_element_of_symbol(type);
    return span_of(element ? element->symbol : "X");
}

/* Types 5 to 8 are queries and 9 is a coordinate bond, which are all drawn as single ones. */
static bool add_bond(Record *record, const Span ids[2], uint64_t type, orbray_error *error) {
    BondOrder order = type == 2   ? BOND_DOUBLE
                      : type == 3 ? BOND_TRIPLE
                      : type == 4 ? BOND_AROMATIC
                                  : BOND_SINGLE;
    return type == HYDROGEN_BOND || connections_add_bond(&record->connections, ids, order, error);
}

static bool read_v2000_atom(Record *record, Span line, uint64_t number, orbray_error *error) {
    static const char *const charges[] = {"0", "3", "2", "1", "0", "-1", "-2", "-3"};
    Span words[6]; /* x, y, z, the symbol, a difference of mass and a code for the charge */
    if (has_atom_columns(line)) {
        static const size_t starts[] = {1, 11, 21, 31, 35, 37, 40};
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            words[i] = span_columns(line, starts[i], starts[i + 1] - 1);
        }
    } else if (connections_split(&line, words, COUNT_OF(words)) < 4 || is_digit(*words[ELEMENT].begin)) {
        return fail_at(error, stream_place(&record->reader->stream),
                       "atom %" PRIu64 " of the %" PRIu64 " declared must have x, y, z and a symbol", number,
                       record->counts.atoms);
    }
    uint64_t code;
    char id[24];
    snprintf(id, sizeof id, "%" PRIu64, number);
    words[ELEMENT] = symbol_of(words[ELEMENT]);
    words[CHARGE] = span_of(charges[span_count(words[5], &code) && code < COUNT_OF(charges) ? code : 0]);
    return connections_add_atom(&record->connections, span_of(id), words, error);
}

static bool read_v2000_blocks(Record *record, orbray_error *error) {
    Reader *reader = record->reader;
    Span line;
    bool ok = true;
    for (uint64_t i = 1; ok && i <= record->counts.atoms; i++) {
        ok = next_in_table(reader, &line, error) && read_v2000_atom(record, line, i, error);
    }
    for (uint64_t i = 1; ok && i <= record->counts.bonds; i++) {
        Span texts[3];
        uint64_t numbers[3];
        ok = next_in_table(reader, &line, error) &&
             (split_numbers(line, texts, numbers, 3)
                  ? add_bond(record, texts, numbers[2], error)
                  : fail_at(error, stream_place(&reader->stream),
                            "bond %" PRIu64 " of the %" PRIu64 " declared must have two atoms and a type", i,
                            record->counts.bonds));
    }
    /* An atom list may follow, but its lines have a letter. */
    Span texts[3];
    uint64_t numbers[3];
    return ok && rows_peek(reader, &PLAIN_DIALECT, &line, error) &&
           (!line.begin || !(has_atom_columns(line) || split_numbers(line, texts, numbers, 3)) ||
            fail_at(error, stream_next_place(&reader->stream),
                    "there are more atoms or bonds than the record declares"));
}

/* After "M  CHG" come a count, and that many pairs of an atom and its charge. */
static bool read_charges(Record *record, Span rest, orbray_error *error) {
    Table *table = &record->reader->table;
    Place place = stream_place(&record->reader->stream);
    for (size_t row = 0; !record->has_charge_lines && row < table->rows; row++) {
        field_set(&table->fields[CHARGE], row, 0);
    }
    record->has_charge_lines = true;
    Span pair[2];
    bool ok = true;
    for (connections_split(&rest, pair, 1); ok && connections_split(&rest, pair, 2) == 2;) {
        uint64_t atom;
        ok = span_count(pair[0], &atom) && atom >= 1 && atom <= table->rows
                 ? field_parse(&table->fields[CHARGE], atom - 1, pair[1], '.', place, error)
                 : fail_at(error, place, "the charge is for atom %s, which is not among the molecule's %zu",
                           span_quote(pair[0]).chars, table->rows);
    }
    return ok;
}

/* Takes what follows "M  V30", and joins on the next line wherever one ends in a dash. */
static bool next_v3000(Record *record, Span *entry, orbray_error *error) {
    Reader *reader = record->reader;
    record->joined.length = 0;
    for (bool goes_on = true; goes_on;) {
        Span line, rest;
        if (!next_in_table(reader, &line, error)) {
            return false;
        }
        if (!is_property(line, "V30", &rest) || record->joined.length > LONGEST_LINE) {
            return fail_at(error, stream_place(&reader->stream),
                           "a V3000 table has only lines that start with \"M  V30\", up to its \"END CTAB\"");
        }
        rest = (Span){rest.begin + (rest.begin < rest.end), rest.end};
        const char *end = span_trim(rest).end;
        goes_on = end > rest.begin && end[-1] == '-';
        text_append(&record->joined, "%.*s", (int)((goes_on ? end - 1 : rest.end) - rest.begin), rest.begin);
    }
    *entry = span_of(text_chars(&record->joined));
    return text_check(&record->joined, error);
}

/* An id, a type, x, y and z, a number for mapping reactions, and then options such as CHG=-1. */
static bool read_v3000_atom(Record *record, Span entry, orbray_error *error) {
    Span head[2], texts[FIELDS], word;
    connections_split(&entry, head, 2);
    if (span_among(head[1], "NOT \"NOT")) {
        span_word(&entry, &head[1]);
    }
    if (connections_split(&entry, texts, 3) < 3) {
        return fail_at(error, stream_place(&record->reader->stream),
                       "an atom must have an id, a type, x, y and z");
    }
    texts[ELEMENT] = symbol_of(head[1]);
    texts[CHARGE] = span_of("0");
    while (span_word(&entry, &word)) {
        texts[CHARGE] =
            span_starts(word, "CHG=") ? (Span){word.begin + strlen("CHG="), word.end} : texts[CHARGE];
    }
    return connections_add_atom(&record->connections, head[0], texts, error);
}

static bool read_v3000_bond(Record *record, Span entry, orbray_error *error) {
    Span words[4];
    uint64_t type;
    return connections_split(&entry, words, 4) == 4 && span_count(words[1], &type)
               ? add_bond(record, &words[2], type, error)
               : fail_at(error, stream_place(&record->reader->stream),
                         "a bond must have an id, a type and two atoms");
}

/* Reads the first table. Its blocks other than ATOM and BOND, and any tables of R groups, are passed over. */
static bool read_v3000_blocks(Record *record, orbray_error *error) {
    enum { IN_NONE, IN_ATOMS, IN_BONDS } block = IN_NONE;
    Counts *declared = &record->counts;
    Counts found = {0};
    for (Span entry; next_v3000(record, &entry, error);) {
        Span rest = entry, words[3];
        connections_split(&rest, words, 3);
        Place place = stream_place(&record->reader->stream);
        bool ok = true;
        if (span_is(words[0], "END") && span_is(words[1], "CTAB")) {
            return (found.atoms == declared->atoms && found.bonds == declared->bonds) ||
                   fail_at(error, place,
                           "the table has %" PRIu64 " atoms and %" PRIu64 " bonds, but declares %" PRIu64
                           " and %" PRIu64,
                           found.atoms, found.bonds, declared->atoms, declared->bonds);
        }
        if (span_among(words[0], "BEGIN END")) {
            block = span_is(words[0], "END")    ? IN_NONE
                    : span_is(words[1], "ATOM") ? IN_ATOMS
                    : span_is(words[1], "BOND") ? IN_BONDS
                                                : IN_NONE;
        } else if (span_is(words[0], "COUNTS")) {
            ok = (span_count(words[1], &declared->atoms) && span_count(words[2], &declared->bonds)) ||
                 fail_at(error, place, "COUNTS must give the numbers of atoms and bonds");
        } else if (block == IN_ATOMS) {
            found.atoms++;
            ok = read_v3000_atom(record, entry, error);
        } else if (block == IN_BONDS) {
            found.bonds++;
            ok = read_v3000_bond(record, entry, error);
        }
        if (!ok) {
            return false;
        }
    }
    return false;
}

/* Takes the lines up to "M  END", but leaves a "$$$$" that stands in its place. */
static bool read_properties(Record *record, bool keep, orbray_error *error) {
    for (Span line, rest; next_in_table(record->reader, &line, error);) {
        if (span_starts(line, "$$$$")) {
            stream_unread(&record->reader->stream, line);
        }
        if (ends_table(line)) {
            return true;
        }
        if (keep && is_property(line, "CHG", &rest) && !read_charges(record, rest, error)) {
            return false;
        }
    }
    return false;
}

/* A data item may quote a whole molecule. Before any item, one means that MOL files were simply joined. */
static bool skip_data_items(Reader *reader, orbray_error *error) {
    bool has_items = false;
    for (Span line; rows_next_line(reader, &line, error);) {
        Counts counts;
        if (!line.begin || span_starts(line, "$$$$")) {
            return true;
        }
        has_items = has_items || *line.begin == '>';
        if (!has_items && parse_counts(line, &counts) && counts.has_version) {
            return fail_at(error, stream_place(&reader->stream),
                           "another molecule starts here; put a line \"$$$$\" after each \"M  END\"");
        }
    }
    return false;
}

static bool read_record(Record *record, bool keep, orbray_error *error) {
    Connections *connections = &record->connections;
    bool ok = read_counts(record, error);
    if (!ok || record->reader->outcome == FRAME_ABSENT) {
        return ok;
    }
    if (keep) {
        ok = connections_begin(connections, LAYOUT, COUNT_OF(LAYOUT), error) &&
             (record->counts.is_v3000 ? read_v3000_blocks(record, error) : read_v2000_blocks(record, error));
    }
    return ok && read_properties(record, keep, error) && (!keep || connections_finish(connections, error)) &&
           skip_data_items(record->reader, error);
}

static bool read_sdf(Reader *reader, Particles *particles, orbray_error *error) {
    Record record = {.reader = reader, .connections = {.reader = reader, .particles = particles}};
    bool ok = read_record(&record, particles != NULL, error);
    labels_free(&record.connections.ids);
    text_free(&record.joined);
    return ok;
}

const Format sdf_format = {
    .name = "sdf",
    .extensions = "sdf sd mol mdl",
    .signature = "An SDF or MOL file has three lines of titles, and then counts that end in V2000 or V3000",
    .detect = detect,
    .read = read_sdf,
};
