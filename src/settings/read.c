/* From YAML nodes to settings, whether a whole scene file or one key. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "settings/values.h"

typedef struct Reading {
    const char *file;
    orbray_error *error;
} Reading;

static const Setting *row_named(const Table *table, const char *key) {
    for (size_t i = 0; i < table->count; i++) {
        if (strcmp(table->rows[i].key, key) == 0) {
            return &table->rows[i];
        }
    }
    return NULL;
}

/* Where a key belongs, if it is known elsewhere in the scene. */
static bool find_elsewhere(const char *key, orbray_setting *found) {
    for (size_t i = 0; orbray_setting_at(i, found, sizeof *found); i++) {
        const char *dot = strrchr(found->key, '.');
        if (strcmp(dot ? dot + 1 : found->key, key) == 0) {
            return true;
        }
    }
    return false;
}

static const Setting *find_row(const Table *table, const char *key, Place place, orbray_error *error) {
    const Setting *row = row_named(table, key);
    if (row) {
        return row;
    }
    Suggestion suggestion = {.typed = key};
    Text keys = {0};
    orbray_setting elsewhere;
    for (size_t i = 0; i < table->count; i++) {
        suggestion_offer(&suggestion, table->rows[i].key);
        text_append_item(&keys, table->rows[i].key);
    }
    if (suggestion.best) {
        error_set_at(error, place, "unknown key '%s'; did you mean '%s'?", key, suggestion.best);
    } else if (find_elsewhere(key, &elsewhere)) {
        error_set_at(error, place, "unknown key '%s' here; did you mean %s?", key, elsewhere.key);
    } else {
        error_set_at(error, place, "unknown key '%.60s'; the keys here are %s", key, text_chars(&keys));
    }
    text_free(&keys);
    return NULL;
}

static bool read_setting(const Reading *reading, const Setting *setting, const Node *node, void *field);

static bool read_row(const Reading *reading, const Setting *row, const Node *node, void *group) {
    return read_setting(reading, row, node, setting_field(row, group));
}

static bool read_sphere_numbers(const Reading *reading, const Table *table, const Node *node, void *sphere) {
    if (node->count != 4 && node->count != 7) {
        return fail_at(reading->error, node_place(node, reading->file),
                       "a sphere is [x, y, z, radius] or [x, y, z, radius, r, g, b], not a list of %zu",
                       node->count);
    }
    Node center = *node;
    Node color = *node;
    center.count = color.count = 3;
    color.items += 4;
    return read_row(reading, row_named(table, "center"), &center, sphere) &&
           read_row(reading, row_named(table, "radius"), &node->items[3], sphere) &&
           (node->count == 4 || read_row(reading, row_named(table, "color"), &color, sphere));
}

/* Keys that the node lacks keep their values. */
static bool read_group(const Reading *reading, const Table *table, const char *name, const Node *node,
                       void *group) {
    if (reading->file) {
        *(Place *)group = node_place(node, reading->file);
    }
    if (node->kind == NODE_SCALAR && table->shorthand == SHORTHAND_FIRST_KEY) {
        Setting first = table->rows[0];
        first.key = name;
        return read_row(reading, &first, node, group);
    }
    if (node->kind == NODE_LIST && table->shorthand == SHORTHAND_SPHERE) {
        return read_sphere_numbers(reading, table, node, group);
    }
    if (node->kind != NODE_MAPPING) {
        return fail_at(
            reading->error, node_place(node, reading->file), "%s must be %sa mapping, with keys such as '%s'",
            name, table->shorthand == SHORTHAND_SPHERE ? "[x, y, z, radius] or " : "", table->rows[0].key);
    }
    const Node *merged = node_find(node, "<<");
    if (merged && !read_group(reading, table, name, merged, group)) {
        return false;
    }
    for (const Node *key = node->items; key < node->items + node->count; key += 2) {
        if (key + 1 != merged) {
            const Setting *row = find_row(table, key->text, node_place(key, reading->file), reading->error);
            if (!row || !read_row(reading, row, key + 1, group)) {
                return false;
            }
        }
    }
    return true;
}

