/* An assembly is counted before it is built, because a few bytes of expression can ask for any size. */
#include "formats/assembly.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "formats/relabel.h"

enum { MAX_ATOMS = 100000000, MAX_COPIES = 1000000, MAX_PARTS = 4096, MAX_FACTORS = 8 };

#define LEFT_OUT UINT32_MAX

typedef struct Operators {
    Operator *items;
    size_t count, capacity;
} Operators;

/* The work of one build. */
typedef struct Builder {
    Assembly *assembly;
    const Particles *unit; /* as deposited */
    const Column *chain;
    Labels chains;    /* the labels of `chain`, then those that only the parts name */
    bool *listed;     /* for each label of `chain`, whether the present part has it */
    uint32_t *rows;   /* the present part's atoms */
    uint32_t *places; /* for each atom, its index in `rows`, or LEFT_OUT */
    Bond *bonds;      /* the present part's, as indices in `rows` */
    size_t row_count, bond_count;
    Operators motions; /* the present part's */
    size_t atoms_done, bonds_done, copies_done;
} Builder;

bool assembly_offer(Assembly *assembly, Span name, const char *wanted, bool *chosen, orbray_error *error) {
    uint32_t index;
    *chosen |= span_is(name, wanted);
    return labels_intern(&assembly->names, name, &index, error);
}

bool assembly_add_operator(Assembly *assembly, Span id, const Operator *motion, Place place,
                           orbray_error *error) {
    uint32_t index;
    if (!array_reserve(&assembly->operators, &assembly->operator_capacity, assembly->operator_count + 1,
                       sizeof *motion, error) ||
        !labels_intern(&assembly->ids, id, &index, error)) {
        return false;
    }
    if (index != assembly->operator_count) {
        return fail_at(error, place, "two operators are called %s", span_quote(id).chars);
    }
    assembly->operators[assembly->operator_count++] = *motion;
    return true;
}

bool assembly_add_part(Assembly *assembly, Span chains, Span expression, Place place, orbray_error *error) {
    if (assembly->part_count == MAX_PARTS) {
        return fail_at(error, place, "the assembly has more lists of chains than the limit of %d", MAX_PARTS);
    }
    if (!array_reserve(&assembly->parts, &assembly->part_capacity, assembly->part_count + 1,
                       sizeof(AssemblyPart), error)) {
        return false;
    }
    AssemblyPart *part = &assembly->parts[assembly->part_count++];
    *part = (AssemblyPart){strndup(chains.begin, span_length(chains)),
                           strndup(expression.begin, span_length(expression)), place};
    return (part->chains && part->expression) || fail_memory(error);
}

/* `first`, followed by `second`. */
static Operator compose(const Operator *second, const Operator *first) {
    Operator both;
    for (int i = 0; i < 3; i++) {
        const double *row = second->rows[i];
        for (int j = 0; j < 4; j++) {
            both.rows[i][j] = row[0] * first->rows[0][j] + row[1] * first->rows[1][j] +
                              row[2] * first->rows[2][j] + (j == 3 ? row[3] : 0);
        }
    }
    return both;
}

/* Appends the operator `id`, followed by `outer`. */
static bool append_motion(Builder *builder, const Operator *outer, Span id, Place place,
                          orbray_error *error) {
    Assembly *assembly = builder->assembly;
    Operators *motions = &builder->motions;
    uint32_t index;
    if (!labels_intern(&assembly->ids, id, &index, error) ||
        !array_reserve(&motions->items, &motions->capacity, motions->count + 1, sizeof *outer, error)) {
        return false;
    }
    if (index >= assembly->operator_count) {
        return fail_at(error, place, "the assembly uses the operator %s, which the file does not define",
                       span_quote(id).chars);
    }
    if (builder->copies_done + motions->count == MAX_COPIES) {
        return fail_at(error, place, "the assembly has more copies than the limit of %d", MAX_COPIES);
    }
    motions->items[motions->count++] = compose(outer, &assembly->operators[index]);
    return true;
}

static bool append_list(Builder *builder, const Operator *outer, Span list, Place place,
                        orbray_error *error) {
    bool ok = true;
    do {
        Span item = span_trim(span_until(&list, ','));
        Span rest = item;
        uint64_t first, last;
        if (!span_count(span_trim(span_until(&rest, '-')), &first) || !span_count(span_trim(rest), &last) ||
            first > last) {
            ok = append_motion(builder, outer, item, place, error);
            continue;
        }
        for (; ok && first <= last; first++) {
            char id[24];
            snprintf(id, sizeof id, "%" PRIu64, first);
            ok = append_motion(builder, outer, span_of(id), place, error);
        }
    } while (ok && list.begin < list.end);
    return ok;
}

