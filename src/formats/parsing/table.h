/* The columns of a frame while it is being read.
 *
 * A reader adds one field for each value in a row of the file, has them named, fills them (rows.h and
 * binary.h do so in bulk), and hands them to the particles.
 */
#ifndef ORBRAY_FORMATS_PARSING_TABLE_H
#define ORBRAY_FORMATS_PARSING_TABLE_H

#include <float.h>
#include <math.h>

#include "base/labels.h"
#include "model/particles.h"

enum { MAX_FIELDS = 1024, LONGEST_NAME = 63 };

/* The numbers come first, up to FIELD_U8. */
typedef enum FieldType {
    FIELD_F64,
    FIELD_F32,
    FIELD_U8,
    FIELD_LABEL,
    FIELD_FLAG, /* T or F, kept as 1 or 0 */
    FIELD_SKIP, /* not kept */
    FIELD_LIST  /* a count and that many values, not kept */
} FieldType;

/* What a column's numbers must be. */
typedef enum Rule { RULE_ANY, RULE_FINITE, RULE_SIZE } Rule;

typedef struct Field {
    char name[LONGEST_NAME + 8]; /* with room for the number that tells two of one name apart */
    FieldType type;
    Rule rule;
    void *values;
    Labels labels;
} Field;

/* Starts zeroed. */
typedef struct Table {
    Field *fields;
    size_t field_count;
    size_t field_capacity;
    size_t rows;
    size_t row_capacity;
} Table;

/* Appends a field, with the rule that its name implies. `place` is where the file declares it. */
bool table_add(Table *table, Span name, FieldType type, Place place, orbray_error *error);

/* Settles the names: the user's `columns`, if not NULL, replace the first ones ("-" drops a field); other
 * spellings of the names in particles.h become those; and a name that repeats gets a number. */
bool table_name(Table *table, const char *columns, Place place, orbray_error *error);

/* The kept field of that name, or NULL. */
Field *table_find(const Table *table, const char *name);

/* Makes room for `needed` rows, growing by half but not past `most`. */
bool table_reserve(Table *table, size_t needed, size_t most, orbray_error *error);

/* Has the threads fault in the pages of the next `count` unfilled rows, each its own. Threads that fill
 * neighbouring rows would otherwise all wait for the same huge page. */
void table_touch(Table *table, size_t count, int threads);

/* Moves the kept fields into `particles`, and sets their count. */
bool table_finish(Table *table, Particles *particles, orbray_error *error);

void table_free(Table *table);

Rule rule_for_name(const char *name);

static inline bool rule_allows(Rule rule, double value) {
    return rule == RULE_ANY || (value <= DBL_MAX && value >= (rule == RULE_SIZE ? 0 : -DBL_MAX));
}

/* Says what `rule` asks for: "a finite number". */
const char *rule_wording(Rule rule);

static inline bool field_is_kept(const Field *field) {
    return field->type != FIELD_SKIP && field->type != FIELD_LIST;
}

/* Gives it a name of at most LONGEST_NAME bytes, and that name's rule. */
void field_rename(Field *field, const char *name);

/* Stores a number. False if it breaks the field's rule or does not fit its type. */
static inline bool field_set(const Field *field, size_t row, double value) {
    switch (field->type) {
    case FIELD_F64:
        ((double *)field->values)[row] = value;
        return rule_allows(field->rule, value);
    case FIELD_F32:
        ((float *)field->values)[row] = (float)value;
        return rule_allows(field->rule, (double)(float)value);
    default:
        ((uint8_t *)field->values)[row] = value >= 0 && value <= UINT8_MAX ? (uint8_t)value : 0;
        return ((uint8_t *)field->values)[row] == value;
    }
}

/* Stores a label, or a number whose decimal mark is `point`. Empty text is NaN where the rule allows. */
bool field_parse(Field *field, size_t row, Span text, char point, Place place, orbray_error *error);

#endif