static bool read_item(const Reading *reading, const Setting *list, const Node *node, void *item) {
    char name[64];
    snprintf(name, sizeof name, "an item of %s", list->key);
    return read_group(reading, list->table, name, node, item);
}

static bool read_setting(const Reading *reading, const Setting *setting, const Node *node, void *field) {
    if (setting->type == VALUE_GROUP) {
        return read_group(reading, setting->table, setting->key, node, field);
    }
    setting_clear(setting, field);
    if (setting->type != VALUE_LIST) {
        return value_read(setting, setting->key, node, reading->file, field, reading->error);
    }
    if (node->kind != NODE_LIST) {
        return fail_at(reading->error, node_place(node, reading->file),
                       "%s must be a list: begin each item with '- ', or write [] for none", setting->key);
    }
    ((AnyList *)field)->given = true;
    for (const Node *item = node->items; item < node->items + node->count; item++) {
        void *added = list_append(setting, field, node_place(item, reading->file), reading->error);
        if (!added || !read_item(reading, setting, item, added)) {
            return false;
        }
    }
    return true;
}

static bool check_version(const Settings *settings, Place place, orbray_error *error) {
    return settings->version <= FORMAT_VERSION ||
           fail_at(error, place, "the scene is of version %d, and this orbray reads up to %d",
                   settings->version, FORMAT_VERSION);
}

bool settings_read(Settings *settings, const char *path, orbray_error *error) {
    Node root;
    if (!document_read_file(&root, path, error)) {
        return false;
    }
    /* The version comes first, since a later one explains any unknown key. */
    Reading reading = {path, error};
    const Node *version = node_find(&root, "version");
    bool ok =
        (!version || (read_row(&reading, row_named(&SCENE_TABLE, "version"), version, settings) &&
                      check_version(settings, node_place(version, path), error))) &&
        read_group(&reading, &SCENE_TABLE, "a scene", &root, settings) &&
        (settings->layers.given || fail_at(error, node_place(&root, path), "the scene has no 'layers'"));
    document_free(&root);
    return ok;
}

static bool set_in_group(const Reading *reading, const Table *table, void *group, const char *path,
                         const Node *node);

/* `path` begins with an index, a star or a plus. */
static bool set_in_list(const Reading *reading, const Setting *setting, AnyList *list, const char *path,
                        const Node *node) {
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
        if (!(path[length] ? set_in_group(reading, setting->table, item, path + length + 1, node)
                           : read_item(reading, setting, node, item))) {
            return false;
        }
    }
    return true;
}

static bool set_in_group(const Reading *reading, const Table *table, void *group, const char *path,
                         const Node *node) {
    char key[64];
    size_t length = strcspn(path, ".");
    snprintf(key, sizeof key, "%.*s", (int)length, path);
    const Setting *row = find_row(table, key, (Place){0}, reading->error);
    if (!row || !path[length]) {
        return row && read_row(reading, row, node, group);
    }
    if (!row->table) {
        return fail_at(reading->error, (Place){0}, "%s has no keys of its own", key);
    }
    void *field = setting_field(row, group);
    return row->type == VALUE_LIST ? set_in_list(reading, row, field, path + length + 1, node)
                                   : set_in_group(reading, row->table, field, path + length + 1, node);
}

/* A file's name is never YAML, whatever it begins with. */
static bool names_a_file(const char *key) {
    const char *dot = strrchr(key, '.');
    return dot && (strcmp(dot, ".file") == 0 || strcmp(dot, ".topology") == 0);
}

bool settings_set(Settings *settings, const char *key, const char *value, orbray_error *error) {
    Node node = {.kind = NODE_SCALAR, .is_alias = true, .text = (char *)value};
    bool is_yaml = (value[0] == '[' || value[0] == '{') && !names_a_file(key);
    bool ok = (!is_yaml || document_read_text(&node, value, error)) &&
              set_in_group(&(Reading){NULL, error}, &SCENE_TABLE, settings, key, &node) &&
              check_version(settings, (Place){0}, error);
    document_free(&node);
    if (!ok && error->status == ORBRAY_ERROR_INPUT) {
        error->status = ORBRAY_ERROR_ARGUMENT;
    }
    return ok;
}
