#include "formats/molecules/connections.h"

#include "formats/parsing/bond_list.h"

bool connections_begin(Connections *connections, const FieldLayout *fields, size_t count,
                       orbray_error *error) {
    static const FieldLayout axes[] = {{"x", FIELD_F64}, {"y", FIELD_F64}, {"z", FIELD_F64}};
    bool ok = true;
    for (size_t i = 0; ok && i < 3 + count; i++) {
        const FieldLayout *field = i < 3 ? &axes[i] : &fields[i - 3];
        ok = table_add(&connections->reader->table, span_of(field->name), field->type, (Place){0}, error);
    }
    return ok;
}

/* A new id gets the number that follows those of the atoms so far. */
static bool number_id(Connections *connections, Span id, uint32_t *row, orbray_error *error) {
    while (span_length(id) > 1 && *id.begin == '0') {
        id.begin++;
    }
    return labels_intern(&connections->ids, id, row, error);
}

bool connections_add_atom(Connections *connections, Span id, const Span *texts, orbray_error *error) {
    Table *table = &connections->reader->table;
    Place place = stream_place(&connections->reader->stream);
    uint32_t row;
    bool ok = table_reserve(table, table->rows + 1, MAX_PARTICLES, error) &&
              number_id(connections, id, &row, error) &&
              (row == table->rows || fail_at(error, place, "two atoms have the id %s", span_quote(id).chars));
    for (size_t i = 0; ok && i < table->field_count; i++) {
        ok = field_parse(&table->fields[i], row, texts[i], '.', place, error);
    }
    table->rows += ok;
    return ok;
}

bool connections_add_bond(Connections *connections, const Span ids[2], BondOrder order, orbray_error *error) {
    const Reader *reader = connections->reader;
    Bond bond = {.order = order};
    for (int end = 0; end < 2; end++) {
        if (!number_id(connections, ids[end], &bond.rows[end], error)) {
            return false;
        }
        if (bond.rows[end] >= reader->table.rows) {
            return fail_at(error, stream_place(&reader->stream),
                           "the bond is to atom %s, which is not among the molecule's %zu",
                           span_quote(ids[end]).chars, reader->table.rows);
        }
    }
    return bonds_append(connections->particles, &connections->bond_capacity, bond, error);
}

static bool is_zero_throughout(const Particles *particles, const char *axis) {
    const Column *column = particles_find(particles, axis);
    size_t row = 0;
    while (row < particles->count && column_value(column, row) == 0) {
        row++;
    }
    return row == particles->count;
}

bool connections_finish(Connections *connections, orbray_error *error) {
    Particles *particles = connections->particles;
    if (!table_finish(&connections->reader->table, particles, error)) {
        return false;
    }
    bonds_tidy(particles);
    particles->kind = PARTICLES_MOLECULE;
    particles->is_unit_certain = true;
    bool is_flat = is_zero_throughout(particles, "z");
    particles->is_diagram = is_flat && particles->bond_count > 0;
    return particles->count < 2 || !is_flat || !is_zero_throughout(particles, "x") ||
           !is_zero_throughout(particles, "y") ||
           fail_at(error, stream_place(&connections->reader->stream),
                   "the molecule that ends here has no coordinates; Open Babel makes them: obabel in.sdf "
                   "--gen3d -O out.sdf");
}

size_t connections_split(Span *line, Span *words, size_t count) {
    size_t found = 0;
    while (found < count && span_word(line, &words[found])) {
        found++;
    }
    for (size_t i = found; i < count; i++) {
        words[i] = (Span){line->end, line->end};
    }
    return found;
}
