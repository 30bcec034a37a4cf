#include "settings/read.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggestion.h"
#include "base/text.h"
#include "settings/dependents.h"
#include "settings/values.h"
#include "settings/versions.h"

/* The place to store in the settings. Only a scene file's are stored, and not a job file's. */
static Place kept_place(const Reading *reading, const Node *node) {
    return node_place(node, reading->given ? NULL : reading->file);
}

/* Where a key belongs, if it is known elsewhere in the scene: the shortest of its paths. */
static bool find_elsewhere(const char *key, orbray_setting *found) {
    orbray_setting setting;
    size_t shortest = SIZE_MAX;
    for (size_t i = 0; orbray_setting_at(i, &setting, sizeof setting); i++) {
        char *appending = strstr(setting.key, ".+");
        if (appending) {
            *appending = '\0';
        }
        const char *dot = strrchr(setting.key, '.');
        if (strcmp(dot ? dot + 1 : setting.key, key) == 0 && strlen(setting.key) < shortest) {
            shortest = strlen(setting.key);
            *found = setting;
        }
    }
    return shortest < SIZE_MAX;
}

/* NULL, with an error that suggests another key, if the table has no such key. */
static const Setting *row_required(const Table *table, const char *key, Place place, orbray_error *error) {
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
    /* The very key in another group is likelier than a longer one here that only contains it. */
    bool is_elsewhere = find_elsewhere(key, &elsewhere);
    if (suggestion.best && !(is_elsewhere && suggestion.distance > 2)) {
        error_set_at(error, place, "unknown key '%s'; did you mean '%s'?", key, suggestion.best);
    } else if (is_elsewhere) {
        error_set_at(error, place, "unknown key '%s' here; did you mean %s%s?", key, elsewhere.key,
                     strchr(elsewhere.key, '.') ? "" : ", at the top of the scene");
    } else {
        error_set_at(error, place, "unknown key '%.60s'; the keys here are %s", key, text_chars(&keys));
    }
    text_free(&keys);
    return NULL;
}

const Setting *row_of_path(const Table *table, const char *path, const char **rest, orbray_error *error) {
    char key[64];
    size_t length = strcspn(path, ".");
    snprintf(key, sizeof key, "%.*s", (int)length, path);
    const Setting *row = row_required(table, key, (Place){0}, error);
    *rest = path[length] ? path + length + 1 : NULL;
    if (row && *rest && !row->table) {
        error_set_at(error, (Place){0}, "%s has no keys of its own", key);
        return NULL;
    }
    return row;
}

static bool read_row(const Reading *reading, const Setting *row, const Node *node, void *group) {
    return read_setting(reading, row, node, setting_field(row, group));
}

/* Call it once a row of a group has been read. It does nothing in a scene file. */
static bool note_key(const Reading *reading, const Table *table, const Setting *row, void *group) {
    if (reading->file && !reading->given) {
        return true;
    }
    dependents_keep(reading->settings, row);
    return needs_follow(reading->settings, table, row, group, reading->error);
}

/* A scalar as the list of its parts. Free the list's `text` and `items`. */
static bool split_scalar(const Reading *reading, const Node *scalar, const char *separator, Node *list) {
    *list = (Node){
        .kind = NODE_LIST, .line = scalar->line, .column = scalar->column, .text = strdup(scalar->text)};
    list->items = calloc(strlen(scalar->text) + 1, sizeof(Node));
    if (!list->text || !list->items) {
        return fail_memory(reading->error);
    }
    for (char *rest = list->text; rest; list->count++) {
        list->items[list->count] = *scalar;
        list->items[list->count].text = strsep(&rest, separator);
    }
    return true;
}

static size_t numbers_in(const Setting *row) {
    return row->type == VALUE_GROUP ? 0 : row->type == VALUE_NUMBER ? 1 : 3;
}

