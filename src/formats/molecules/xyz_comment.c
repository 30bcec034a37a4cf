/* The line is free text in plain XYZ, so only a key that is used can be an error. */
#include "formats/molecules/xyz_comment.h"

#include <stdio.h>

#include "base/number.h"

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

bool xyz_comment_cell(Span comment, Cell *cell, Place place, orbray_error *error) {
    Span value;
    double vectors[9];
    double periodic[3] = {1, 1, 1};
    if (!xyz_comment_find(comment, "Lattice", &value)) {
        return true;
    }
    if (!parse_list(value, vectors, 9, false)) {
        return fail_at(error, place, "Lattice must be nine numbers in quotes, not %s",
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
    if (!xyz_comment_find(comment, "Properties", &list)) {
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