/* Replaces each motion by its products with the operators of `list`, which act before it. */
static bool multiply(Builder *builder, Span list, Place place, orbray_error *error) {
    Operators outer = builder->motions;
    builder->motions = (Operators){0};
    bool ok = true;
    for (size_t i = 0; ok && i < outer.count; i++) {
        ok = append_list(builder, &outer.items[i], list, place, error);
    }
    free(outer.items);
    return ok;
}

static bool expand(Builder *builder, const AssemblyPart *part, orbray_error *error) {
    static const Operator identity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    Span rest = span_trim(span_of(part->expression));
    builder->motions.count = 0;
    if (!span_starts(rest, "(")) {
        return append_list(builder, &identity, rest, part->place, error);
    }
    for (int factor = 0; rest.begin < rest.end; factor++, rest = span_trim(rest)) {
        Span list = span_until(&rest, ')');
        if (!span_starts(list, "(") || list.end == rest.end || factor == MAX_FACTORS) {
            return fail_at(error, part->place,
                           "the operator expression %s must be up to %d lists in brackets, as in (X0)(1-60)",
                           span_quote(span_of(part->expression)).chars, MAX_FACTORS);
        }
        list.begin++;
        if (!(factor == 0 ? append_list(builder, &identity, list, part->place, error)
                          : multiply(builder, list, part->place, error))) {
            return false;
        }
    }
    return true;
}

static bool list_chains(Builder *builder, const AssemblyPart *part, orbray_error *error) {
    memset(builder->listed, 0, builder->chain->label_count * sizeof(bool));
    for (Span rest = span_of(part->chains); rest.begin < rest.end;) {
        for (Span words = span_until(&rest, ','), word; span_word(&words, &word);) {
            uint32_t index;
            /* Older PDB entries call the blank chain NULL. */
            if (!labels_intern(&builder->chains, span_is(word, "NULL") ? span_of("") : word, &index, error)) {
                return false;
            }
            if (index < builder->chain->label_count) {
                builder->listed[index] = true;
            }
        }
    }
    return true;
}

/* Finds a part's motions, atoms and bonds. */
static bool take_part(Builder *builder, const AssemblyPart *part, orbray_error *error) {
    if (!expand(builder, part, error) || !list_chains(builder, part, error)) {
        return false;
    }
    const Particles *unit = builder->unit;
    builder->row_count = builder->bond_count = 0;
    for (uint32_t row = 0; row < unit->count; row++) {
        builder->places[row] = LEFT_OUT;
        if (builder->listed[((const uint32_t *)builder->chain->values)[row]]) {
            builder->places[row] = (uint32_t)builder->row_count;
            builder->rows[builder->row_count++] = row;
        }
    }
    for (size_t i = 0; i < unit->bond_count; i++) {
        Bond bond = {{builder->places[unit->bonds[i].rows[0]], builder->places[unit->bonds[i].rows[1]]}};
        if (bond.rows[0] != LEFT_OUT && bond.rows[1] != LEFT_OUT) {
            builder->bonds[builder->bond_count++] = bond;
        }
    }
    return true;
}

/* `whole` has the unit's columns, which start with x, y and z, and then `copy`. */
static void place_copy(Builder *builder, const Operator *motion, Particles *whole) {
    const Column *from = builder->unit->columns;
    size_t columns = builder->unit->column_count;
    size_t start = builder->atoms_done;
    builder->copies_done++;
    for (size_t i = 0; i < builder->row_count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            double value = motion->rows[axis][3];
            for (int j = 0; j < 3; j++) {
                value += motion->rows[axis][j] * column_value(&from[j], builder->rows[i]);
            }
            ((double *)whole->columns[axis].values)[start + i] = value;
        }
        ((float *)whole->columns[columns].values)[start + i] = (float)builder->copies_done;
    }
    for (size_t c = 3; c < columns; c++) {
        size_t size = column_type_size(from[c].type);
        char *to = (char *)whole->columns[c].values + start * size;
        for (size_t i = 0; i < builder->row_count; i++) {
            memcpy(to + i * size, (const char *)from[c].values + builder->rows[i] * size, size);
        }
    }
    for (size_t i = 0; i < builder->bond_count; i++) {
        const uint32_t *rows = builder->bonds[i].rows;
        whole->bonds[builder->bonds_done++] = (Bond){{(uint32_t)start + rows[0], (uint32_t)start + rows[1]}};
    }
    builder->atoms_done += builder->row_count;
}

