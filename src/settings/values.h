/* Single values of settings. Wherever a list of numbers is wanted, one scalar with commas will do, which is
 * how flags give them. */
#ifndef ORBRAY_SETTINGS_VALUES_H
#define ORBRAY_SETTINGS_VALUES_H

#include "settings/document.h"
#include "settings/table.h"

/* Reads into a field that owns nothing. `name` is for messages, and `file` is NULL outside a scene file. */
bool value_read(const Setting *setting, const char *name, const Node *node, const char *file, void *field,
                orbray_error *error);

void value_unset(ValueType type, void *field);

bool value_is_set(const Setting *setting, const void *field);

#endif
