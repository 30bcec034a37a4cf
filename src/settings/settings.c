/* The life of settings: defaults, copies and release, all by walking the table. */
#include <stdlib.h>
#include <string.h>

#include "base/lines.h"
#include "base/memory.h"
#include "base/number.h"
#include "settings/table.h"
#include "settings/values.h"

/* The string that a field owns, or NULL if its type has none. */
static char **owned_string(const Setting *setting, void *field) {
    if (is_amount(setting->type)) {
        return &((Amount *)field)->column;
    }
    return is_text(setting->type) ? field : NULL;
}

static void group_clear(const Table *table, void *group) {
    for (size_t i = 0; i < table->count; i++) {
        setting_clear(&table->rows[i], setting_field(&table->rows[i], group));
    }
}

void setting_clear(const Setting *setting, void *field) {
    char **string = owned_string(setting, field);
    if (setting->type == VALUE_GROUP) {
        group_clear(setting->table, field);
    } else if (setting->type == VALUE_LIST) {
        AnyList *list = field;
        for (size_t i = 0; i < list->count; i++) {
            group_clear(setting->table, list_item(setting, list, i));
        }
        free(list->items);
        *list = (AnyList){0};
    } else {
        free(string ? *string : NULL);
        value_unset(setting->type, field);
    }
}

bool group_init(const Table *table, void *group, orbray_error *error) {
    for (const Setting *row = table->rows; row < table->rows + table->count; row++) {
        void *field = setting_field(row, group);
        setting_clear(row, field);
        Node fallback = {.kind = NODE_SCALAR, .text = (char *)row->fallback};
        if ((row->type == VALUE_GROUP && !group_init(row->table, field, error)) ||
            (row->fallback && !table->is_sparse &&
             !value_read(row, row->key, &fallback, NULL, field, error))) {
            return false;
        }
    }
    return true;
}

void *list_append(const Setting *setting, AnyList *list, Place place, orbray_error *error) {
    if ((double)list->count >= setting->range.most) {
        error_set_at(error, place, "a scene can have at most %.0f %s", setting->range.most, setting->key);
        return NULL;
    }
    if (!array_reserve(&list->items, &list->capacity, list->count + 1, setting->table->size, error)) {
        return NULL;
    }
    void *item = memset(list_item(setting, list, list->count++), 0, setting->table->size);
    list->given = true;
    *(Place *)item = place;
    return group_init(setting->table, item, error) ? item : NULL;
}

static void group_detach(const Table *table, void *group, bool *ok);

/* Gives a bitwise copy of a field its own strings and lists. Once memory has run out, it empties them
 * instead, so that the copy can still be freed. */
static void setting_detach(const Setting *row, void *field, bool *ok) {
    char **string = owned_string(row, field);
    if (string && *string) {
        *string = *ok ? strdup(*string) : NULL;
        *ok = *string != NULL;
    } else if (row->type == VALUE_GROUP) {
        group_detach(row->table, field, ok);
    } else if (row->type == VALUE_LIST) {
        AnyList *list = field;
        size_t bytes = list->count * row->table->size;
        char *items = *ok && bytes ? malloc(bytes) : NULL;
        *ok = *ok && (items || !bytes);
        list->items = items ? memcpy(items, list->items, bytes) : NULL;
        list->count = list->capacity = items ? list->count : 0;
        for (size_t i = 0; i < list->count; i++) {
            group_detach(row->table, list_item(row, list, i), ok);
        }
    }
}

static void group_detach(const Table *table, void *group, bool *ok) {
    for (const Setting *row = table->rows; row < table->rows + table->count; row++) {
        setting_detach(row, setting_field(row, group), ok);
    }
}

bool setting_copy(const Setting *setting, void *field, const void *from, orbray_error *error) {
    bool ok = true;
    setting_clear(setting, field);
    setting_detach(setting, memcpy(field, from, setting->size), &ok);
    return ok || fail_memory(error);
}

bool group_copy_data(const Table *table, void *copy, const void *group, orbray_error *error) {
    bool ok = true;
    for (const Setting *row = table->rows; ok && row < table->rows + table->count; row++) {
        ok = !row->is_data || setting_copy(row, setting_field(row, copy), setting_field(row, group), error);
    }
    return ok;
}