static bool read_numbers(const Reading *reading, const Table *table, const char *name, const Node *node,
                         void *group) {
    size_t rows = 0;
    size_t numbers = 0;
    while (rows < table->count && numbers < node->count && numbers_in(&table->rows[rows])) {
        numbers += numbers_in(&table->rows[rows++]);
    }
    if (numbers != node->count || rows < table->required) {
        return fail_at(reading->error, node_place(node, reading->file), "%s must be %s, not %zu %s", name,
                       table->form, node->count, node->count == 1 ? "value" : "values");
    }
    Node three = *node;
    three.count = 3;
    for (const Setting *row = table->rows; row < table->rows + rows; three.items += numbers_in(row++)) {
        if (!read_row(reading, row, numbers_in(row) == 1 ? three.items : &three, group)) {
            return false;
        }
    }
    return true;
}

/* One KEY=VALUE. A table that takes pairs has groups but no lists, so the path has no index. */
static bool read_pair(const Reading *reading, const Table *table, const char *path, const char *value,
                      void *group) {
    const char *rest;
    const Setting *row = row_of_path(table, path, &rest, reading->error);
    return row && (rest ? read_pair(reading, row->table, rest, value, setting_field(row, group))
                        : read_from_text(reading, row, false, value, setting_field(row, group)));
}

/* A key of the group's material may stand without "material." before it. */
static bool read_pairs(const Reading *reading, const Table *table, const char *name, const Node *node,
                       void *group) {
    const Setting *material = row_named(table, "material");
    bool ok = read_row(reading, table->rows, node->items, group);
    for (const Node *pair = node->items + 1; ok && pair < node->items + node->count; pair++) {
        char *value = pair->text;
        const char *key = strsep(&value, "=");
        if (!value) {
            return fail_at(reading->error, node_place(node, reading->file),
                           "%s must be %s, and '%s' has no =", name, table->form, key);
        }
        ok = row_named(material->table, key)
                 ? read_pair(reading, material->table, key, value, setting_field(material, group))
                 : read_pair(reading, table, key, value, group);
    }
    return ok;
}

static bool read_shorthand(const Reading *reading, const Table *table, const char *name, const Node *node,
                           void *group) {
    if (table->shorthand == SHORTHAND_FIRST_KEY) {
        Setting first = table->rows[0];
        first.key = name;
        return read_row(reading, &first, node, group) && note_key(reading, table, table->rows, group);
    }
    if (node->kind == NODE_LIST) {
        return read_numbers(reading, table, name, node, group);
    }
    Node list;
    bool pairs = table->shorthand == SHORTHAND_PAIRS;
    bool ok = split_scalar(reading, node, pairs ? ":" : ",", &list) &&
              (pairs ? read_pairs : read_numbers)(reading, table, name, &list, group);
    free(list.text);
    free(list.items);
    return ok;
}

/* Keys that the node lacks keep their values. */
static bool read_group(const Reading *reading, const Table *table, const char *name, const Node *node,
                       void *group) {
    if (kept_place(reading, node).file) {
        *(Place *)group = kept_place(reading, node);
    }
    if (node->kind == NODE_SCALAR ? table->shorthand != SHORTHAND_NONE
                                  : node->kind == NODE_LIST && table->shorthand == SHORTHAND_NUMBERS) {
        return read_shorthand(reading, table, name, node, group);
    }
    if (node->kind != NODE_MAPPING) {
        return fail_at(reading->error, node_place(node, reading->file),
                       "%s must be a mapping, with keys such as '%s'", name, table->rows[0].key);
    }
    const Node *merged = node_find(node, "<<");
    if (merged && !read_group(reading, table, name, merged, group)) {
        return false;
    }
    for (size_t i = 0; i < node->count; i += 2) {
        const Node *key = &node->items[i];
        if (key + 1 != merged) {
            const Setting *row =
                row_required(table, key->text, node_place(key, reading->file), reading->error);
            if (!row || !read_row(reading, row, key + 1, group) || !note_key(reading, table, row, group)) {
                return false;
            }
        }
    }
    return true;
}

bool read_item(const Reading *reading, const Setting *list, const Node *node, void *item) {
    char name[64];
    snprintf(name, sizeof name, "an item of %s", list->key);
    Reading within = *reading;
    within.settings = list->table == &PANEL_TABLE ? item : within.settings;
    return read_group(&within, list->table, name, node, item);
}

