/* The auth_ items are the names that papers and PDB files use, so they come before the label_ ones. */
#include "formats/molecules/mmcif_atoms.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "formats/parsing/atoms.h"

enum { ELEMENT = 3, NAME, RESIDUE, RESID, INSERTION, CHAIN, SEGMENT, CHARGE, HETERO, ID };

/* After x, y and z, in the order above. */
static const struct {
    const char *name;
    FieldType type;
    const char *item, *fallback;
} standard[] = {
    {"x", FIELD_F64, "Cartn_x", NULL},
    {"y", FIELD_F64, "Cartn_y", NULL},
    {"z", FIELD_F64, "Cartn_z", NULL},
    {"element", FIELD_LABEL, "type_symbol", NULL},
    {"name", FIELD_LABEL, "auth_atom_id", "label_atom_id"},
    {"residue", FIELD_LABEL, "auth_comp_id", "label_comp_id"},
    {"resid", FIELD_F64, "auth_seq_id", "label_seq_id"},
    {"insertion", FIELD_LABEL, "pdbx_PDB_ins_code", NULL},
    {"chain", FIELD_LABEL, "auth_asym_id", "label_asym_id"},
    {"segment", FIELD_LABEL, "label_asym_id", "auth_asym_id"},
    {"charge", FIELD_F32, "pdbx_formal_charge", NULL},
    {"hetero", FIELD_U8, "group_PDB", NULL},
    {"id", FIELD_F64, "id", NULL},
    {"occupancy", FIELD_F64, "occupancy", NULL},
    {"bfactor", FIELD_F64, "B_iso_or_equiv", NULL},
};

bool cif_atoms_begin(CifAtoms *atoms, const Cif *cif, orbray_error *error) {
    Table *table = &cif->reader->table;
    Place place = stream_place(&cif->reader->stream);
    bool used[MAX_FIELDS] = {0};
    for (size_t i = 0; i < COUNT_OF(standard); i++) {
        int item = cif_find(cif, standard[i].item);
        int fallback = standard[i].fallback ? cif_find(cif, standard[i].fallback) : CIF_ABSENT;
        atoms->sources[i][0] = item = item == CIF_ABSENT ? fallback : item;
        atoms->sources[i][1] = fallback;
        if (item != CIF_ABSENT) {
            used[item] = true;
        } else if (i < ELEMENT) {
            return fail_at(error, place, "_atom_site has no %s; fractional coordinates are not read",
                           standard[i].item);
        }
        if (!table_add(table, span_of(standard[i].name), standard[i].type, place, error)) {
            return false;
        }
    }
    for (size_t item = 0; item < cif->items.count; item++) {
        if (!used[item]) {
            if (!table_add(table, cif_string(&cif->items, item), FIELD_LABEL, place, error)) {
                return false;
            }
            atoms->sources[table->field_count - 1][0] = (int)item;
            atoms->sources[table->field_count - 1][1] = CIF_ABSENT;
        }
    }
    atoms->alternate = cif_find(cif, "label_alt_id");
    return table_name(table, NULL, place, error);
}

static Span text_of(const CifAtoms *atoms, const Cif *cif, size_t field) {
    Span text = cif_value(cif, atoms->sources[field][0]);
    return span_trim(text.begin < text.end ? text : cif_value(cif, atoms->sources[field][1]));
}

static bool is_kept(CifAtoms *atoms, const Cif *cif, bool *keep, orbray_error *error) {
    AtomSite site = {.alternate = cif_value(cif, atoms->alternate)};
    char number[128];
    if (span_length(site.alternate) > 0) {
        /* A value ends in a NUL. */
        snprintf(number, sizeof number, "%s %s %s", text_of(atoms, cif, SEGMENT).begin,
                 text_of(atoms, cif, RESID).begin, text_of(atoms, cif, INSERTION).begin);
        site.number = span_of(number);
        site.chain = text_of(atoms, cif, CHAIN);
        site.residue = text_of(atoms, cif, RESIDUE);
        site.name = text_of(atoms, cif, NAME);
    }
    return alternates_keep(&atoms->alternates, &site, keep, error);
}

