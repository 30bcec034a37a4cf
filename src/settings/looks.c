#include "settings/looks.h"

#include <string.h>

#include "base/memory.h"
#include "kernel/tone.h"
#include "settings/dependents.h"
#include "settings/read.h"

typedef struct LookSetting {
    Look look;
    const char *key, *value;
    const char *rival; /* another key, with which the user has settled the matter */
    bool is_unlit;     /* it gives way to a flag that needs light, such as --material */
} LookSetting;

/* Paper is the automatic choices alone. Every other look ends with the same ones, for what it leaves open. */
// clang-format off
static const LookSetting LOOK_SETTINGS[] = {
    {LOOK_COVER, "background", "#173d66:#03050d", .rival = NULL},
    /* A warm key, and a cold rim. From further behind, a lumpy subject would hide its own rim. */
    {LOOK_COVER, "lights",
     "[{direction: [-0.72, 0.58, 0.38], space: camera, color: [1, 0.9, 0.76], strength: 1.15, angle: 18},"
     " {direction: [0.9, 0.15, -0.36], space: camera, color: [0.2, 0.6, 1], strength: 5, angle: 35}]", .rival = NULL},
    {LOOK_COVER, "environment.color", "0.06,0.08,0.16", .rival = "environment"},
    {LOOK_COVER, "camera.dof", "1.5", .rival = "camera.aperture"},
    {LOOK_COVER, "outline.show", "false", .rival = "outline"},

    {LOOK_DIAGRAM, "shading", "flat", .is_unlit = true},
    {LOOK_DIAGRAM, "outline.show", "true", .rival = NULL},
};
// clang-format on

/* The automatic choices that follow from a look's settings. */
static const char *const CONSEQUENCES[] = {"outline.width", "outline.around", "floor"};

/* The row that a path of groups ends at. `*offset` is that of its field in the settings. */
static const Setting *row_at(const char *path, size_t *offset) {
    orbray_error unused;
    const Setting *row = NULL;
    *offset = 0;
    for (const Table *table = &SCENE_TABLE; path; table = row->table) {
        row = row_of_path(table, path, &path, &unused);
        *offset += row->offset;
    }
    return row;
}

/* Keys with a fixed default do not count in a group, since they always have a value. */
static bool is_given(const Setting *row, const void *field) {
    if (row->type == VALUE_LIST) {
        return ((const AnyList *)field)->given;
    }
    if (!row->table) {
        return !row->fallback && value_is_set(row, field);
    }
    bool found = false;
    for (size_t i = 0; row->type == VALUE_GROUP && i < row->table->count; i++) {
        found = found || is_given(&row->table->rows[i], setting_field(&row->table->rows[i], field));
    }
    return found;
}

static bool key_is_given(const Settings *settings, const char *key) {
    size_t offset;
    const Setting *row = row_at(key, &offset);
    return is_given(row, (const char *)settings + offset);
}

static bool flags_need_light(const Settings *settings) {
    bool found = false;
    for (size_t i = 0; i < settings->kept.count; i++) {
        const Setting *row = settings->kept.rows[i];
        found = found || row->needs == NEED_LIGHT || row->needs == NEED_SKY;
    }
    return found;
}

static bool applies(const LookSetting *setting, const Settings *settings) {
    return (int)setting->look == settings->look && !key_is_given(settings, setting->key) &&
           !(setting->rival && key_is_given(settings, setting->rival)) &&
           !(setting->is_unlit && flags_need_light(settings));
}

bool look_sets(const Settings *settings, const char *key) {
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(LOOK_SETTINGS); i++) {
        found = found || (strcmp(LOOK_SETTINGS[i].key, key) == 0 && applies(&LOOK_SETTINGS[i], settings));
    }
    return found;
}

bool look_apply(Settings *settings, orbray_error *error) {
    KeptRows kept = settings->kept;
    bool ok = true;
    for (const LookSetting *at = LOOK_SETTINGS; ok && at < LOOK_SETTINGS + COUNT_OF(LOOK_SETTINGS); at++) {
        size_t offset;
        const Setting *row = row_at(at->key, &offset);
        ok = !applies(at, settings) || read_from_text(&(Reading){settings, NULL, error, NULL}, row, false,
                                                      at->value, (char *)settings + offset);
        settings->kept = kept; /* no flag gave it */
    }
    settings->look = settings->look == UNSET ? LOOK_PAPER : settings->look;
    settings->shading = settings->shading == UNSET ? SHADING_LIT : settings->shading;
    settings->tone_map = settings->tone_map == UNSET ? TONE_MAP_NONE : settings->tone_map;
    return ok;
}

static void release(Settings *settings, const char *key) {
    size_t offset;
    const Setting *row = row_at(key, &offset);
    if (!dependents_is_kept(settings, row)) {
        setting_clear(row, (char *)settings + offset);
    }
}

void look_release(Settings *settings) {
    for (size_t i = 0; i < COUNT_OF(LOOK_SETTINGS); i++) {
        release(settings, LOOK_SETTINGS[i].key);
    }
    for (size_t i = 0; i < COUNT_OF(CONSEQUENCES); i++) {
        release(settings, CONSEQUENCES[i]);
    }
}
