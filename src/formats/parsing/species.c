#include "formats/parsing/species.h"

#include <stdlib.h>

#include "base/memory.h"
#include "formats/parsing/atoms.h"
#include "formats/parsing/relabel.h"

void species_mark(Table *table) {
    Field *species = table_find(table, "element");
    if (!species && (species = table_find(table, "atomic_number"))) {
        field_rename(species, "element");
    }
    if (species) {
        species->type = FIELD_LABEL;
    }
}

static const Element *element_of_species(const char *species, bool numbers_are_types) {
    uint64_t number;
    if (span_count(span_of(species), &number)) {
        return numbers_are_types || number > 1000 ? NULL : element_by_number((int)number);
    }
    const Element *element = atom_element_of_symbol(span_of(species));
    if (!element) {
        element = atom_element_of_name(span_of(species), span_of(""), false);
        return element == element_by_number(0) ? NULL : element;
    }
    return element;
}

bool species_resolve(Reader *reader, Particles *particles, bool numbers_are_types, orbray_error *error) {
    Column *species = (Column *)particles_find(particles, "element");
    if (!species) {
        return true;
    }
    const char **symbols = array_new(species->label_count, sizeof *symbols, error);
    size_t known = 0;
    bool exact = true;
    bool ok = symbols;
    for (size_t i = 0; ok && i < species->label_count; i++) {
        const Element *element = element_of_species(species->labels[i], numbers_are_types);
        known += element != NULL;
        element = element ? element : element_by_number(0);
        exact = exact && span_is(span_of(species->labels[i]), element->symbol);
        symbols[i] = element->symbol;
    }
    bool atoms = 2 * known > species->label_count || species->label_count == 0;
    particles->kind = atoms ? PARTICLES_MOLECULE : PARTICLES_SIMULATION;
    if (ok && exact) {
        ok = relabel(species, particles->count, symbols, species->label_count, error);
    } else if (ok) {
        notify_at(reader->notices, (Place){.file = reader->stream.name}, "%s",
                  !atoms ? "the species are read as particle types, not as elements"
                  : is_digit(species->labels[0][0])
                      ? "the species are read as atomic numbers; if they are types, say --columns type"
                      : "the elements are inferred from the species, which are kept as types");
        ok = relabel_as_type(particles, species, "species", error) &&
             (!atoms || relabel_add(particles, "element", *species, symbols, error));
    }
    free(symbols);
    return ok;
}
