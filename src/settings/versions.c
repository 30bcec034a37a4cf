#include "settings/versions.h"

#include "settings/table.h"

static bool turn_off(const Setting *row, void *field, orbray_error *error) {
    if (row->type == VALUE_PATH) {
        char **word = field;
        return *word || (*word = strndup(row->built_in, strcspn(row->built_in, " "))) || fail_memory(error);
    }
    int *choice = field;
    *choice = *choice == UNSET ? false : *choice;
    return true;
}

bool settings_upgrade(Settings *settings, int version, orbray_error *error) {
    for (size_t i = 0; i < settings->layers.count; i++) {
        LayerSettings *layer = &settings->layers.items[i];
        layer->styled_in = layer->style != UNSET ? version : 0;
        for (const Setting *row = LAYER_TABLE.rows; row < LAYER_TABLE.rows + LAYER_TABLE.count; row++) {
            if (row->since > version && layer->style != UNSET &&
                !turn_off(row, setting_field(row, layer), error)) {
                return false;
            }
        }
    }
    settings->version = FORMAT_VERSION;
    return true;
}
