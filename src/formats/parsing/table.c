#include "formats/parsing/table.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/threads.h"
#include "formats/parsing/dialect.h"

enum { TOUCH_GRAIN = 1 << 18, ROWS_A_PAGE = 512 }; /* doubles in a huge page, and in a small one */

/* The names that styling understands, each with the spellings that files use, in any letter case. */
static const char *const spellings[][2] = {
    {"x", "x"},
    {"y", "y"},
    {"z", "z"},
    {"radius", "radius radii"},
    {"diameter", "diameter"},
    {"red", "red diffuse_red"},
    {"green", "green diffuse_green"},
    {"blue", "blue diffuse_blue"},
    {"element", "element"},
    {"type", "type"},
    {"id", "id"},
};

Rule rule_for_name(const char *name) {
    if (strcmp(name, "radius") == 0 || strcmp(name, "diameter") == 0) {
        return RULE_SIZE;
    }
    return name[0] >= 'x' && name[0] <= 'z' && !name[1] ? RULE_FINITE : RULE_ANY;
}

const char *rule_wording(Rule rule) {
    return rule == RULE_SIZE     ? "a finite number, 0 or more"
           : rule == RULE_FINITE ? "a finite number"
                                 : "a number";
}

void field_rename(Field *field, const char *name) {
    snprintf(field->name, sizeof field->name, "%s", name);
    field->rule = rule_for_name(name);
}

static bool set_name(Field *field, Span name, Place place, orbray_error *error) {
    if (span_length(name) > LONGEST_NAME) {
        return fail_at(error, place, "the column name %s is longer than the limit of %d bytes",
                       span_quote(name).chars, LONGEST_NAME);
    }
    memcpy(field->name, name.begin, span_length(name));
    field->name[span_length(name)] = '\0';
    field->rule = rule_for_name(field->name);
    return true;
}

bool table_add(Table *table, Span name, FieldType type, Place place, orbray_error *error) {
    if (table->field_count == MAX_FIELDS) {
        return fail_at(error, place, "there are more columns than the limit of %d", MAX_FIELDS);
    }
    if (!array_reserve(&table->fields, &table->field_capacity, table->field_count + 1, sizeof(Field),
                       error)) {
        return false;
    }
    Field *field = &table->fields[table->field_count++];
    *field = (Field){.type = type};
    return set_name(field, name, place, error);
}

Field *table_find(const Table *table, const char *name) {
    for (size_t i = 0; i < table->field_count; i++) {
        if (field_is_kept(&table->fields[i]) && strcmp(table->fields[i].name, name) == 0) {
            return &table->fields[i];
        }
    }
    return NULL;
}

static bool apply_columns(Table *table, const char *columns, Place place, orbray_error *error) {
    Span rest = span_of(columns);
    for (size_t i = 0; rest.begin < rest.end; i++) {
        Span name = span_trim(span_until(&rest, ','));
        if (i == table->field_count) {
            return fail_at(error, place, "the file has %zu columns, but more are named in %s", i,
                           span_quote(span_of(columns)).chars);
        }
        Field *field = &table->fields[i];
        if (span_length(name) == 0 || span_among(name, "- _")) {
            field->type = field->type == FIELD_LIST ? FIELD_LIST : FIELD_SKIP;
        } else if (!set_name(field, name, place, error)) {
            return false;
        } else if (field_is_kept(field) && table_find(table, field->name) != field) {
            return fail(error, ORBRAY_ERROR_ARGUMENT, "two columns are given the name %s",
                        span_quote(name).chars);
        }
    }
    return true;
}

static void apply_spellings(Table *table) {
    for (size_t i = 0; i < table->field_count; i++) {
        Field *field = &table->fields[i];
        for (size_t s = 0; s < COUNT_OF(spellings); s++) {
            if (span_among(span_of(field->name), spellings[s][1]) && !table_find(table, spellings[s][0])) {
                field_rename(field, spellings[s][0]);
            }
        }
    }
    /* Alone, r could be a radius or a distance. */
    Field *colors[] = {table_find(table, "r"), table_find(table, "g"), table_find(table, "b")};
    if (colors[0] && colors[1] && colors[2] && !table_find(table, "red")) {
        field_rename(colors[0], "red");
        field_rename(colors[1], "green");
        field_rename(colors[2], "blue");
    }
}

/* Adds the field's name to those `taken`. If it is there already, it gets the first free number from
 * `position` on. */
static bool name_apart(Field *field, unsigned position, Labels *taken, orbray_error *error) {
    const size_t length = strlen(field->name);
    uint32_t index;
    for (; labels_find(taken, field->name, &index); position++) {
        snprintf(field->name + length, sizeof field->name - length, "_%u", position % 10000);
        field->rule = RULE_ANY;
    }
    return labels_intern(taken, span_of(field->name), &index, error);
}

