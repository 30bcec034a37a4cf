/* Changing one setting, named by its path. */
#include <string.h>

#include "base/lines.h"
#include "settings/dependents.h"
#include "settings/layers.h"
#include "settings/looks.h"
#include "settings/panels.h"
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
    int look = reading->settings->look;
    bool had_count = reading->settings->render.spp != UNSET;
    if (!set_value(reading, row, false, value, setting_field(row, group))) {
        return false;
    }
    if (look != UNSET && look != reading->settings->look) {
        look_release(reading->settings);
    }
    clear_replaced(table, row, group);
    dependents_keep(reading->settings, row);
    if (!had_count && reading->settings->render.spp != UNSET) {
        dependents_release_denoiser(reading->settings);
    }
    if (table == &LAYER_TABLE) {
        dependents_release(reading->settings, group, before);
    }
    return needs_follow(reading->settings, table, row, group, reading->error);
}

/* Sets the key `path` in one item of a list or, where `path` is NULL, the item itself. */
static bool set_in_item(const Reading *reading, const Setting *list, void *item, const char *path,
                        const char *value) {
    Reading within = *reading;
    if (path && list->table == &PANEL_TABLE) {
        within.settings = item;
        if (strncmp(path, "layers.", strlen("layers.")) == 0 &&
            !panel_match_layers(item, reading->settings, reading->error)) {
            return false;
        }
    }
    return path ? set_in_group(&within, list->table, item, path, value)
                : set_value(reading, list, true, value, item);
}

/* `path` begins with an index, a star, a plus or, for layers and panels, the word "current". */
static bool set_in_list(const Reading *reading, const Setting *setting, AnyList *list, const char *path,
                        const char *value) {
    Span index = {path, path + strcspn(path, ".")};
    if (setting->table == &PANEL_TABLE && span_is(index, "current") && list->count > 0) {
        return set_in_item(reading, setting, list_item(setting, list, list->count - 1),
                           *index.end ? index.end + 1 : NULL, value);
    }
    bool only_current = setting->table->rows == LAYER_TABLE.rows && span_is(index, "current");
    bool every = only_current || span_is(index, "*");
    uint64_t first = every ? 0 : list->count;
    if (!(every || span_is(index, "+") || span_count(index, &first)) || first > list->count) {
        return fail_at(reading->error, (Place){0}, "after '%s.' comes *, + or an index from 0 to %zu",
                       setting->key, list->count);
    }
    if (every && list->count == 0) {
        return fail_at(reading->error, (Place){0}, "the scene has no %s", setting->key);
    }
    if (first == list->count && !list_append(setting, list, (Place){0}, reading->error)) {
        return false;
    }
    LayerRole current = only_current ? layers_current_role(reading->settings) : LAYER_OF_INPUT;
    for (size_t i = first; i < (every ? list->count : first + 1); i++) {
        void *item = list_item(setting, list, i);
        bool applies = !only_current || ((const LayerSettings *)item)->role == current;
        if (applies && !set_in_item(reading, setting, item, *index.end ? index.end + 1 : NULL, value)) {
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

/* The keys `add` and `show` are not in the table: each begins a layer, and the rest of the path is in it.
 * A plain value is the file for `add`, and the selection for `show`. */
static bool set_in_scene(const Reading *reading, const char *path, const char *value) {
    Span key = {path, path + strcspn(path, ".")};
    bool adds = span_is(key, "add");
    if (!adds && !span_is(key, "show")) {
        return set_in_group(reading, &SCENE_TABLE, reading->settings, path, value) &&
               check_version(reading->settings, (Place){0}, reading->error);
    }
    bool is_selection = !adds && !(reading->given && reading->given->kind == NODE_MAPPING);
    const char *rest = *key.end ? key.end + 1 : is_selection ? "select" : NULL;
    LayerSettings *layer = (adds ? layer_begin : layer_begin_alike)(reading->settings, reading->error);
    return layer && set_in_item(reading, row_named(&SCENE_TABLE, "layers"), layer, rest, value) &&
           layer_check_files(layer, reading->error);
}

bool settings_set(Settings *settings, const char *key, const char *value, orbray_error *error) {
    bool ok = set_in_scene(&(Reading){settings, NULL, error, NULL}, key, value);
    if (!ok && error->status == ORBRAY_ERROR_INPUT) {
        error->status = ORBRAY_ERROR_ARGUMENT;
    }
    return ok;
}

bool settings_set_node(Settings *settings, const char *key, const Node *value, const char *file,
                       orbray_error *error) {
    bool ok = set_in_scene(&(Reading){settings, file, error, value}, key, NULL);
    if (!ok && error->status == ORBRAY_ERROR_INPUT && !error->file[0]) {
        error_set_at(error, node_place(value, file), "%s", error->message);
    }
    return ok;
}
