/* Text with fields in braces, such as "{residue}{resid}" or "t = {time:.1f} ps". */
#ifndef ORBRAY_BASE_TEMPLATE_H
#define ORBRAY_BASE_TEMPLATE_H

#include "base/lines.h"
#include "base/text.h"

typedef struct FieldValue {
    enum { FIELD_UNKNOWN, FIELD_WORD, FIELD_NUMBER } kind;
    const char *word;
    double number;
    double plain; /* the number as it is shown when the field gives no format */
} FieldValue;

/* Fills in `value`, which starts as unknown. */
typedef bool (*FieldLookup)(const void *context, Span name, FieldValue *value, orbray_error *error);

/* Appends `pattern` with its fields filled in. An unknown field stays as it is, and a value is never searched
 * for further fields. A number's format is Python's [+][0][width][.digits] and one of f, e, g and d. */
bool template_fill(Text *text, const char *pattern, FieldLookup lookup, const void *context, Place place,
                   orbray_error *error);

#endif