bool table_name(Table *table, const char *columns, Place place, orbray_error *error) {
    if (columns && !apply_columns(table, columns, place, error)) {
        return false;
    }
    apply_spellings(table);
    Labels taken = {0};
    bool ok = true;
    for (unsigned i = 0; ok && i < table->field_count; i++) {
        Field *field = &table->fields[i];
        ok = !field_is_kept(field) || name_apart(field, i + 1, &taken, error);
        if (field->rule != RULE_ANY && (field->type == FIELD_LABEL || field->type == FIELD_FLAG)) {
            field->type = FIELD_F64;
        }
    }
    labels_free(&taken);
    return ok;
}

static ColumnType column_type(const Field *field) {
    switch (field->type) {
    case FIELD_F64:
        return COLUMN_F64;
    case FIELD_F32:
        return COLUMN_F32;
    case FIELD_LABEL:
        return COLUMN_LABEL;
    default:
        return COLUMN_U8;
    }
}

static bool resize(Table *table, size_t rows, orbray_error *error) {
    for (size_t i = 0; i < table->field_count; i++) {
        Field *field = &table->fields[i];
        if (field_is_kept(field)) {
            size_t size = column_type_size(column_type(field));
            void *values = field->values ? reallocarray(field->values, rows ? rows : 1, size)
                                         : array_new(rows, size, error);
            if (!values) {
                return fail(error, ORBRAY_ERROR_MEMORY, "out of memory for %zu particles", rows);
            }
            field->values = values;
        }
    }
    table->row_capacity = rows;
    return true;
}

bool table_reserve(Table *table, size_t needed, size_t most, orbray_error *error) {
    if (needed <= table->row_capacity) {
        return true;
    }
    if (needed > MAX_PARTICLES) {
        return fail(error, ORBRAY_ERROR_INPUT, "a frame has more particles than the limit of %zu",
                    MAX_PARTICLES);
    }
    size_t grown = table->row_capacity + table->row_capacity / 2 + 64;
    grown = grown < most ? grown : most;
    return resize(table, needed > grown ? needed : grown, error);
}

static void touch_rows(void *context, size_t begin, size_t end) {
    const Table *table = context;
    begin = begin > table->rows ? begin : table->rows;
    for (size_t i = 0; i < table->field_count; i++) {
        const Field *field = &table->fields[i];
        size_t size = column_type_size(column_type(field));
        for (size_t row = begin; field->values && row < end; row += ROWS_A_PAGE) {
            ((char *)field->values)[row * size] = 0;
        }
    }
}

void table_touch(Table *table, size_t count, int threads) {
    if (threads > 1 && count > TOUCH_GRAIN) {
        size_t end = table->rows + count;
        parallel_for(threads, end < table->row_capacity ? end : table->row_capacity, TOUCH_GRAIN, touch_rows,
                     table);
    }
}

bool table_finish(Table *table, Particles *particles, orbray_error *error) {
    if ((table->rows == 0 || table->rows != table->row_capacity) && !resize(table, table->rows, error)) {
        return false;
    }
    particles->count = table->rows;
    for (size_t i = 0; i < table->field_count; i++) {
        Field *field = &table->fields[i];
        if (field_is_kept(field)) {
            Column column = {.type = column_type(field), .values = field->values};
            column.labels = labels_release(&field->labels, &column.label_count);
            field->values = NULL;
            if (!particles_adopt(particles, field->name, column, error)) {
                return false;
            }
        }
    }
    return true;
}

void table_free(Table *table) {
    for (size_t i = 0; i < table->field_count; i++) {
        free(table->fields[i].values);
        labels_free(&table->fields[i].labels);
    }
    free(table->fields);
    *table = (Table){0};
}

bool field_parse(Field *field, size_t row, Span text, char point, Place place, orbray_error *error) {
    const char *wanted;
    double value = (double)NAN;
    if (field->type == FIELD_LABEL) {
        return labels_intern(&field->labels, text, (uint32_t *)field->values + row, error);
    }
    if (field->type == FIELD_FLAG) {
        bool set = span_among(text, "T true 1");
        if (set || span_among(text, "F false 0")) {
            return field_set(field, row, set);
        }
        wanted = "T or F";
    } else {
        bool parsed = text.begin == text.end || number_parse_data(text.begin, text.end, point, &value) ||
                      span_among(text, MISSING_WORDS);
        if (parsed && field_set(field, row, value)) {
            return true;
        }
        wanted = field->type == FIELD_U8 ? "a whole number from 0 to 255" : rule_wording(field->rule);
    }
    bool other_mark = memchr(text.begin, point == '.' ? ',' : '.', span_length(text));
    return fail_at(error, place, "column %s holds %s, but must be %s%s",
                   span_quote(span_of(field->name)).chars, span_quote(text).chars, wanted,
                   other_mark ? "; use one decimal mark throughout, and no thousands separator" : "");
}
