/* A data file has no elements, and many have no atoms either: their particles are beads, united atoms or in
 * reduced units. So elements are given only where every type in use points to one. */
#include "formats/simulations/lammps_types.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "formats/parsing/atoms.h"
#include "formats/parsing/relabel.h"

static bool find_type(AtomTypes *types, Span key, uint32_t *index, orbray_error *error) {
    size_t known = types->keys.count;
    while (span_length(key) > 1 && *key.begin == '0') {
        key.begin++;
    }
    if (!array_reserve(&types->entries, &types->capacity, known + 1, sizeof(AtomType), error) ||
        !labels_intern(&types->keys, key, index, error)) {
        return false;
    }
    if (*index == known) {
        types->entries[known] = (AtomType){.mass = (double)NAN, .label = *index};
    }
    return true;
}

bool types_add_mass(AtomTypes *types, Span row, Place place, orbray_error *error) {
    Span values = span_until(&row, '#'), key, word;
    uint32_t index;
    span_word(&values, &key);
    if (!find_type(types, key, &index, error)) {
        return false;
    }
    AtomType *type = &types->entries[index];
    span_word(&row, &word);
    snprintf(type->comment, sizeof type->comment, "%.*s", (int)span_length(word), word.begin);
    return lammps_numbers(values, &type->mass, 1, "the mass", place, error);
}

bool types_add_label(AtomTypes *types, Span row, Place place, orbray_error *error) {
    Span rest = row, number, label;
    uint64_t count;
    if (!span_word(&rest, &number) || !span_count(number, &count) || !span_word(&rest, &label) ||
        *label.begin == '#') {
        return fail_at(error, place, "expected a type's number and its label, but found %s",
                       span_quote(row).chars);
    }
    uint32_t of_number, of_label;
    if (!find_type(types, number, &of_number, error) || !find_type(types, label, &of_label, error)) {
        return false;
    }
    types->entries[of_number].label = of_label;
    return true;
}

/* An element whose symbol starts the comment or the label needs only roughly the right mass. Otherwise the
 * mass must be close: CH2 is 0.02 heavier than nitrogen. `*firm` is set unless all that speaks for the
 * element is a whole number, which reduced units have too. */
static const Element *element_of_type(const AtomType *type, const char *label, bool *firm) {
    const Element *by_mass = NULL;
    for (int number = 1; number < WEIGHED_ELEMENTS; number++) {
        const Element *element = element_by_number(number);
        const double weight = atom_weights[number];
        double gap = weight > 0 ? fabs(type->mass - weight) : HUGE_VAL;
        bool named = span_starts(span_of(type->comment), element->symbol) ||
                     span_starts(span_of(label), element->symbol);
        if (isnan(type->mass) ? strcmp(label, element->symbol) == 0 : named && gap < 0.02 * weight) {
            *firm = true;
            return element;
        }
        by_mass = gap < (weight < 20 ? 0.012 : 0.06) ? element : by_mass;
    }
    *firm = *firm || type->mass != floor(type->mass);
    return by_mass;
}

/* What each label of the `type` column stands for. */
typedef struct Meanings {
    const char **names;
    const char **symbols;
    double *numbers;
    double *masses;
    bool numbered, weighed, known, firm;
} Meanings;

static bool find_meaning(AtomTypes *types, uint64_t declared, const char *word, size_t i, Meanings *meanings,
                         Place place, orbray_error *error) {
    uint64_t number;
    bool counted = span_count(span_of(word), &number);
    if (counted && declared > 0 && number > declared) {
        return fail_at(error, place,
                       "an atom has the type %s, but the header declares %" PRIu64 " atom types", word,
                       declared);
    }
    if (counted ? number == 0 : strchr("0123456789+-.", *word) != NULL) {
        return fail_at(error, place, "an atom has the type %s, which is neither a number from 1 nor a label",
                       span_quote(span_of(word)).chars);
    }
    uint32_t index;
    if (!find_type(types, span_of(word), &index, error)) {
        return false;
    }
    uint32_t label = types->entries[index].label;
    const Element *element =
        element_of_type(&types->entries[label], types->keys.names[label], &meanings->firm);
    meanings->names[i] = types->keys.names[label];
    meanings->symbols[i] = element ? element->symbol : NULL;
    meanings->numbers[i] = (double)number;
    meanings->masses[i] = types->entries[label].mass;
    meanings->numbered = meanings->numbered && counted && label == index;
    meanings->weighed = meanings->weighed || !isnan(meanings->masses[i]);
    meanings->known = meanings->known && element;
    return true;
}

static bool add_numbers(Particles *particles, const char *name, Column from, const double *numbers,
                        orbray_error *error) {
    Column *column = particles_add(particles, name, COLUMN_F64, error);
    for (size_t row = 0; column && row < particles->count; row++) {
        ((double *)column->values)[row] = numbers[((const uint32_t *)from.values)[row]];
    }
    return column;
}

static bool add_columns(Particles *particles, size_t at, const Meanings *meanings, orbray_error *error) {
    Column words = particles->columns[at];
    if ((meanings->weighed && !particles_find(particles, "mass") &&
         !add_numbers(particles, "mass", words, meanings->masses, error)) ||
        (meanings->known && !relabel_add(particles, "element", words, meanings->symbols, error)) ||
        !(meanings->numbered ? add_numbers(particles, "type", words, meanings->numbers, error)
                             : relabel_add(particles, "type", words, meanings->names, error))) {
        return false;
    }
    particles->columns[at] = particles->columns[--particles->column_count];
    column_free(&words);
    return true;
}

bool types_apply(AtomTypes *types, uint64_t declared, Particles *particles, Notices notices, Place place,
                 orbray_error *error) {
    const Column *words = particles_find(particles, "type");
    if (!words) {
        return true;
    }
    for (size_t i = 0; i < types->keys.count; i++) {
        const AtomType *type = &types->entries[i];
        AtomType *labelled = &types->entries[type->label];
        if (labelled != type && !isnan(type->mass)) {
            labelled->mass = type->mass;
            memcpy(labelled->comment, type->comment, sizeof type->comment);
        }
    }
    const size_t count = words->label_count;
    Meanings meanings = {.names = array_new(count, sizeof(char *), error),
                         .symbols = array_new(count, sizeof(char *), error),
                         .numbers = array_new(count, sizeof(double), error),
                         .masses = array_new(count, sizeof(double), error),
                         .numbered = true,
                         .known = true};
    bool ok = meanings.names && meanings.symbols && meanings.numbers && meanings.masses;
    for (size_t i = 0; ok && i < count; i++) {
        ok = find_meaning(types, declared, words->labels[i], i, &meanings, place, error);
    }
    meanings.known = meanings.known && meanings.firm && !particles_find(particles, "element");
    if (ok && meanings.known) {
        notify_at(notices, (Place){.file = place.file}, "the elements are inferred from the types' %s",
                  meanings.weighed ? "masses" : "labels");
    }
    ok = ok && add_columns(particles, (size_t)(words - particles->columns), &meanings, error);
    free(meanings.names);
    free(meanings.symbols);
    free(meanings.numbers);
    free(meanings.masses);
    return ok;
}

void types_free(AtomTypes *types) {
    labels_free(&types->keys);
    free(types->entries);
    *types = (AtomTypes){0};
}
