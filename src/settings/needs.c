#include "settings/needs.h"

#include <string.h>

#include "settings/dependents.h"
#include "settings/values.h"

/* The key that switches a part on and off. */
typedef struct Switch {
    const Table *table;
    size_t offset; /* of its group in the settings; a layer's is in that layer */
    const char *key;
    const char *on;
    bool (*is_off)(const void *group); /* which an automatic part is not */
} Switch;

static bool floor_is_not_solid(const void *group) {
    const Settings *settings = group;
    return settings->floor != UNSET && settings->floor != FLOOR_SOLID;
}

static bool outline_is_off(const void *group) {
    return ((const OutlineSettings *)group)->show == false;
}

static bool scale_bar_is_off(const void *group) {
    return ((const AnnotationSettings *)group)->scale_bar == false;
}

static bool is_perspective(const void *group) {
    const CameraSettings *camera = group;
    return camera->orthographic == false || is_set(camera->fov);
}

static bool is_orthographic(const void *group) {
    return ((const CameraSettings *)group)->orthographic == true;
}

static bool is_spacefill(const void *group) {
    return ((const LayerSettings *)group)->style == STYLE_SPACEFILL;
}

static const Switch SWITCHES[NEED_COUNT] = {
    [NEED_SOLID_FLOOR] = {&SCENE_TABLE, 0, "floor", "solid", floor_is_not_solid},
    [NEED_OUTLINE] = {&OUTLINE_TABLE, offsetof(Settings, outline), "show", "true", outline_is_off},
    [NEED_SCALE_BAR] = {&ANNOTATIONS_TABLE, offsetof(Settings, annotations), "scale_bar", "true",
                        scale_bar_is_off},
    [NEED_ORTHOGRAPHIC] = {&CAMERA_TABLE, offsetof(Settings, camera), "orthographic", "true", is_perspective},
    [NEED_PERSPECTIVE] = {&CAMERA_TABLE, offsetof(Settings, camera), "orthographic", "false",
                          is_orthographic},
    [NEED_BONDS] = {&LAYER_TABLE, 0, "style", "ball-and-stick", is_spacefill},
};

static bool holds_default(const Setting *row, const void *field) {
    union {
        double numbers[4];
        Background background;
    } usual;
    orbray_error unused;
    Node text = {.kind = NODE_SCALAR, .text = (char *)row->fallback};
    return row->fallback && !is_text(row->type) && value_read(row, row->key, &text, NULL, &usual, &unused) &&
           memcmp(&usual, field, row->size) == 0;
}

bool setting_asks(const Setting *row, const void *field) {
    if (row->type == VALUE_LIST) {
        return ((const AnyList *)field)->count > 0;
    }
    return row->type != VALUE_GROUP && value_is_set(row, field) && !holds_default(row, field) &&
           (row->type != VALUE_BOOLEAN || *(const int *)field);
}

bool group_asks_for(const Table *table, const void *group, Need need) {
    for (const Setting *row = table->rows; row < table->rows + table->count; row++) {
        if (row->needs == need && setting_asks(row, setting_field(row, group))) {
            return true;
        }
    }
    return false;
}

/* Whether a flag has set the switch, or needs it the other way, as a `fov` does where a scale bar is asked
 * for. */
static bool is_held(const Settings *settings, Need need, const Setting *key, const void *group) {
    const Table *table = SWITCHES[need].table;
    for (const Setting *row = table->rows; row < table->rows + table->count; row++) {
        const Switch *other = &SWITCHES[row->needs];
        bool opposes = row->needs != need && other->table == table && strcmp(other->key, key->key) == 0 &&
                       setting_asks(row, setting_field(row, group));
        if ((row == key || opposes) && dependents_is_kept(settings, row)) {
            return true;
        }
    }
    return false;
}

/* `asker` is the group of the setting that needs the part. */
static bool switch_on(Settings *settings, Need need, void *asker, orbray_error *error) {
    const Switch *part = &SWITCHES[need];
    if (!part->table) {
        return true;
    }
    bool is_layer = part->table == &LAYER_TABLE;
    void *group = is_layer ? asker : (char *)settings + part->offset;
    const Setting *key = row_named(part->table, part->key);
    if (!part->is_off(group) || is_held(settings, need, key, group)) {
        return true;
    }
    Causes before = is_layer ? causes_of(group) : (Causes){{0}};
    Node on = {.kind = NODE_SCALAR, .text = (char *)part->on};
    if (!value_read(key, key->key, &on, NULL, setting_field(key, group), error)) {
        return false;
    }
    if (is_layer) {
        dependents_release(settings, group, before);
    }
    return needs_follow(settings, part->table, key, group, error);
}

/* Another part that is on stays on, so that it cannot vanish without a word. */
static void drop_dependents(const Settings *settings, const Table *table, Need need, void *group) {
    for (const Setting *row = table->rows; row < table->rows + table->count; row++) {
        if (row->needs == need && row->type != VALUE_BOOLEAN && !row->fallback &&
            !dependents_is_kept(settings, row)) {
            setting_clear(row, setting_field(row, group));
        }
    }
}

bool needs_follow(Settings *settings, const Table *table, const Setting *row, void *group,
                  orbray_error *error) {
    for (Need need = NEED_NOTHING; need < NEED_COUNT; need++) {
        const Switch *part = &SWITCHES[need];
        if (part->table == table && strcmp(part->key, row->key) == 0 && part->is_off(group)) {
            drop_dependents(settings, table, need, group);
        }
    }
    return !setting_asks(row, setting_field(row, group)) || switch_on(settings, row->needs, group, error);
}