/* Sets the counts of `whole`. */
static bool measure(Builder *builder, Particles *whole, orbray_error *error) {
    const Assembly *assembly = builder->assembly;
    for (const AssemblyPart *part = assembly->parts; part < assembly->parts + assembly->part_count; part++) {
        if (!take_part(builder, part, error)) {
            return false;
        }
        builder->copies_done += builder->motions.count;
        whole->count += builder->motions.count * builder->row_count;
        whole->bond_count += builder->motions.count * builder->bond_count;
        if (whole->count > MAX_ATOMS) {
            return fail_at(error, part->place, "the assembly has more atoms than the limit of %d", MAX_ATOMS);
        }
    }
    builder->copies_done = 0;
    return whole->count > 0 ||
           fail_at(error, assembly->parts->place, "no atom is in the assembly's chains, %s",
                   span_quote(span_of(assembly->parts->chains)).chars);
}

static bool fill(Builder *builder, Particles *whole, orbray_error *error) {
    const Particles *unit = builder->unit;
    for (size_t c = 0; c < unit->column_count; c++) {
        if (!particles_add(whole, unit->columns[c].name, unit->columns[c].type, error)) {
            return false;
        }
    }
    whole->bonds = whole->bond_count ? array_new(whole->bond_count, sizeof(Bond), error) : NULL;
    if ((whole->bond_count && !whole->bonds) || !particles_add(whole, "copy", COLUMN_F32, error)) {
        return false;
    }
    for (size_t p = 0; p < builder->assembly->part_count; p++) {
        if (!take_part(builder, &builder->assembly->parts[p], error)) {
            return false;
        }
        for (size_t i = 0; i < builder->motions.count; i++) {
            place_copy(builder, &builder->motions.items[i], whole);
        }
    }
    return true;
}

static bool build(Builder *builder, Particles *whole, orbray_error *error) {
    const Particles *unit = builder->unit;
    builder->listed = array_new(builder->chain->label_count, sizeof(bool), error);
    builder->rows = array_new(unit->count, sizeof(uint32_t), error);
    builder->places = array_new(unit->count, sizeof(uint32_t), error);
    builder->bonds = array_new(unit->bond_count, sizeof(Bond), error);
    bool ok = builder->listed && builder->rows && builder->places && builder->bonds;
    for (uint32_t i = 0, index; ok && i < builder->chain->label_count; i++) {
        ok = labels_intern(&builder->chains, span_of(builder->chain->labels[i]), &index, error);
    }
    ok = ok && measure(builder, whole, error) && fill(builder, whole, error);
    /* Only the labels in use, so that a legend shows no absent chain. */
    for (size_t c = 0; ok && c < unit->column_count; c++) {
        const Column *from = &unit->columns[c];
        ok = from->type != COLUMN_LABEL ||
             relabel(&whole->columns[c], whole->count, (const char *const *)from->labels, from->label_count,
                     error);
    }
    return ok;
}

static bool fail_absent(const Assembly *assembly, const Reader *reader, orbray_error *error) {
    Place place = {.file = reader->stream.name};
    Text names = {0};
    bool named = false;
    for (size_t i = 0; i < assembly->names.count; i++) {
        text_append_item(&names, assembly->names.names[i]);
        named |= span_is(span_of(assembly->names.names[i]), reader->assembly);
    }
    Quote wanted = span_quote(span_of(reader->assembly));
    if (assembly->names.count == 0) {
        error_set_at(error, place, "the file describes no biological assembly; leave out --assembly");
    } else if (named) {
        error_set_at(error, place, "the assembly %s has no operators", wanted.chars);
    } else {
        error_set_at(error, place, "there is no assembly %s; the file has %s", wanted.chars,
                     text_chars(&names));
    }
    text_free(&names);
    return false;
}

bool assembly_build(Assembly *assembly, const Reader *reader, const char *chain_column, Particles *particles,
                    orbray_error *error) {
    if (assembly->part_count == 0) {
        return fail_absent(assembly, reader, error);
    }
    Builder builder = {
        .assembly = assembly, .unit = particles, .chain = particles_find(particles, chain_column)};
    Particles whole = {.kind = particles->kind};
    bool ok = build(&builder, &whole, error);
    size_t present = builder.chain->label_count;
    if (ok && builder.chains.count > present) {
        notify_at(reader->notices, (Place){.file = reader->stream.name},
                  "%zu of the assembly's chains have no atoms in the file; the first is %s",
                  builder.chains.count - present, span_quote(span_of(builder.chains.names[present])).chars);
    }
    labels_free(&builder.chains);
    free(builder.listed);
    free(builder.rows);
    free(builder.places);
    free(builder.bonds);
    free(builder.motions.items);
    particles_free(particles);
    *particles = whole;
    return ok;
}

void assembly_free(Assembly *assembly) {
    for (size_t i = 0; i < assembly->part_count; i++) {
        free(assembly->parts[i].chains);
        free(assembly->parts[i].expression);
    }
    free(assembly->parts);
    free(assembly->operators);
    labels_free(&assembly->names);
    labels_free(&assembly->ids);
    *assembly = (Assembly){0};
}
