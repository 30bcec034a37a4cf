/* An entry may define its ligands before its own atoms, so nothing here finds fault with a value. */
#include "formats/molecules/cif_component.h"

#include "base/memory.h"
#include "base/number.h"
#include "formats/parsing/atoms.h"

enum { NAME, RESIDUE, ELEMENT, CHARGE, CENTRES };

/* In the order above. Of the three sets of centres, the first that is complete is drawn. */
static const char *const items[] = {"atom_id",
                                    "comp_id",
                                    "type_symbol",
                                    "charge",
                                    "x",
                                    "y",
                                    "z",
                                    "model_Cartn_x",
                                    "model_Cartn_y",
                                    "model_Cartn_z",
                                    "pdbx_model_Cartn_x_ideal",
                                    "pdbx_model_Cartn_y_ideal",
                                    "pdbx_model_Cartn_z_ideal"};

static bool add_atom(Table *atoms, const Cif *cif, orbray_error *error) {
    if (!table_reserve(atoms, atoms->rows + 1, MAX_PARTICLES, error)) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(items); i++) {
        Span text = cif_named(cif, items[i]);
        double number;
        if (i == ELEMENT) {
            const Element *element = atom_element_of_symbol(text);
            element = element ? element : atom_element_of_name(cif_named(cif, "atom_id"), span_of(""), false);
            text = span_of(element->symbol);
        }
        if (i >= CHARGE) {
            bool given = number_parse(text.begin, text.end, &number) && isfinite(number);
            field_set(&atoms->fields[i], atoms->rows, given ? number : i == CHARGE ? 0 : (double)NAN);
        } else if (!field_parse(&atoms->fields[i], atoms->rows, text, '.', (Place){0}, error)) {
            return false;
        }
    }
    atoms->rows++;
    return true;
}

static bool has_centres(const Table *atoms, int first) {
    for (size_t i = 0; i < 3 * atoms->rows; i++) {
        if (isnan(((const double *)atoms->fields[first + i % 3].values)[i / 3])) {
            return false;
        }
    }
    return atoms->rows > 0;
}

static bool read_atoms(Component *component, Cif *cif, orbray_error *error) {
    Table *atoms = &component->atoms;
    table_free(atoms);
    for (size_t i = 0; i < COUNT_OF(items); i++) {
        if (!table_add(atoms, span_of(items[i]), i < CHARGE ? FIELD_LABEL : FIELD_F64, (Place){0}, error)) {
            return false;
        }
    }
    for (bool found = true; found;) {
        if (!cif_next_row(cif, &found, error) || (found && !add_atom(atoms, cif, error))) {
            return false;
        }
    }
    /* Bonds name their atoms, so a name must stand for one row. */
    bool named = atoms->fields[NAME].labels.count == atoms->rows;
    for (int first = CENTRES; named && first < (int)COUNT_OF(items) && !component->centre; first += 3) {
        component->centre = has_centres(atoms, first) ? first : 0;
    }
    return true;
}

bool component_read(Component *component, Cif *cif, orbray_error *error) {
    if (span_is(span_of(cif->category), "chem_comp_atom")) {
        component->has_company = component->centre;
        return component->centre || read_atoms(component, cif, error);
    }
    return true;
}

static bool copy_field(Table *table, const char *name, const Table *atoms, int from, orbray_error *error) {
    const Field *source = &atoms->fields[from];
    Field *field = table_find(table, name);
    bool ok = true;
    for (size_t row = 0; ok && row < atoms->rows; row++) {
        ok = source->type == FIELD_LABEL
                 ? field_parse(field, row,
                               span_of(source->labels.names[((const uint32_t *)source->values)[row]]), '.',
                               (Place){0}, error)
                 : field_set(field, row, ((const double *)source->values)[row]);
    }
    return ok;
}

bool component_deliver(const Component *component, Reader *reader, Particles *particles,
                       orbray_error *error) {
    static const char *const names[] = {"x", "y", "z", "element", "name", "residue", "charge"};
    const int centre = component->centre;
    const int sources[] = {centre, centre + 1, centre + 2, ELEMENT, NAME, RESIDUE, CHARGE};
    const Table *atoms = &component->atoms;
    Table *table = &reader->table;
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(names); i++) {
        ok = table_add(table, span_of(names[i]), atoms->fields[sources[i]].type, (Place){0}, error);
    }
    ok = ok && table_reserve(table, atoms->rows, atoms->rows, error);
    for (size_t i = 0; ok && i < COUNT_OF(names); i++) {
        ok = copy_field(table, names[i], atoms, sources[i], error);
    }
    table->rows = ok ? atoms->rows : 0;
    if (!ok || !table_finish(table, particles, error)) {
        return false;
    }
    particles->kind = PARTICLES_MOLECULE;
    if (component->has_company) {
        notify_at(reader->notices, (Place){.file = reader->stream.name},
                  "only the first chemical component is read");
    }
    return true;
}

void component_free(Component *component) {
    table_free(&component->atoms);
    *component = (Component){0};
}
