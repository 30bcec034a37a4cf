/* Changing one setting, named by its path. */
#include <stdlib.h>
#include <string.h>

#include "base/lines.h"
#include "settings/dependents.h"
#include "settings/read.h"

static bool set_in_group(const Reading *reading, const Table *table, void *group, const char *path,
                         const char *value);

/* Gives a setting or, if `is_item`, one item of it the text `value` or, for NULL, the reading's node. */
static bool set_value(const Reading *reading, const Setting *setting, bool is_item, const char *value,
                      void *field) {
    return value ? read_from_text(reading, setting, is_item, value, field)
                 : (is_item ? read_item : read_setting)(reading, setting, reading->given, field);
}

static void clear_replaced(const Table *table, const Setting *setting, void *group) {
    const void *field = setting_field(setting, group);
    if (!setting->replaces || !value_is_set(setting, field) ||
        (setting->type == VALUE_BOOLEAN && !*(const int *)field)) {
        return;
    }
    for (const Setting *row = table->rows; row < table->rows + table->count; row++) {
        if (span_among(span_of(row->key), setting->replaces)) {
            setting_clear(row, setting_field(row, group));
        }
    }
}

static bool set_row(const Reading *reading, const Table *table, const Setting *row, const char *value,
                    void *group) {
    Causes before = table == &LAYER_TABLE ? causes_of(group) : (Causes){{0}};
    if (!set_value(reading, row, false, value, setting_field(row, group))) {
        return false;
    }
    clear_replaced(table, row, group);
    dependents_keep(reading->settings, row);
    if (table == &LAYER_TABLE) {
        dependents_release(reading->settings, group, before);
    }
    return true;
}

/* `path` begins with an index, a star or a plus. */
static bool set_in_list(const Reading *reading, const Setting *setting, AnyList *list, const char *path,
                        const char *value) {
    size_t digits = strspn(path, "0123456789");
    bool every = path[0] == '*';
    size_t length = every || path[0] == '+' ? 1 : digits;
    size_t first = digits ? strtoul(path, NULL, 10) : every ? 0 : list->count;
    if (length == 0 || (path[length] && path[length] != '.') || first > list->count) {
        return fail_at(reading->error, (Place){0}, "after '%s.' comes *, + or an index from 0 to %zu",
                       setting->key, list->count);
    }
    if (every && list->count == 0) {
        return fail_at(reading->error, (Place){0}, "the scene has no %s", setting->key);
    }
    if (first == list->count && !list_append(setting, list, (Place){0}, reading->error)) {
        return false;
    }
    for (size_t i = first; i < (every ? list->count : first + 1); i++) {
        void *item = list_item(setting, list, i);
        if (!(path[length] ? set_in_group(reading, setting->table, item, path + length + 1, value)
                           : set_value(reading, setting, true, value, item))) {
            return false;
        }
    }
    return true;
}

/* Follows a key's path from that group, and sets what it ends at. */
static bool set_in_group(const Reading *reading, const Table *table, void *group, const char *path,
                         const char *value) {
    const char *rest;
    const Setting *row = row_of_path(table, path, &rest, reading->error);
    if (!row || !rest) {
        return row && set_row(reading, table, row, value, group);
    }
    void *field = setting_field(row, group);
    return row->type == VALUE_LIST ? set_in_list(reading, row, field, rest, value)
                                   : set_in_group(reading, row->table, field, rest, value);
}

bool settings_set(Settings *settings, const char *key, const char *value, orbray_error *error) {
    bool ok = set_in_group(&(Reading){settings, NULL, error, NULL}, &SCENE_TABLE, settings, key, value) &&
              check_version(settings, (Place){0}, error);
    if (!ok && error->status == ORBRAY_ERROR_INPUT) {
        error->status = ORBRAY_ERROR_ARGUMENT;
    }
    return ok;
}

bool settings_set_node(Settings *settings, const char *key, const Node *value, const char *file,
                       orbray_error *error) {
    bool ok = set_in_group(&(Reading){settings, file, error, value}, &SCENE_TABLE, settings, key, NULL) &&
              check_version(settings, (Place){0}, error);
    if (!ok && error->status == ORBRAY_ERROR_INPUT && !error->file[0]) {
        error_set_at(error, node_place(value, file), "%s", error->message);
    }
    return ok;
}
