/* An assembly is counted before it is built, because a few bytes of expression can ask for any size. A part
 * visits only its own atoms and bonds, so many parts cost no more than one. */
#include "formats/molecules/assembly.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "formats/molecules/assembly_product.h"
#include "formats/parsing/relabel.h"

enum { MAX_ATOMS = 100000000, MAX_PARTS = 4096 };

/* Items by a key. Those with the key k are `members` from `starts[k]` up to `starts[k + 1]`, in order. */
typedef struct Groups {
    size_t *starts;
    size_t *members;
} Groups;

/* The work of one build. */
typedef struct Builder {
    Assembly *assembly;
    const Particles *unit; /* as deposited */
    const Column *chain;
    Labels chains; /* the labels of `chain`, then those that only the parts name */
    Groups atoms_by_chain;
    Groups bonds_by_atom; /* the first of their two */
    size_t atoms_done, copies_done, bond_capacity;

    /* The present part. */
    Product product;
    bool *is_listed;  /* for each label of `chain` */
    uint32_t *listed; /* those that are */
    uint32_t *rows;   /* its atoms, in the file's order */
    uint32_t *places; /* for each of them, its index in `rows` */
    Bond *bonds;      /* as indices in `rows` */
    size_t listed_count, row_count, bond_count;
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

/* The key of item i is `keys[i * stride]`. */
static bool group(Groups *groups, const uint32_t *keys, size_t stride, size_t count, size_t key_count,
                  orbray_error *error) {
    size_t *starts = groups->starts = array_zeroed(key_count + 1, sizeof *starts, error);
    groups->members = array_new(count, sizeof *groups->members, error);
    if (!starts || !groups->members) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        starts[keys[i * stride]]++;
    }
    for (size_t key = 0; key < key_count; key++) {
        starts[key + 1] += starts[key];
    }
    for (size_t i = count; i-- > 0;) {
        groups->members[--starts[keys[i * stride]]] = i;
    }
    return true;
}

/* Finds a part's copies and chains, and counts its atoms. */
static bool take_part(Builder *builder, const AssemblyPart *part, orbray_error *error) {
    const size_t *starts = builder->atoms_by_chain.starts;
    while (builder->listed_count > 0) {
        builder->is_listed[builder->listed[--builder->listed_count]] = false;
    }
    builder->row_count = 0;
    for (Span rest = span_of(part->chains); rest.begin < rest.end;) {
        for (Span words = span_until(&rest, ','), word; span_word(&words, &word);) {
            uint32_t chain;
            /* Older PDB entries call the blank chain NULL. */
            if (!labels_intern(&builder->chains, span_is(word, "NULL") ? span_of("") : word, &chain, error)) {
                return false;
            }
            if (chain < builder->chain->label_count && !builder->is_listed[chain]) {
                builder->is_listed[chain] = true;
                builder->listed[builder->listed_count++] = chain;
                builder->row_count += starts[chain + 1] - starts[chain];
            }
        }
    }
    return product_parse(&builder->product, builder->assembly, part, builder->copies_done, error);
}

static int compare_rows(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static void gather_atoms(Builder *builder) {
    const Groups *atoms = &builder->atoms_by_chain;
    size_t count = 0;
    for (size_t i = 0; i < builder->listed_count; i++) {
        uint32_t chain = builder->listed[i];
        for (size_t at = atoms->starts[chain]; at < atoms->starts[chain + 1]; at++) {
            builder->rows[count++] = (uint32_t)atoms->members[at];
        }
    }
    qsort(builder->rows, count, sizeof *builder->rows, compare_rows);
    for (size_t i = 0; i < count; i++) {
        builder->places[builder->rows[i]] = (uint32_t)i;
    }
}

static void gather_bonds(Builder *builder) {
    const Groups *bonds = &builder->bonds_by_atom;
    const uint32_t *chains = builder->chain->values;
    builder->bond_count = 0;
    for (uint32_t i = 0; i < builder->row_count; i++) {
        uint32_t row = builder->rows[i];
        for (size_t at = bonds->starts[row]; at < bonds->starts[row + 1]; at++) {
            const Bond *bond = &builder->unit->bonds[bonds->members[at]];
            uint32_t other = bond->rows[1];
            if (builder->is_listed[chains[other]]) {
                builder->bonds[builder->bond_count++] = (Bond){{i, builder->places[other]}, bond->order};
            }
        }
    }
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
        whole->bonds[whole->bond_count++] =
            (Bond){{(uint32_t)start + rows[0], (uint32_t)start + rows[1]}, builder->bonds[i].order};
    }
    builder->atoms_done += builder->row_count;
}

/* Sets the count of `whole`. */
static bool measure(Builder *builder, Particles *whole, orbray_error *error) {
    const Assembly *assembly = builder->assembly;
    for (size_t i = 0; i < assembly->part_count; i++) {
        const AssemblyPart *part = &assembly->parts[i];
        if (!take_part(builder, part, error)) {
            return false;
        }
        builder->copies_done += builder->product.copies;
        whole->count += builder->product.copies * builder->row_count;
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
    if (!particles_add(whole, "copy", COLUMN_F32, error)) {
        return false;
    }
    for (size_t p = 0; p < builder->assembly->part_count; p++) {
        if (!take_part(builder, &builder->assembly->parts[p], error)) {
            return false;
        }
        gather_atoms(builder);
        gather_bonds(builder);
        if (!array_reserve(&whole->bonds, &builder->bond_capacity,
                           whole->bond_count + builder->product.copies * builder->bond_count, sizeof(Bond),
                           error)) {
            return false;
        }
        for (size_t copy = 0; copy < builder->product.copies; copy++) {
            Operator motion = product_motion(&builder->product, builder->assembly, copy);
            place_copy(builder, &motion, whole);
        }
    }
    return true;
}

static bool build(Builder *builder, Particles *whole, orbray_error *error) {
    const Particles *unit = builder->unit;
    const size_t chain_count = builder->chain->label_count;
    builder->is_listed = array_zeroed(chain_count, sizeof(bool), error);
    builder->listed = array_new(chain_count, sizeof(uint32_t), error);
    builder->rows = array_new(unit->count, sizeof(uint32_t), error);
    builder->places = array_new(unit->count, sizeof(uint32_t), error);
    builder->bonds = array_new(unit->bond_count, sizeof(Bond), error);
    bool ok = builder->is_listed && builder->listed && builder->rows && builder->places && builder->bonds &&
              group(&builder->atoms_by_chain, builder->chain->values, 1, unit->count, chain_count, error) &&
              group(&builder->bonds_by_atom, (const uint32_t *)unit->bonds, sizeof(Bond) / sizeof(uint32_t),
                    unit->bond_count, unit->count, error);
    for (uint32_t i = 0, index; ok && i < chain_count; i++) {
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

static void builder_free(Builder *builder) {
    labels_free(&builder->chains);
    free(builder->atoms_by_chain.starts);
    free(builder->atoms_by_chain.members);
    free(builder->bonds_by_atom.starts);
    free(builder->bonds_by_atom.members);
    free(builder->product.operators);
    free(builder->is_listed);
    free(builder->listed);
    free(builder->rows);
    free(builder->places);
    free(builder->bonds);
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
    builder_free(&builder);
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