static Span symbol_of(const CifAtoms *atoms, const Cif *cif, Span type) {
    /* A type may carry its charge: Fe3+. */
    while (type.begin < type.end && !is_letter(type.end[-1])) {
        type.end--;
    }
    const Element *element = atom_element_of_symbol(type);
    if (!element) {
        element = atom_element_of_name(text_of(atoms, cif, NAME), text_of(atoms, cif, RESIDUE), false);
    }
    return span_of(element->symbol);
}

static bool is_number(Span text) {
    double value;
    return number_parse(text.begin, text.end, &value);
}

/* The dictionary lets a residue's number be any word, so it may carry the insertion code, as 27A does. */
static Span resid_of(const CifAtoms *atoms, const Cif *cif, Span *code) {
    Span number = *code = text_of(atoms, cif, RESID);
    while (number.begin < number.end && is_letter(number.end[-1])) {
        number.end--;
    }
    if (is_number(number)) {
        code->begin = number.end;
        return number;
    }
    code->begin = code->end;
    return cif_value(cif, atoms->sources[RESID][1]);
}

bool cif_atoms_add(CifAtoms *atoms, const Cif *cif, orbray_error *error) {
    Table *table = &cif->reader->table;
    bool keep;
    if (!is_kept(atoms, cif, &keep, error) || !table_reserve(table, table->rows + 1, MAX_PARTICLES, error)) {
        return false;
    }
    Span code, resid = resid_of(atoms, cif, &code);
    for (size_t i = 0; keep && i < table->field_count; i++) {
        Field *field = &table->fields[i];
        Span text = text_of(atoms, cif, i);
        if (i == ELEMENT) {
            text = symbol_of(atoms, cif, text);
        } else if (i == RESID) {
            text = resid;
        } else if (i == INSERTION && text.begin == text.end) {
            text = code;
        } else if (i == ID && !is_number(text)) {
            text.end = text.begin;
        } else if (i == HETERO) {
            text = span_of(span_is(text, "HETATM") ? "1" : "0");
        } else if (i == CHARGE && text.begin == text.end) {
            text = span_of("0");
        } else if (field->type != FIELD_LABEL) {
            text = cif_bare_number(text);
        }
        if (!field_parse(field, table->rows, text, '.', stream_place(&cif->reader->stream), error)) {
            return false;
        }
    }
    table->rows += keep;
    return true;
}

/* The file does not say which items are numbers. Turns labels into numbers if all are, or are missing. */
static bool settle_type(Column *column, size_t count, orbray_error *error) {
    double *numbers = array_new(column->label_count, sizeof *numbers, error);
    if (!numbers) {
        return false;
    }
    bool numeric = true;
    for (size_t i = 0; numeric && i < column->label_count; i++) {
        Span text = cif_bare_number(span_of(column->labels[i]));
        numbers[i] = (double)NAN;
        numeric = text.begin == text.end || number_parse(text.begin, text.end, &numbers[i]);
    }
    double *values = numeric ? array_new(count, sizeof *values, error) : NULL;
    if (values) {
        for (size_t row = 0; row < count; row++) {
            values[row] = numbers[((const uint32_t *)column->values)[row]];
        }
        Column settled = {.name = column->name, .type = COLUMN_F64, .values = values};
        column->name = NULL;
        column_free(column);
        *column = settled;
    }
    free(numbers);
    return values || !numeric;
}

bool cif_atoms_finish(Table *table, Particles *particles, orbray_error *error) {
    bool ok = table_finish(table, particles, error);
    for (size_t i = COUNT_OF(standard); ok && i < particles->column_count; i++) {
        Column *column = &particles->columns[i];
        ok = column->type != COLUMN_LABEL || settle_type(column, particles->count, error);
    }
    return ok;
}
