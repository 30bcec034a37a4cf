/* The line is free text in plain XYZ, so only a key that is used can be an error. */
#include "formats/molecules/xyz_comment.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/number.h"
#include "formats/parsing/crystal.h"

#define BOHR 0.529177210903 /* angstrom */

/* Takes a bare word, a quoted string or a bracketed list off `text`. A bare key also stops at '='. */
static Span take_item(Span *text, bool is_key) {
    *text = span_trim(*text);
    const char *at = text->begin;
    const char *end = text->end;
    char opening = (char)(at < end ? *at : ' ');
    /* An apostrophe in a title opens nothing. */
    bool quoted = opening == '"' || (opening == '\'' && !is_key);
    bool listed = !is_key && (opening == '[' || opening == '{');
    Span item = {at + (quoted || listed), end};
    int depth = 1;
    for (at = item.begin; at < end; at++) {
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        if (quoted ? *at == opening : listed ? depth == 0 : is_blank(*at) || (is_key && *at == '=')) {
            break;
        }
        at += quoted && *at == '\\' && at + 1 < end;
    }
    item.end = at;
    text->begin = at + ((quoted || listed) && at < end);
    return item;
}

bool xyz_comment_find(Span comment, const char *key, Span *value) {
    while (comment.begin < comment.end) {
        Span name = take_item(&comment, true);
        comment = span_trim(comment);
        if (span_starts(comment, "=")) {
            comment.begin++;
            *value = take_item(&comment, false);
            if (span_is(name, key)) {
                return true;
            }
        }
    }
    return false;
}

/* Takes the next entry of a list, whether blanks, commas or inner brackets divide it. */
static bool take_entry(Span *list, Span *entry) {
    while (list->begin < list->end && strchr(" \t,[]", *list->begin)) {
        list->begin++;
    }
    entry->begin = list->begin;
    while (list->begin < list->end && !strchr(" \t,[]", *list->begin)) {
        list->begin++;
    }
    entry->end = list->begin;
    return entry->begin < entry->end;
}

/* Reads the `count` finite numbers that the text starts with. */
static bool parse_numbers(Span text, double *values, size_t count) {
    Span entry;
    for (size_t i = 0; i < count; i++) {
        if (!take_entry(&text, &entry) || !number_parse(entry.begin, entry.end, &values[i]) ||
            !isfinite(values[i])) {
            return false;
        }
    }
    return true;
}

/* Reads exactly `count` finite numbers, where T and F count as 1 and 0 if `flags`. */
static bool parse_list(Span list, double *values, size_t count, bool flags) {
    Span entry;
    for (size_t i = 0; i < count; i++) {
        if (!take_entry(&list, &entry)) {
            return false;
        }
        if (flags && span_among(entry, "T true F false")) {
            values[i] = to_upper(*entry.begin) == 'T';
        } else if (!number_parse_data(entry.begin, entry.end, '.', &values[i]) || !isfinite(values[i])) {
            return false;
        }
    }
    return !take_entry(&list, &entry);
}

/* A word or a single number after Lattice= is part of a sentence. */
static bool is_lattice(Span list) {
    Span entry;
    double number;
    return take_entry(&list, &entry) && number_parse_data(entry.begin, entry.end, '.', &number) &&
           take_entry(&list, &entry);
}

bool xyz_comment_cell(Span comment, Cell *cell, Place place, orbray_error *error) {
    Span value;
    double vectors[9] = {0}, edges[3];
    double periodic[3] = {1, 1, 1};
    if (!xyz_comment_find(comment, "Lattice", &value)) {
        return true;
    }
    /* Without its quotes, the list runs on past the value. */
    bool unquoted = value.begin[-1] == '=' && parse_numbers((Span){value.begin, comment.end}, edges, 3);
    if (!unquoted && !is_lattice(value)) {
        return true;
    }
    if (parse_list(value, edges, 3, false)) {
        for (size_t i = 0; i < 3; i++) {
            vectors[4 * i] = edges[i];
        }
    } else if (!parse_list(value, vectors, 9, false)) {
        return fail_at(error, place, "Lattice must be nine numbers in quotes, or three, not %s",
                       span_quote(value).chars);
    }
    if (xyz_comment_find(comment, "Origin", &value) && !parse_list(value, cell->origin, 3, false)) {
        return fail_at(error, place, "Origin must be three numbers in quotes, not %s",
                       span_quote(value).chars);
    }
    if (xyz_comment_find(comment, "pbc", &value) && !parse_list(value, periodic, 3, true)) {
        return fail_at(error, place, "pbc must be three of T and F in quotes, not %s",
                       span_quote(value).chars);
    }
    for (int i = 0; i < 9; i++) {
        cell->vectors[i / 3][i % 3] = vectors[i];
        cell->periodic[i / 3] = periodic[i / 3] != 0;
        cell->present |= vectors[i] != 0;
    }
    return true;
}

/* Gives what follows `words`, where they start a word of the comment. */
static bool find_words(Span comment, const char *words, Span *rest) {
    for (const char *at = comment.begin; at < comment.end; at++) {
        if ((at == comment.begin || !is_letter(at[-1])) && span_starts((Span){at, comment.end}, words)) {
            *rest = (Span){at + strlen(words), comment.end};
            return true;
        }
    }
    return false;
}

/* ASE and CP2K write key=value, and LAMMPS and i-PI key: value. */
static bool find_number(Span comment, const char *key, double *number) {
    char labelled[16];
    snprintf(labelled, sizeof labelled, "%s:", key);
    Span value;
    return (xyz_comment_find(comment, key, &value) || find_words(comment, labelled, &value)) &&
           parse_numbers(value, number, 1);
}

