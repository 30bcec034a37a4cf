#include "structure/kinds.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "model/elements.h"

enum { MOST_LISTED = 20 };

static const char *const COLUMNS[] = {"element", "type", "typelabel", "name", "typeid"};

/* Symbols match in any letter case. */
static bool matches(const Column *column, const char *label, Span name) {
    return span_is(name, label) &&
           (strcmp(column->name, "element") == 0 || memcmp(name.begin, label, span_length(name)) == 0);
}

/* A frame need not have every kind, so a column of numbers holds any number. If `is_lenient`, the elements
 * likewise hold any symbol. */
static bool holds(const Column *column, Span name, bool is_lenient) {
    double number;
    if (column->type != COLUMN_LABEL) {
        return number_parse(name.begin, name.end, &number);
    }
    bool found = false;
    for (size_t i = 0; !found && i < column->label_count; i++) {
        found = matches(column, column->labels[i], name);
    }
    for (int i = 1; !found && is_lenient && strcmp(column->name, "element") == 0 && element_by_number(i);
         i++) {
        found = span_is(name, element_by_number(i)->symbol);
    }
    return found;
}

static bool refuse_name(const Layer *layer, const char *key, Span name, orbray_error *error) {
    Text known = {0};
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++) {
        const Column *column = particles_find(layer->particles, COLUMNS[i]);
        if (column) {
            text_append(&known, "; '%s' holds%s", column->name,
                        column->type == COLUMN_LABEL ? "" : " numbers");
        }
        for (size_t label = 0; column && label < column->label_count && label < MOST_LISTED; label++) {
            text_append(&known, " %s", column->labels[label]);
        }
    }
    error_set_at(error, layer_place(layer), "%s names %s, which is not among the data's elements or types%s",
                 key, span_quote(name).chars, text_chars(&known));
    text_free(&known);
    return false;
}

static bool find_column(Kinds *kinds, const Layer *layer, const Span *names, size_t count, const char *key,
                        orbray_error *error) {
    size_t most_held = 0;
    for (size_t i = 0; i < 2 * COUNT_OF(COLUMNS); i++) {
        const Column *column = particles_find(layer->particles, COLUMNS[i % COUNT_OF(COLUMNS)]);
        size_t held = 0;
        while (column && held < count && holds(column, names[held], i >= COUNT_OF(COLUMNS))) {
            held++;
        }
        if (held == count) {
            kinds->labels.column = column;
            return true;
        }
        most_held = held > most_held ? held : most_held;
    }
    return refuse_name(layer, key, names[most_held], error);
}

bool kinds_bind(Kinds *kinds, const Layer *layer, const Span *names, size_t count, const char *key,
                orbray_error *error) {
    if (count == 0 || layer->count == 0) {
        return true;
    }
    if (!find_column(kinds, layer, names, count, key, error)) {
        return false;
    }
    const Column *found = kinds->labels.column;
    if (!layer_categorise(layer, key, &kinds->labels, error)) {
        return false;
    }
    const Column *column = kinds->labels.column;
    kinds->of_label = array_zeroed(column->label_count, sizeof(KindBits), error);
    for (size_t label = 0; kinds->of_label && label < column->label_count; label++) {
        KindBits *bits = &kinds->of_label[label];
        for (size_t i = 0; i < count; i++) {
            *(i % 2 ? &bits->second : &bits->first) |=
                (uint64_t)matches(found, column->labels[label], names[i]) << i / 2;
        }
    }
    return kinds->of_label != NULL;
}

bool kinds_bind_centres(Kinds *kinds, const Layer *layer, orbray_error *error) {
    Span names[2 * MOST_PAIRS];
    size_t count = 0;
    for (Span list = span_of(layer->settings->polyhedra ? layer->settings->polyhedra : ""), name;
         list_take_item(&list, &name); names[count++] = name) {
        if (count == COUNT_OF(names)) {
            return fail_at(error, layer_place(layer), "polyhedra takes at most %zu names", count);
        }
    }
    return kinds_bind(kinds, layer, names, count, "polyhedra", error);
}

void kinds_free(Kinds *kinds) {
    column_free(&kinds->labels.own);
    free(kinds->of_label);
}