static bool read_joined(const Reading *reading, const Setting *setting, const Node *list, void *field) {
    Text text = {0};
    for (size_t i = 0; i < list->count; i++) {
        text_append(&text, "%s%s", i ? "," : "",
                    list->items[i].kind == NODE_SCALAR ? list->items[i].text : "");
    }
    Node joined = {
        .kind = NODE_SCALAR, .line = list->line, .column = list->column, .text = (char *)text_chars(&text)};
    bool ok = text_check(&text, reading->error) && read_setting(reading, setting, &joined, field);
    text_free(&text);
    return ok;
}

bool read_setting(const Reading *reading, const Setting *setting, const Node *node, void *field) {
    if (setting->joins && node->kind == NODE_LIST) {
        return read_joined(reading, setting, node, field);
    }
    if (setting->type == VALUE_GROUP) {
        return read_group(reading, setting->table, setting->key, node, field);
    }
    setting_clear(setting, field);
    if (setting->type != VALUE_LIST) {
        return value_read(setting, setting->key, node, reading->file, field, reading->error);
    }
    if (node->kind == NODE_SCALAR && !kept_place(reading, node).file && setting->table->count == 1) {
        Node list;
        bool ok = split_scalar(reading, node, ",", &list) && read_setting(reading, setting, &list, field);
        free(list.text);
        free(list.items);
        return ok;
    }
    if (node->kind != NODE_LIST) {
        return fail_at(reading->error, node_place(node, reading->file),
                       "%s must be a list: begin each item with '- ', or write [] for none", setting->key);
    }
    ((AnyList *)field)->given = true;
    for (size_t i = 0; i < node->count; i++) {
        const Node *item = &node->items[i];
        void *added = list_append(setting, field, kept_place(reading, item), reading->error);
        if (!added || !read_item(reading, setting, item, added)) {
            return false;
        }
    }
    return true;
}

bool read_from_text(const Reading *reading, const Setting *setting, bool is_item, const char *text,
                    void *field) {
    Node node = {.kind = NODE_SCALAR, .text = (char *)text};
    bool is_yaml = (text[0] == '[' || text[0] == '{') && !is_text(setting->type);
    Node parsed = {0};
    bool is_parsed = is_yaml && document_read_text(&parsed, text, reading->error);
    /* A list of texts, such as "{time},b" or "[Na],[Cl]", is YAML only if it reads as a YAML list. */
    bool is_texts = !is_item && setting->type == VALUE_LIST && setting->table->count == 1 &&
                    !(is_parsed && parsed.kind == NODE_LIST);
    bool ok = (!is_yaml || is_parsed || is_texts) &&
              (is_item ? read_item : read_setting)(reading, setting, is_parsed && !is_texts ? &parsed : &node,
                                                   field);
    document_free(&parsed);
    return ok;
}

bool check_version(const Settings *settings, Place place, orbray_error *error) {
    return settings->version <= FORMAT_VERSION ||
           fail_at(error, place, "the scene is of version %d, and this orbray reads up to %d",
                   settings->version, FORMAT_VERSION);
}

bool settings_read(Settings *settings, const char *path, orbray_error *error) {
    Node root;
    if (!document_read_file(&root, path, error)) {
        return false;
    }
    /* The version is checked first, since a file from a later release would otherwise fail on an unknown key.
     */
    Reading reading = {settings, path, error, NULL};
    const Node *version = node_find(&root, "version");
    bool ok =
        (!version || (read_row(&reading, row_named(&SCENE_TABLE, "version"), version, settings) &&
                      check_version(settings, node_place(version, path), error))) &&
        read_group(&reading, &SCENE_TABLE, "a scene", &root, settings) &&
        (settings->layers.given || fail_at(error, node_place(&root, path), "the scene has no 'layers'"));
    ok = ok && settings_upgrade(settings, version ? settings->version : 1, error);
    document_free(&root);
    return ok;
}