void xyz_comment_clock(Span comment, Particles *particles) {
    particles->has_time = find_number(comment, "Time", &particles->time);
    particles->has_step =
        find_number(comment, "Step", &particles->step) ||
        find_number(comment, "Timestep", &particles->step) ||
        (span_starts(span_trim(comment), "i =") && find_number(comment, "i", &particles->step));
}

/* Angstroms in the unit that follows `key`, which ends in a brace; 0 if there is none, or it is unknown. */
static double ipi_unit(Span comment, const char *key) {
    static const struct {
        const char *names;
        double length;
    } units[] = {{"atomic_unit automatic", BOHR},
                 {"angstrom ase", 1},
                 {"nanometer", 10},
                 {"picometer", 0.01},
                 {"meter", 1e10}};
    Span name;
    /* CELL{H}: starts the cell itself. */
    do {
        if (!find_words(comment, key, &comment)) {
            return 0;
        }
        name = span_until(&comment, '}');
    } while (span_starts(comment, ":"));
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (span_among(name, units[i].names)) {
            return units[i].length;
        }
    }
    return span_length(name) == 0 ? BOHR : 0;
}

/* H is a matrix with the vectors as its columns, and GENH one with them as its rows. */
static Cell ipi_cell(Span comment) {
    Span rest;
    double values[9];
    if (!find_words(comment, "CELL(", &rest) && !find_words(comment, "CELL[", &rest) &&
        !find_words(comment, "CELL{", &rest)) {
        return (Cell){0};
    }
    Span kind = span_until(&rest, ':');
    kind.end -= kind.begin < kind.end;
    if (span_is(kind, "abcABC") && parse_numbers(rest, values, 6)) {
        return cell_from_angles(values, values + 3);
    }
    if (!span_among(kind, "H GENH") || !parse_numbers(rest, values, 9)) {
        return (Cell){0};
    }
    Cell cell = {.present = true, .periodic = {true, true, true}};
    for (int i = 0; i < 9; i++) {
        cell.vectors[i / 3][i % 3] = values[span_is(kind, "H") ? i % 3 * 3 + i / 3 : i];
    }
    return cell;
}

double xyz_comment_ipi(Span comment, Cell *cell) {
    double unit = ipi_unit(comment, "positions{");
    unit = unit > 0 ? unit : ipi_unit(comment, "x_centroid{");
    /* Versions that name only the unit of the positions write the cell in bohr. */
    double cell_unit = ipi_unit(comment, "cell{");
    cell_unit = cell_unit > 0 ? cell_unit : unit > 0 ? BOHR : 1;
    Cell own = ipi_cell(comment);
    for (int i = 0; i < 9; i++) {
        own.vectors[i / 3][i % 3] *= cell_unit;
    }
    *cell = own.present && !cell->present ? own : *cell;
    return unit > 0 ? unit : 1;
}

/* A property of several values becomes velo_x, velo_y and velo_z, or stress_1 to stress_6. */
static bool add_property(Table *table, Span name, FieldType type, uint64_t width, Place place,
                         orbray_error *error) {
    static const char *const axes[] = {"x", "y", "z"};
    static const char *const channels[] = {"red", "green", "blue"};
    int length = span_length(name) > LONGEST_NAME ? LONGEST_NAME + 1 : (int)span_length(name);
    for (size_t i = 0; i < width; i++) {
        char composed[2 * LONGEST_NAME];
        Span own = name;
        if (width == 3 && span_among(name, "pos position positions")) {
            own = span_of(axes[i]);
        } else if (width == 3 && span_among(name, "color colour")) {
            own = span_of(channels[i]);
        } else if (width == 3) {
            own = (Span){composed, composed + snprintf(composed, sizeof composed, "%.*s_%s", length,
                                                       name.begin, axes[i])};
        } else if (width > 1) {
            own = (Span){composed, composed + snprintf(composed, sizeof composed, "%.*s_%zu", length,
                                                       name.begin, i + 1)};
        } else if (span_among(name, "species symbols")) {
            own = span_of("element");
        } else if (span_is(name, "numbers") || (length == 1 && *name.begin == 'Z')) {
            own = span_of("atomic_number");
        }
        if (!table_add(table, own, type, place, error)) {
            return false;
        }
    }
    return true;
}

bool xyz_comment_fields(Span comment, Table *table, Place place, orbray_error *error) {
    Span list;
    if (!xyz_comment_find(comment, "Properties", &list) || !memchr(list.begin, ':', span_length(list))) {
        return true;
    }
    /* A spreadsheet pads the line with its separator. */
    while (list.begin < list.end && (list.end[-1] == ',' || list.end[-1] == ';')) {
        list.end--;
    }
    do {
        const char *start = list.begin;
        Span name = span_until(&list, ':');
        Span letter = span_until(&list, ':');
        Span count = span_until(&list, ':');
        uint64_t width;
        if (span_length(name) == 0 || !span_among(letter, "S R I L") || !span_count(count, &width) ||
            width == 0) {
            return fail_at(error, place,
                           "%s in Properties is not name:type:count, with a type of S, R, I or L",
                           span_quote((Span){start, count.end}).chars);
        }
        FieldType type = span_is(letter, "S") ? FIELD_LABEL : span_is(letter, "L") ? FIELD_FLAG : FIELD_F64;
        if (!add_property(table, name, type, width, place, error)) {
            return false;
        }
    } while (list.begin < list.end);
    return true;
}