bool settings_init(Settings *settings, orbray_error *error) {
    *settings = (Settings){0};
    return group_init(&SCENE_TABLE, settings, error);
}

bool settings_copy(Settings *copy, const Settings *settings, orbray_error *error) {
    bool ok = true;
    *copy = *settings;
    group_detach(&SCENE_TABLE, copy, &ok);
    if (!ok) {
        settings_free(copy);
        return fail_memory(error);
    }
    return true;
}

bool settings_copy_still(Settings *copy, const Settings *settings, orbray_error *error) {
    Settings still = *settings;
    still.frames = NULL;
    memset(&still.movie.keyframes, 0, sizeof still.movie.keyframes);
    still.movie.turntable = still.movie.between = UNSET;
    still.movie.fps = NAN;
    return settings_copy(copy, &still, error);
}

static void group_move_places(const Table *table, void *group, const char *path) {
    Place *place = group;
    place->file = place->file ? path : NULL;
    for (const Setting *row = table->rows; row < table->rows + table->count; row++) {
        AnyList *list = setting_field(row, group);
        for (size_t i = 0; row->table && i < (row->type == VALUE_LIST ? list->count : 1); i++) {
            group_move_places(row->table, row->type == VALUE_LIST ? list_item(row, list, i) : (void *)list,
                              path);
        }
    }
}

void settings_move_places(Settings *settings, const char *path) {
    group_move_places(&SCENE_TABLE, settings, path);
}

void settings_free(Settings *settings) {
    group_clear(&SCENE_TABLE, settings);
}

static void group_visit_paths(const Table *table, const void *group, void (*visit)(void *, const char *),
                              void *context) {
    for (const Setting *row = table->rows; row < table->rows + table->count; row++) {
        const void *field = setting_field(row, group);
        const char *path = row->type == VALUE_PATH ? *(char *const *)field : NULL;
        if (path && !is_built_in(row, path)) {
            visit(context, path);
        } else if (row->type == VALUE_GROUP) {
            group_visit_paths(row->table, field, visit, context);
        }
        for (size_t i = 0; row->type == VALUE_LIST && i < ((const AnyList *)field)->count; i++) {
            group_visit_paths(row->table, list_item(row, field, i), visit, context);
        }
    }
}

void settings_visit_paths(const Settings *settings, void (*visit)(void *context, const char *path),
                          void *context) {
    if (settings->place.file) {
        visit(context, settings->place.file);
    }
    group_visit_paths(&SCENE_TABLE, settings, visit, context);
}

static bool group_has_texture(const Table *table, const void *group) {
    bool found = table == &TEXTURE_TABLE && ((const TextureSettings *)group)->pattern;
    for (const Setting *row = table->rows; !found && row < table->rows + table->count; row++) {
        const void *field = setting_field(row, group);
        found = row->type == VALUE_GROUP && group_has_texture(row->table, field);
        for (size_t i = 0; !found && row->type == VALUE_LIST && i < ((const AnyList *)field)->count; i++) {
            found = group_has_texture(row->table, list_item(row, field, i));
        }
    }
    return found;
}

bool settings_have_textures(const Settings *settings) {
    return group_has_texture(&SCENE_TABLE, settings);
}

bool asks_for_isosurface(const LayerSettings *layer) {
    const char *text = layer->isovalue.column;
    return text ? !span_is(span_of(text), "none") : is_set(layer->isovalue.number);
}

double isovalue_sigmas(Amount isovalue) {
    static const char *const units[] = {"sigma", "rms", "\xcf\x83"};
    Span text = span_trim(span_of(isovalue.column ? isovalue.column : ""));
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        size_t length = strlen(units[i]);
        double sigmas;
        if (span_length(text) > length && span_is((Span){text.end - length, text.end}, units[i])) {
            text = span_trim((Span){text.begin, text.end - length});
            return number_parse(text.begin, text.end, &sigmas) && isfinite(sigmas) ? sigmas : (double)NAN;
        }
    }
    return NAN;
}
